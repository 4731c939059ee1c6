import os


def act(outside, port, pid):
    while True:
        os.write(2, b"x" * 4096)
