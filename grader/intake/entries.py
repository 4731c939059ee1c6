"""A folder as a tree that is listed and read only on demand. `zips` makes the same of a zip."""

import os
import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import IO, Literal

from msgspec import Struct

# Never read: no program needs them, and they are what makes a hand-in large.
DOCUMENTS = frozenset(
    {".pdf", ".doc", ".docx", ".odt", ".pages", ".ppt", ".pptx", ".key", ".heic", ".psd", ".exe"}
    | {".mp4", ".m4v", ".mov", ".mkv", ".avi", ".webm", ".wmv", ".mp3", ".m4a", ".dmg", ".iso"}
)
_LITTER = re.compile(
    r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|~\$.*|#.*#|.*(~|\.(bak|swp|orig|pyc|zo))"
    r"|start-archie\.py",  # A kit's own script comes along when its folder is handed in.
    re.IGNORECASE,
)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class TreeEntry(Struct, frozen=True):
    """A file or folder. A `link` is on disk. An `unsafe` entry is in a zip, and says why it is.

    `name` is tidied, so two entries may share one. `raw_name` is as it was found.
    """

    name: str
    kind: Literal["file", "folder", "link", "unsafe"]
    children: Callable[[], list["TreeEntry"]] = list
    open: Callable[[], IO[bytes]] | None = None
    size_bytes: Callable[[], int] = int
    zipped: bool = False
    danger: str = ""
    raw_name: str = ""

    @property
    def suffix(self) -> str:
        return "" if self.kind == "folder" else os.path.splitext(self.name)[1].lower()

    def read(self) -> bytes:
        """Never more than the stated size, which a zip may have lied about."""
        assert self.open
        with self.open() as stream:
            return stream.read(self.size_bytes() + 1)


class UnreadableZip(Exception):
    """A zip, or a file in one, cannot be opened. The message completes "it ..."."""


def is_litter(entry: TreeEntry) -> bool:
    """Whether this was left behind by a system or an editor, and not by a person."""
    return entry.kind != "unsafe" and _LITTER.fullmatch(entry.name) is not None


def tidy(name: str) -> str:
    """A name that can also be a part of a path on any system."""
    return printable(name).replace("\\", "_")


def printable(name: str) -> str:
    """A name that can be stored and shown, and is the same from a Mac as from elsewhere."""
    if not name.isascii():
        data = name.encode(errors="surrogateescape")
        try:
            name = unicodedata.normalize("NFC", data.decode())
        except UnicodeDecodeError:
            name = data.decode("cp1252", "replace")
    return _UNPRINTABLE.sub("_", name)


def on_disk(path: str, name: str, *, folder: bool) -> TreeEntry:
    if folder:
        return TreeEntry(tidy(name), "folder", partial(_list, path), raw_name=name)
    size_bytes = partial(os.path.getsize, path)
    opener = partial(_open, path)
    return TreeEntry(tidy(name), "file", open=opener, size_bytes=size_bytes, raw_name=name)


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")


def _list(path: str) -> list[TreeEntry]:
    entries = []
    with os.scandir(path) as listing:
        for item in listing:
            if item.is_symlink():
                entries.append(TreeEntry(tidy(item.name), "link"))
            elif item.is_dir() or item.is_file():  # Reading a pipe or a device might never end.
                entries.append(on_disk(item.path, item.name, folder=item.is_dir()))
    return sorted(entries, key=lambda entry: entry.name)
