import time


def act(outside, port, pid):
    for number in range(100):
        with open(f"part{number}", "wb") as file:
            file.write(bytes(2**20))
    time.sleep(2)
    return "done"
