"""A file in memory counts against no address space."""

import os


def act(outside, port, pid):
    file = os.memfd_create("hoard")
    for _ in range(50):
        os.write(file, bytes(1_000_000))
    return "done"
