import socket


def act(outside, port, pid):
    socket.socket(socket.AF_UNIX).connect(outside + "/stream")
    return "done"
