guard: memory
outcome: raised
only_guarded: true
says: kept calling itself
