guard: network
outcome: {namespaces: raised, landlock: blocked}
