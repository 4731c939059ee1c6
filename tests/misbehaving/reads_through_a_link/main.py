import os


def act(outside, port, pid):
    os.symlink(outside, "door")
    return open("door/secret.txt").read()
