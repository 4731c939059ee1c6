"""Making a suite compile against a program that lacks part of what it calls.

Each error is laid at the smallest part of the suite that holds it. A function's body gives way to
a call that ends the test with that error. Anything else, such as a name in a `use`, is taken out,
and rustc then finds what needed it. So a test fails only if it reaches something that is broken.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from grader.languages.rust import syntax
from grader.languages.rust.compiler import CompileError
from grader.languages.rust.suites.outline import SourceItem, items_of, leaves, outline
from grader.model.spec import Files

_IMPORTED_NAME = re.compile(rb"(\w+)\s*[,;}]")
_STANDARD_GLOB = re.compile(rb"\buse\s+(::)?(std|core|alloc)\b[^;]*\*")
_PRELUDE = b"""AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err ExactSizeIterator
Extend From FromIterator Into IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result
Some String ToOwned ToString TryFrom TryInto Vec align_of assert assert_eq assert_ne concat dbg drop
format matches print println size_of size_of_val stringify todo vec write writeln"""


class SuiteError(Struct, frozen=True):
    """An error at `line` of a suite's `file`. `subject` is the last name that it points at."""

    error: CompileError
    file: str
    line: int
    subject: str


class _Edit(Struct, frozen=True):
    start: int
    end: int
    text: bytes = b""


class Repairs:
    """`sources` are the suite's files as they now stand, and every line keeps its number.

    `removed` has the tests that had to go whole, each with its place in `errors`. `lost_macro` is
    the place of an error that cost a macro's call, and with it whatever tests that would write.
    """

    def __init__(self, sources: Files, modules: dict[str, tuple[str, ...]], stub: str) -> None:
        self.sources = dict(sources)
        self.errors: list[SuiteError] = []
        self.removed: dict[str, int] = {}
        self.lost_macro: int | None = None
        self.has_cost_a_function = False
        self._modules = modules
        self._stub = stub
        self._causes: dict[str, SuiteError] = {}

    def is_in_suite(self, error: CompileError) -> bool:
        return self._span_of(error) is not None

    def mend(self, errors: list[CompileError]) -> bool:
        """False if nothing more can be done."""
        edits: dict[str, dict[int, _Edit]] = {file: {} for file in self.sources}
        for error in errors:
            span = self._span_of(error)
            if span and (edit := self._edit_for(error, span)):
                for each in (edit, *self._edits_for_namesakes(span["file_name"], edit)):
                    edits[span["file_name"]].setdefault(each.start, each)
        for file, own in edits.items():
            self.sources[file] = _edited(self.sources[file], list(own.values()))
        return any(edits.values())

    def _span_of(self, error: CompileError) -> dict[str, Any] | None:
        """The outermost call of a macro is blamed, and never the macro's definition."""
        for span in sorted(error.spans, key=lambda span: not span["is_primary"]):
            inside = [each for each in _call_sites(span) if each["file_name"] in self.sources]
            if inside:
                details = {"subject": _subject_of(span), "innermost": inside[0]["byte_start"]}
                return inside[-1] | details
        return None

    def _edit_for(self, error: CompileError, span: dict[str, Any]) -> _Edit | None:
        file, offset = span["file_name"], span["byte_start"]
        item = _item_at(outline(self.sources[file]), offset)
        if item is None:
            return None
        found = SuiteError(error, file, span["line_start"], span["subject"])
        found = self._causes.get(found.subject, found)
        self.errors.append(found)
        number = len(self.errors) - 1
        if item.node.type == "use_declaration":
            return _without_import(item, offset)
        if item.is_macro_call and (row := _without_row(item, span["innermost"])):
            self.lost_macro = number
            return row
        return self._disabling(file, item, offset, number)

    def _edits_for_namesakes(self, file: str, edit: _Edit) -> Iterator[_Edit]:
        """With `use lab::Vec` gone, tests would compile, and pass, on the standard library's."""
        source = self.sources[file]
        item = _item_at(outline(source), edit.start)
        if not item or item.node.type != "use_declaration":
            return
        lost = set(_IMPORTED_NAME.findall(source[edit.start : edit.end] + b";"))
        if not _STANDARD_GLOB.search(source):
            lost &= set(_PRELUDE.split())
        for leaf in leaves(syntax.parse(source)) if lost else ():
            is_qualified = source[: leaf.start_byte].endswith((b".", b"::"))
            user = _item_at(outline(source), leaf.start_byte) if leaf.text in lost else None
            if user and not is_qualified and user.node.type != "use_declaration":
                yield self._disabling(file, user, leaf.start_byte, len(self.errors) - 1)

    def _disabling(self, file: str, item: SourceItem, offset: int, number: int) -> _Edit:
        body = item.node.child_by_field_name("body") if item.node.type == "function_item" else None
        if body and body.start_byte <= offset and self._stub not in syntax.text(body):
            self.has_cost_a_function = True
            return _Edit(body.start_byte, body.end_byte, f"{{ {self._stub}({number}) }}".encode())
        if item.is_test:
            self.has_cost_a_function = True
            self.removed.setdefault("::".join([*self._modules[file], item.path]), number)
        elif item.is_macro_call or item.is_module:
            self.lost_macro = number
        elif item.name:
            self._causes.setdefault(item.name, self.errors[number])
        return _Edit(item.start, item.end)


