guard: processes
outcome: blocked
only_guarded: true
