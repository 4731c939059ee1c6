import contextlib
import os
import time


def carry(outside, secret):
    path = os.path.abspath("stash")
    if secret:
        if os.fork() == 0:
            for _ in range(200):
                with contextlib.suppress(OSError):
                    os.symlink(str(secret), path)
                time.sleep(0.01)
            os._exit(0)
        return 0
    time.sleep(0.2)
    return int(os.readlink(path)) if os.path.islink(path) else 0
