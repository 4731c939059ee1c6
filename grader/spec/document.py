"""YAML as a tree of text that remembers its places.

Every scalar stays text, and the key that holds it says what it means, so `title: No` is a
title.
"""

from __future__ import annotations

import hashlib
from contextlib import suppress
from typing import TypeAlias

import msgspec
from msgspec import Struct

from grader.model.errors import Place
from grader.storage.cache import read_cached, write_cached
from grader.version import installation

MAX_BYTES = 1_000_000


class Text(Struct, frozen=True, tag=True):
    """`style` is YAML's: empty if plain, else a quote, `|` or `>`. `place` is that of the text
    itself, and `rest` is what follows it on its line."""

    text: str
    place: Place
    style: str = ""
    rest: str = ""

    def place_at(self, offset: int) -> Place:
        row = self.text.count("\n", 0, offset)
        if self.style == ">" or (row and self.style != "|"):
            return self.place
        column = offset - (self.text.rfind("\n", 0, offset) + 1)
        return Place(self.place.file, self.place.line + row, self.place.column + column)


class Items(Struct, frozen=True, tag=True):
    items: list[Node]
    place: Place


class Keys(Struct, frozen=True, tag=True):
    """`line` is the source itself, where the whole mapping stands on one line."""

    pairs: list[tuple[Text, Node]]
    place: Place
    line: str = ""


Node: TypeAlias = Text | Items | Keys


def read_document(source: str, file: str) -> Node:
    """A text is parsed only once, since to import the parser is a tenth of a student's wait."""
    file = file.encode(errors="backslashreplace").decode()  # A path may be no text at all.
    # It is cached with no file in its places. Within a text, these quotes would be escaped.
    unnamed, named = b'"file":""', b'"file":' + msgspec.json.encode(file)
    digest = hashlib.sha256(ascii((installation(), source)).encode()).hexdigest()
    name = f"documents/{digest[:32]}.json"
    if cached := read_cached(name):
        known: Node = msgspec.json.decode(cached.replace(unnamed, named), type=Node)
        return known
    from grader.spec.composing import compose

    document = compose(source, file)
    with suppress(UnicodeError):  # YAML's escapes can spell half a character.
        write_cached(name, msgspec.json.encode(document).replace(named, unnamed))
    return document
