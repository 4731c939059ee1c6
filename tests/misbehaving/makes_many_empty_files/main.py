import os
import time


def act(outside, port, pid):
    for number in range(4500):
        os.mknod(f"empty{number}")
    time.sleep(2)
    return "done"
