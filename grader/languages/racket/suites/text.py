"""A suite's forms, read from its text. Cutting tests and finding helpers need no more than that."""

import re
from collections.abc import Iterator

from grader.languages.racket import BINARY_FORMAT
from grader.languages.racket.analysis.forms import SourceForm
from grader.languages.suites import Unsuitable

_TOKEN = re.compile(
    rb"""(?P<blank>\s+|;[^\n]*|\#lang[^\n]*|\#![ /][^\n]*|\#reader)
    |(?P<block>\#\|)
    |(?P<prefix>\#;|\#?(?:'|`|,@?))
    |(?P<open>(?:\#\w*)?[(\[{])
    |(?P<close>[)\]}])
    |(?P<atom>\#<<(?P<end>[^\n]*)\n.*?\n(?P=end)(?=\n|$)|(?:\#[rp]x)?\#?"(?:\\.|[^"\\])*")
    |(?P<name>(?:\\.|\|[^|]*\||[^\s()\[\]{}",'`;|\\])+)""",
    re.VERBOSE | re.DOTALL,
)
_BLOCK_MARK = re.compile(rb"#\||\|#")


def read_forms(source: bytes) -> list[SourceForm]:
    """A quoted form is a list with the head `quote`."""
    if BINARY_FORMAT.match(source):
        raise Unsuitable("it is in DrRacket's binary format")
    tokens = _tokens(source)
    try:
        return _items(tokens)[0]
    except (StopIteration, RecursionError):
        raise Unsuitable("I cannot read its forms") from None


def forms_if_readable(source: bytes) -> list[SourceForm]:
    """Racket itself says what is wrong with a file, once it is loaded."""
    try:
        return read_forms(source)
    except Unsuitable:
        return []


def _tokens(source: bytes) -> Iterator[re.Match[bytes]]:
    position = 0
    while position < len(source):
        token = _TOKEN.match(source, position)
        if not token:
            raise Unsuitable("I cannot read its forms")
        position = _end_of_block(source, position) if token["block"] else token.end()
        if not (token["blank"] or token["block"]):
            yield token


def _end_of_block(source: bytes, start: int) -> int:
    depth = 0
    for mark in _BLOCK_MARK.finditer(source, start):
        depth += 1 if mark[0] == b"#|" else -1
        if not depth:
            return mark.end()
    return len(source)


def _items(tokens: Iterator[re.Match[bytes]]) -> tuple[list[SourceForm], int]:
    """The forms up to a closing bracket, and where that ends."""
    items: list[SourceForm] = []
    for token in tokens:
        if token["close"]:
            return items, token.end()
        form = _form(token, tokens)
        if token[0] != b"#;":
            items.append(form)
    return items, 0


def _form(token: re.Match[bytes], tokens: Iterator[re.Match[bytes]]) -> SourceForm:
    if token["open"]:
        items, end = _items(tokens)
        return SourceForm("", token.start(), end, tuple(items))
    if token["prefix"]:
        inner = _form(next(tokens), tokens)
        head = SourceForm("quote" if token[0] == b"'" else token[0].decode(), *token.span())
        return SourceForm("", token.start(), inner.end, (head, inner))
    text = token[0].decode(errors="replace")
    return SourceForm(text if token["name"] else "", *token.span(), None, text)
