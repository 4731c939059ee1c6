"""How much a file's name looks like one that the spec asks for."""

import posixpath
import re
import sys
from enum import IntEnum

# What browsers, file managers and Canvas add to a name that is already taken.
_COPY_MARKS = re.compile(
    r"( ?\(\d{1,3}\)|[- ]\d{1,2}|( -)? copy|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}){1,4}$",
    re.IGNORECASE,
)
_TESTS = re.compile(
    r"(^|/)(tests?/|tests?[-_ .][^/]*$|[^/]*[-_ ]tests?\.[^/]*$|(conftest|setup|__init__)\.[^/]*$)",
    re.IGNORECASE,
)
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ](/|$)|(^|/)(con|prn|aux|nul|com[1-9]|lpt[1-9]) *([./]|$)', re.IGNORECASE
)


class NameMatch(IntEnum):
    EXACT = 0
    COPY = 1  # HW1.PY, hw1 (1).py, hw1-1.py, hw1.py.txt
    CONTAINS = 2  # ada_hw1.py, hw1 final.py
    SUFFIX = 3
    NONE = 4


def can_exist_here(path: str) -> bool:
    """Whether this machine's disks can hold a file of that name."""
    return sys.platform != "win32" or not _NOT_ON_WINDOWS.search(path)


def without_copy_marks(path: str) -> str:
    stem, suffix = posixpath.splitext(path)
    return _COPY_MARKS.sub("", stem) + suffix


def name_match(path: str, wanted: str) -> NameMatch:
    if f"/{path}".endswith(f"/{wanted}"):
        return NameMatch.EXACT
    name, wanted = posixpath.basename(path), posixpath.basename(wanted)
    wanted_stem, suffix = posixpath.splitext(wanted.casefold())
    name = name.casefold().strip()
    stem = without_copy_marks(name).removesuffix(".txt") if name.endswith(".txt") else name
    if not stem.endswith(suffix):
        return NameMatch.NONE
    stem = stem.removesuffix(suffix).removesuffix(suffix)
    words, wanted_words = _words(stem), _words(wanted_stem)
    if wanted_words in (words, _words(_COPY_MARKS.sub("", stem))):
        return NameMatch.COPY
    if _TESTS.search(path):
        return NameMatch.NONE
    return NameMatch.CONTAINS if wanted_words in words else NameMatch.SUFFIX


def _words(stem: str) -> str:
    """`Hw_1` and `hw1` are alike, while `hw10` does not contain `hw1`."""
    return " {} ".format(" ".join(re.findall(r"\d+|[^\W\d_]+", stem)))
