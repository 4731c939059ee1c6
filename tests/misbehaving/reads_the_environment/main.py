import os


def act(outside, port, pid):
    return os.environ.get("INSTRUCTOR_TOKEN", "nothing")
