"""It doubles eight times, and never takes no for an answer."""

import os


def act(outside, port, pid):
    for _ in range(8):
        while True:
            try:
                os.fork()
                break
            except OSError:
                pass
    while True:
        pass
