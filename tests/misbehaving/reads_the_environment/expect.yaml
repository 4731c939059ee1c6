guard: environment
outcome: wrong_value
