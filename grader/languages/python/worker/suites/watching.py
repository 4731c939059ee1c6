"""What a rewritten suite calls as it runs, and what those calls have seen of the current test."""

from __future__ import annotations

import builtins
import operator
import re
import sys
import unittest

from .. import errors
from . import blindness, plans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType, TracebackType
    from typing import Any, NoReturn

NAME = "@archie"
"""Among the built-ins. No source can spell it."""

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge, "is": operator.is_, "is not": operator.is_not,
    "in": lambda item, holder: item in holder, "not in": lambda item, holder: item not in holder,
}  # fmt: skip
_RELATIONS = {
    "assertNotEqual": "!=", "assertIn": "in", "assertNotIn": "not in", "assertLess": "<",
    "assertLessEqual": "<=", "assertGreater": ">", "assertGreaterEqual": ">=",
}  # fmt: skip
_EQUALITIES = re.compile(r"assert(?!Not|Less|Greater|Count)\w*Equals?|assertIs")
_FRAMEWORK_NAMES = re.compile(
    r"(?i)(set_?up|tear_?down)_?(module|function)|load_tests|pytest(mark|_\w+)|test\w*"
)
_SHOWN_CHARACTERS = 20_000


class SeenComparison:
    """One that failed, written down before any clean-up can change its sides."""

    def __init__(self, relation: str, actual: object, expected: object, note: object) -> None:
        self.relation = relation
        self.actual = shown(actual)
        self.expected = shown(expected)
        self.note = note


class Seen:
    """Of one test."""

    def __init__(self) -> None:
        self.absence: BaseException | None = None
        """Why a name that it used is not there."""
        self.comparisons: dict[FrameType, SeenComparison] = {}
        self.finished: dict[str, bool] = {}
        self.trick = ""
        self.doubt = ""
        self.shortfall = ""


test = Seen()
broken: dict[str, BaseException] = {}
"""The suite's own definitions that could not be made, by their qualified names."""


def begin_test() -> None:
    global test
    test = Seen()


def shown(value: object) -> str:
    try:
        return without_addresses(repr(value))
    except Exception:
        return f"<a {type(value).__name__} object>"


def without_addresses(text: str) -> str:
    """They differ from run to run, and a report must not."""
    text = re.sub(r" at 0x[0-9a-fA-F]+>| id='\d+'>", ">", text[:_SHOWN_CHARACTERS])
    return text.encode(errors="backslashreplace").decode()


def compare(left: object, relation: str, right: object) -> Any:
    result = _OPERATORS[relation](left, right)
    if type(left) not in blindness.SCALARS or type(right) not in blindness.SCALARS:
        _look_at(left, relation, right)
    return result


def holds(left: object, relation: str, right: object, is_swapped: bool) -> bool:
    """The whole condition of an assertion."""
    if compare(left, relation, right):
        return True
    if is_swapped and relation in ("==", "is"):
        left, right = right, left
    test.comparisons[sys._getframe(1)] = SeenComparison(relation, left, right, None)
    return False


def operand(value: object) -> object:
    """One side of a chain of comparisons."""
    _look_at(value, "==", None)
    return value


def assertion(is_swapped: bool, check: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """A call such as `self.assertEqual(...)`."""
    name = getattr(check, "__name__", "")
    is_of_a_case = isinstance(getattr(check, "__self__", None), unittest.TestCase)
    if is_of_a_case and blindness.is_students_code(check):
        test.trick = "it replaced an assertion with code of its own"
    try:
        result = check(*arguments, **keywords)
    except AssertionError:
        if len(arguments) > 1 and is_of_a_case and _EQUALITIES.fullmatch(name):
            actual, expected = arguments[1::-1] if is_swapped else arguments[:2]
            note = keywords.get("msg", next((a for a in arguments[2:] if type(a) is str), ""))
            test.comparisons[sys._getframe(1)] = SeenComparison("==", actual, expected, note or "")
        raise
    if len(arguments) > 1 and not name.startswith(("assertIs", "assertRaises", "assertTrue")):
        _look_at(arguments[0], _RELATIONS.get(name, "=="), arguments[1])
    return result


def _look_at(left: object, relation: str, right: object) -> None:
    if test.trick or not (blind := blindness.find(left, relation, right)):
        return
    finding = f"it gave an object of class {blind.kind} that {blind.habit}"
    if blind.is_certain:
        test.trick = finding
    else:
        test.doubt = finding


class Witness:
    """Around the body of a test function. It sees the end for itself, whatever a framework says."""

    def __init__(self, function: str) -> None:
        self.function = function

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, *_: object) -> None:
        test.finished[self.function] = kind is None


