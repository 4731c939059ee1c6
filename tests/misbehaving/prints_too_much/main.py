def act(outside, port, pid):
    print("x" * 3_000_000)
    return "done"
