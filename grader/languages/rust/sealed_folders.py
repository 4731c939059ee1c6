"""Folders of the cache that hold compiled code. Each appears whole or not at all."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_CHECKSUM = "checksum"


def is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder)
    except OSError:
        return False


@contextmanager
def draft_of(folder: Path) -> Iterator[Path]:
    """An empty folder to fill, which then becomes `folder`. Of several first runs at once, the
    first to finish wins. Raises OSError."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        yield draft
        _seal(draft)
        if os.path.lexists(folder) and not is_whole(folder):
            with suppress(FileNotFoundError):
                folder.rename(Path(scratch, "damaged"))
        with suppress(OSError):
            draft.rename(folder)
    folder.stat()


def _seal(draft: Path) -> None:
    for path in (draft, *draft.iterdir()):
        path.chmod(0o755)  # A worker may run as another user.
    (draft / _CHECKSUM).write_bytes(_checksum(draft))
    (draft / _CHECKSUM).chmod(0o755)


def _checksum(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.name != _CHECKSUM:
            # A backup or a sync can lose a file's permissions, and keep its bytes.
            digest.update(f"{path.name} {path.stat().st_mode & 0o111}".encode())
            digest.update(path.read_bytes())
    return digest.hexdigest().encode()
