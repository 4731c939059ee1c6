"""Generators of what has any length: lists, tuples, sets, dicts, strings and calls of methods."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, repeat
from typing import Any, cast

from grader.bank.explore.generators.base import (
    MOST_OF_ONE_SIZE,
    Generator,
    NumberSlot,
    slots_among,
    with_part,
)
from grader.bank.explore.generators.natives import SortedSet, distinct, in_order
from grader.bank.explore.generators.numbers import NUMBER_KIND
from grader.bank.explore.generators.scalars import Characters
from grader.bank.explore.random_source import RandomSource
from grader.model.values import Dict, List, Set, Tuple, Value

_USUAL_LENGTH_LIMIT = 12
_LONGEST_BOUND_TO_REACH = 100
_FAR_OFFSETS = (1000, -1000, 10_000, -10_000)
_NATIVE_TYPES: dict[str, Any] = {
    "list": list,
    "tuple...": tuple,
    "set": SortedSet,
    "dict": dict,
    "str": str,
}
_VALUE_TYPES: dict[str, type[List | Tuple | Set]] = {"list": List, "tuple...": Tuple, "set": Set}


class Collections(Generator):
    """A dict's items are pairs. The items' generator is made late, since it may be this one."""

    usual_length_limit = _USUAL_LENGTH_LIMIT

    def __init__(
        self,
        kind: str,
        type_name: str,
        make_item_generator: Callable[[], Generator],
        shortest: int,
        longest: float,
    ) -> None:
        self.kind = kind
        self._type_name = type_name
        self._native_type = _NATIVE_TYPES[type_name]
        self.pack: Callable[[Iterable[Any]], Any] = (
            "".join if type_name == "str" else self._native_type
        )
        self._make_item_generator = make_item_generator
        self._shortest = shortest
        self._longest = longest
        self._rows_by_length_and_size: dict[tuple[int, int], list[tuple[Any, ...]]] = {}

    @cached_property
    def item_generator(self) -> Generator:
        return self._make_item_generator()

    def unpack(self, native: Any) -> list[Any]:
        return list(native.items() if self._type_name == "dict" else native)

    def allows(self, native: Any) -> bool:
        return (
            type(native) is self._native_type
            and self._shortest <= len(native) <= self._longest
            and all(map(self.item_generator.allows, self.unpack(native)))
        )

    def to_value(self, native: Any) -> Value:
        items: Any = tuple(map(self.item_generator.to_value, self.unpack(native)))
        if self._type_name == "dict":
            return Dict(tuple(pair.items for pair in items))
        return _VALUE_TYPES[self._type_name](items)

    def draw_new(self, random_source: RandomSource) -> Any:
        length = self._draw_length(random_source)
        roll = random_source.random()
        random_source.style.items_left -= length
        if roll < 0.12 and length > 2:
            items = self._progression(length, random_source, breaks_at_end=roll < 0.07)
        else:
            items = self._drawn_items(length, random_source)
        if roll > 0.8:
            items = _rearranged(items, random_source)
        random_source.style.earlier_parts[NUMBER_KIND].append(len(items))
        return self.pack(items)

    def _draw_length(self, random_source: RandomSource) -> int:
        style = random_source.style
        if style.items_left <= 0:
            return self._shortest
        longest = int(min(self._longest, self._shortest + style.longest))
        # The greater of two, since the shortest collections are all tried anyway.
        length = max(
            random_source.between(self._shortest, longest),
            random_source.between(self._shortest, longest),
        )
        if random_source.happens(style.special_probability / 4):
            special = self._special_length(random_source)
            if special <= self.usual_length_limit or special == self._longest:
                length = special
        # Heuristic "equal lengths": for bugs that need a grid, a square, or two lists in step.
        if style.equal_lengths == "rows":
            length = style.lengths.setdefault(self, length)
        elif style.equal_lengths == "all":
            length = style.lengths.setdefault("all", length)
        return int(min(max(length, self._shortest), self._longest))

    def _special_length(self, random_source: RandomSource) -> int:
        """At or beside a constant, or the bound."""
        lengths: list[float] = list(random_source.integers)
        if self._longest <= _LONGEST_BOUND_TO_REACH:
            lengths += [self._longest, self._longest]
        return int(random_source.pick(lengths or [0])) + random_source.pick((0, 0, 1, -1))

    def _progression(
        self, length: int, random_source: RandomSource, *, breaks_at_end: bool
    ) -> list[Any]:
        """Heuristic "progressions": items in a straight line, perhaps but for the last. It is for
        bugs in code that follows a run, and for loops that stop one item early."""
        generator = self.item_generator
        first = generator.draw(random_source)
        items = [first, generator.similar(first, random_source)]
        while len(items) < length:
            items.append(generator.next_in_line(items[-2], items[-1]))
            generator.remember(items[-1], random_source)
        if breaks_at_end:
            items[-1] = generator.vary(items[-1], random_source)
        return items

    def _drawn_items(self, length: int, random_source: RandomSource) -> list[Any]:
        # Heuristic "far from zero": for a search for the least item that starts from 0 or 999.
        style = random_source.style
        style.far_offset = random_source.pick(_FAR_OFFSETS) if random_source.happens(0.05) else 0
        items = [self.item_generator.draw(random_source) for _ in range(length)]
        style.far_offset = 0
        return items

    def remember(self, native: Any, random_source: RandomSource) -> None:
        super().remember(native, random_source)
        random_source.style.earlier_parts[NUMBER_KIND].append(len(native))
        for item in self.unpack(native):
            self.item_generator.remember(item, random_source)

    def similar(self, native: Any, random_source: RandomSource) -> Any:
        if random_source.happens(0.5):
            return self.vary(native, random_source)
        items = self.unpack(native)
        start = random_source.below(len(items))
        if random_source.happens(0.5):
            start = 0
        part = items[start : random_source.between(start, len(items))]
        return self.pack(part if random_source.happens(0.7) else random_source.shuffled(items))

    def vary(self, native: Any, random_source: RandomSource) -> Any:
        generator = self.item_generator
        items = self.unpack(native)
        roll = random_source.random()
        index = random_source.below(len(items))
        has_room = len(items) < min(self._longest, self._shortest + self.usual_length_limit)
        if not items or (has_room and roll < 0.25):
            items.insert(random_source.between(0, len(items)), generator.draw(random_source))
        elif has_room and roll < 0.45:
            copy = generator.similar(items[index], random_source) if roll < 0.37 else items[index]
            items.insert(random_source.between(0, len(items)), copy)
        elif has_room and roll < 0.55:
            # One more of the same, with the odd one out moved along to make room.
            items.append(generator.next_in_line(random_source.pick(items), items[index]))
            items[index] = generator.vary(items[index], random_source)
        elif roll < 0.85:
            items[index] = generator.vary(items[index], random_source)
        elif roll < 0.92:
            del items[index]
        else:
            items = _rearranged(items, random_source)
        return self.pack(items)

    def of_size(self, size: int) -> Sequence[Any]:
        """Each item beyond the fewest adds one to the size, besides its own size."""
        if self._shortest > _USUAL_LENGTH_LIMIT:
            return []
        longest = int(min(self._longest, self._shortest + size))
        rows = (
            row
            for length in range(self._shortest, longest + 1)
            for row in self._rows(length, size - (length - self._shortest))
        )
        return [self.pack(row) for row in islice(rows, MOST_OF_ONE_SIZE)]

    def _rows(self, length: int, size: int) -> list[tuple[Any, ...]]:
        """`length` items whose sizes add up to `size`."""
        if length == 0:
            return [()] if size == 0 else []
        if (length, size) not in self._rows_by_length_and_size:
            rows = (
                (first, *rest)
                for first_size in range(size + 1)
                for first in self.item_generator.of_size(first_size)
                for rest in self._rows(length - 1, size - first_size)
            )
            self._rows_by_length_and_size[length, size] = list(islice(rows, MOST_OF_ONE_SIZE))
        return self._rows_by_length_and_size[length, size]

    def mirrored(self, native: Any, field: str, random_source: RandomSource) -> Any:
        generator = self.item_generator
        items = [generator.mirrored(item, field, random_source) for item in self.unpack(native)]
        if random_source.happens(0.3):
            items.reverse()
        return self.pack(items)

    def number_slots(self, native: Any) -> Iterator[NumberSlot]:
        return slots_among(self.unpack(native), repeat(self.item_generator), self.pack)

    def smaller(self, native: Any) -> Iterator[Any]:
        items = self.unpack(native)
        if len(items) > 3:
            middle = len(items) // 2
            yield self.pack(items[:middle])
            yield self.pack(items[middle:])
        for index in range(len(items)):
            yield self.pack(items[:index] + items[index + 1 :])
        for index, item in enumerate(items):
            for smaller_item in self.item_generator.smaller(item):
                yield self.pack(with_part(items, index, smaller_item))


def _rearranged(items: list[Any], random_source: RandomSource) -> list[Any]:
    """Heuristic "arrangements": sorted, reversed, distinct, a palindrome, or one half twice. It is
    for bugs that show only on input with such an order."""
    half = items[: len(items) // 2]
    match random_source.below(6):
        case 0:
            return in_order(items)
        case 1:
            return in_order(items)[::-1]
        case 2:
            return distinct(items)
        case 3:
            return items[: len(items) - len(half)] + half[::-1]
        case 4:
            return half + half + items[2 * len(half) :]
    return random_source.shuffled(items)


class Strings(Collections):
    usual_length_limit = 24

    def to_value(self, native: Any) -> Value:
        return cast(str, native)

    def remember(self, native: Any, random_source: RandomSource) -> None:
        super().remember(native, random_source)
        random_source.style.earlier_parts[self.kind] += native.split()

    def draw_new(self, random_source: RandomSource) -> Any:
        style = random_source.style
        roll = random_source.random()
        if not isinstance(self.item_generator, Characters) or roll < 0.4 or style.longest < 2:
            return super().draw_new(random_source)
        if random_source.texts and roll < 0.45 + style.special_probability / 2:
            return random_source.pick(random_source.texts)
        if roll < 0.75:
            text = _pieces(self._draw_length(random_source), random_source)
        else:
            text = self._sentence(random_source)
        style.items_left -= len(text) // 2
        return text[: int(min(self._longest, self._shortest + self.usual_length_limit))]

    def _sentence(self, random_source: RandomSource) -> str:
        """Heuristic "sentences": a few words, repeated, with capitals and double spaces. It is for
        bugs in splitting, counting words and ignoring case."""
        style = random_source.style
        words = [_word(random_source) for _ in range(random_source.between(1, 3))]
        style.earlier_parts[self.kind] += words
        count = random_source.between(2, 2 + style.longest // 2) if style.items_left > 0 else 1
        short_texts = [text for text in random_source.texts if len(text) < 3]
        separator = random_source.pick([" ", " ", " ", "  ", *short_texts])
        return separator.join(random_source.pick(words) for _ in range(count))


def _pieces(count: int, random_source: RandomSource) -> str:
    return "".join(random_source.pick(random_source.alphabet()) for _ in range(count))


def _word(random_source: RandomSource) -> str:
    word = _pieces(random_source.between(1, 4), random_source).strip()
    return word.capitalize() if random_source.happens(0.15) else word


class CallHistories(Collections):
    """The calls made on an object.

    Heuristic "crowded histories": many calls share a few small arguments. It is for bugs in state,
    such as a key that is put twice. A failure is later cut down to the calls that matter.
    """

    def draw_new(self, random_source: RandomSource) -> Any:
        style = random_source.style
        style.reuse_probability = max(style.reuse_probability, 0.2)
        length = int(min(self._draw_length(random_source) * 3 // 2, self._longest))
        style.longest = 2
        style.items_left = 4 * length
        if random_source.happens(0.65):
            _allow_few_arguments(random_source)
        return [self.item_generator.draw(random_source) for _ in range(length)]


def _allow_few_arguments(random_source: RandomSource) -> None:
    style = random_source.style
    style.spread = random_source.pick((2, 2, 3, 4))
    style.special_probability = 0
    style.shift_fraction = 0
    style.has_negatives = False
    style.longest = 1
    style.alphabet = "abc"
    style.earlier_parts.clear()
