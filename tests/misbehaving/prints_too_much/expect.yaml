guard: output
outcome: too_much_output
