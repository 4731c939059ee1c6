"""Dates, times and both together, as ISO text. A tolerance is in seconds."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from fractions import Fraction

from grader.model.kinds.base import Comparer, Kind
from grader.model.values import Special, Value, from_number


class Moment(Kind):
    is_ordered = True

    def is_well_formed(self, value: Special) -> bool:
        try:
            return len(value.items) == 1 and bool(_parsed(value))
        except ValueError:
            return False

    def same(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        try:
            apart = _as_datetime(expected) - _as_datetime(actual)
        except TypeError:
            return False  # Only one has a time zone.
        return comparer.same(0, from_number(Fraction(apart // timedelta.resolution, 10**6)))

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        return repr(_parsed(value)).replace("datetime.", "")

    def native(self, value: Special, convert: Callable[[Value], object]) -> object:
        return _parsed(value)


def _parsed(value: Special) -> date | time:
    text = value.items[0]
    if not isinstance(text, str):
        raise ValueError
    if value.kind == "time":
        return time.fromisoformat(text)
    return date.fromisoformat(text) if value.kind == "date" else datetime.fromisoformat(text)


def _as_datetime(value: Special) -> datetime:
    parsed = _parsed(value)
    if isinstance(parsed, datetime):
        return parsed
    if isinstance(parsed, date):
        return datetime.combine(parsed, time(), timezone.utc)
    return datetime.combine(date.min, parsed)


KIND = Moment()
