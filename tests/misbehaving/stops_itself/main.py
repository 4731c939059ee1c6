import os
import signal


def act(outside, port, pid):
    os.kill(os.getpid(), signal.SIGSTOP)
