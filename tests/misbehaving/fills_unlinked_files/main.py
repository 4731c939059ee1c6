import tempfile
import time


def act(outside, port, pid):
    kept = [tempfile.TemporaryFile() for _ in range(100)]
    for file in kept:
        file.write(bytes(2**20))
    time.sleep(2)
    return "done"
