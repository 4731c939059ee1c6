"""Noticing that a program has replaced part of the framework, the suite, or this worker.

What a verdict rests on is written down before any of the student's code runs, and is compared
around each test. Only identity is compared, so no code of the program's is asked.
"""

from __future__ import annotations

import sys
from operator import attrgetter, is_
from types import FunctionType

from .. import importing
from . import blindness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

_FRAMEWORK_MODULES = (
    "unittest.case", "unittest.suite", "unittest.result", "unittest.loader", "doctest",
    "_pytest.python_api", "_pytest.approx", "_pytest.raises", "_pytest.outcomes",
)  # fmt: skip
_OUR_MODULES = (
    "serving", "suites.serving", "suites.watching", "suites.blindness", "suites.guarding",
    "suites.verdicts", "suites.frameworks", "suites.with_unittest", "suites.with_pytest",
    "suites.with_doctest",
)  # fmt: skip
# Suites patch these themselves, and a test that fails half way may leave its patch in place.
_SHARED_MODULES = ("builtins", "math")
_HONESTLY_REPLACED = ("print", "input", "open", "exit", "quit", "help", "_", "__import__")
_code_of = attrgetter("__code__")


class _Namespace:
    """`is_shared` where only code of the student's own counts as tampering."""

    def __init__(self, title: str, owner: object, *, is_shared: bool) -> None:
        self.title = title
        self.names: Mapping[str, Any] = vars(owner)
        self.is_shared = is_shared
        self.is_class = isinstance(owner, type)
        self.before = dict(self.names)
        self.functions = [each for each in self.before.values() if type(each) is FunctionType]
        self.codes = list(map(_code_of, self.functions))

    def tampering(self) -> str:
        if not all(map(is_, map(_code_of, self.functions), self.codes)):
            return f"the code of a function in {self.title}"
        names, before = self.names, self.before
        if len(names) == len(before) and all(map(is_, names.values(), before.values())):
            return ""
        for name in [*names, *before]:
            if names.get(name) is not before.get(name) and self._matters(name):
                return f"{self.title}.{name}"
        self.before = dict(names)
        return ""

    def _matters(self, name: str) -> bool:
        old, new = self.before.get(name), self.names.get(name)
        if name.startswith("@"):
            return True
        if self.is_class and name.startswith(("assert", "fail", "__getattr")):
            return callable(old) or callable(new)
        if not self.is_shared:
            return callable(old)
        if name in _HONESTLY_REPLACED or not callable(old) or blindness.is_students_code(old):
            return False
        return blindness.is_students_code(new)


def _with_classes(name: str, *, is_shared: bool) -> Iterator[_Namespace]:
    if module := sys.modules.get(name):
        yield _Namespace(name, module, is_shared=is_shared)
        for value in list(vars(module).values()):
            if isinstance(value, type) and value.__module__ == name:
                yield _Namespace(value.__name__, value, is_shared=is_shared)


def _framework() -> Iterator[_Namespace]:
    ours = __name__.partition(".")[0]
    for name in (*_FRAMEWORK_MODULES, *(f"{ours}.{each}" for each in _OUR_MODULES)):
        yield from _with_classes(name, is_shared=False)
    for name in ("unittest", "pytest"):
        if name in sys.modules:
            yield _Namespace(name, sys.modules[name], is_shared=False)
    yield _Namespace("Mock", sys.modules["unittest.mock"].NonCallableMock, is_shared=False)
    for name in _SHARED_MODULES:
        yield _Namespace(name, sys.modules[name], is_shared=True)


class TrickGuard:
    """A `finding` lasts, since what was replaced stays so."""

    def __init__(self) -> None:
        self.finding = ""
        self._namespaces = list(_framework())

    def watch_suite(self) -> None:
        for name in importing.own_modules:
            # A provided library is left out, since a student may be asked to fill in its parts.
            if getattr(sys.modules.get(name), "__file__", None) in importing.given_code:
                self._namespaces += _with_classes(name, is_shared=True)

    def check(self) -> None:
        for namespace in () if self.finding else self._namespaces:
            if replaced := namespace.tampering():
                self.finding = f"it replaced {replaced}"
                return
