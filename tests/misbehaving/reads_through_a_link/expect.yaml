guard: files
outcome: blocked
