"""Making a recording short enough to read. Its first steps and its last ones always stay."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

from msgspec.structs import replace

from grader.model.traces import TraceStep

_Values: TypeAlias = dict[str, str]

_ALWAYS_WHOLE_STEPS = 24
_KEPT_ROUNDS = (3, 2, 1)
_STEPS_THAT_CONFIRM_A_CYCLE = 100
_MOST_CHARACTERS = 6000


def folded(steps: Sequence[TraceStep], most_steps: int) -> list[TraceStep]:
    """Leave out the middle rounds of loops, then of recursion, and then the middle of the rest."""
    if len(steps) <= _ALWAYS_WHOLE_STEPS and _characters(steps) <= _MOST_CHARACTERS:
        return list(steps)
    loops = list(_loops(steps))
    for rounds in _KEPT_ROUNDS:
        kept = _without_middle_rounds(steps, loops, rounds)
        if len(kept) > most_steps:
            kept = _without_middle_depths(steps, kept, rounds)
        if len(kept) <= most_steps:
            break
    values = _values_before(steps)
    while True:
        shown = _joined(steps, values, _ends(kept, most_steps))
        if _characters(shown) <= _MOST_CHARACTERS or most_steps <= 6:
            return shown
        most_steps = min(most_steps, len(kept)) * 2 // 3


def until_it_repeats(steps: Sequence[TraceStep]) -> tuple[list[TraceStep], int] | None:
    """The steps up to where a state comes back for good, and where that state first stood."""
    values = _values_before(steps)
    states = [
        (step.kind, step.file, step.line, step.text, step.skipped, before)
        for step, before in zip(steps, values, strict=True)
    ]
    for period in range(1, len(steps) // 3):
        start = len(steps) - period
        while start and states[start - 1] == states[start - 1 + period]:
            start -= 1
        if len(steps) - start >= max(3 * period, _STEPS_THAT_CONFIRM_A_CYCLE):
            first = _head_of_cycle(steps, start, period)
            again = replace(steps[first + period], printed="", variables=values[first])
            if again.kind == "line":
                again = replace(again, changed={})
            return [*steps[: first + period], again], first
    return None


def _head_of_cycle(steps: Sequence[TraceStep], start: int, period: int) -> int:
    """The loop's own line, or the call that comes back."""
    cycle = range(start, start + period)
    if steps[start].depth != steps[start + period].depth:
        return next((index for index in cycle if steps[index].kind == "call"), start)
    return min(cycle, key=lambda index: (steps[index].depth, steps[index].line))


def _values_before(steps: Sequence[TraceStep]) -> list[_Values]:
    """For each step, the variables of its own call."""
    by_depth: dict[int, _Values] = {}
    found = []
    for step in steps:
        before = step.variables
        if before is None:
            before = {} if step.kind == "call" else by_depth.get(step.depth, {})
        found.append(before)
        by_depth[step.depth] = before | step.changed if step.changed else before
    return found


def _loops(steps: Sequence[TraceStep]) -> Iterator[list[int]]:
    """Where each round of a loop starts. A loop is a line that comes back with none above it."""
    running: list[list[int]] = []
    for index, step in enumerate(steps):
        place = step.depth, step.line if step.kind == "line" else 0
        while running and _place_of(steps[running[-1][0]]) > place:
            yield running.pop()
        if running and _place_of(steps[running[-1][0]]) == place:
            running[-1].append(index)
        elif step.kind == "line":
            running.append([index])
    yield from running


def _place_of(step: TraceStep) -> tuple[int, int]:
    return step.depth, step.line


def _without_middle_rounds(
    steps: Sequence[TraceStep], loops: list[list[int]], rounds: int
) -> list[int]:
    """A round that is the first to reach some line stays, since the mistake may be there."""
    first_visits: dict[tuple[str, int], int] = {}
    for index, step in enumerate(steps):
        first_visits.setdefault((step.file, step.line), index)
    news = set(first_visits.values())
    left_out: set[int] = set()
    for starts in loops:
        # The last start may be only the test that ends the loop. To hide one round saves nothing.
        if len(starts) > 2 * rounds + 2:
            for start, end in pairwise(starts[rounds:-rounds]):
                if news.isdisjoint(range(start, end)):
                    left_out.update(range(start, end))
    return [index for index in range(len(steps)) if index not in left_out]


def _without_middle_depths(steps: Sequence[TraceStep], kept: list[int], rounds: int) -> list[int]:
    """The outermost calls stay, and the innermost, where the base case is."""
    deepest = max(steps[index].depth for index in kept)
    last_steps = set(kept[-6:])
    return [
        index
        for index in kept
        if not rounds < steps[index].depth < deepest - rounds or index in last_steps
    ]


def _ends(kept: list[int], most_steps: int) -> list[int]:
    if len(kept) <= most_steps:
        return kept
    first = most_steps // 3
    return kept[:first] + kept[first - most_steps :]


def _joined(steps: Sequence[TraceStep], values: list[_Values], kept: list[int]) -> list[TraceStep]:
    """After a gap, a step says how long that was, and each call says again what it holds."""
    shown = []
    known_depths: set[int] = set()
    previous = -1
    for index in kept:
        step = steps[index]
        gap = steps[previous + 1 : index]
        if gap or step.skipped:
            step = replace(step, skipped=step.skipped + sum(1 + each.skipped for each in gap))
            known_depths.clear()
        if step.depth not in known_depths and step.kind != "call":
            step = replace(step, variables=values[index])
        known_depths.add(step.depth)
        shown.append(step)
        previous = index
    return shown


def _characters(steps: Sequence[TraceStep]) -> int:
    total = 0
    for step in steps:
        total += len(step.text) + len(step.printed)
        for values in (step.changed, step.variables):
            if values:
                total += sum(map(len, values)) + sum(map(len, values.values()))
    return total
