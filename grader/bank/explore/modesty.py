"""Leaving out the inputs that a right but plainly written solution might not survive."""

from collections.abc import Sequence
from typing import Any

from grader.bank.explore.attempts import Attempt
from grader.bank.explore.chance import MODEST_NUMBER
from grader.model.native import to_native
from grader.model.observations import Returned

_ENOUGH = 12
_COUNTABLE = 50_000
_MOST_COST = 2000


def _extent(thing: Any) -> tuple[int, int]:
    """The largest whole number in a thing, and how many items it has."""
    if isinstance(thing, int | str):
        return (abs(thing), 0) if isinstance(thing, int) else (0, len(thing))
    if not isinstance(thing, list | tuple | dict | frozenset):
        return 0, 0
    largest, items = 0, 0 if hasattr(thing, "_fields") else len(thing)
    for part in thing.items() if isinstance(thing, dict) else thing:
        number, more = _extent(part)
        largest, items = max(largest, number), items + more
    return largest, items


def _strains(attempt: Attempt, has_widths: bool) -> tuple[float, ...]:
    """How far an attempt goes in each way, where 1 is the limit."""
    largest, items = _extent(attempt.thing)
    events = (observation.event for observation in attempt.transcript)
    answer = _extent([to_native(e.value) for e in events if isinstance(e, Returned)])[0]
    answer, reading = 0 if has_widths else min(answer, 1 << 200), attempt.reading
    return (
        # Without the table, the time may double with each of its entries.
        reading.table_ticks / min(24 + 3 * items, 64),
        # An answer that outgrows its input may be reached by counting up to it.
        answer / max(_COUNTABLE, min(largest + items, 1 << 60) ** 3),
        answer / max(2**31 - 1, min(largest, 1 << 200)),
        # Recursion in place of a loop needs a frame for each round.
        min(reading.ticks, largest) / (2 * MODEST_NUMBER),
        attempt.cost / _MOST_COST,
    )


def modest(attempts: list[Attempt], shown: Sequence[Attempt], *, has_widths: bool) -> list[Attempt]:
    """The spec asks for more where the examples that it has `shown` do, or where its `requires`
    leave nothing else."""
    strains = [_strains(attempt, has_widths) for attempt in shown]
    limits = [max(1, *column) for column in zip(*strains, strict=True)] or [1] * 5
    worst = {
        attempt: max(
            s / limit for s, limit in zip(_strains(attempt, has_widths), limits, strict=True)
        )
        for attempt in attempts
    }
    limit = max([1, *sorted(worst.values())[:_ENOUGH]])
    return [attempt for attempt in attempts if worst[attempt] <= limit]
