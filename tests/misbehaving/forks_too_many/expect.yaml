guard: process_count
outcome: blocked
says: more processes or threads
line: 7
