"""Text and numbers, made fit to show."""

import os
import re

from grader.model.results import Excerpt, Score

# Controls but for tab and newline, what reorders or hides text, and what UTF-8 cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)


def escaped(character: str) -> str:
    return character.encode("unicode_escape").decode()


def safe(text: str) -> str:
    """`text` with control characters, escape sequences and bidi overrides made visible."""
    return text if text.isprintable() else _UNSAFE.sub(lambda found: escaped(found[0]), text)


def inert(text: str) -> str:
    """`text` with a backslash in whatever a CI runner would take for a command in its log."""
    return re.sub(r"(?m)(##(?:vso)?(?=\[)|^[^\S\n]*:(?=:))", r"\1\\", text)


def for_log(text: str) -> str:
    """Only where a runner is reading, since elsewhere a call must paste as it stands."""
    return inert(text) if os.environ.get("GITHUB_ACTIONS") else text


def points(score: Score | None) -> str:
    """Two decimals at most, unless that would make a part of a mark look whole."""
    if score is None:
        return "–"
    if score == int(score):
        return str(int(score))
    rounded = round(score, 2)
    looks_whole = rounded == round(score)
    return f"{score if looks_whole else rounded:.10g}"


def signed(change: Score) -> str:
    """Points that are added or taken away."""
    return f"+{points(change)}" if change > 0 else points(change)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def place(source: Excerpt) -> str:
    cell = f", cell {source.cell}" if source.cell else ""
    return f"{source.file}{cell}, line {source.line}"


def split_at_column(source: Excerpt, *, keep_indent: bool = False) -> tuple[str, str, str]:
    """A line of code: what is before the word at its column, the word, and what is after.

    Keep the indent of a line that could not be loaded, since the indent may be the mistake.
    """
    text = source.text.replace("\t", " ").rstrip()
    before, word, after = text, "", ""
    if 0 < source.column <= len(text) + 1:
        before, rest = text[: source.column - 1], text[source.column - 1 :]
        _, word, after = re.split(r"(\w+|.)", rest or " ", maxsplit=1, flags=re.S)
    return safe(before if keep_indent else before.lstrip()), safe(word), safe(after)


def split_lines(text: str, line_count: int) -> tuple[str, str]:
    """The first lines of `text`, and the rest."""
    lines = text.splitlines(keepends=True)
    return "".join(lines[:line_count]), "".join(lines[line_count:])
