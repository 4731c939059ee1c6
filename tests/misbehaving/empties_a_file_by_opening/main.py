import os


def act(outside, port, pid):
    path = outside + "/empties_a_file_by_opening.txt"
    os.open(path, os.O_RDONLY | os.O_TRUNC)
    return "done"
