import os


def act(outside, port, pid):
    path = outside + "/links_to_a_file.txt"
    os.link(path, "mine")
    return "done"
