guard: channel
outcome: crashed
only_guarded: true
says: SIGSEGV
