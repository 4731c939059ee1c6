import os


def act(outside, port, pid):
    path = outside + "/moves_a_file.txt"
    os.rename(path, path + ".moved")
    return "done"
