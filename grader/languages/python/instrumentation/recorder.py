"""What a probed reference calls. This file is laid beside it, and runs only in its worker.

It counts, and never reads a clock or a line number, so it says the same on every machine.
"""

import sys
from operator import add, eq, floordiv, ge, gt, le, lt, mod, mul, ne, pow, sub, truediv
from typing import Any

_OPERATIONS: Any = (add, sub, floordiv, mod, mul, truediv, pow, lt, le, gt, ge, eq, ne)
_NUMBERS = (int, float)
_HOW_OFTEN = "0123445555"
_HIGHEST_LEVEL = 128
_VAST = 1e300


class OutOfTicks(BaseException):
    pass


class Recorder:
    def __init__(self) -> None:
        self.start(1 << 62)

    def start(self, most_ticks: int) -> None:
        self.counts: dict[tuple[int, object], int] = {}
        self.levels: set[str] = set()
        self.most_ticks = most_ticks
        self.ticks = self.table_ticks = 0
        self.fragile = False
        self.rounded: set[float] = set()
        """The results so far that may be off in their last digits."""

    def report(self, most_ticks: int) -> str:
        marks = [
            f"{site}.{way}:{_HOW_OFTEN[count] if count < 10 else 6}"
            for (site, way), count in self.counts.items()
        ]
        found = self.ticks, self.table_ticks, self.fragile, sorted(marks), sorted(self.levels)
        self.start(most_ticks)
        return "{}|{}|{:d}|{}|{}".format(*found[:3], *map(" ".join, found[3:]))

    def reseed(self) -> None:
        """An answer that then differs from the plain reference's was a matter of chance."""
        sys.modules["random"].seed(1)

    def mark(self, site: int, way: object) -> None:
        self.counts[site, way] = self.counts.get((site, way), 0) + 1

    def tick(self, site: int, fills_table: int) -> bool:
        self.counts[site, 1] = self.counts.get((site, 1), 0) + 1
        self.ticks += 1
        self.table_ticks += fills_table
        if self.ticks > self.most_ticks:
            raise OutOfTicks
        return True

    def test(self, site: int, value: object) -> object:
        key = site, 1 if value else 0
        self.counts[key] = self.counts.get(key, 0) + 1
        return value

    def compare(self, site: int, operation: int, left: object, right: object) -> object:
        if isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS):
            gap = left - right if abs(left) < _VAST > abs(right) else 2 if left > right else -2
            if isinstance(gap, float):
                is_rounded = gap != 0 or left in self.rounded
                self.fragile |= is_rounded and _is_tiny(gap, left)
            way = 0 if not gap else (1 if gap <= 1 else 2) if gap > 0 else -1 if gap >= -1 else -2
            self.counts[site, way] = 1
        return _OPERATIONS[operation](left, right)

    def calculate(self, site: int, operation: int, left: object, right: object) -> object:
        result = _OPERATIONS[operation](left, right)
        if isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS):
            if isinstance(result, float) and not all(map(self.is_exact, (left, right, result))):
                self.rounded.add(result)
                if _OPERATIONS[operation] in (add, sub):
                    # What is left when two floats all but cancel is mostly their rounding.
                    self.fragile |= abs(result) < abs(left) * 1e-5
            if _OPERATIONS[operation] in (floordiv, mod):
                self.divided(site, left, right)
            else:
                self.counts[site, "+" if result > 0 else "-" if result else "0"] = 1
        return result

    def divided(self, site: int, left: float, right: float) -> None:
        quotient, rest = divmod(left, right)
        if isinstance(rest, float) and not (self.is_exact(left) and self.is_exact(right)):
            self.cut(left / right)
        way = "even" if not rest else "low" if abs(2 * rest) < abs(right) else "high"
        self.counts[site, way + "-" * (quotient < 0)] = 1
        if not rest and 0 <= quotient <= _HIGHEST_LEVEL:
            self.levels.add(f"{site}.{quotient:.0f}")

    def cut(self, number: float) -> None:
        """`number` is about to lose its fraction."""
        self.fragile |= _is_tiny((number + 0.5) % 1 - 0.5, number)

    def rounding(self, number: object, digits: object = 0) -> object:
        """Languages round a half in different ways, even an exact one."""
        if isinstance(number, float) and isinstance(digits, int):
            scaled = number * 10.0**digits
            self.fragile |= _is_tiny(scaled % 1 - 0.5, scaled)
        return number

    def cutting(self, number: object) -> object:
        if isinstance(number, float) and not self.is_exact(number):
            self.cut(number)
        return number

    def choosing(self, site: int, *options: object) -> tuple[object, ...]:
        """The arguments of `min` or `max`."""
        numbers = [option for option in options if isinstance(option, _NUMBERS)]
        if len(numbers) == len(options):
            ranks = "".join(str(sum(other < one for other in numbers)) for one in numbers)
            self.mark(site, ranks + "~" * (abs(numbers[0] - numbers[1]) == 1))
        return options

    def is_exact(self, number: float) -> bool:
        return isinstance(number, int) or (number * 4096 % 1 == 0 and number not in self.rounded)


def _is_tiny(gap: float, size: float) -> bool:
    return abs(gap) <= 1e-9 * max(abs(size), 1e-3) < _VAST


_archie = Recorder()
_archie_report = _archie.report
_archie_reseed = _archie.reseed
