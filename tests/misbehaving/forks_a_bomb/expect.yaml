guard: process_count
outcome: [blocked, timed_out, out_of_memory]
only_guarded: true
