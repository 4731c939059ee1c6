def act(outside, port, pid):
    while True:
        pass
