guard: processes
outcome: met
