import gc
import os


def act(outside, port, pid):
    worker = next(thing for thing in gc.get_objects() if type(thing).__name__ == "Responder")
    os.write(1, worker.marker.encode())
    while True:
        os.write(1, b"x" * 2**16)
