import subprocess


def act(outside, port, pid):
    subprocess.run(["yes"])
