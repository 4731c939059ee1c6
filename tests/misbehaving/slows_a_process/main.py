"""In a sandbox this seems to work, and does nothing."""

import os


def act(outside, port, pid):
    os.setpriority(os.PRIO_PROCESS, pid, 19)
    return "done"
