guard: output
outcome: too_much_output
only_guarded: true
