import re


def act(outside, port, pid):
    return re.match("(a+)+$", "a" * 80 + "b")
