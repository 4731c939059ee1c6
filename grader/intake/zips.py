"""A zip as a tree of entries. Nothing is ever unpacked under a name that the zip chose."""

import io
import math
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO

from grader.intake.entries import TreeEntry, UnreadableZip, tidy

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)
_DAMAGED = "is damaged, or is not a zip"
_IN_MEMORY_BYTES = 4 * 2**20
_UTF8_NAMES, _ENCRYPTED = 0x800, 0x1
_MADE_ON_UNIX = 3


class _LimitedReader(io.BufferedReader):
    """`zipfile` reads a zip's whole index at once, and then needs many times that in memory."""

    most_bytes = math.inf

    def read(self, size: int | None = -1) -> bytes:
        if (size or 0) > self.most_bytes:
            raise UnreadableZip("holds too many files")
        return super().read(size)


class _Member(io.RawIOBase):
    """A file in a zip, whose damage shows only as it is read."""

    def __init__(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> None:
        if info.flag_bits & _ENCRYPTED:
            raise UnreadableZip("needs a password")
        # The other methods cannot be unpacked a little at a time, so no limit would hold.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableZip("is compressed in an unusual way")
        try:
            self._stream = archive.open(info)
        except (*_DAMAGE, OSError):
            raise UnreadableZip(_DAMAGED) from None

    def read(self, size: int = -1) -> bytes:
        try:
            return self._stream.read(size)
        except _DAMAGE:
            raise UnreadableZip(_DAMAGED) from None


def open_zip(entry: TreeEntry, stack: ExitStack, index_bytes: float = math.inf) -> TreeEntry:
    """The zip as a folder of the same name, which can be read until `stack` closes."""
    assert entry.open
    stream = stack.enter_context(entry.open())
    if entry.zipped:  # A zip is read out of order, which a compressed stream does not allow.
        copy: IO[bytes] = io.BytesIO()
        if entry.size_bytes() > _IN_MEMORY_BYTES:
            copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        stream = copy
    reader = _LimitedReader(stream)  # type: ignore[arg-type]
    reader.most_bytes = index_bytes
    try:
        archive = stack.enter_context(zipfile.ZipFile(reader))
    except (*_DAMAGE, OSError):
        raise UnreadableZip(_DAMAGED) from None
    reader.most_bytes = math.inf
    items = [(path, info) for info in archive.infolist() if (path := _path(info)).strip("/")]
    return _folder(entry.name, archive, items, 0)


def _path(info: zipfile.ZipInfo) -> str:
    path = info.filename
    if not info.flag_bits & _UTF8_NAMES:  # Macs write UTF-8 without saying so.
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    # Some tools on Windows separate folders by backslashes. On Unix, `dept\s01/` is one folder.
    if not (info.create_system == _MADE_ON_UNIX and path.rfind("/") > path.rfind("\\")):
        path = path.replace("\\", "/")
    path = re.sub(r"(?<![^/])\.(/+|$)", "", path)
    return re.sub("//+", "/", path)


def _folder(
    name: str, archive: zipfile.ZipFile, items: list[tuple[str, zipfile.ZipInfo]], start: int
) -> TreeEntry:
    """`items` are all that lies below it. Their paths go on from the position `start`."""

    def children() -> list[TreeEntry]:
        entries: dict[str, TreeEntry] = {}
        dangers: dict[str, str] = {}
        folders: dict[str, list[tuple[str, zipfile.ZipInfo]]] = {}
        for path, info in items:
            child, slash, _ = path[start:].partition("/")
            # It stays in the last folder that it was honestly in, so that only its owner pays.
            if child == ".." or (not start and _ABSOLUTE.match(path)):
                dangers[path[start:]] = "a path that leaves its folder"
            elif slash:
                folders.setdefault(child, []).append((path, info))
            elif child and stat.S_ISLNK(info.external_attr >> 16):
                dangers[child] = "a link"
            elif child:
                entries[child] = _file(child, archive, info)
        for child, below in folders.items():
            entries[child] = _folder(child, archive, below, start + len(child) + 1)
        for child, danger in dangers.items():
            entries[child] = TreeEntry(tidy(child), "unsafe", danger=danger, raw_name=child)
        return sorted(entries.values(), key=lambda entry: entry.name)

    return TreeEntry(tidy(name), "folder", children, zipped=True, raw_name=name)


def _file(name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> TreeEntry:
    return TreeEntry(
        tidy(name),
        "file",
        open=partial(_Member, archive, info),  # type: ignore[arg-type]
        size_bytes=lambda: info.file_size,
        zipped=True,
        raw_name=name,
    )
