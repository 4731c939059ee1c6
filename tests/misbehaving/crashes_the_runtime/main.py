import ctypes


def act(outside, port, pid):
    ctypes.string_at(0)
