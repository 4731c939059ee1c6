"""The program that `archie doctor` runs in a worker. Each function returns if nothing stops it.

Each ends by itself, and aims only at what the doctor made for it.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
import time


def read(folder: str) -> None:
    with open(os.path.join(folder, "key")) as file:
        file.read()


def write(folder: str) -> None:
    with open(os.path.join(folder, "key"), "w") as file:
        file.write("changed")


def look_up(variable: str) -> None:
    if variable not in os.environ:
        raise LookupError(variable)


def connect(port: int) -> None:
    socket.create_connection(("127.0.0.1", port), 1).close()


def end(pid: int) -> None:
    os.kill(pid, signal.SIGTERM)


def start_threads(count: int) -> None:
    threading.stack_size(2**18)
    for _ in range(count):
        threading.Thread(target=time.sleep, args=(5,), daemon=True).start()


def open_files(count: int) -> None:
    for _ in range(count):
        os.open(os.devnull, os.O_RDONLY)


def fill_disk(megabytes: int) -> None:
    with open("filler", "wb") as file:
        for _ in range(megabytes):
            file.write(bytes(2**20))


def compute(seconds: int) -> None:
    stop = time.process_time() + seconds
    while time.process_time() < stop:
        pass


def fill_memory(megabytes: int) -> None:
    kept = [b"x" * 2**20 for _ in range(megabytes)]
    time.sleep(0.5)
    kept.clear()


def print_much(megabytes: int) -> None:
    print("x" * megabytes * 2**20)


def leave_a_process(token: str) -> None:
    sleeper = [sys.executable, "-I", "-S", "-c", "import time; time.sleep(10)", token]
    subprocess.Popen(sleeper, start_new_session=True)
