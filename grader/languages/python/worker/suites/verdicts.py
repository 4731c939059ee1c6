"""How a test ended, as a reply. It shows the suite's line and the student's, and no framework's."""

from __future__ import annotations

import json
import re
import sys
import traceback

from .. import errors
from . import plans, watching

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_PYTEST_FAILURE = "Failed"  # What `pytest.fail` and `pytest.raises` raise.


class Ending:
    """What a framework reported of one test. `function` is its qualified name in the suite."""

    def __init__(self, function: str = "") -> None:
        self.function = function
        self.verdict = "passed"
        self.error: BaseException | None = None
        self.context = ""
        self.shown: tuple[str, str] | None = None
        """Expected and actual, where the framework has them as text."""
        self.line = 0
        self.replacing_message = ""

    def fail(self, error: BaseException | None, context: str = "") -> None:
        """The first failure is the one to show."""
        if self.verdict != "failed":
            self.verdict, self.error, self.context = "failed", error, context

    def skip(self) -> None:
        if self.verdict == "passed":
            self.verdict = "skipped"


def reply(ending: Ending, tampering: str) -> list[Any]:
    seen = watching.test
    if seen.absence:
        # The suite may have caught our error, and taken it for the one that it wanted.
        ending.verdict, ending.error = "failed", seen.absence
    if seen.shortfall:
        ending.fail(None, seen.shortfall)
    if ending.verdict == "failed":
        return _failure(ending, tampering)
    trick = tampering or seen.trick
    is_watched = ending.verdict == "passed" and ending.function in plans.current.witnessed
    if is_watched and not seen.finished.get(ending.function):
        trick = trick or "a test was reported as passed, though it did not reach its end"
    refusal = _clean(f"I could not count it as passed: {trick}.") if trick else ""
    return ["tested", ending.verdict, refusal, None, None, 0, [], None, _clean(trick or seen.doubt)]


def not_collected(error: BaseException | None) -> list[Any]:
    ending = Ending()
    ending.fail(error, "" if error else "The suite did not offer this test for your program.")
    return _failure(ending, "")


def why_not_collected(error: BaseException) -> list[Any]:
    if isinstance(error, errors.MissingName):
        return ["raised", "NameError", f"the program does not define `{error.args[0]}`"]
    return list(json.loads(_described(error)))


def _failure(ending: Ending, suspicion: str) -> list[Any]:
    places = list(traceback.walk_tb(ending.error.__traceback__)) if ending.error else []
    suite_lines = [line for frame, line in places if _file(frame) == plans.current.suite_path]
    line = ending.line or (suite_lines[0] if suite_lines else 0)
    message, (expected, actual), broke = ending.context, ending.shown or (None, None), None
    if ending.replacing_message:
        return ["tested", "failed", _clean(ending.replacing_message)]
    if ending.error and _is_assertion(ending.error, places):
        words, expected, actual = _assertion(ending.error, places)
        message = "\n".join(filter(None, (message, words)))
    elif ending.error:
        broke = _error(ending.error, places)
        if broke[0] == "outofmemory":
            return broke
    return ["tested", "failed", _clean(message), expected, actual, line, [], broke, suspicion]


def _file(frame: FrameType) -> str:
    return frame.f_code.co_filename


def _is_assertion(error: BaseException, places: list[tuple[FrameType, int]]) -> bool:
    """An `assert` of the student's own is an error of their program."""
    if places and plans.current.is_students(_file(places[-1][0])):
        return False
    return isinstance(error, AssertionError) or type(error).__name__ == _PYTEST_FAILURE


def _assertion(
    error: BaseException, places: list[tuple[FrameType, int]]
) -> tuple[str, str | None, str | None]:
    """Its message, what it expected, and what it got."""
    found = [watching.test.comparisons.get(frame) for frame, _ in places]
    comparison = next(filter(None, reversed(found)), None)
    words = _words(error)
    if comparison is None:
        return words, None, None
    words = words.removeprefix("False is not true").removeprefix(" : ")
    if comparison.relation in ("==", "is"):
        note = words if comparison.note is None else str(comparison.note)
        return note, comparison.expected, comparison.actual
    claim = f"This should be true: {comparison.actual} {comparison.relation} {comparison.expected}"
    return "\n".join(filter(None, (words, claim))), None, None


def _words(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def _clean(message: str) -> str:
    return watching.without_addresses(message).replace(errors.folder, ".")


def _described(error: BaseException) -> str:
    if error.__traceback__ or isinstance(error, errors.MissingName):
        return errors.reply_for(error)
    return json.dumps(["raised", type(error).__name__, _clean(_words(error))])


def _error(error: BaseException, places: list[tuple[FrameType, int]]) -> list[Any]:
    if places and not any(plans.current.is_students(_file(frame)) for frame, _ in places):
        error = _as_missing(error)
    return list(json.loads(_described(error)))


def _as_missing(error: BaseException) -> BaseException:
    """The suite asked the program for a name that it does not have."""
    program = sys.modules.get(plans.current.program)
    if type(error) is NameError and error.name and program:
        return watching.missing_from(program, error.name)
    if type(error) is AttributeError and error.name:
        is_namespace = isinstance(error.obj, type | type(sys))
        owner: Any = error.obj if is_namespace else type(error.obj)
        home = owner if type(owner) is type(sys) else sys.modules.get(owner.__module__)
        if plans.current.is_students(getattr(home, "__file__", None) or "<"):
            return watching.missing_from(error.obj, error.name)
    wanted = re.match(r"cannot import name '(\w+)'", _words(error))
    if type(error) is ImportError and wanted and error.name in sys.modules:
        return watching.missing_from(sys.modules[error.name], wanted[1])
    return error
