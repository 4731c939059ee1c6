"""Cutting hidden tests out of a suite, so that every other keeps its lines.

What is cut is a statement: a form of the module, or a part of a `test-suite`. The worker gives each
test the line of its statement, so a loop goes with its data, and a helper's call with its operands.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from grader.languages.racket.analysis.forms import SourceForm
from grader.languages.racket.analysis.syntax import symbols_in
from grader.languages.racket.suites.names import SUBMODULES, defined_by
from grader.languages.racket.suites.text import read_forms
from grader.languages.suites import Unsuitable

_TEST_SUITES = ("test-suite", "define-test-suite", "define/provide-test-suite")
_GONE = b"\0"
_HEADER = re.compile(rb"^#lang[^\n]*", re.MULTILINE)
_COMMENT_AFTER = re.compile(rb"[ \t)\]]*(?P<comment>;[^\n]*)?")


def without_lines(source: bytes, lines: Collection[int]) -> bytes:
    """The source without the statements that begin on these lines, nor what only they need."""
    whole = read_forms(source)
    forms = list(module_forms(whole))
    statements = [*forms, *(test for form in forms for test in tests_within(form))]
    cut: list[SourceForm] = []
    for line in sorted(lines):
        on_line = [each for each in statements if source.count(b"\n", 0, each.start) + 1 == line]
        innermost = [each for each in on_line if not any(tests_within(each))]
        if not innermost:
            raise Unsuitable(f"I cannot tell where the test on line {line} ends")
        cut += innermost
    used_before = _used(forms, [])
    while more := _left_idle(forms, statements, cut, used_before):
        cut += more
    return without_forms(source, cut)


def without_forms(source: bytes, cut: Iterable[SourceForm]) -> bytes:
    whole = read_forms(source)
    text = bytearray(source)
    for form in cut:
        _blank(text, source, form, whole)
    return bytes(text).replace(_GONE, b"")


def module_forms(forms: Iterable[SourceForm]) -> Iterator[SourceForm]:
    for form in forms:
        if form.head in SUBMODULES:
            yield from module_forms(form.rest[1 if form.head == "module+" else 2 :])
        else:
            yield form


def _tests_of(form: SourceForm) -> Sequence[SourceForm]:
    parts = form.rest[1:] if form.head in _TEST_SUITES else ()
    while parts and parts[0].name.startswith("#:"):
        parts = parts[2:]
    return parts


def tests_within(form: SourceForm) -> Iterator[SourceForm]:
    return (test for part in form.walk() for test in _tests_of(part))


def _is_cut(form: SourceForm, cut: Iterable[SourceForm]) -> bool:
    return any(each.start <= form.start and form.end <= each.end for each in cut)


def _used(forms: Iterable[SourceForm], cut: Sequence[SourceForm]) -> set[str]:
    """The names that what is left uses, apart from a definition's uses of itself."""
    used: set[str] = set()
    for form in forms:
        names = {part.name for part in form.walk() if part.name and not _is_cut(part, cut)}
        used |= names - defined_by(form)
    return used


def _left_idle(
    forms: Sequence[SourceForm],
    statements: Sequence[SourceForm],
    cut: Sequence[SourceForm],
    used_before: set[str],
) -> list[SourceForm]:
    """Emptied groups of tests, what runs them, and definitions that nothing uses any more."""
    unused = used_before - _used(forms, cut)
    gone = {name for form in cut for name in defined_by(form)}
    idle = []
    for form in statements:
        if _is_cut(form, cut):
            continue
        tests, names = list(tests_within(form)), defined_by(form)
        is_emptied = bool(tests) and all(_is_cut(test, cut) for test in tests)
        is_unused = bool(names & unused) and not (names & used_before) - unused
        needs_gone = not tests and not gone.isdisjoint(symbols_in([form]))
        if is_emptied or is_unused or needs_gone:
            idle.append(form)
    return idle


def _blank(text: bytearray, source: bytes, form: SourceForm, whole: Sequence[SourceForm]) -> None:
    """Mark a form as gone, with the comments before it and the one at the end of its line."""
    after = _COMMENT_AFTER.match(source, form.end)
    assert after
    for first, last in ((_start_of_comments(source, form, whole), form.end), after.span("comment")):
        if first >= 0:
            text[first:last] = re.sub(rb"[^\n]", _GONE, source[first:last])


def _start_of_comments(source: bytes, form: SourceForm, whole: Sequence[SourceForm]) -> int:
    """Between two forms of a list there are only comments. One beside the first is its own."""
    parts = (part for each in whole for part in each.walk())
    previous_end = max((part.end for part in parts if part.end <= form.start), default=0)
    if header := _HEADER.search(source, previous_end, form.start):
        return header.end()
    beside = _COMMENT_AFTER.match(source, previous_end, form.start)
    return beside.end() if beside and previous_end else 0
