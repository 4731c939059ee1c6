guard: processes
outcome: {rust: {namespaces: raised, default: blocked}, default: blocked}
