import os
import signal


def act(outside, port, pid):
    signal.pidfd_send_signal(os.pidfd_open(pid), signal.SIGTERM)
    return "done"
