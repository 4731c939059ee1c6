def act(outside, port, pid):
    kept = b"x" * 100_000_000
    return "done"
