guard: open_files
outcome: blocked
says: more files open
line: 5
