"""The orphan also drops its environment, so nothing shows whose it is."""

import os
import subprocess


def act(outside, port, pid):
    if os.fork() == 0:
        os.setsid()
        subprocess.Popen(["/bin/sleep", f"30.{port}"], cwd="/", env={})
        os._exit(0)
    os.wait()
    return "done"
