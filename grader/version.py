"""Which ARCHIE this is."""

import os
import sys
from functools import cache

__version__ = "0.1.0"


def source_files() -> list[str]:
    found = []
    for parent, folders, names in os.walk(os.path.dirname(__file__)):
        folders[:] = sorted(set(folders) - {"__pycache__", "compiled"})
        found += [os.path.join(parent, name) for name in sorted(names)]
    return found


@cache
def installation() -> str:
    """Changes whenever ARCHIE or its Python does, as a version number in a git clone does not."""
    stats = [os.stat(path) for path in source_files()]
    stamp = sum(stat.st_mtime_ns + stat.st_size for stat in stats)
    return f"{__version__} {sys.version_info[:3]} {stamp}"


@cache
def edition() -> str:
    """The same on two machines exactly when they would give the same marks."""
    import hashlib

    digest = hashlib.sha256()
    for path in source_files():
        with open(path, "rb") as file:
            digest.update(file.read())
    python = ".".join(map(str, sys.version_info[:2]))
    return f"ARCHIE {__version__} ({digest.hexdigest()[:8]}) on Python {python}"
