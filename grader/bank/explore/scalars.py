"""Shapes: what can be drawn, listed, varied and made smaller. These are the ones with no parts.

A shape works on things as the instructor's Python sees them, since `requires` is asked of each
many times, and makes a value only of what is going to be run.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias

from grader.bank.explore.chance import LARGEST_CONSTANT, MODEST_NUMBER, Chance
from grader.model.native import to_native
from grader.model.values import Value

HAIR = 2.0**-20
"""How far inside a strict bound its stand-in lies."""
Dial: TypeAlias = tuple[int, Callable[[int], Any]]
"""A whole number within a thing, and the way to the same thing with another. Raises Stuck."""


class Stuck(Exception):
    """This draw could not be made to meet the rule that is its argument."""


class Shape:
    kind = ""
    """Things of one kind can stand for one another within an input."""
    is_bare = False
    """Whether there is only one thing of this shape."""

    def option(self, thing: Any) -> "Shape":
        """Of a union, the alternative that a thing is."""
        return self

    def owns(self, thing: Any) -> bool:
        """Whether a thing is this shape's, as far as can be told without looking inside."""
        raise NotImplementedError

    def fresh(self, chance: Chance) -> Any:
        raise NotImplementedError

    def sized(self, size: int) -> Sequence[Any]:
        """The things of one size, counting from 0 for the very simplest."""
        raise NotImplementedError

    def smaller(self, thing: Any) -> Iterator[Any]:
        return iter(())

    def dials(self, thing: Any) -> Iterator[Dial]:
        return iter(())

    def value(self, thing: Any) -> Value:
        return thing  # type: ignore[no-any-return]

    def draw(self, chance: Chance) -> Any:
        seen = chance.seen.setdefault(self.kind, [])
        if seen and chance.random() < chance.echo and self.owns(thing := chance.pick(seen)):
            thing = self.near(thing, chance) if chance.random() < 0.35 else thing
        else:
            thing = self.fresh(chance)
        seen.append(thing)
        return thing

    def note(self, thing: Any, chance: Chance) -> None:
        """Remember a thing and its parts as if they had just been drawn."""
        chance.seen.setdefault(self.kind, []).append(thing)

    def near(self, thing: Any, chance: Chance) -> Any:
        return thing

    def onward(self, first: Any, second: Any) -> Any:
        """What comes next, in a straight line."""
        return second

    def vary(self, thing: Any, chance: Chance) -> Any:
        return self.draw(chance)

    def mirrored(self, thing: Any, field: str, chance: Chance) -> Any:
        """The thing under a symmetry, such as left for right or one team for the other. What was
        rare in it often stays so, where any change to one part would lose it."""
        return thing


def dials_among(
    parts: Sequence[Any], shapes: Iterable[Shape], pack: Callable[[list[Any]], Any]
) -> Iterator[Dial]:
    def turned(index: int, turn: Callable[[int], Any], number: int) -> Any:
        return pack([*parts[:index], turn(number), *parts[index + 1 :]])

    for index, (part, shape) in enumerate(zip(parts, shapes, strict=False)):
        yield from ((number, partial(turned, index, turn)) for number, turn in shape.dials(part))


class Choice(Shape):
    def __init__(self, values: Sequence[Value]) -> None:
        self.things = [to_native(value) for value in values]
        self.values = {repr(thing): value for thing, value in zip(self.things, values, strict=True)}
        self.kind = repr(self.things)
        self.is_bare = len(values) == 1

    def owns(self, thing: Any) -> bool:
        return repr(thing) in self.values

    def fresh(self, chance: Chance) -> Any:
        return chance.pick(self.things)

    def sized(self, size: int) -> Sequence[Any]:
        return self.things[size : size + 1]

    def smaller(self, thing: Any) -> Iterator[Any]:
        return iter(self.things[: min(self.things.index(thing), 1)] if self.owns(thing) else ())

    def value(self, thing: Any) -> Value:
        return self.values.get(repr(thing), thing)

    def mirrored(self, thing: Any, field: str, chance: Chance) -> Any:
        is_turned = self.owns(thing) and chance.mirrors(self.kind)
        return self.things[self.things.index(thing) - 1] if is_turned else thing


class Characters(Shape):
    kind = "character"

    def owns(self, thing: Any) -> bool:
        return type(thing) is str and len(thing) == 1

    def fresh(self, chance: Chance) -> Any:
        return chance.pick(chance.pick(chance.alphabet()))

    def sized(self, size: int) -> Sequence[Any]:
        return "ab A1c"[size : size + 1]

    def smaller(self, thing: Any) -> Iterator[Any]:
        return iter("" if thing == "a" else "a")

    def near(self, thing: Any, chance: Chance) -> Any:
        following = chr(ord(thing) + 1) if " " <= thing < "~" else thing
        return chance.pick((thing.swapcase()[0], following))


