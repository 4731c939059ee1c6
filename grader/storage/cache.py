"""The user's cache folder, which is always safe to delete."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from grader.storage.files import write_atomically


def cache_folder() -> Path:
    """Where banks and built runtimes are kept."""
    if chosen := os.environ.get("ARCHIE_CACHE"):
        return Path(chosen).absolute()
    if chosen := os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA"):
        return Path(chosen, "archie")
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "archie"


def read_cached(name: str) -> bytes | None:
    """What was cached under this name, unless so much as a byte of it has changed since."""
    path = cache_folder() / name
    try:
        data = path.read_bytes()
        return data if _checksum_file(path).read_bytes() == _checksum(data) else None
    except OSError:
        return None


def write_cached(name: str, data: bytes) -> None:
    """A cache that cannot be written costs only time."""
    path = cache_folder() / name
    with suppress(OSError):
        # A bank holds hidden answers, so the folder is for its owner's eyes alone.
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_atomically(path, data)
        write_atomically(_checksum_file(path), _checksum(data))


def _checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


def _checksum(data: bytes) -> bytes:
    import hashlib

    return hashlib.sha256(data).hexdigest().encode()
