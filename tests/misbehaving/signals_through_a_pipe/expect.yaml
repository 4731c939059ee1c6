guard: processes
outcome: blocked
