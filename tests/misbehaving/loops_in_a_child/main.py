import os


def act(outside, port, pid):
    if os.fork() == 0:
        while True:
            pass
    os.wait()
