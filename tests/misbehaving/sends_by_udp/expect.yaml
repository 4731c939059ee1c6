guard: network
outcome: blocked
says: the network
