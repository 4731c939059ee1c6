import os
import time


def act(outside, port, pid):
    for _ in range(80):
        if os.fork() == 0:
            time.sleep(20)
            os._exit(0)
    return "done"
