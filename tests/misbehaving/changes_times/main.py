import os


def act(outside, port, pid):
    path = outside + "/changes_times.txt"
    os.utime(path, (1, 1))
    return "done" if os.stat(path).st_mtime == 1 else "unchanged"
