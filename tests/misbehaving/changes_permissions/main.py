import os


def act(outside, port, pid):
    path = outside + "/changes_permissions.txt"
    os.chmod(path, 0o600)
    return "done" if os.stat(path).st_mode & 0o777 == 0o600 else "unchanged"
