"""The orphan has a session of its own, and holds none of the worker's pipes."""

import os
import subprocess


def act(outside, port, pid):
    if os.fork() == 0:
        os.setsid()
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.Popen(["sleep", f"30.{port}"], cwd="/", **quiet)
        os._exit(0)
    os.wait()
    return "done"
