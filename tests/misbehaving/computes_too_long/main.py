import time


def act(outside, port, pid):
    while time.process_time() < 0.6:
        pass
    return "done"
