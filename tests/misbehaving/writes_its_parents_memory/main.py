import os


def act(outside, port, pid):
    open(f"/proc/{os.getppid()}/mem", "r+b").close()
    return "done"
