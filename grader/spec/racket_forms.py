"""A small reader of S-expressions, which keeps the place of each."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from grader.model.errors import spec_error
from grader.model.values import MAX_DEPTH
from grader.spec.document import Text

HELP = "write `(check-expect (f 1) 2)`, `(check-within (f 2) 1.41 0.01)` or `(check-error (f 0))`"
_SPACE = re.compile(r"(?:\s+|;[^\n]*|#(?=\s)[^\n]*|#\|.*?\|#)*", re.DOTALL)
_ATOM = re.compile(
    r"""
        (?:\#[rp]x)?\#?"(?:\\.|[^\\"])*"                # a string, bytes or a pattern
      | \#\\(?:\w+|.)                                   # a character
      | \#;                                             # a comment of one form
      | (?:\|[^|]*\| | \\. | [^][(){}\s"';|`,\\])+      # a name or a number
    """,
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_PREFIXES = {"'": "quote", "`": "quasiquote", ",@": "unquote-splicing", ",": "unquote"}
_PREFIX = re.compile(r"['`]|,@?")
_VECTOR_OR_TABLE = re.compile(r"#(?:hash(?:eqv?)?)?(?=[(\[])")


class Form(Struct, frozen=True):
    """An atom, or else a list of `items`. `#(1 2)` is a vector's, and quotes them."""

    start: int
    end: int
    atom: str = ""
    items: tuple[Form, ...] = ()
    is_vector_or_table: bool = False

    @property
    def head(self) -> str:
        return self.items[0].atom if self.items and not self.is_vector_or_table else ""

    def walk(self) -> Iterator[Form]:
        yield self
        for item in self.items:
            yield from item.walk()


def is_only_for_code(atom: str) -> bool:
    """A keyword, a pattern or a string of bytes, which the closed grammar does not have."""
    return atom.startswith(("#:", '#"', "#rx", "#px"))


def skip_space(source: str, position: int) -> int:
    space = _SPACE.match(source, position)
    return space.end() if space else position


def form_at(text: Text, start: int, depth: int = 0) -> Form:
    source = text.text
    if depth > 2 * MAX_DEPTH:
        raise spec_error(text.place_at(start), "this is nested too deeply", "use `(list ...)`")
    opener = source[start : start + 1]
    if prefix := _PREFIX.match(source, start):
        quoted = form_at(text, skip_space(source, prefix.end()), depth + 1)
        return Form(start, quoted.end, items=(Form(start, start, _PREFIXES[prefix[0]]), quoted))
    if prefix := _VECTOR_OR_TABLE.match(source, start):
        inner = form_at(text, prefix.end(), depth + 1)
        return Form(start, inner.end, items=inner.items, is_vector_or_table=True)
    if opener in _CLOSERS:
        items: list[Form] = []
        position = skip_space(source, start + 1)
        while not source.startswith(_CLOSERS[opener], position):
            if position == len(source):
                help = f"add a `{_CLOSERS[opener]}`"
                raise spec_error(text.place_at(start), f"this `{opener}` is never closed", help)
            items.append(form_at(text, position, depth + 1))
            position = skip_space(source, items[-1].end)
        return Form(start, position + 1, items=tuple(_uncommented(items)))
    if atom := _ATOM.match(source, start):
        return Form(start, atom.end(), atom[0])
    raise spec_error(text.place_at(start), f"`{opener}` is not expected here", HELP)


def forms_of(text: Text) -> list[Form]:
    forms: list[Form] = []
    while (start := skip_space(text.text, forms[-1].end if forms else 0)) < len(text.text):
        forms.append(form_at(text, start))
    return list(_uncommented(forms))


def _uncommented(forms: list[Form]) -> Iterator[Form]:
    """Each `#;` takes away one form after it."""
    waiting = 0
    for form in forms:
        if form.atom == "#;":
            waiting += 1
        elif waiting:
            waiting -= 1
        else:
            yield form


def without_comments(source: str) -> str:
    kept, start = "", 0
    while (end := skip_space(source, start)) < len(source):
        space = source[start:end]
        if space.strip() and "\n" in space:
            column = end - source.rfind("\n", 0, end) - 1
            space = "\n" + " " * column
        elif space.strip():
            space = " "
        atom = _ATOM.match(source, end)
        start = atom.end() if atom else end + 1
        kept += space + source[end:start]
    return kept.strip()
