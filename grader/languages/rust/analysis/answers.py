"""The answers that a test looks at, as when it branches on one, and what it may do with them."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from grader.languages.analysis import Ask
from grader.languages.rust.analysis.recording import (
    CannotFollow,
    ErrValue,
    StepResult,
    TestRecording,
)
from grader.model.observations import Raised, Returned
from grader.model.values import Char, List, Record, Symbol, Tuple

# Each costs a worker, for the reference and for every fault.
_MAX_QUESTIONS = 200


class Asker:
    """All of a program's tests share one, for one of the programs that they are tried on."""

    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self.questions = 0

    def answer(self, recording: TestRecording, result: StepResult) -> Any:
        """A panic or an `Err` gives an `ErrValue`."""
        self.questions += 1
        if self.questions > _MAX_QUESTIONS or not recording.steps[result.index].observed:
            raise CannotFollow
        [transcript] = self._ask([tuple(recording.steps[: result.index + 1])])
        event = transcript[result.index].event
        if isinstance(event, Raised):
            return ErrValue(event.message)
        if not isinstance(event, Returned):
            raise CannotFollow
        value = _as_tests_write_it(event.value)
        return result.cast(value) if result.cast else value


def _as_tests_write_it(value: Any) -> Any:
    match value:
        case None | bool() | int() | float() | str():
            return value
        case Symbol() | Char():
            return value.text
        case List() | Tuple():
            return List(tuple(map(_as_tests_write_it, value.items)))
        case Record():
            return Record(value.name, tuple(map(_as_tests_write_it, value.items)), value.fields)
    raise CannotFollow


def are_equal(left: Any, right: Any) -> bool:
    """Rust compares only values of one type, so two of unlike kinds were followed wrongly."""
    if left is None or right is None:
        return left is right
    for kinds in (List | Tuple, Record):
        if isinstance(left, kinds) and isinstance(right, kinds):
            pairs = zip(left.items, right.items, strict=False)
            return len(left.items) == len(right.items) and all(are_equal(*each) for each in pairs)
    if any(isinstance(left, kinds) and isinstance(right, kinds) for kinds in (int | float, str)):
        return bool(left == right)
    raise CannotFollow


def truth(value: Any) -> bool:
    if not isinstance(value, bool):
        raise CannotFollow
    return value


def _contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, str):
        return part in whole
    return any(are_equal(item, part) for item in whole.items)


def _windows(whole: List, size: int) -> List:
    starts = range(len(whole.items) - size + 1)
    return List(tuple(List(whole.items[start : start + size]) for start in starts))


def _extreme(choose: Callable[..., Any]) -> Callable[..., Any]:
    def of(target: Any, *others: Any) -> Any:
        return choose(target, *others) if others else choose(target.items, default=None)

    return of


def _is_sorted(whole: Any) -> bool:
    return all(left <= right for left, right in pairwise(whole.items))


METHODS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "contains": _contains,
    "count": lambda whole: len(whole.items),
    "ends_with": str.endswith,
    "enumerate": lambda whole: List(tuple(map(Tuple, enumerate(whole.items)))),
    "first": lambda whole: next(iter(whole.items), None),
    "is_empty": lambda whole: not (whole if isinstance(whole, str) else whole.items),
    "is_none": lambda value: value is None,
    "is_some": lambda value: value is not None,
    "is_sorted": _is_sorted,
    "last": lambda whole: next(reversed(whole.items), None),
    "max": _extreme(max),
    "min": _extreme(min),
    "rev": lambda whole: List(whole.items[::-1]),
    "starts_with": str.startswith,
    "step_by": lambda whole, step: List(whole.items[::step]),
    "sum": lambda whole: sum(whole.items),
    "windows": _windows,
    "zip": lambda one, other: List(tuple(map(Tuple, zip(one.items, other.items, strict=False)))),
}
"""The standard library's, on values that are known."""
