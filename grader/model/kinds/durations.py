"""A `timedelta`, as a count of microseconds. A tolerance is in seconds."""

from collections.abc import Callable
from datetime import timedelta
from fractions import Fraction

from grader.model.kinds.base import Comparer, Kind
from grader.model.values import Special, Value, from_number

_POSSIBLE = range(timedelta.min // timedelta.resolution, timedelta.max // timedelta.resolution + 1)


class Duration(Kind):
    is_ordered = True

    def is_well_formed(self, value: Special) -> bool:
        return [type(item) for item in value.items] == [int] and value.items[0] in _POSSIBLE

    def same(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        wanted, found = (Fraction(_microseconds(each), 10**6) for each in (expected, actual))
        return comparer.same(from_number(wanted), from_number(found))

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        return repr(timedelta(microseconds=_microseconds(value))).removeprefix("datetime.")

    def native(self, value: Special, convert: Callable[[Value], object]) -> object:
        return timedelta(microseconds=_microseconds(value))


def _microseconds(value: Special) -> int:
    [count] = value.items
    assert isinstance(count, int)
    return count


KIND = Duration()
