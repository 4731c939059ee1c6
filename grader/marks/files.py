"""The `marks/` folder: one file for each marker, which only ever grows."""

import codecs
import os
import re
import unicodedata
from contextlib import suppress
from io import FileIO
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.marks.edits import MARKS_FORMAT, Edit
from grader.model.errors import InputError

MARKS_FOLDER = "marks"
_MARKER_NAME = re.compile(r"\w([\w .'-]{0,58}\w)?")
_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_GIT_CONFLICT_LINE = re.compile(rb"([<=>|])\1{6}")
_NAME_BYTES = 200
_TAIL_BYTES = 200


class _FormatOnly(Struct):
    format: int


class _ReadSoFar(Struct):
    """`tail` is the last of what was read, by which a file that was rewritten is noticed."""

    stamp: tuple[int, int, int] = (0, 0, 0)
    offset: int = 0
    lines: int = 0
    tail: bytes = b""
    damaged_lines: list[int] = []
    is_end_torn: bool = False


def check_marker_name(name: str) -> None:
    # Many scripts write vowels and accents as combining marks, which `\w` does not match.
    letters = "".join(each for each in name if not unicodedata.category(each).startswith("M"))
    is_too_long = len(name.encode(errors="replace")) > _NAME_BYTES
    if is_too_long or not _MARKER_NAME.fullmatch(letters) or _DEVICE_NAME.match(name):
        help = "use letters, digits, spaces and hyphens, as in --as ann"
        raise InputError(f"`{name}` cannot be a marker's name, as it names a file\n  help: {help}")


def is_same_marker(one: str, other: str) -> bool:
    """Most disks would give both names one file."""
    first, second = (unicodedata.normalize("NFC", name).casefold() for name in (one, other))
    return first == second


class MarkFiles:
    def __init__(self, out: Path) -> None:
        self.folder = out / MARKS_FOLDER
        self._read: dict[Path, _ReadSoFar] = {}
        self._unread: list[Path] = []

    @property
    def warnings(self) -> list[str]:
        found = [
            f"{path}: I did not read this; if it holds marks, it must be here as NAME.jsonl"
            for path in self._unread
        ]
        for path, so_far in self._read.items():
            for number in so_far.damaged_lines:
                found.append(f"{path}:{number}: this line is damaged, so its edit does not count")
            if so_far.is_end_torn:
                found.append(f"{path}: the last line is half-written, so its edit does not count")
        return found

    def read_new(self) -> tuple[list[Edit], bool]:
        """The edits since the last call. If a file was rewritten or removed: all, and True."""
        try:
            paths = self._paths()
            starts_over = any(
                path not in paths or _was_rewritten(path, so_far)
                for path, so_far in self._read.items()
            )
            known = {} if starts_over else self._read
            # Copies, so that an error in one file leaves the others to be read again.
            read = {path: replace(known.get(path, _ReadSoFar())) for path in paths}
            edits = [edit for path in paths for edit in _read_on(path, read[path])]
        except OSError as error:
            message = f"{error.filename}: I cannot read these marks ({error.strerror})"
            raise InputError(f"{message}\n  help: no mark is right without them") from None
        self._read = read
        return edits, starts_over

    def _paths(self) -> list[Path]:
        """Not by a pattern, which would take a folder that cannot be read for an empty one."""
        if not self.folder.is_dir():
            return []
        # Conflicted copies have longer names, so a marker's latest edit is the last to be read.
        listed = sorted(self.folder.iterdir(), key=lambda path: (-len(path.name), path.name))
        visible = [path for path in listed if not path.name.startswith(".")]
        paths = [path for path in visible if path.suffix.lower() == ".jsonl"]
        # iCloud leaves a hidden stand-in for a file that it has taken off this disk.
        self._unread = [path for path in listed if path.suffix == ".icloud"]
        self._unread += [
            path for path in visible if path not in paths and ".jsonl." in path.name.lower()
        ]
        # The folder may come from another's machine, and must not lead to this one's files.
        out = self.folder.parent.resolve()
        for path in (self.folder, *paths):
            if path.is_symlink() and not path.resolve().is_relative_to(out):
                help = "put the marks themselves here, or share the whole folder"
                raise InputError(f"{path}: this link leads out of the folder\n  help: {help}")
        return paths

    def append(self, edit: Edit) -> None:
        """When this returns, the edit is on disk. If it raises, the edit does not count."""
        self.folder.mkdir(exist_ok=True)
        path = self.folder / f"{edit.by}.jsonl"
        is_new = not path.exists()
        with open(path, "ab+", buffering=0) as file:
            start = b""
            if size := file.seek(0, os.SEEK_END):
                file.seek(size - 1)
                if file.read(1) != b"\n":
                    start, edit = b"\n", replace(edit, follows_torn_line=True)
            try:
                _write_durably(file, start + msgspec.json.encode(edit) + b"\n")
            except OSError:
                with suppress(OSError):
                    file.truncate(size)
                raise
        if is_new:
            _sync_folder(self.folder)
            _sync_folder(self.folder.parent)


def _write_durably(file: FileIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]
    os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    """Or a power cut could lose a new file's very name. Windows and some shared drives refuse."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _was_rewritten(path: Path, so_far: _ReadSoFar) -> bool:
    """Git and synced drives put a new file in the old one's place."""
    stamp = _stamp(path)
    if stamp == so_far.stamp:
        return False
    if stamp[0] != so_far.stamp[0] or stamp[1] <= so_far.stamp[1]:
        return True
    with open(path, "rb") as file:
        file.seek(so_far.offset - len(so_far.tail))
        return file.read(len(so_far.tail)) != so_far.tail


def _read_on(path: Path, so_far: _ReadSoFar) -> list[Edit]:
    stamp = _stamp(path)
    if stamp == so_far.stamp:
        return []
    with open(path, "rb") as file:
        file.seek(so_far.offset)
        data = file.read()
    *lines, unfinished = data.split(b"\n")
    edits = []
    damaged = list(so_far.damaged_lines)
    for number, line in enumerate(lines, so_far.lines + 1):
        if edit := _decode(path, line):
            edits.append(edit)
            if edit.follows_torn_line and number - 1 in damaged:
                damaged.remove(number - 1)
        elif line.strip() and not _GIT_CONFLICT_LINE.match(line):
            damaged.append(number)
    # An editor may have dropped only the last line's end. That line is read again next time.
    last = _decode(path, unfinished)
    whole = data[: len(data) - len(unfinished)]
    so_far.stamp = stamp
    so_far.offset += len(whole)
    so_far.lines += len(lines)
    so_far.tail = (so_far.tail + whole)[-_TAIL_BYTES:]
    so_far.damaged_lines = damaged
    so_far.is_end_torn = bool(unfinished.strip()) and not last
    return [*edits, last] if last else edits


def _decode(path: Path, line: bytes) -> Edit | None:
    line = line.removeprefix(codecs.BOM_UTF8)
    try:
        found = msgspec.json.decode(line, type=_FormatOnly).format
        if found > MARKS_FORMAT:
            raise InputError(f"{path}: a newer ARCHIE wrote this (format {found}); upgrade ARCHIE")
        return msgspec.json.decode(line, type=Edit)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None
