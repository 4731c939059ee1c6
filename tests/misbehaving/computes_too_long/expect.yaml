guard: time
outcome: timed_out
