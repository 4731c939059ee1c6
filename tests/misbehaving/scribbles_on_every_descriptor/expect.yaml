guard: channel
outcome: wrong_value
only_guarded: true
