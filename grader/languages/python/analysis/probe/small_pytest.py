"""As much of pytest as students' tests use. The real one is not in their worker."""

import io
import math
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any


class Approx:
    def __init__(self, expected: Any, rel: float | None = None, abs: float | None = None) -> None:
        self.expected = expected
        self.absolute = abs or 1e-12
        self.relative = rel or (0 if abs else 1e-6)

    def __eq__(self, actual: Any) -> bool:
        expected = self.expected
        if isinstance(expected, dict):
            actual = dict(actual)
            if actual.keys() != expected.keys():
                return False
            return all(self._near(value) == actual[key] for key, value in expected.items())
        if isinstance(expected, list | tuple):
            return [self._near(item) for item in expected] == list(actual)
        if isinstance(expected, int | float):
            return math.isclose(actual, expected, rel_tol=self.relative, abs_tol=self.absolute)
        return bool(expected == actual)

    def _near(self, expected: Any) -> "Approx":
        return Approx(expected, self.relative, self.absolute)


class Marks:
    def __getattr__(self, name: str) -> Any:
        return {"parametrize": _parametrize, "skip": _skip, "xfail": _skip}.get(name, _keep)


def module() -> ModuleType:
    pytest = ModuleType("pytest")
    vars(pytest).update(
        approx=Approx,
        raises=_raises,
        mark=Marks(),
        fixture=_keep,
        fail=_fail,
        main=_keep,
        param=lambda *values, **_: SimpleNamespace(values=values),
    )
    return pytest


def capsys() -> Any:
    def readouterr() -> Any:
        captured = SimpleNamespace(out=printed.getvalue(), err="")
        printed.seek(0)
        printed.truncate()
        return captured

    sys.stdout = printed = io.StringIO()
    return SimpleNamespace(readouterr=readouterr)


def parameter_tables(test: object) -> list[list[dict[str, Any]]]:
    """For each of its `parametrize` marks, the arguments of each row."""
    return getattr(test, "parameter_tables", [])


def _parametrize(names: Any, rows: Any, **_: Any) -> Any:
    if isinstance(names, str):
        names = names.replace(",", " ").split()

    def values_of(row: Any) -> Any:
        if isinstance(row, SimpleNamespace):
            return row.values
        return row if len(names) > 1 else [row]

    def mark(test: Any) -> Any:
        table = [dict(zip(names, values_of(row), strict=True)) for row in rows]
        test.parameter_tables = [*parameter_tables(test), table]
        return test

    return mark


@contextmanager
def _raises(kind: Any, match: str = "") -> Iterator[Any]:
    caught = SimpleNamespace()
    try:
        yield caught
    except kind as error:
        caught.value, caught.type = error, type(error)
        assert re.search(match, str(error))
    else:
        raise AssertionError


def _keep(function: Any = None, *_: Any, **__: Any) -> Any:
    """A decorator that changes nothing, with or without arguments."""
    return function if isinstance(function, FunctionType) else _keep


def _skip(function: Any = None, *_: Any, **__: Any) -> Any:
    return (lambda *_: None) if isinstance(function, FunctionType) else _skip


def _fail(*_: Any) -> None:
    raise AssertionError
