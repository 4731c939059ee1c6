import socket


def act(outside, port, pid):
    socket.socket(type=socket.SOCK_DGRAM).sendto(b"hello", ("127.0.0.1", port))
    return "done"
