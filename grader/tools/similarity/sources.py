"""Which files of a class are compared, and in what language."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import PurePosixPath

import msgspec
from msgspec import Struct
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.util import ClassNotFound

from grader.model.notebooks import NOTEBOOK
from grader.model.spec import Files
from grader.storage.text import decode_text

LARGEST_FILE_BYTES = 500_000
_STRAY_NULS = 3
_FILES_SAMPLED = 5
_PLAIN = frozenset(["", ".txt"])
_PROSE_AND_DATA = frozenset(
    ["text", "markdown", "restructuredtext", "json", "xml", "yaml", "toml", "ini"]
)
# What an editor writes is the same for everyone who uses it. DrRacket writes three lines.
_EDITOR_HEADER = re.compile(
    r"^(?:;; The first three lines of this file.*\n.*\n)?#(?:reader ?\(|lang ).*", re.MULTILINE
)
_EDITOR_DOCUMENT = re.compile(r"#reader ?\(lib ?\"read\.(ss|rkt)\" ?\"wxme\"\)")


class SourceFile(Struct, frozen=True):
    name: str
    language: str
    text: str


@cache
def lexer_for(language: str) -> Lexer:
    return get_lexer_by_name(language)


class SourceChooser:
    """Gives each suffix one language for the whole class, so that like is compared with like."""

    def __init__(self, everyone: Iterable[Files]) -> None:
        samples: dict[str, list[bytes]] = {}
        for files in everyone:
            for name, data in files.items():
                samples.setdefault(_suffix(name), []).append(data)
        self._languages = {suffix: _language(suffix, found) for suffix, found in samples.items()}
        counts = Counter({suffix: len(found) for suffix, found in samples.items()})
        ranked = (self._languages[suffix] for suffix, _ in counts.most_common())
        self._main = next((name for name in ranked if name and name not in _PROSE_AND_DATA), "")

    def read(self, files: Files) -> tuple[list[SourceFile], list[str]]:
        """The sources among the files, and why any that looks like one was left out."""
        sources = []
        left_out = []
        for name, language in self._languages_to_read(sorted(files)).items():
            try:
                sources.append(SourceFile(name, language, _source_text(name, files[name])))
            except _NotComparable as reason:
                left_out.append(f"{name} {reason}")
        return sources, left_out

    def _language_of(self, name: str) -> str:
        # The starter may be a notebook where no hand-in is.
        usual = self._main if _suffix(name) == NOTEBOOK else ""
        return self._languages.get(_suffix(name), usual)

    def _languages_to_read(self, names: list[str]) -> dict[str, str]:
        known = {name: found for name in names if (found := self._language_of(name))}
        if not self._main:
            return known
        if code := {name: found for name, found in known.items() if found not in _PROSE_AND_DATA}:
            return code
        # A program that is handed in alone as `hw1.txt` is in the language of the class.
        return {name: self._main for name in names if _suffix(name) in _PLAIN}


class _NotComparable(Exception):
    """Its text follows the file's name in a sentence."""


def _source_text(name: str, data: bytes) -> str:
    # A notebook is measured by its code, since its pictures may be far larger.
    if _suffix(name) == NOTEBOOK:
        data = _notebook_code(data).encode()
    if len(data) > LARGEST_FILE_BYTES:
        raise _NotComparable(f"is larger than {LARGEST_FILE_BYTES // 1000} kB")
    text = decode_text(data)
    if text.count("\0") > _STRAY_NULS or _EDITOR_DOCUMENT.match(text):
        raise _NotComparable("is not saved as plain text")
    text = text.replace("\0", "").replace("\xa0", " ")
    text = _EDITOR_HEADER.sub(lambda header: "\n" * header[0].count("\n"), text)
    return text.rstrip() + "\n"


def _notebook_code(data: bytes) -> str:
    try:
        cells = msgspec.json.decode(decode_text(data))["cells"]
        return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    except (msgspec.DecodeError, RecursionError, LookupError, TypeError):
        raise _NotComparable("is a damaged notebook") from None


def _notebook_language(notebooks: list[bytes]) -> str:
    """That of the first whose kernel is known. Jupyter's own is Python."""
    for data in notebooks[:_FILES_SAMPLED]:
        try:
            kernel = msgspec.json.decode(decode_text(data))["metadata"]["kernelspec"]
            return str(lexer_for(str(kernel["language"])).aliases[0])
        except (msgspec.DecodeError, RecursionError, LookupError, TypeError, ClassNotFound):
            continue
    return "python"


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _language(suffix: str, files: list[bytes]) -> str:
    if suffix == NOTEBOOK:
        return _notebook_language(files)
    # The text decides between languages that share a suffix, such as MATLAB and Objective-C.
    sample = "\n".join(decode_text(data[:2000]) for data in files[:_FILES_SAMPLED])
    # Pygments gives `.r` to REBOL, and only `.R` to R.
    for spelling in [".R"] if suffix == ".r" else [suffix, suffix.upper()]:
        lexer = find_lexer_class_for_filename(f"file{spelling}", sample)
        if lexer and lexer.aliases:
            return str(lexer.aliases[0])
    return ""
