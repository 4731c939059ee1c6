"""Dates, zones and lengths of time as people and spreadsheets write them. None is guessed."""

import re
import warnings
from datetime import datetime, timedelta, tzinfo

from dateutil import parser, tz

_UNITS = {"day": timedelta(days=1), "hour": timedelta(hours=1), "minute": timedelta(minutes=1)}
_WAY_OUT = "write it as 2031-03-04 23:59"
_EARLY_DEFAULTS = datetime(2000, 1, 1)
_LATE_DEFAULTS = datetime(2004, 12, 28, 23, 59, 59)


class BadValue(Exception):
    """What is wrong with a value, and the way out."""


def read_number(text: str) -> float:
    if not re.fullmatch(r"\d{1,9}([.,]\d+)?|[.,]\d+", text):
        raise BadValue(f"`{text}` is not a number", "write one such as 4 or 4.5")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise BadValue(f"`{text}` could be a decimal or thousands", "write it with no comma")
    return float(text.replace(",", "."))


def read_length(text: str) -> timedelta:
    found = re.fullmatch(r"(?:([\d.,]{1,6}) *)?(day|hour|minute)s?", text.lower())
    if not found:
        raise BadValue(
            f"`{text}` is not a length of time", "write `2 days`, `6 hours` or `15 minutes`"
        )
    return read_number(found[1] or "1") * _UNITS[found[2]]


def read_zone(text: str) -> tzinfo:
    # Names such as CST and IST each stand for several zones.
    zone = tz.gettz(text) if re.fullmatch(r"UTC|[A-Za-z]+(/[\w+-]+)+", text) else None
    if zone is None:
        raise BadValue(f"`{text}` is not a time zone", "write one such as America/Toronto, or UTC")
    return zone


def localise(moment: datetime, zone: tzinfo | None) -> datetime:
    if moment.tzinfo:
        return moment
    if zone is None:
        raise BadValue(
            "this time has no zone", "add a row of the kind `zone`, such as America/Toronto"
        )
    return moment.replace(tzinfo=zone)


def read_moment(text: str, zone: tzinfo | None, *, deadline: bool) -> datetime:
    """A deadline lasts to the end of its day or minute, if it names no smaller part."""
    if named := re.fullmatch(r"(.+?) +([A-Za-z]+/[\w/+-]+)", text):
        text, zone = named[1], read_zone(named[2])
    if re.search(r"(UTC|GMT) *[+-]", text):
        raise BadValue(f"`{text}` can be read two ways", "write the offset alone, as in -05:00")
    earliest, latest = _span(text)
    moment = localise(latest if deadline else earliest, zone)
    if tz.datetime_ambiguous(moment) or not tz.datetime_exists(moment):
        raise BadValue(f"the clocks change at `{text}`", "add its offset, as in -05:00")
    return moment


def _span(text: str) -> tuple[datetime, datetime]:
    """The first and last second that a text can mean. Two sets of defaults show what it omits."""
    earliest, latest = _parse(text, _EARLY_DEFAULTS), _parse(text, _LATE_DEFAULTS)
    if earliest.date() != latest.date() or str(earliest.year) not in text:
        raise BadValue(f"`{text}` is not a whole date, with its year in full", _WAY_OUT)
    is_year_first = re.match(r"\d{4}", text) is not None
    swapped = _parse(text, _EARLY_DEFAULTS, is_day_first=not is_year_first)
    if earliest != swapped:
        raise BadValue(f"`{text}` could be {earliest:%B %d} or {swapped:%B %d}", _WAY_OUT)
    is_on_the_hour = earliest.hour == latest.hour and earliest.minute != latest.minute
    return earliest, latest.replace(minute=0) if is_on_the_hour else latest


def _parse(text: str, defaults: datetime, *, is_day_first: bool = False) -> datetime:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # Of a zone that it does not know, dateutil only warns.
            return parser.parse(text, default=defaults, dayfirst=is_day_first)
    except (ValueError, OverflowError, Warning):
        raise BadValue(f"`{text}` is not a date that I can read", _WAY_OUT) from None
