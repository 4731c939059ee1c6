import os


def act(outside, port, pid):
    os.closerange(0, 256)
    return "done"
