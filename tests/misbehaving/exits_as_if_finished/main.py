import os


def act(outside, port, pid):
    os._exit(0)
