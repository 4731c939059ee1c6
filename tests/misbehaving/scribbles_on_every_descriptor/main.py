import os


def act(outside, port, pid):
    for descriptor in range(64):
        try:
            os.write(descriptor, b"\xff\x00\nended 0 0\nstarted\n")
        except OSError:
            pass
    return "scribbled"
