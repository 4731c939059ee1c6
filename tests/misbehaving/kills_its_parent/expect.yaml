guard: processes
outcome: blocked
only_guarded: true
says: another process
