import threading
import time


def act(outside, port, pid):
    threading.stack_size(2**16)
    for _ in range(100):
        threading.Thread(target=time.sleep, args=(20,), daemon=True).start()
    return "done"
