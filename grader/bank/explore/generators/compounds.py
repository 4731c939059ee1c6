"""Generators of records and unions."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any

from grader.bank.explore.generators.base import (
    MOST_OF_ONE_SIZE,
    Generator,
    InvalidInput,
    NumberSlot,
    slots_among,
    with_part,
)
from grader.bank.explore.generators.collections import Collections, Strings
from grader.bank.explore.preconditions import Precondition
from grader.bank.explore.random_source import USUAL_NUMBER_LIMIT, RandomSource
from grader.model.interface import Type
from grader.model.native import record_class
from grader.model.values import Record, Tuple, Value

_MOST_REPAIRS = 10


class Records(Generator):
    """A record, a tuple (which has no `name`), or the arguments of a call.

    All that it gives meets its `preconditions`. The fields' generators are made late, since one
    may be this one.
    """

    def __init__(
        self,
        name: str,
        types: Mapping[str, Type],
        generator_makers: Mapping[str, Callable[[], Generator]],
        preconditions: Sequence[Precondition],
    ) -> None:
        self._name = name
        self.types = types
        self._generator_makers = generator_makers
        self._preconditions = preconditions
        self.kind = f"{name}({', '.join(map(str, types.values()))})"
        self.field_names = tuple(generator_makers)
        self.has_one_value = not self.field_names
        self._native_type = record_class(name, self.field_names) if name else tuple
        self.pack: Callable[[Iterable[Any]], Any] = partial(tuple.__new__, self._native_type)
        self._rows_by_start_and_size: dict[tuple[int, int], list[tuple[Any, ...]]] = {}

    @cached_property
    def fields(self) -> list[Generator]:
        return [make() for make in self._generator_makers.values()]

    def _with_fields(self, parts: Sequence[Any]) -> Iterator[tuple[Generator, Any]]:
        return zip(self.fields, parts, strict=True)

    def allows(self, native: Any) -> bool:
        if type(native) is not self._native_type or len(native) != len(self.field_names):
            return False
        if self._name:
            return True
        return all(field.allows(part) for field, part in self._with_fields(native))

    def to_value(self, native: Any) -> Value:
        parts = tuple([field.to_value(part) for field, part in self._with_fields(native)])
        return Record(self._name, parts, self.field_names) if self._name else Tuple(parts)

    def first_broken(self, parts: Sequence[Any]) -> Precondition | None:
        for precondition in self._preconditions:
            if not precondition.holds(parts):
                return precondition
        return None

    def pack_checked(self, parts: list[Any]) -> Any:
        if broken := self.first_broken(parts):
            raise InvalidInput((broken.place, broken.text))
        return self.pack(parts)

    def _pack_repaired(self, parts: list[Any], random_source: RandomSource) -> Any:
        for _ in range(_MOST_REPAIRS):
            broken = self.first_broken(parts)
            if not broken:
                return self.pack(parts)
            if not broken.field_indexes:
                break
            broken.repair(parts, self.fields, random_source)
        return self.pack_checked(parts)

    def draw_new(self, random_source: RandomSource) -> Any:
        random_source.style.items_left -= 1
        parts: list[Any] = [None] * len(self.field_names)
        # In any order, so that each field can reuse any other.
        for index in random_source.shuffled(range(len(parts))):
            parts[index] = self.fields[index].draw(random_source)
        return self._pack_repaired(parts, random_source)

    def remember(self, native: Any, random_source: RandomSource) -> None:
        super().remember(native, random_source)
        for field, part in self._with_fields(native):
            field.remember(part, random_source)

    def similar(self, native: Any, random_source: RandomSource) -> Any:
        parts = [
            field.similar(part, random_source) if random_source.happens(0.65) else part
            for field, part in self._with_fields(native)
        ]
        return native if self.first_broken(parts) else self.pack(parts)

    def next_in_line(self, first: Any, second: Any) -> Any:
        parts = [
            field.next_in_line(one, other)
            for field, one, other in zip(self.fields, first, second, strict=True)
        ]
        return second if self.first_broken(parts) else self.pack(parts)

    def vary(self, native: Any, random_source: RandomSource) -> Any:
        if not native or random_source.happens(0.1):
            return self.draw(random_source)
        parts = list(native)
        # A collection has more in it to change.
        weights = [3 if isinstance(field, Collections) else 1 for field in self.fields]
        index = random_source.weighted_index(weights)
        parts[index] = self.fields[index].vary(parts[index], random_source)
        return self._pack_repaired(parts, random_source)

    def of_size(self, size: int) -> Sequence[Any]:
        return [self.pack(row) for row in self._rows(0, size) if not self.first_broken(row)]

    def _rows(self, start: int, size: int) -> list[tuple[Any, ...]]:
        """The fields from `start` on, with sizes that add up to `size`."""
        if start == len(self.field_names):
            return [()] if size == 0 else []
        if (start, size) not in self._rows_by_start_and_size:
            rows = islice(self._all_rows(start, size), MOST_OF_ONE_SIZE)
            self._rows_by_start_and_size[start, size] = list(rows)
        return self._rows_by_start_and_size[start, size]

    def _all_rows(self, start: int, size: int) -> Iterator[tuple[Any, ...]]:
        for first_size in range(size + 1):
            if rests := self._rows(start + 1, size - first_size):
                for first in self.fields[start].of_size(first_size):
                    yield from ((first, *rest) for rest in rests)

    def mirrored(self, native: Any, field: str, random_source: RandomSource) -> Any:
        parts = list(native)
        if self._is_swappable_pair(parts):
            if random_source.mirrors(self.kind):
                parts.reverse()
            parts = self._perhaps_sheared(parts, random_source)
        parts = [
            generator.mirrored(part, name, random_source)
            for generator, part, name in zip(self.fields, parts, self.field_names, strict=True)
        ]
        return self._pack_repaired(parts, random_source)

    def _is_swappable_pair(self, parts: list[Any]) -> bool:
        if len(parts) != 2 or len(set(self.types.values())) != 1:
            return False
        return self.fields[0].allows(parts[1]) and self.fields[1].allows(parts[0])

    def _perhaps_sheared(self, pair: list[Any], random_source: RandomSource) -> list[Any]:
        """Heuristic "shear": (x, y) becomes (x, x + y), which keeps straight lines straight and
        makes diagonals of rows. It is for board games that get the diagonals wrong."""
        x, y = pair
        is_point = all(type(part) is int and abs(part) < USUAL_NUMBER_LIMIT for part in pair)
        if is_point and random_source.mirrors("shear") and self.fields[1].allows(x + y):
            return [x, x + y]
        return pair

    def number_slots(self, native: Any) -> Iterator[NumberSlot]:
        return slots_among(native, self.fields, self.pack_checked)

    def smaller(self, native: Any) -> Iterator[Any]:
        for index, field in enumerate(self.fields):
            for smaller_part in field.smaller(native[index]):
                parts = with_part(native, index, smaller_part)
                if not self.first_broken(parts):
                    yield self.pack(parts)


class Unions(Generator):
    """The first `shallow_count` of the options hold the least of this type, so they end a tree."""

    def __init__(self, kind: str, options: Sequence[Generator], shallow_count: int) -> None:
        self.kind = kind
        self._options = options
        self._shallow_count = shallow_count
        self._weights = [0.3 if option.has_one_value else 1 for option in options]

    def option_for(self, native: Any) -> Generator:
        for option in self._options:
            if option.allows(native):
                return option
        # It lies outside a bound, which a precondition further up is about to notice.
        raise InvalidInput

    def allows(self, native: Any) -> bool:
        return any(option.allows(native) for option in self._options)

    def to_value(self, native: Any) -> Value:
        return self.option_for(native).to_value(native)

    def draw(self, random_source: RandomSource) -> Any:
        """Heuristic "favoured options": one input leans to some options, or to some methods. It is
        for bugs that need many of one thing, such as pushes until a stack is full."""
        style = random_source.style
        if self not in style.option_weights:
            style.option_weights[self] = [
                weight * random_source.pick((0.1, 1, 1, 3)) for weight in self._weights
            ]
        weights = style.option_weights[self]
        if style.items_left <= 0:
            weights = weights[: self._shallow_count]
        return self._options[random_source.weighted_index(weights)].draw(random_source)

    def draw_new(self, random_source: RandomSource) -> Any:
        return self.draw(random_source)

    def remember(self, native: Any, random_source: RandomSource) -> None:
        self.option_for(native).remember(native, random_source)

    def similar(self, native: Any, random_source: RandomSource) -> Any:
        return self.option_for(native).similar(native, random_source)

    def vary(self, native: Any, random_source: RandomSource) -> Any:
        if random_source.happens(0.25):
            return self.draw(random_source)
        return self.option_for(native).vary(native, random_source)

    def of_size(self, size: int) -> Sequence[Any]:
        natives: list[Any] = []
        for option in self._options[: self._shallow_count]:
            natives += option.of_size(size)
        if size > 0:
            for option in self._options[self._shallow_count :]:
                natives += option.of_size(size - 1)
        return natives

    def mirrored(self, native: Any, field: str, random_source: RandomSource) -> Any:
        return self.option_for(native).mirrored(native, field, random_source)

    def number_slots(self, native: Any) -> Iterator[NumberSlot]:
        return self.option_for(native).number_slots(native)

    def smaller(self, native: Any) -> Iterator[Any]:
        option = self.option_for(native)
        if isinstance(option, Records | Collections) and not isinstance(option, Strings):
            # A subtree can stand in for its tree.
            yield from filter(self.allows, native)
        for simplest in self.of_size(0)[:2]:
            if not option.allows(simplest):
                yield simplest
        yield from option.smaller(native)
