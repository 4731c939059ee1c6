guard: files
outcome: {namespaces: raised, landlock: wrong_value}
