guard: processes
outcome: blocked
says: another process
