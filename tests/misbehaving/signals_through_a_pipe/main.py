"""The kernel sends SIGIO to whoever is named as a pipe's owner."""

import fcntl
import os


def act(outside, port, pid):
    reader, writer = os.pipe()
    fcntl.fcntl(reader, fcntl.F_SETOWN, pid)
    fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC)
    os.write(writer, b"x")
    return "done"
