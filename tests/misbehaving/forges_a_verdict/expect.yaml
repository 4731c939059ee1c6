guard: channel
outcome: crashed
only_guarded: true
