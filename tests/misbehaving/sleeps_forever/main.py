import time


def act(outside, port, pid):
    time.sleep(600)
