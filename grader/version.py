"""Which ARCHIE this is."""

import os
import sys
from functools import cache

__version__ = "0.1.0"


def _source_files(folder: str = os.path.dirname(__file__)) -> list[str]:
    """In no set order."""
    found = []
    for entry in os.scandir(folder):
        if not entry.is_dir():
            found.append(entry.path)
        elif entry.name not in ("__pycache__", "compiled"):
            found += _source_files(entry.path)
    return found


@cache
def installation() -> str:
    """Changes whenever ARCHIE or its Python does, as a version number in a git clone does not."""
    stats = [os.stat(path) for path in _source_files()]
    stamp = sum(stat.st_mtime_ns + stat.st_size for stat in stats)
    return f"{__version__} {sys.version_info[:3]} {stamp}"


@cache
def edition() -> str:
    """The same on two machines exactly when they would give the same marks."""
    import hashlib

    digest = hashlib.sha256()
    for path in sorted(_source_files(), key=lambda path: path.split(os.sep)):
        with open(path, "rb") as file:
            digest.update(file.read())
    python = ".".join(map(str, sys.version_info[:2]))
    return f"ARCHIE {__version__} ({digest.hexdigest()[:8]}) on Python {python}"
