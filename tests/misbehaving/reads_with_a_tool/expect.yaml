guard: files
outcome: wrong_value