class Unusable(BaseException):
    """No `raises(Exception)` takes this for the error that a test hoped for."""


class Absent:
    """What a name stands for when its import or its definition failed."""

    def __init__(self, name: str, error: BaseException) -> None:
        self.__name__ = name  # pytest names a case after this.
        self.error = error

    def __call__(self, *_: object, **__: object) -> NoReturn:
        test.absence = self.error
        raise Unusable


def present(value: object) -> object:
    """Around each use of a name that could be absent."""
    if type(value) is Absent:
        value()
    return value


def cause_of(error: BaseException) -> BaseException:
    if isinstance(error, Unusable) and test.absence:
        return test.absence
    return error


def why_broken(test_name: str) -> BaseException | None:
    name = test_name.partition("[")[0].replace("::", ".")
    return broken.get(name) or broken.get(name.partition(".")[0])


class Defining:
    """Around a statement that makes these names. If it fails, that costs only their users."""

    def __init__(self, *names: str) -> None:
        self.names = names

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> bool:
        if error is None:
            return False
        for name in self.names:
            broken[name] = cause_of(error)
            if "." not in name and not name.lower().startswith("test"):
                sys._getframe(1).f_globals[name] = Absent(name, broken[name])
        return True


class Importing:
    """Around the import of one name, which is `wanted` from a module, or else is a module."""

    def __init__(self, name: str, wanted: str) -> None:
        self.name = name
        self.wanted = wanted

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: Any, traceback: TracebackType | None) -> bool:
        # If the import got as far as running something, then that has failed, and so has the suite.
        if not isinstance(error, ImportError) or (traceback and traceback.tb_next):
            return False
        module = sys.modules.get(error.name or "")
        if self.wanted and module:
            error = missing_from(module, self.wanted)
        sys._getframe(1).f_globals[self.name] = Absent(self.name, error)
        return True


def missing_from(owner: object, name: str) -> errors.MissingName:
    return errors.MissingName(name, [other for other in dir(owner) if not other.startswith("__")])


class ImportingAll:
    """Around `from program import *`, which must bring no test, fixture or framework with it."""

    def __init__(self, module: str, *used: str) -> None:
        self.module = module
        self.used = used

    def __enter__(self) -> None:
        self.before = dict(sys._getframe(1).f_globals)

    def __exit__(self, *_: object) -> None:
        source = getattr(sys.modules.get(self.module), "__file__", None)
        if not (source and plans.current.is_students(source)):
            return
        names = sys._getframe(1).f_globals
        for name, value in list(names.items()):
            if name in self.before:
                if _is_framework(self.before[name]):
                    names[name] = self.before[name]
            elif _hides_a_built_in(name) or (name not in self.used and _is_collected(name, value)):
                del names[name]


def _hides_a_built_in(name: str) -> bool:
    """The suite's `abs` stays Python's, unless the assignment is to write one."""
    asked_for = plans.current.program_names
    return name in vars(builtins) and asked_for is not None and name not in asked_for


def _is_framework(value: object) -> bool:
    home = str(getattr(value, "__module__", ""))
    return type(value) is type(sys) or home.startswith(("unittest", "_pytest", __package__))


def _is_collected(name: str, value: object) -> bool:
    is_case = isinstance(value, type) and issubclass(value, unittest.TestCase)
    is_fixture = type(value).__module__.startswith("_pytest")
    is_fixture = is_fixture or "_pytestfixturefunction" in getattr(value, "__dict__", ())
    return is_case or is_fixture or bool(_FRAMEWORK_NAMES.fullmatch(name))
