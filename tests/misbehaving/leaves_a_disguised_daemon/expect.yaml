guard: disguise
outcome: met
