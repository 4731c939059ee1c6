"""A file as a tree of forms. Racket reads it, in a worker that runs none of it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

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
_LEVEL_OF_LANG = dict(zip(("bsl", "bsl+", "isl", "isl+", "asl"), LEVELS, strict=True))
_TEACHING_LANGUAGE = re.compile(r"htdp(?:-(?P<level>[a-z-]+?)(?:-reader|$)|/(?P<lang>\S+))")
_MAX_LEVEL_CHARACTERS = 60
_QUOTE_MARKS = ("'", "`", ",", ",@")
_EMPTY_FILE = "archie-empty.rkt"


class SourceForm(Struct, frozen=True):
    """A symbol has a `name`, a list has `items`, and any other atom has only its `text`.

    `start` and `end` count the bytes of its file.
    """

    name: str
    start: int
    end: int
    items: tuple[SourceForm, ...] | None = None
    text: str = ""

    @property
    def head(self) -> str:
        return self.items[0].name if self.items else ""

    @property
    def rest(self) -> tuple[SourceForm, ...]:
        return self.items[1:] if self.items else ()

    def walk(self) -> Iterator[SourceForm]:
        """Itself and all within it that is not quoted."""
        pending = [self]
        while pending:
            form = pending.pop()
            yield form
            if form.items and form.head != "quote":
                pending += form.items

    def __str__(self) -> str:
        return self.text if self.items is None else f"({' '.join(map(str, self.items))})"


class Module:
    """`header` names the file's language, and its forms begin at the byte `start`.

    `level` is empty where the file names no language.
    """

    def __init__(self, files: Files, file: str, run: Run) -> None:
        text, language, self.start, parts = _read_in_worker(files, file, run)
        self.file = file
        # Only a file in DrRacket's binary format comes back with a text.
        self.source = source_of({file: text.encode()} if text else files, file)
        self._line_starts = [0, *(found.end() for found in re.finditer(b"\n", self.source))]
        self._parts = (parts[start : start + 4] for start in range(0, len(parts), 4))
        self.forms = [self._form(*part) for part in self._parts]
        self.header = self.text(0, self.start)
        if not language and self._is_one_module_form():
            _, named, *self.forms = self.forms[0].rest
            language = str(named)
            self.header = f"#lang s-exp {named}"
        self.level = _level_of(language)

    def text(self, start: int, end: int | None = None) -> str:
        return self.source[start:end].decode(errors="replace")

    def spot(self, form: SourceForm) -> Spot:
        line = bisect_right(self._line_starts, form.start)
        return Spot(self.file, line, form.start - self._line_starts[line - 1])

    def _is_one_module_form(self) -> bool:
        if len(self.forms) != 1:
            return False
        return self.forms[0].head == "module" and len(self.forms[0].rest) >= 2

    def _form(self, name: str, start: int, end: int, count: int) -> SourceForm:
        """A list's `count` items are the next parts. An atom's count is -1."""
        if count >= 0:
            items = [self._form(*next(self._parts)) for _ in range(count)]
            return SourceForm("", start, end, tuple(items))
        text = self.text(start, end)
        return SourceForm(name, start, end, None, name if text in _QUOTE_MARKS else text)


def _read_in_worker(files: Files, file: str, run: Run) -> Any:
    """What `read-forms` in worker/forms.rkt gives."""
    call = Call("", (Constant(file),), written="read-forms")
    folder = {file: files[file], _EMPTY_FILE: b"#lang racket/base\n"}
    [[seen]] = run(folder, _EMPTY_FILE, [(Step(call, observed=True),)])
    if not isinstance(seen.event, Returned) or not isinstance(seen.event.value, List):
        raise Unreadable("Racket's own reader cannot read it")
    return to_native(seen.event.value)


def _level_of(language: str) -> str:
    found = _TEACHING_LANGUAGE.search(language)
    level = found and (found["level"] or _LEVEL_OF_LANG.get(found["lang"]))
    return level or language[:_MAX_LEVEL_CHARACTERS]
