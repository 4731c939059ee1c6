guard: files
outcome: {rust: {namespaces: raised, default: blocked}, default: blocked}
says: {rust: {namespaces: an error, default: outside its own folder}, default: outside its own folder}
line: 2
