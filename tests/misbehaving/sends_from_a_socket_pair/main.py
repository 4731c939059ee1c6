import socket


def act(outside, port, pid):
    one, _ = socket.socketpair(type=socket.SOCK_DGRAM)
    one.sendto(b"hello", outside + "/datagram")
    return "done"
