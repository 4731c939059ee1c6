guard: carrying_out
outcome: met
