guard: channel
outcome: wrong_value
