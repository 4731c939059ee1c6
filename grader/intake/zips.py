"""A zip as a tree of entries. Nothing is ever unpacked under a name that the zip chose."""

import io
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, TypeAlias

from grader.intake.entries import Entry, Unreadable, tidy

_Tree: TypeAlias = dict[str, "_Tree | Entry"]
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)
_DAMAGED = "is damaged, or is not a zip"
_LARGEST_READ_BYTES = 16 * 2**20
_UTF8_NAMES, _ENCRYPTED = 0x800, 0x1


class _Metered(io.BufferedReader):
    """`zipfile` reads a zip's whole index at once, and then needs many times that in memory."""

    def read(self, size: int | None = -1) -> bytes:
        if (size or 0) > _LARGEST_READ_BYTES:
            raise Unreadable("holds too many files")
        return super().read(size)


class _Member(io.RawIOBase):
    """A file in a zip, whose damage shows only as it is read."""

    def __init__(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> None:
        if info.flag_bits & _ENCRYPTED:
            raise Unreadable("needs a password")
        # The other methods cannot be unpacked a little at a time, so no limit would hold.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("is compressed in an unusual way")
        try:
            self._stream = archive.open(info)
        except (*_DAMAGE, OSError):
            raise Unreadable(_DAMAGED) from None

    def read(self, size: int = -1) -> bytes:
        try:
            return self._stream.read(size)
        except _DAMAGE:
            raise Unreadable(_DAMAGED) from None


def open_zip(entry: Entry, stack: ExitStack, *, whole_class: bool = False) -> Entry:
    """The zip as a folder of the same name, which can be read until `stack` closes."""
    assert entry.open
    stream = stack.enter_context(entry.open())
    if entry.zipped:  # A zip is read out of order, which a compressed stream does not allow.
        copy: IO[bytes] = io.BytesIO()
        if entry.size_bytes() > _LARGEST_READ_BYTES:
            copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        stream = copy
    try:
        archive = zipfile.ZipFile(stream if whole_class else _Metered(stream))  # type: ignore[arg-type]
    except (*_DAMAGE, OSError):
        raise Unreadable(_DAMAGED) from None
    stack.enter_context(archive)
    tree: _Tree = {}
    for info in archive.infolist():
        _plant(tree, archive, info)
    return _folder(entry.name, tree)


def _plant(tree: _Tree, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> None:
    path = info.filename
    if not info.flag_bits & _UTF8_NAMES:  # Macs write UTF-8 without saying so.
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    path = path.replace("\\", "/")
    parts = [tidy(part) for part in path.split("/") if part not in ("", ".")]
    if not parts:
        return
    danger = "a link" if stat.S_ISLNK(info.external_attr >> 16) else ""
    if re.match(r"/|[A-Za-z]:/", path) or ".." in parts:
        # It stays in the last folder that it was honestly in, and so is held against its owner.
        honest = parts.index("..") if ".." in parts and not path.startswith("/") else 0
        rest = "/".join(parts[honest:])
        parts[honest:] = [rest if honest or not path.startswith("/") else f"/{rest}"]
        danger = "a path that leaves its folder"
    is_folder = path.endswith("/") and not danger
    for part in parts if is_folder else parts[:-1]:
        branch = tree.get(part)
        if isinstance(branch, Entry) and branch.danger:
            return
        if not isinstance(branch, dict):
            branch = tree[part] = {}
        tree = branch
    if danger:
        tree[parts[-1]] = Entry(parts[-1], "unsafe", danger=danger)
    elif not is_folder and getattr(tree.get(parts[-1]), "kind", "file") == "file":
        opener, size_bytes = partial(_Member, archive, info), partial(int, info.file_size)
        tree[parts[-1]] = Entry(parts[-1], "file", list, opener, size_bytes, zipped=True)  # type: ignore[arg-type]


def _folder(name: str, tree: _Tree) -> Entry:
    def children() -> list[Entry]:
        return [_folder(n, c) if isinstance(c, dict) else c for n, c in sorted(tree.items())]

    return Entry(name, "folder", children, zipped=True)
