"""Generators of integers and floats."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from grader.bank.explore.generators.base import Generator, NumberSlot
from grader.bank.explore.random_source import LARGEST_CONSTANT, USUAL_NUMBER_LIMIT, RandomSource

NUMBER_KIND = "number"
_UNBOUNDED_SHIFT = 12
_LONGEST_STEP = 3
_LARGEST_MULTIPLE = 4 * USUAL_NUMBER_LIMIT
_SIMPLEST_FLOAT_OFFSETS = (0, 1, 0.5, -1, 2, 1.5, -0.5, 3, 2.5, -2)


class Numbers(Generator):
    """With no bound on a side, that side stays small. A bound that is given is reached."""

    kind = NUMBER_KIND

    def __init__(self, low: Any, high: Any, zero: float) -> None:
        self.low = low
        self.high = high
        self.simplest = self.clamp(zero)
        self.bounds = [bound for bound in (low, high) if math.isfinite(bound)]

    def clamp(self, number: Any) -> Any:
        return min(max(number, self.low), self.high)

    def draw(self, random_source: RandomSource) -> Any:
        number = super().draw(random_source)
        # The limits of a wide type beside it are not for a plain `int` to reuse.
        is_unbounded = math.isinf(self.high if number > 0 else self.low)
        if is_unbounded and abs(number - self.simplest) > LARGEST_CONSTANT:
            return self.simplest
        return number

    def number_slots(self, native: Any) -> Iterator[NumberSlot]:
        if type(native) is int:
            yield NumberSlot(native, self.clamp)

    def similar(self, native: Any, random_source: RandomSource) -> Any:
        return self.clamp(native + random_source.pick((1, -1)))

    def next_in_line(self, first: Any, second: Any) -> Any:
        step = max(-_LONGEST_STEP, min(second - first, _LONGEST_STEP))
        return self.clamp(second + step)

    def mirrored(self, native: Any, field: str, random_source: RandomSource) -> Any:
        has_middle = not self.bounds or self.high - self.low <= USUAL_NUMBER_LIMIT
        if has_middle and random_source.mirrors(field):
            return sum(self.bounds) - native
        return native


class Integers(Numbers):
    def __init__(self, low: float, high: float) -> None:
        super().__init__(
            math.ceil(low) if math.isfinite(low) else low,
            math.floor(high) if math.isfinite(high) else high,
            zero=0,
        )

    def allows(self, native: Any) -> bool:
        return type(native) is int and self.low <= native <= self.high

    def draw_new(self, random_source: RandomSource) -> Any:
        if random_source.happens(random_source.style.special_probability):
            number = self._special(random_source)
            if self.allows(number):
                return number
        return self._ordinary(random_source)

    def _ordinary(self, random_source: RandomSource) -> Any:
        style = random_source.style
        spread_below = style.spread if style.has_negatives or self.high <= 0 else 0
        low = max(self.low, self.simplest - spread_below)
        high = min(self.high, self.simplest + style.spread)
        if style.shift_fraction:
            room_above = self.high - high if math.isfinite(self.high) else _UNBOUNDED_SHIFT
            shift = int(style.shift_fraction * (min(room_above, USUAL_NUMBER_LIMIT) + 1))
            low += shift
            high += shift
        number = random_source.between(low, max(low, high))
        far_number = number + style.far_offset
        return far_number if self.allows(far_number) else number

    def _special(self, random_source: RandomSource) -> Any:
        roll = random_source.random()
        nudge = random_source.pick((0, 0, 0, 1, -1))
        if roll < 0.2 and self.bounds:
            # Heuristic "bounds": at or beside a bound, for off-by-one errors and overflow.
            return random_source.pick(self.bounds) + nudge
        if roll < 0.3 and self.bounds:
            return self._of_any_magnitude(random_source)
        earlier = [n for n in random_source.style.earlier_parts[self.kind] if type(n) is int]
        if roll < 0.55 and earlier:
            return _related_number(earlier, random_source)
        return self._constant(random_source, wants_multiple=roll > 0.85) + nudge

    def _of_any_magnitude(self, random_source: RandomSource) -> Any:
        """Heuristic "every magnitude": each count of bits is as likely. It is for overflow and
        lost precision in the middle of a wide range."""
        span = max(abs(bound - self.simplest) for bound in self.bounds)
        bits = random_source.below(span.bit_length() + 1)
        distance = random_source.below(min(span, 2 << bits) + 1)
        if random_source.style.has_negatives and self.low < 0:
            return self.simplest - distance
        return self.simplest + distance

    def _constant(self, random_source: RandomSource, *, wants_multiple: bool) -> Any:
        """Heuristic "constants": a number of the reference or the examples, or a multiple of it.
        It is for wrong thresholds and divisors, such as the 400 of leap years."""
        constant = random_source.pick(random_source.integers or [0])
        if constant and (wants_multiple or not self.allows(constant)):
            multiple = constant * random_source.between(1, 9)
            grows_too_large = abs(constant) <= _LARGEST_MULTIPLE < abs(multiple)
            if not grows_too_large:
                return self.simplest - self.simplest % constant + multiple
        return constant

    def of_size(self, size: int) -> Sequence[Any]:
        if self.high <= 0:
            offsets = [-size]
        elif size > 1:
            offsets = [size, 1 - size]
        else:
            offsets = [size]
        numbers = [self.simplest + offset for offset in offsets]
        return list(filter(self.allows, numbers))

    def smaller(self, native: Any) -> Iterator[Any]:
        distance = abs(native - self.simplest)
        sign = 1 if native > self.simplest else -1
        nearer = dict.fromkeys((0, 1, distance // 10, distance // 2, distance - 1))
        numbers = [self.simplest + sign * each for each in nearer if 0 <= each < distance]
        if native < 0:
            numbers.append(-native)
        return filter(self.allows, numbers)

    def vary(self, native: Any, random_source: RandomSource) -> Any:
        if random_source.happens(0.45):
            return self.clamp(native + random_source.pick((1, -1, 1, -1, 2, -2, 3, -5, 7)))
        return self.draw(random_source)


def _related_number(earlier: list[int], random_source: RandomSource) -> int:
    """Heuristic "related numbers": what other numbers of the input come to. It is for bugs where
    amounts meet exactly, such as damage that equals what is left."""
    one = random_source.pick(earlier)
    other = random_source.pick(earlier)
    number = random_source.pick((one + other, one - other, -one, one // 2, sum(earlier)))
    if abs(number) <= max(abs(one), abs(other), USUAL_NUMBER_LIMIT):
        return number
    return one


class Floats(Numbers):
    """Halves and quarters, on which every right way of adding agrees, and the given constants."""

    def __init__(self, low: float, high: float) -> None:
        self._unit = _unit_for(high - low)
        lowest_count = low / self._unit
        self._unit_counts = Integers(lowest_count, max(high / self._unit, lowest_count + 1))
        # A strict bound gives way to the next number that is easy to read.
        super().__init__(
            float(low) if round(low, 6) == low else self._unit_counts.low * self._unit,
            float(high) if round(high, 6) == high else self._unit_counts.high * self._unit,
            zero=0.0,
        )

    def allows(self, native: Any) -> bool:
        return type(native) is float and self.low <= native <= self.high

    def draw_new(self, random_source: RandomSource) -> Any:
        known = [*self.bounds, *random_source.floats, *random_source.integers]
        if known and random_source.happens(random_source.style.special_probability):
            number = random_source.pick(known)
            nudge = random_source.pick((0.0, 0.0, self._unit, -self._unit))
            return self.clamp(number + nudge)
        count = self._unit_counts.draw_new(random_source)
        rounder_count = count * random_source.pick((1, 2, 4, 4))
        if self._unit_counts.allows(rounder_count):
            count = rounder_count
        return self.clamp(count * self._unit)

    def of_size(self, size: int) -> Sequence[Any]:
        numbers = [self.simplest + offset for offset in _SIMPLEST_FLOAT_OFFSETS[size : size + 1]]
        return list(filter(self.allows, numbers))

    def smaller(self, native: Any) -> Iterator[Any]:
        numbers = self.simplest, 1.0, float(int(native)), float(int(native / 2)), abs(native)
        return (number for number in numbers if self.allows(number) and number != native)

    def vary(self, native: Any, random_source: RandomSource) -> Any:
        if random_source.happens(0.4):
            return self.clamp(native + random_source.pick((1, -1, self._unit, -self._unit)))
        return self.draw(random_source)


def _unit_for(width: float) -> float:
    """A narrow range needs finer steps. Each is a power of two, so that sums are exact."""
    if width > 4:
        return 1 / 4
    if width > 0.5:
        return 1 / 16
    return 1 / 1024
