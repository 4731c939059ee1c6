guard: memory_files
outcome: blocked
