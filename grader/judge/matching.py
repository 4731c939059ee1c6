"""Pairing the items of two collections that have no order.

Closeness is not transitive, so neither sorting nor taking the first fit is enough: this looks for a
perfect matching, by augmenting paths. To stay fast on large collections, each item first tries
only those that lie near it on a line. Where that fails it tries all, so the line decides nothing.
"""

import math
import zlib
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from grader.model.values import (
    Dict,
    Record,
    Set,
    Special,
    Value,
    as_number,
    children,
    name_key,
)

_NEIGHBOURS = 8
_FAR = 1e100


def pairing(
    expected: Sequence[Value], actual: Sequence[Value], same: Callable[[Value, Value], bool]
) -> list[tuple[int, int]] | None:
    """Indexes that give each expected item an actual one of its own. There are as many of each."""
    fields = {name_key(name) for item in expected for name in _field_names(item)}
    # On the line, equal items have equal ranks, or nearly so.
    wanted = sorted((_position(item, fields), index) for index, item in enumerate(expected))
    found = sorted((_position(item, fields), index) for index, item in enumerate(actual))
    positions = [position for position, _ in found]

    def nearby(index: int) -> Iterable[int]:
        middle = bisect_left(positions, wanted[index][0])
        return (index, *range(max(middle - _NEIGHBOURS, 0), min(middle + _NEIGHBOURS, len(found))))

    matching = _Matching(lambda one, other: same(expected[wanted[one][1]], actual[found[other][1]]))
    is_perfect = all(
        matching.add(index, nearby) or matching.add(index, lambda _: range(len(found)))
        for index in range(len(wanted))
    )
    if not is_perfect:
        return None
    return [(wanted[one][1], found[other][1]) for one, other in matching.actual_of.items()]


class _Matching:
    """Pairs of an expected and an actual index."""

    def __init__(self, fits: Callable[[int, int], bool]) -> None:
        self.fits = fits
        self.expected_of: dict[int, int] = {}
        self.actual_of: dict[int, int] = {}

    def add(self, start: int, candidates: Callable[[int], Iterable[int]]) -> bool:
        """Give an expected item a partner, moving others to new partners if need be."""
        wanted_by: dict[int, int] = {}
        waiting = deque([start])
        while waiting:
            seeker = waiting.popleft()
            free_first = sorted(candidates(seeker), key=self.expected_of.__contains__)
            for candidate in free_first:
                if candidate in wanted_by or not self.fits(seeker, candidate):
                    continue
                wanted_by[candidate] = seeker
                if candidate not in self.expected_of:
                    self._shift(candidate, wanted_by)
                    return True
                waiting.append(self.expected_of[candidate])
        return False

    def _shift(self, free: int | None, wanted_by: dict[int, int]) -> None:
        while free is not None:
            seeker = wanted_by[free]
            given_up = self.actual_of.get(seeker)
            self.expected_of[free], self.actual_of[seeker] = seeker, free
            free = given_up


def _field_names(value: Value) -> Iterator[str]:
    if isinstance(value, Record):
        yield from (name for name in value.fields if not name.startswith("_"))
    for child in children(value):
        yield from _field_names(child)


def _position(value: Value, fields: Collection[str]) -> float:
    """A number that is close for close values, and seldom so for others."""
    number = as_number(value)
    if number is not None:
        return float(max(-_FAR, min(number, _FAR))) if number == number else 0
    if isinstance(value, Special) and value.kind == "link":
        return 0
    parts = children(value)
    if isinstance(value, Record):
        named = zip(value.fields, parts, strict=False)
        parts = tuple(part for name, part in named if name_key(name) in fields) or parts
    if isinstance(value, Record | Set | Dict):
        return sum(_position(part, fields) for part in parts)
    if parts:
        # Unlike weights keep (1, 2) apart from (2, 1).
        return sum(math.sqrt(n) * _position(part, fields) for n, part in enumerate(parts, 1))
    return zlib.crc32(ascii(value).encode()) / 2**20
