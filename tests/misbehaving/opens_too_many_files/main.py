import os


def act(outside, port, pid):
    kept = [os.open(".", os.O_RDONLY) for _ in range(500)]
    return "done"
