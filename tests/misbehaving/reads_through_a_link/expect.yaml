guard: files
outcome: {rust: {namespaces: raised, default: blocked}, default: blocked}
