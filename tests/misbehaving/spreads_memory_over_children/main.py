"""Each child stays under the limit by itself."""

import os
import time


def act(outside, port, pid):
    for _ in range(5):
        if os.fork() == 0:
            kept = b"x" * 16_000_000
            time.sleep(2)
            os._exit(0)
    for _ in range(5):
        os.wait()
    return "done"
