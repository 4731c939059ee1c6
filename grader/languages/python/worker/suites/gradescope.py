"""What suites import from gradescope-utils, so that it need not be installed."""

from __future__ import annotations

import functools
import os
import sys
import unittest

from . import watching

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_PACKAGE = "gradescope_utils.autograder_utils"


def _marking(attribute: str) -> Callable[..., Any]:
    def mark(val: object = None, *more: object) -> Callable[[Any], Any]:
        def decorate(test: Any) -> Any:
            setattr(test, attribute, val)
            return test

        return decorate

    return mark


def _giving(keyword: str, setter: Callable[[Any], None], test: Any) -> Any:
    @functools.wraps(test)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        return test(*arguments, **keywords, **{keyword: setter})

    return wrapper


def _leaderboard(column_name: str, sort_order: str = "desc") -> Callable[[Any], Any]:
    return functools.partial(_giving, "set_leaderboard_value", lambda value: None)


def _partial_credit(weight: float) -> Callable[[Any], Any]:
    """A test passes or fails whole, so less than the full score must not count as a pass."""

    def set_score(score: float) -> None:
        watching.test.shortfall = f"It scored {score} of {weight}." if score < weight else ""

    return lambda test: _marking("__weight__")(weight)(_giving("set_score", set_score, test))


def _check_submitted_files(paths: list[str], base: str = "") -> list[str]:
    return [path for path in paths if not os.path.isfile(path)]


def install() -> None:
    marks = ("weight", "number", "visibility", "hide_errors", "tags")
    decorators = {name: _marking(f"__{name}__") for name in marks}
    decorators |= {"leaderboard": _leaderboard, "partial_credit": _partial_credit}
    contents: dict[str, dict[str, Any]] = {
        "gradescope_utils": {"__path__": []},
        _PACKAGE: {"__path__": []},
        f"{_PACKAGE}.decorators": decorators,
        f"{_PACKAGE}.files": {"check_submitted_files": _check_submitted_files},
        f"{_PACKAGE}.json_test_runner": {"JSONTestRunner": unittest.TextTestRunner},
    }
    for name, content in contents.items():
        module = sys.modules[name] = type(sys)(name)
        vars(module).update(content)
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
