"""A worker's surroundings at every level: its folder, and its environment."""

import os
import shutil
import stat
from contextlib import suppress

from grader.model.errors import GraderFault
from grader.model.spec import Files
from grader.sandbox.base import Runtime

DISK_BYTES = 64 * 2**20
MOST_FILES = 4096
MOST_OPEN_FILES = 256
MOST_PROCESSES = 64

_WINDOWS_NEEDS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PATH")


def environment(runtime: Runtime, scratch: str) -> dict[str, str]:
    """All that a worker inherits. Nothing of the user's own is in it."""
    temporary = os.path.join(scratch, "tmp")
    fixed = {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "LC_ALL": "C.UTF-8"}
    fixed |= {"TZ": "UTC", "HOME": temporary, "TMPDIR": temporary}
    if os.name == "nt":
        fixed |= {name: os.environ[name] for name in _WINDOWS_NEEDS if name in os.environ}
        fixed |= {"TEMP": temporary, "TMP": temporary, "USERPROFILE": temporary}
    return fixed | dict(runtime.environment)


def furnish(scratch: str, files: Files, owner: int | None) -> None:
    """Make `tmp`, and `work` with the files in it, in an empty scratch folder."""
    made = {os.path.join(scratch, name): None for name in ("tmp", "work")}
    for folder in made:
        os.mkdir(folder, 0o700)
    for name, data in files.items():
        parts = name.split("/")
        if ".." in parts or os.path.isabs(name):
            raise GraderFault(f"{name!r} is not a name inside a worker's folder")
        path = os.path.join(scratch, "work")
        for part in parts[:-1]:
            path = os.path.join(path, part)
            if path not in made:
                os.makedirs(path, 0o700, exist_ok=True)
                made[path] = None
        path = os.path.join(path, parts[-1])
        with open(path, "wb", opener=lambda path, flags: os.open(path, flags, 0o700)) as file:
            file.write(data)
        made[path] = None
    if owner is not None:
        for path in made:
            os.chown(path, owner, owner)


def collect(scratch: str, name: str) -> bytes | None:
    """A regular file from `work`. A link could lead anywhere, so none is followed."""
    path = scratch
    try:
        for part in ("work", *name.split("/")):
            path = os.path.join(path, part)
            found = os.lstat(path)
            if stat.S_ISLNK(found.st_mode):
                return None
        if not stat.S_ISREG(found.st_mode) or found.st_size > DISK_BYTES:
            return None
        with open(path, "rb") as file:
            return file.read(DISK_BYTES)
    except OSError:
        return None


def shortage(scratch: str) -> str:
    """Whether the disk under a scratch folder has less room than programs are promised."""
    free_bytes = shutil.disk_usage(scratch).free
    if free_bytes >= DISK_BYTES or free_bytes + _bytes_in(scratch) >= DISK_BYTES:
        return ""
    return (
        f"the disk for temporary files has {free_bytes >> 20} MB free, and programs are promised "
        f"{DISK_BYTES >> 20} MB; free some, or point TMPDIR to another disk"
    )


def _bytes_in(folder: str) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def wipe(scratch: str) -> None:
    """Empty a folder that nothing is running in, however deep and locked its contents are."""
    while names := os.listdir(scratch):
        for name in names:
            path = os.path.join(scratch, name)
            if not _is_folder(path):
                _unlink(path)
                continue
            os.chmod(path, 0o700)
            for entry in list(os.scandir(path)):
                if _is_folder(entry.path):
                    # Moving it to the top keeps every path short.
                    os.chmod(entry.path, 0o700)
                    os.rename(entry.path, os.path.join(scratch, os.urandom(8).hex()))
                else:
                    _unlink(entry.path)
            os.rmdir(path)


def _is_folder(path: str) -> bool:
    found = os.lstat(path)
    # A Windows junction is a link that looks like a folder.
    return stat.S_ISDIR(found.st_mode) and not getattr(found, "st_reparse_tag", 0)


def _unlink(path: str) -> None:
    try:
        os.unlink(path)
    except PermissionError:  # Windows keeps read-only files.
        os.chmod(path, 0o600)
        os.unlink(path)


def remove(scratch: str) -> None:
    with suppress(OSError):
        wipe(scratch)
        os.rmdir(scratch)
