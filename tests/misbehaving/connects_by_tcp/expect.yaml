guard: network
outcome: blocked
says: the network
line: 5
