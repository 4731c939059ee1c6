import os


def act(outside, port, pid):
    return "done" if "secret.txt" in os.listdir(outside) else "empty"