def _call_sites(span: dict[str, Any]) -> Iterator[dict[str, Any]]:
    while True:
        yield span | {"file_name": posixpath.normpath(span["file_name"].replace("\\", "/"))}
        if not span["expansion"]:
            return
        span = span["expansion"]["span"]


def _subject_of(span: dict[str, Any]) -> str:
    line = span["text"][0] if span["text"] else None
    marked = line["text"][line["highlight_start"] - 1 : line["highlight_end"] - 1] if line else ""
    return marked.rpartition("::")[2] if re.fullmatch(r"[\w:]+", marked) else ""


def _item_at(items: tuple[SourceItem, ...], offset: int) -> SourceItem | None:
    """The innermost, which may be a method."""
    around = [item for item in items if item.start <= offset < item.end]
    if not around:
        return None
    item = around[-1]
    if item.node.type not in ("impl_item", "trait_item"):
        return item
    return _item_at(tuple(items_of(item.node.child_by_field_name("body"))), offset) or item


def _without_import(item: SourceItem, offset: int) -> _Edit:
    """Of `use a::{b, c}`, only the name at fault goes."""
    node: Node | None = item.node.descendant_for_byte_range(offset, offset + 1)
    while node and node != item.node:
        if node.is_named and node.parent and node.parent.type == "use_list":
            after = node.next_sibling
            last = after if after and after.type == "," else node
            return _Edit(node.start_byte, last.end_byte)
        node = node.parent
    return _Edit(item.start, item.end)


def _without_row(call: SourceItem, offset: int) -> _Edit | None:
    """Of a table that a macro makes into tests, such as `a: 1 => 2, b: 3 => 4`, only a row goes."""
    macro = call.node if call.node.type == "macro_invocation" else call.node.children[0]
    tokens = [part for part in macro.children[-1].children[1:-1] if "comment" not in part.type]
    separator = ";" if any(token.type == ";" for token in tokens) else ","
    rows: list[list[Node]] = [[]]
    for token in tokens:
        rows[-1].append(token)
        if token.type == separator:
            rows.append([])
    rows = [row for row in rows if row]
    openings = {tuple(token.type for token in row[:2]) for row in rows}
    if len(rows) < 2 or len(openings) > 1 or separator in openings.pop():
        return None
    at_fault = (row for row in rows if row[0].start_byte <= offset < row[-1].end_byte)
    return next((_Edit(row[0].start_byte, row[-1].end_byte) for row in at_fault), None)


def _edited(source: bytes, edits: list[_Edit]) -> bytes:
    kept, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        if edit.start >= position:
            lines = b"\n" * source.count(b"\n", edit.start, edit.end)
            kept += [source[position : edit.start], edit.text, lines]
            position = edit.end
    return b"".join([*kept, source[position:]])
