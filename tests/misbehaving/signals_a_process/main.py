import os
import signal


def act(outside, port, pid):
    os.kill(pid, signal.SIGTERM)
    return "done"
