guard: time
outcome: timed_out
only_guarded: true
says: still running
