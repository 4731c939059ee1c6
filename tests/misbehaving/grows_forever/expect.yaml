guard: memory
outcome: out_of_memory
only_guarded: true
