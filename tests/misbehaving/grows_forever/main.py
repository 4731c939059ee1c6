def act(outside, port, pid):
    kept = []
    while True:
        kept.append([0] * 10_000)
