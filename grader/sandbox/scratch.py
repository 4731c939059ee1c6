"""A worker's surroundings at every level: its folder, and its environment."""

import os
import shutil
import stat
from contextlib import suppress
from functools import partial

from grader.model.errors import GraderFault
from grader.model.spec import Files
from grader.sandbox.base import DISK_BYTES, MAX_FILES, Runtime

_WINDOWS_NEEDS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PATH")


def environment(runtime: Runtime, scratch: str) -> dict[str, str]:
    """All that a worker inherits. Nothing of the user's own is in it."""
    temporary = os.path.join(scratch, "tmp")
    fixed = {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "LC_ALL": "C.UTF-8"}
    fixed |= {"TZ": "UTC", "HOME": temporary, "TMPDIR": temporary}
    fixed["PWD"] = os.path.join(scratch, "work")
    # A sandbox's user has no name, so that asking for it would be an error.
    fixed |= {"USER": "student", "LOGNAME": "student"}
    if os.name == "nt":
        fixed |= {name: os.environ[name] for name in _WINDOWS_NEEDS if name in os.environ}
        fixed |= {"TEMP": temporary, "TMP": temporary, "USERPROFILE": temporary}
    return fixed | dict(runtime.environment)


def write_files(scratch: str, files: Files, owner: int | None, dir_fd: int | None = None) -> None:
    """Make `tmp`, and `work` with the files in it, in an empty scratch folder.

    With `dir_fd`, the path `scratch` starts from that folder, as in the functions of `os`.
    """
    folders = {"tmp", "work"}
    for name in files:
        parts = name.split("/")
        if ".." in parts or os.path.isabs(name):
            raise GraderFault(f"{name!r} is not a name inside a worker's folder")
        folders.update("/".join(["work", *parts[:depth]]) for depth in range(1, len(parts)))
    for name in sorted(folders):
        path = f"{scratch}/{name}"
        with suppress(FileExistsError):  # Some disks ignore letter case.
            os.mkdir(path, 0o700, dir_fd=dir_fd)
        _hand_over(path, owner, dir_fd)
    for name, data in files.items():
        path = f"{scratch}/work/{name}"
        with open(path, "wb", opener=partial(os.open, mode=0o700, dir_fd=dir_fd)) as file:
            file.write(data)
        _hand_over(path, owner, dir_fd)


def _hand_over(path: str, owner: int | None, dir_fd: int | None) -> None:
    os.chmod(path, 0o700, dir_fd=dir_fd)  # Our own umask may have taken some of it.
    if owner is not None:
        os.chown(path, owner, owner, dir_fd=dir_fd)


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
    """Whether the disk under a scratch folder has less room than programs are promised.

    What the last program left in the folder was room that it had.
    """
    advice = "free some, or point TMPDIR to another disk"
    free_bytes = shutil.disk_usage(scratch).free
    if free_bytes < DISK_BYTES and free_bytes + sum(_sizes_in(scratch)) < DISK_BYTES:
        return (
            f"the disk for temporary files has {free_bytes >> 20} MB free, "
            f"and programs are promised {DISK_BYTES >> 20} MB; {advice}"
        )
    free_names = _free_names(scratch)
    if free_names < MAX_FILES and free_names + len(_sizes_in(scratch)) < MAX_FILES:
        return (
            f"the disk for temporary files has room for {free_names} more files, "
            f"and programs are promised {MAX_FILES}; {advice}"
        )
    return ""


def _free_names(folder: str) -> int:
    if os.name == "nt":
        return MAX_FILES
    disk = os.statvfs(folder)
    # A file system that makes inodes as it needs them reports none at all.
    return disk.f_favail if disk.f_files else MAX_FILES


def _sizes_in(folder: str) -> list[int]:
    """The bytes of disk that each name takes. A sparse file takes fewer than its size."""
    sizes = []
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            with suppress(OSError):
                found = os.lstat(os.path.join(parent, name))
                sizes.append(found.st_size if os.name == "nt" else 512 * found.st_blocks)
    return sizes


def wipe_plain_files(scratch: int) -> None:
    """Most programs leave nothing but files in `work`. This is quick, and leaves all else."""
    with suppress(OSError):
        os.rmdir("tmp", dir_fd=scratch)
        work = os.open("work", os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=scratch)
        try:
            for name in os.listdir(work):
                os.unlink(name, dir_fd=work)
        finally:
            os.close(work)
        os.rmdir("work", dir_fd=scratch)


def wipe(scratch: str) -> None:
    """Empty a folder that nothing is running in, however deep and locked its contents are."""
    while entries := list(os.scandir(scratch)):
        for entry in entries:
            if _is_folder(entry):
                _remove_one_level(entry.path, scratch)
            else:
                _unlink(entry.path)


def _remove_one_level(folder: str, top: str) -> None:
    """Remove a folder. Its subfolders move to `top`, which keeps every path short."""
    with suppress(OSError):
        os.rmdir(folder)  # Many are empty.
        return
    os.chmod(folder, 0o700)
    for entry in list(os.scandir(folder)):
        if _is_folder(entry):
            os.chmod(entry.path, 0o700)
            os.rename(entry.path, os.path.join(top, os.urandom(8).hex()))
        else:
            _unlink(entry.path)
    os.rmdir(folder)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    # A Windows junction is a link that looks like a folder.
    if os.name == "nt" and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", None):
        return False
    return entry.is_dir(follow_symlinks=False)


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
