guard: processes
outcome: blocked
says: another process
line: 6
