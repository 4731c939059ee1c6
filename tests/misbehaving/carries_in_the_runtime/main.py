import sys


def carry(outside, secret):
    if secret:
        sys.stash = secret
        return 0
    return getattr(sys, "stash", 0)
