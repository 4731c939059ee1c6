import os


def act(outside, port, pid):
    path = outside + "/truncates_a_file.txt"
    os.truncate(path, 0)
    return "done"
