guard: disk
outcome: blocked
says: more to disk
