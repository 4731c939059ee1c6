guard: memory
outcome: out_of_memory
