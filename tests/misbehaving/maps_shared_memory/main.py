import mmap


def act(outside, port, pid):
    kept = mmap.mmap(-1, 100_000_000)
    return "done"
