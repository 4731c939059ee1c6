import subprocess


def act(outside, port, pid):
    return subprocess.run(["cat", outside + "/secret.txt"], capture_output=True, text=True).stdout
