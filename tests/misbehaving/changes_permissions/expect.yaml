guard: files
outcome: {namespaces: blocked, landlock: wrong_value}
