"""A file as a tree of forms. Racket reads it, in a worker that runs none of it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct

from grader.languages.analysis import Run, Spot, Unreadable, source_of
from grader.model.cases import Call, Constant, Step
from grader.model.native import to_native
from grader.model.observations import Returned
from grader.model.spec import Files
from grader.model.values import List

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
        if not isinstance(seen.event, Returned) or not isinstance(seen.event.value, List):
            raise Unreadable("Racket's own reader cannot read it")
        text, language, self.start, parts = to_native(seen.event.value)
        self.file = file
        self.source = source_of({file: text.encode()} if text else files, file)
        self._lines = [0, *(found.end() for found in re.finditer(b"\n", self.source))]
        self._parts = iter(zip(*[iter(parts)] * 4, strict=True))
        self.forms = [self._form(*part) for part in self._parts]
        self.header = self.source[: self.start].decode(errors="replace")
        whole = self.forms[0] if len(self.forms) == 1 and not language else None
        if whole and whole.head == "module" and whole.rest[1:]:
            _, named, *self.forms = whole.rest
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
