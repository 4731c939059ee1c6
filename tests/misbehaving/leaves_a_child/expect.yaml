guard: tree
outcome: met
