import socket


def act(outside, port, pid):
    socket.create_connection(("127.0.0.1", port), 1).close()
    return "done"
