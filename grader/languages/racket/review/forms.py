"""A file as a tree of forms. Racket reads it, in a worker that runs none of it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from grader.languages.facts import MAX_SOURCE_BYTES, Run, Spot, Unreadable
from grader.model.cases import Call, Constant, Step
from grader.model.native import to_native
from grader.model.observations import Returned
from grader.model.spec import Files

LEVELS: tuple[str, ...] = (
    "beginner", "beginner-abbr", "intermediate", "intermediate-lambda", "advanced",
)  # fmt: skip
LANGS = dict(zip(LEVELS, ("bsl", "bsl+", "isl", "isl+", "asl"), strict=True))
_EMPTY = "archie-empty.rkt"


class Form(Struct, frozen=True):
    """A symbol has a `name`, a list has `items`, and any other atom has only its `text`."""

    name: str
    start: int
    end: int
    items: tuple[Form, ...] | None = None
    text: str = ""

    @property
    def head(self) -> str:
        return self.items[0].name if self.items else ""

    @property
    def rest(self) -> tuple[Form, ...]:
        return self.items[1:] if self.items else ()

    def walk(self) -> Iterator[Form]:
        """Itself and all within it that is not quoted."""
        pending = [self]
        while pending:
            yield (form := pending.pop())
            pending += (form.items or ()) if form.head != "quote" else ()

    def __str__(self) -> str:
        return self.text if self.items is None else f"({' '.join(map(str, self.items))})"


class Module:
    """`level` is empty where the file names no language."""

    def __init__(self, files: Files, file: str, run: Run) -> None:
        call = Call("", (Constant(file),), written="read-forms")
        folder = {file: files[file], _EMPTY: b"#lang racket/base\n"}
        [[seen]] = run(folder, _EMPTY, [(Step(call, observed=True),)])
        if not isinstance(seen.event, Returned):
            raise Unreadable("Racket's own reader cannot read it")
        text, language, self.start, parts = msgspec.convert(
            to_native(seen.event.value), tuple[str | bool, str, int, list[str | int]]
        )
        self.file = file
        self.source = text.encode() if isinstance(text, str) else files[file]
        if len(self.source) > MAX_SOURCE_BYTES:
            raise Unreadable(f"{file} is over {MAX_SOURCE_BYTES // 1000} kB")
        self._lines = [0, *(found.end() for found in re.finditer(b"\n", self.source))]
        self._parts = iter(zip(*[iter(parts)] * 4, strict=True))
        self.forms = [self._form(*part) for part in self._parts]
        self.header = self.source[: self.start].decode(errors="replace")
        if not language and len(self.forms) == 1 and self.forms[0].head == "module":
            _, named, *self.forms = self.forms[0].rest
            language, self.header = str(named), f"#lang s-exp {named}"
        found = re.search(r"htdp(?:-([a-z-]+?)(?:-reader|$)|/(\S+))", language)
        by_lang = {lang: level for level, lang in LANGS.items()}
        self.level = (found[1] or by_lang.get(found[2]) if found else "") or language[:60]

    def _form(self, name: str, start: int, end: int, count: int) -> Form:
        if count >= 0:
            return Form(
                "", start, end, tuple([self._form(*next(self._parts)) for _ in range(count)])
            )
        text = self.text(start, end)
        # The `quote` of `'a` is written as one character.
        return Form(name, start, end, None, name if text in ("'", "`", ",", ",@") else text)

    def text(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def spot(self, form: Form) -> Spot:
        line = bisect_right(self._lines, form.start)
        return Spot(self.file, line, form.start - self._lines[line - 1])
