"""How a student runs one test of a suite alone. `raco test` cannot choose a test, so it is given a
copy of the suite in which the lines of the others are blank."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from textwrap import dedent

from grader.languages.racket.analysis.forms import SourceForm
from grader.languages.racket.analysis.syntax import NAMES, symbols_in
from grader.languages.racket.suites.cutting import module_forms, tests_within
from grader.languages.racket.suites.names import SUBMODULES, defined_by, is_test
from grader.languages.racket.suites.text import forms_if_readable
from grader.model.suites import Suite, SuiteTest

_COPY = "one-test.rkt"
_DECLARATIONS = ("require", "provide")
_CHECK_DEFINITIONS = ("define-check", "define-simple-check", "define-binary-check")


def command(suite: Suite, test: SuiteTest) -> str:
    runner = _runner_of(suite.source)
    helpers = tuple(source for file, source in suite.files.items() if file != suite.file)
    tests = _tests(suite.source, helpers, suite.program_names or ())
    others = [form for form in tests if _first_line(form, suite.source) != test.line]
    if len(others) in (0, len(tests)):
        return f"{runner} {shlex.quote(suite.file)}"
    script = ";".join(_edits(suite.source, others))
    copy = shlex.quote(posixpath.join(posixpath.dirname(suite.file), _COPY))
    return f"sed {shlex.quote(script)} {shlex.quote(suite.file)} > {copy} && {runner} {copy}"


def to_paste(suite: Suite, test: SuiteTest) -> str:
    """The test's statement, after those of the suite's definitions that it needs."""
    source = suite.source
    forms = list(module_forms(_forms(source)))
    statements = [*forms, *(part for form in forms for part in tests_within(form))]
    own = [
        form
        for form in statements
        if _first_line(form, source) == test.line and not any(tests_within(form))
    ]
    shown = [*_definitions_needed(own, forms), *own]
    requires = [_text(form, source) for form in forms if form.head == "require"]
    parts = (part for form in shown for part in form.walk())
    if not requires and any(is_test(part) and part.head not in NAMES for part in parts):
        requires = ["(require rackunit)"]
    return "\n".join([*requires, *(_text(form, source) for form in shown)])


@lru_cache(maxsize=8)
def _forms(source: bytes) -> Sequence[SourceForm]:
    return forms_if_readable(source)


def _runner_of(source: bytes) -> str:
    submodules = {form.rest[0].name for form in _forms(source) if form.head in SUBMODULES}
    return "racket" if "main" in submodules and "test" not in submodules else "raco test"


@lru_cache(maxsize=8)
def _tests(
    source: bytes, helpers: tuple[bytes, ...], program_names: tuple[str, ...]
) -> Sequence[SourceForm]:
    """The statements that check something, by themselves or through a helper."""
    forms = list(module_forms(_forms(source)))
    with_helpers = [*forms, *(form for each in helpers for form in _forms(each))]
    heads = {part.head for form in with_helpers for part in form.walk() if is_test(part)}
    checkers = _checkers(with_helpers, heads.difference(program_names))
    runs = [form for form in forms if not defined_by(form) and form.head not in _DECLARATIONS]
    statements = [*runs, *(part for form in forms for part in tests_within(form))]
    return [form for form in statements if _checks(form, checkers)]


def _checks(form: SourceForm, checkers: set[str]) -> bool:
    """A `test-suite` does not count, since each of its parts is a statement."""
    return not any(tests_within(form)) and not checkers.isdisjoint(symbols_in([form]))


def _checkers(forms: Sequence[SourceForm], checks: set[str]) -> set[str]:
    """These names, and those of the functions and macros that check something."""
    found = checks.union(*(defined_by(form) for form in forms if form.head in _CHECK_DEFINITIONS))
    while more := {name for f in forms if _checks(f, found) for name in defined_by(f)} - found:
        found |= more
    return found


def _definitions_needed(
    users: Sequence[SourceForm], forms: Sequence[SourceForm]
) -> list[SourceForm]:
    needed: list[SourceForm] = []
    while True:
        used = set(symbols_in([*users, *needed]))
        found = [form for form in forms if form not in users and defined_by(form) & used]
        if len(found) == len(needed):
            return needed
        needed = found


def _edits(source: bytes, cut: Sequence[SourceForm]) -> Iterator[str]:
    """For sed. Lines keep their numbers, so that a failure is placed as it is in the suite."""
    text = bytearray(source)
    for form in cut:
        text[form.start : form.end] = re.sub(rb"[^\n]", b" ", source[form.start : form.end])
    blank: list[int] = []
    lines = zip(source.split(b"\n"), text.split(b"\n"), strict=True)
    for number, (old, new) in enumerate(lines, 1):
        left = new.decode(errors="replace").strip()
        if not left or left.startswith(";"):
            if new != old:
                blank.append(number)
            continue
        yield from _blanking(blank)
        blank = []
        if new != old:
            escaped = re.sub(r"[\\/&]", r"\\\g<0>", left)
            yield f"{number}s/.*/{escaped}/"
    yield from _blanking(blank)


def _blanking(lines: Sequence[int]) -> Iterator[str]:
    if len(lines) == 1:
        yield f"{lines[0]}s/.*//"
    elif lines:
        yield f"{lines[0]},{lines[-1]}s/.*//"


def _first_line(form: SourceForm, source: bytes) -> int:
    return source.count(b"\n", 0, form.start) + 1


def _text(form: SourceForm, source: bytes) -> str:
    column = form.start - source.rfind(b"\n", 0, form.start) - 1
    return dedent(" " * column + source[form.start : form.end].decode(errors="replace")).strip()
