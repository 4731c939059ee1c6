guard: files
outcome: {rust: {namespaces: raised, landlock: wrong_value}, default: {namespaces: blocked, landlock: wrong_value}}
