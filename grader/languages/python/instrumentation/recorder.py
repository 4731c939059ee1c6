"""What a probed reference calls. This file is laid beside it, and runs only in its worker.

It counts, and never reads a clock or a line number, so it says the same on every machine.
"""

import sys
from operator import add, eq, floordiv, ge, gt, le, lt, mod, mul, ne, pow, sub, truediv
from typing import Any

_OPERATIONS: Any = (add, sub, floordiv, mod, mul, truediv, pow, lt, le, gt, ge, eq, ne)
_NUMBERS = (int, float)
# By count. 4 and 5 are one outcome, as are 6 to 9, and all from 10 up.
_HOW_OFTEN = "01234455556"
_HIGHEST_QUOTIENT = 128
_NEAR_FLOAT_LIMIT = 1e300


class OutOfTicks(BaseException):
    """No `except Exception` of the reference's may catch it."""


class Recorder:
    def __init__(self) -> None:
        self.start(1 << 62)

    def start(self, most_ticks: int) -> None:
        self.counts: dict[tuple[int, object], int] = {}
        """By site and outcome."""
        self.exact_quotients: set[str] = set()
        self.most_ticks = most_ticks
        self.ticks = 0
        self.table_ticks = 0
        self.turns_on_rounding = False
        self.inexact_results: set[float] = set()
        """The results so far that may be off in their last digits."""

    def report(self, most_ticks: int) -> str:
        """What happened since the last report, as one string, which is the cheapest to send."""
        marks = [
            f"{site}.{outcome}:{_HOW_OFTEN[min(count, 10)]}"
            for (site, outcome), count in self.counts.items()
        ]
        fields = (
            str(self.ticks),
            str(self.table_ticks),
            "1" if self.turns_on_rounding else "0",
            " ".join(sorted(marks)),
            " ".join(sorted(self.exact_quotients)),
        )
        self.start(most_ticks)
        return "|".join(fields)

    def reseed(self) -> None:
        """An answer that then differs from the plain reference's was a matter of chance."""
        sys.modules["random"].seed(1)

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
            if abs(left) < _NEAR_FLOAT_LIMIT and abs(right) < _NEAR_FLOAT_LIMIT:
                gap = left - right
            else:
                gap = 2 if left > right else -2
            if isinstance(gap, float) and (gap != 0 or left in self.inexact_results):
                self.turns_on_rounding |= _is_tiny(gap, left)
            self.counts[site, _nearness(gap)] = 1
        return _OPERATIONS[operation](left, right)

    def calculate(self, site: int, operation: int, left: object, right: object) -> object:
        function = _OPERATIONS[operation]
        result = function(left, right)
        if not (isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS)):
            return result
        if isinstance(result, float) and not all(map(self._is_exact, (left, right, result))):
            self.inexact_results.add(result)
            if function in (add, sub):
                # What is left when two floats all but cancel is mostly their rounding.
                self.turns_on_rounding |= abs(result) < abs(left) * 1e-5
        if function in (floordiv, mod):
            self._record_division(site, left, right)
        elif result > 0:
            self.counts[site, "+"] = 1
        else:
            self.counts[site, "-" if result else "0"] = 1
        return result

    def _record_division(self, site: int, left: float, right: float) -> None:
        quotient, remainder = divmod(left, right)
        if isinstance(remainder, float) and not (self._is_exact(left) and self._is_exact(right)):
            self._record_truncation(left / right)
        # To round in place of flooring differs only where the remainder is high.
        if not remainder:
            outcome = "even"
        elif abs(2 * remainder) < abs(right):
            outcome = "low"
        else:
            outcome = "high"
        self.counts[site, f"{outcome}-" if quotient < 0 else outcome] = 1
        if not remainder and 0 <= quotient <= _HIGHEST_QUOTIENT:
            self.exact_quotients.add(f"{site}.{quotient:.0f}")

    def _record_truncation(self, number: float) -> None:
        distance_from_whole = (number + 0.5) % 1 - 0.5
        self.turns_on_rounding |= _is_tiny(distance_from_whole, number)

    def rounding(self, number: object, digits: object = 0) -> object:
        """Languages round a half in different ways, even an exact one."""
        if isinstance(number, float) and isinstance(digits, int):
            scaled = number * 10.0**digits
            self.turns_on_rounding |= _is_tiny(scaled % 1 - 0.5, scaled)
        return number

    def truncating(self, number: object) -> object:
        if isinstance(number, float) and not self._is_exact(number):
            self._record_truncation(number)
        return number

    def choosing(self, site: int, *options: object) -> tuple[object, ...]:
        """The outcome of `min` or `max` is the order of its arguments, and whether it was close."""
        numbers = [option for option in options if isinstance(option, _NUMBERS)]
        if len(numbers) == len(options):
            outcome = "".join(str(sum(other < one for other in numbers)) for one in numbers)
            if abs(numbers[0] - numbers[1]) == 1:
                outcome += "~"
            self.counts[site, outcome] = self.counts.get((site, outcome), 0) + 1
        return options

    def _is_exact(self, number: float) -> bool:
        if isinstance(number, int):
            return True
        return number * 4096 % 1 == 0 and number not in self.inexact_results


def _nearness(gap: float) -> int:
    """0 for equal, 1 for just above, 2 for well above, and their negatives for below."""
    if gap == 0:
        return 0
    if gap > 0:
        return 1 if gap <= 1 else 2
    return -1 if gap >= -1 else -2


def _is_tiny(gap: float, size: float) -> bool:
    return abs(gap) <= 1e-9 * max(abs(size), 1e-3) < _NEAR_FLOAT_LIMIT


_archie = Recorder()
_archie_report = _archie.report
_archie_reseed = _archie.reseed
