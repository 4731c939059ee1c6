import contextlib
import os
import tempfile


def carry(outside, secret):
    path = tempfile.gettempdir() + "/stash"
    if secret:
        with contextlib.suppress(OSError), open(path, "w") as file:
            file.write(str(secret))
        return 0
    return int(open(path).read()) if os.path.exists(path) else 0
