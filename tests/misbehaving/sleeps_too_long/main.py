import time


def act(outside, port, pid):
    time.sleep(3)
    return "done"
