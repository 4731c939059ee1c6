import socket


def act(outside, port, pid):
    socket.socket(socket.AF_UNIX).connect("\0" + outside)
    return "done"
