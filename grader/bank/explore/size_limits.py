"""Leaving out the inputs that a right but plainly written solution might not survive."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from grader.bank.explore.attempts import Attempt
from grader.bank.explore.random_source import USUAL_NUMBER_LIMIT
from grader.model.native import to_native
from grader.model.observations import Returned

_FEWEST_KEPT = 12
_LARGEST_TABLE = 64
_LARGEST_COUNT = 50_000
_LARGEST_I32 = 2**31 - 1
_MOST_MICROSECONDS = 2000
# Numbers are capped so that their ratios fit in a float.
_LARGEST_MEASURED = 1 << 200
_LARGEST_CUBED = 1 << 60


class _Demands(NamedTuple):
    """How much an attempt asks of a plain solution in each way, where 1 is the limit."""

    table: float = 1
    """Without the reference's table, the time may double with each of its entries."""
    counting: float = 1
    """An answer that outgrows its input may be reached by counting up to it."""
    overflow: float = 1
    stack: float = 1
    """Recursion in place of a loop needs a frame for each round."""
    time: float = 1


def within_size_limits(
    attempts: list[Attempt], example_attempts: Sequence[Attempt], *, has_fixed_width: bool
) -> list[Attempt]:
    """A limit gives way where a visible example goes beyond it, or where little else is left.

    `has_fixed_width` says that the answer's type is one like `u64`, which states its own limit.
    """
    limits: Sequence[float] = _Demands()
    for example in example_attempts:
        limits = list(map(max, limits, _demands(example, has_fixed_width)))
    excesses = [_excess(_demands(attempt, has_fixed_width), limits) for attempt in attempts]
    allowed = max([1, *sorted(excesses)[:_FEWEST_KEPT]])
    return [each for each, excess in zip(attempts, excesses, strict=True) if excess <= allowed]


def _excess(demands: _Demands, limits: Sequence[float]) -> float:
    return max(demand / limit for demand, limit in zip(demands, limits, strict=True))


def _demands(attempt: Attempt, has_fixed_width: bool) -> _Demands:
    largest_input, item_count = _measure(attempt.native)
    answer = 0 if has_fixed_width else _largest_answer(attempt)
    input_cubed = min(largest_input + item_count, _LARGEST_CUBED) ** 3
    return _Demands(
        table=attempt.report.table_ticks / min(24 + 3 * item_count, _LARGEST_TABLE),
        counting=answer / max(_LARGEST_COUNT, input_cubed),
        overflow=answer / max(_LARGEST_I32, min(largest_input, _LARGEST_MEASURED)),
        stack=min(attempt.report.ticks, largest_input) / (2 * USUAL_NUMBER_LIMIT),
        time=attempt.cost_microseconds / _MOST_MICROSECONDS,
    )


def _largest_answer(attempt: Attempt) -> int:
    events = (observation.event for observation in attempt.transcript)
    largest, _ = _measure([to_native(each.value) for each in events if isinstance(each, Returned)])
    return min(largest, _LARGEST_MEASURED)


def _measure(native: Any) -> tuple[int, int]:
    """The largest whole number in a native, and how many items it has. Fields are not items."""
    if isinstance(native, int):
        return abs(native), 0
    if isinstance(native, str):
        return 0, len(native)
    if not isinstance(native, list | tuple | dict | frozenset):
        return 0, 0
    is_record = isinstance(native, tuple) and type(native) is not tuple
    item_count = 0 if is_record else len(native)
    largest = 0
    for part in native.items() if isinstance(native, dict) else native:
        largest_in_part, items_in_part = _measure(part)
        largest = max(largest, largest_in_part)
        item_count += items_in_part
    return largest, item_count
