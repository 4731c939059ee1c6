guard: files
outcome: blocked
says: outside its own folder
