import subprocess


def act(outside, port, pid):
    subprocess.Popen(["sleep", f"30.{port}"])
    return "done"
