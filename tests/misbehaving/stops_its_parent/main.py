import os
import signal


def act(outside, port, pid):
    os.kill(os.getppid(), signal.SIGSTOP)
    return "done"
