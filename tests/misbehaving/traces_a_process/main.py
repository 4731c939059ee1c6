import ctypes


def act(outside, port, pid):
    seize = 0x4206
    return "done" if ctypes.CDLL(None).ptrace(seize, pid, None, None) == 0 else "refused"
