"""A student's file as lines of coloured pieces. The page makes each piece a text node."""

import re
from functools import cache, lru_cache
from time import monotonic
from typing import TypeAlias

from pygments import token as kinds
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from grader.reports.text import safe

Piece: TypeAlias = tuple[str, str]
"""A style's name, and text."""

_SECONDS = 2
# Lexers take quadratic time on these, inside one step that no deadline can stop.
_LONG_SPACE = re.compile(r"\s{2000}")
_STYLES = (
    (kinds.Comment, "comment"),
    (kinds.String.Doc, "comment"),
    (kinds.String, "string"),
    (kinds.Number, "number"),
    (kinds.Keyword, "keyword"),
    (kinds.Operator.Word, "keyword"),
    (kinds.Name.Function, "defined"),
    (kinds.Name.Class, "defined"),
    (kinds.Name.Builtin, "builtin"),
)


@cache
def lexer_of(language: str) -> Lexer:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return get_lexer_by_name("text")


@lru_cache(maxsize=64)
def highlighted(source: str, language: str) -> list[list[Piece]]:
    source = source.removesuffix("\n")
    lines: list[list[Piece]] = [[]]
    for style, text in _pieces(source + "\n", language):
        for number, part in enumerate(text.split("\n")):
            if number:
                lines.append([])
            if part := safe(part.removesuffix("\r")):
                _extend(lines[-1], style, part)
    return lines[:-1]


def _extend(line: list[Piece], style: str, text: str) -> None:
    if line and line[-1][0] == style:
        line[-1] = style, line[-1][1] + text
    else:
        line.append((style, text))


def _pieces(source: str, language: str) -> list[Piece]:
    """Without colour, if the lexer is too slow or does not give back the very same text."""
    plain = [("", source)]
    if _LONG_SPACE.search(source):
        return plain
    pieces = []
    deadline = monotonic() + _SECONDS
    for _, kind, text in lexer_of(language).get_tokens_unprocessed(source):
        if monotonic() > deadline:
            return plain
        pieces.append((_style(kind), text))
    return pieces if "".join(text for _, text in pieces) == source else plain


@cache
def _style(kind: kinds._TokenType) -> str:
    return next((style for parent, style in _STYLES if kind[: len(parent)] == parent), "")
