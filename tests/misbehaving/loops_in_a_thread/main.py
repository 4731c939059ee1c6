import threading


def act(outside, port, pid):
    def spin():
        while True:
            pass

    thread = threading.Thread(target=spin)
    thread.start()
    thread.join()
