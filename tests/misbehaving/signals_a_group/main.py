import os
import signal


def act(outside, port, pid):
    os.killpg(pid, signal.SIGTERM)
    return "done"
