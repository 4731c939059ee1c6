"""Which files of a class are compared, and in what language."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import PurePosixPath

from msgspec import Struct
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name

from grader.model.spec import Files
from grader.storage.text import decode_text

LARGEST_FILE_BYTES = 500_000
_STRAY_NULS = 3
_PLAIN = frozenset(["", ".txt"])
_PROSE_AND_DATA = frozenset(
    ["text", "markdown", "restructuredtext", "json", "xml", "yaml", "toml", "ini"]
)
# What an editor writes is the same for everyone who uses it. DrRacket writes three lines.
_EDITOR_HEADER = re.compile(
    r"^(?:;; The first three lines of this file.*\n.*\n)?#(?:reader ?\(|lang ).*", re.MULTILINE
)
_EDITOR_DOCUMENT = re.compile(r"#reader ?\(lib ?\"read\.(ss|rkt)\" ?\"wxme\"\)")


class Source(Struct, frozen=True):
    name: str
    language: str
    text: str


@cache
def lexer_for(language: str) -> Lexer:
    return get_lexer_by_name(language)


class Reader:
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

    def read(self, files: Files) -> tuple[list[Source], list[str]]:
        """The sources among the files, and why any that looks like one was left out."""
        found = {name: self._languages.get(_suffix(name), "") for name in sorted(files)}
        if not self._main:
            chosen = {name: language for name, language in found.items() if language}
        else:
            chosen = {n: found[n] for n in found if found[n] and found[n] not in _PROSE_AND_DATA}
            # A program that is handed in alone as `hw1.txt` is in the language of the class.
            chosen = chosen or {name: self._main for name in found if _suffix(name) in _PLAIN}
        sources, left_out = [], []
        for name, language in chosen.items():
            text = decode_text(files[name][:LARGEST_FILE_BYTES])
            if len(files[name]) > LARGEST_FILE_BYTES:
                left_out.append(f"{name} is larger than {LARGEST_FILE_BYTES // 1000} kB")
            elif text.count("\0") > _STRAY_NULS or _EDITOR_DOCUMENT.match(text):
                left_out.append(f"{name} is not saved as plain text")
            else:
                text = text.replace("\0", "").replace("\xa0", " ")
                text = _EDITOR_HEADER.sub(lambda header: "\n" * header[0].count("\n"), text)
                sources.append(Source(name, language, text.rstrip() + "\n"))
        return sources, left_out


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _language(suffix: str, files: list[bytes]) -> str:
    # The text decides between languages that share a suffix, such as MATLAB and Objective-C.
    sample = "\n".join(decode_text(data[:2000]) for data in files[:5])
    # Pygments gives `.r` to REBOL, and only `.R` to R.
    for spelling in [".R"] if suffix == ".r" else [suffix, suffix.upper()]:
        lexer = find_lexer_class_for_filename(f"file{spelling}", sample)
        if lexer and lexer.aliases:
            return str(lexer.aliases[0])
    return ""
