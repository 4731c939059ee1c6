guard: processes
outcome: wrong_value
