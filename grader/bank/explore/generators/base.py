"""What every generator can do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

from grader.bank.explore.random_source import RandomSource
from grader.model.errors import Place
from grader.model.values import Value

MOST_OF_ONE_SIZE = 1500


class InvalidInput(Exception):
    """An input could not be made to meet its preconditions."""

    def __init__(self, broken: tuple[Place, str] | None = None) -> None:
        self.broken = broken
        """The place and the text of the precondition, where it is known."""


class NumberSlot(NamedTuple):
    """A whole number somewhere within a native."""

    number: int
    replace: Callable[[int], Any]
    """Gives the same native with another number there, or raises InvalidInput."""


class Generator:
    kind = ""
    """Natives of one kind can stand for one another within an input."""
    has_one_value = False

    def option_for(self, native: Any) -> "Generator":
        """Of a union, the alternative that a native belongs to."""
        return self

    def allows(self, native: Any) -> bool:
        """Whether a native is of this type and in its bounds. A record's fields are not checked."""
        raise NotImplementedError

    def to_value(self, native: Any) -> Value:
        return cast(Value, native)

    def draw(self, random_source: RandomSource) -> Any:
        """Heuristic "reused parts": a part repeats an earlier one, exactly or nearly. It is for
        bugs on duplicates, on an item that is in the list, and on an index that is the length."""
        style = random_source.style
        earlier = style.earlier_parts[self.kind]
        if earlier and random_source.happens(style.reuse_probability):
            native = random_source.pick(earlier)
            if not self.allows(native):
                native = self.draw_new(random_source)
            elif random_source.happens(0.35):
                native = self.similar(native, random_source)
        else:
            native = self.draw_new(random_source)
        earlier.append(native)
        return native

    def draw_new(self, random_source: RandomSource) -> Any:
        raise NotImplementedError

    def remember(self, native: Any, random_source: RandomSource) -> None:
        """Let `draw` reuse a native and its parts, as if it had just drawn them."""
        random_source.style.earlier_parts[self.kind].append(native)

    def of_size(self, size: int) -> Sequence[Any]:
        """The natives of one size, counting from 0 for the very simplest."""
        raise NotImplementedError

    def smaller(self, native: Any) -> Iterator[Any]:
        return iter(())

    def number_slots(self, native: Any) -> Iterator[NumberSlot]:
        return iter(())

    def similar(self, native: Any, random_source: RandomSource) -> Any:
        """One that a program could mistake for it: the next number, a part of the list."""
        return native

    def next_in_line(self, first: Any, second: Any) -> Any:
        """What follows these two in a progression."""
        return second

    def vary(self, native: Any, random_source: RandomSource) -> Any:
        """The native with one change."""
        return self.draw(random_source)

    def mirrored(self, native: Any, field: str, random_source: RandomSource) -> Any:
        """Heuristic "mirror images": left for right, or one team for the other. It is for bugs in
        one of several symmetric branches. What was rare in an input often stays so in its mirror
        image, where any change to one part would lose it."""
        return native


def with_part(parts: Sequence[Any], index: int, part: Any) -> list[Any]:
    return [*parts[:index], part, *parts[index + 1 :]]


def slots_among(
    parts: Sequence[Any], generators: Iterable[Generator], pack: Callable[[list[Any]], Any]
) -> Iterator[NumberSlot]:
    """The slots of each part, as slots of the whole that `pack` makes."""

    def replace(index: int, slot: NumberSlot, number: int) -> Any:
        return pack(with_part(parts, index, slot.replace(number)))

    for index, (part, generator) in enumerate(zip(parts, generators, strict=False)):
        for slot in generator.number_slots(part):
            yield NumberSlot(slot.number, partial(replace, index, slot))