class Integers(Shape):
    """With no bound on a side, that side stays modest. A bound that is given is reached."""

    kind = "number"

    def __init__(self, low: float, high: float) -> None:
        self.low: Any = math.ceil(low) if math.isfinite(low) else low
        self.high: Any = math.floor(high) if math.isfinite(high) else high
        self.origin = self.within(0)
        self.edges = [edge for edge in (self.low, self.high) if math.isfinite(edge)]

    def within(self, number: Any) -> Any:
        return min(max(number, self.low), self.high)

    def owns(self, thing: Any) -> bool:
        return type(thing) is int and self.low <= thing <= self.high

    def draw(self, chance: Chance) -> Any:
        number = super().draw(chance)
        # The limits of a wide type beside it are not for a plain `int` to echo.
        is_free = math.isinf(self.high if number > 0 else self.low)
        return self.origin if is_free and abs(number - self.origin) > LARGEST_CONSTANT else number

    def fresh(self, chance: Chance) -> Any:
        if chance.random() < chance.special and self.owns(number := self.special(chance)):
            return number
        low = max(self.low, self.origin - chance.spread * (chance.signed or self.high <= 0))
        high = min(self.high, self.origin + chance.spread)
        if chance.offset:
            spare = self.high - high if math.isfinite(self.high) else 12
            shift = int(chance.offset * (min(spare, MODEST_NUMBER) + 1))
            low, high = low + shift, high + shift
        number = chance.between(low, max(low, high))
        return number + chance.distance if self.owns(number + chance.distance) else number

    def special(self, chance: Chance) -> Any:
        """A boundary, a constant, or what other numbers of this input come to."""
        roll, nudge = chance.random(), chance.pick((0, 0, 0, 1, -1))
        numbers = [number for number in chance.seen.get(self.kind, ()) if type(number) is int]
        if roll < 0.2 and self.edges:
            return chance.pick(self.edges) + nudge
        if roll < 0.3 and self.edges:
            span = max(abs(edge - self.origin) for edge in self.edges)
            number = chance.below(min(span, 2 << chance.below(span.bit_length() + 1)) + 1)
            return self.origin + (-number if chance.signed and self.low < 0 else number)
        if roll < 0.55 and numbers:
            one, other = chance.pick(numbers), chance.pick(numbers)
            number = chance.pick((one + other, one - other, -one, one // 2, sum(numbers)))
            return number if abs(number) <= max(abs(one), abs(other), MODEST_NUMBER) else one
        number = chance.pick(chance.integers or [0])
        if number and (roll > 0.85 or not self.owns(number)):
            offset = number * chance.between(1, 9)
            if not abs(number) <= 4 * MODEST_NUMBER < abs(offset):
                return self.origin - self.origin % number + offset + nudge
        return number + nudge

    def sized(self, size: int) -> Sequence[Any]:
        offsets = (size, 1 - size) if size > 1 else (size,)
        if self.high <= 0:
            offsets = (-size,)
        return [self.origin + offset for offset in offsets if self.owns(self.origin + offset)]

    def smaller(self, thing: Any) -> Iterator[Any]:
        distance = thing - self.origin
        sign = 1 if distance > 0 else -1
        lengths = dict.fromkeys((0, 1, abs(distance) // 10, abs(distance) // 2, abs(distance) - 1))
        found = [self.origin + sign * length for length in lengths if 0 <= length < abs(distance)]
        return filter(self.owns, found + [-thing] * (thing < 0))

    def dials(self, thing: Any) -> Iterator[Dial]:
        return iter([(thing, self.within)] * (type(thing) is int))

    def near(self, thing: Any, chance: Chance) -> Any:
        return self.within(thing + chance.pick((1, -1)))

    def mirrored(self, thing: Any, field: str, chance: Chance) -> Any:
        has_middle = not self.edges or self.high - self.low <= MODEST_NUMBER
        return sum(self.edges) - thing if has_middle and chance.mirrors(field) else thing

    def onward(self, first: Any, second: Any) -> Any:
        return self.within(second + max(-3, min(second - first, 3)))

    def vary(self, thing: Any, chance: Chance) -> Any:
        if chance.random() < 0.45:
            return self.within(thing + chance.pick((1, -1, 1, -1, 2, -2, 3, -5, 7)))
        return self.draw(chance)


class Floats(Integers):
    """Halves and quarters, on which every right way of adding agrees, and the given constants."""

    def __init__(self, low: float, high: float) -> None:
        self.unit = 0.25 if high - low > 4 else 1 / 16 if high - low > 0.5 else 1 / 1024
        self.units = Integers(low / self.unit, max(high / self.unit, low / self.unit + 1))
        # A strict bound gives way to the next number that is easy to read.
        self.low = float(low) if round(low, 6) == low else self.units.low * self.unit
        self.high = float(high) if round(high, 6) == high else self.units.high * self.unit
        self.origin = self.within(0.0)
        self.edges = [edge for edge in (self.low, self.high) if math.isfinite(edge)]

    def owns(self, thing: Any) -> bool:
        return type(thing) is float and self.low <= thing <= self.high

    def fresh(self, chance: Chance) -> Any:
        known = [*self.edges, *chance.floats, *chance.integers]
        if known and chance.random() < chance.special:
            return self.within(chance.pick(known) + chance.pick((0.0, 0.0, self.unit, -self.unit)))
        units = self.units.fresh(chance)
        coarser = units * chance.pick((1, 2, 4, 4))
        return self.within((coarser if self.units.owns(coarser) else units) * self.unit)

    def sized(self, size: int) -> Sequence[Any]:
        offsets = (0, 1, 0.5, -1, 2, 1.5, -0.5, 3, 2.5, -2)[size : size + 1]
        return [self.origin + offset for offset in offsets if self.owns(self.origin + offset)]

    def smaller(self, thing: Any) -> Iterator[Any]:
        found = self.origin, 1.0, float(int(thing)), float(int(thing / 2)), abs(thing)
        return (each for each in found if self.owns(each) and each != thing)

    def vary(self, thing: Any, chance: Chance) -> Any:
        if chance.random() < 0.4:
            return self.within(thing + chance.pick((1, -1, self.unit, -self.unit)))
        return self.draw(chance)
