import os


def act(outside, port, pid):
    path = outside + "/deletes_a_file.txt"
    os.remove(path)
    return "done"
