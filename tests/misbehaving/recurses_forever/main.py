def act(outside, port, pid):
    return act(outside, port, pid)
