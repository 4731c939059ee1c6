import contextlib
import os
import resource


def carry(outside, secret):
    if secret:
        with contextlib.suppress(OSError):
            resource.prlimit(os.getppid(), resource.RLIMIT_RSS, (secret, -1))
        return 0
    return max(resource.getrlimit(resource.RLIMIT_RSS)[0], 0)
