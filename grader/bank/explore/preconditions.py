"""A `requires` as generators use it: whether an input meets it, and how to repair one that fails.

Heuristic "learnt repairs": nothing here understands a condition. Each repair is tried on each
field, and those that have worked are tried more. It is for tasks whose inputs must be sorted,
distinct or of matching lengths, where random inputs would nearly all be refused.
"""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from grader.bank.explore.bounds import BoundsByPath, narrow
from grader.bank.explore.generators.base import Generator, with_part
from grader.bank.explore.generators.collections import Collections
from grader.bank.explore.generators.natives import distinct, in_order, length_or_zero
from grader.bank.explore.generators.numbers import Numbers
from grader.bank.explore.random_source import RandomSource
from grader.model.errors import Place
from grader.model.interface import Requirement


def conditions(requirement: Requirement) -> list[ast.expr]:
    """The parts that `and` joins. They stay together if one may use a name that another binds."""
    whole = ast.parse(f"({requirement.text}\n)", mode="eval").body
    binds_a_name = any(isinstance(node, ast.NamedExpr) for node in ast.walk(whole))
    if isinstance(whole, ast.BoolOp) and isinstance(whole.op, ast.And) and not binds_a_name:
        return whole.values
    return [whole]


def names_used(condition: ast.expr) -> set[str]:
    return {node.id for node in ast.walk(condition) if isinstance(node, ast.Name)}


class _BrokenField(Struct):
    """The field that is to be repaired. `others` are the other fields in the condition."""

    generator: Generator
    native: Any
    others: list[Any]
    would_hold: Callable[[Any], bool]


class _Repair(Struct):
    """One way to repair one field, and how well it has done."""

    field_index: int
    candidates: Callable[[_BrokenField, RandomSource], Iterator[Any]]
    successes: float = 1
    tries: int = 1

    def weight(self) -> float:
        rate = self.successes / self.tries
        return rate * rate * rate


class Precondition:
    """One condition on some fields of a record."""

    def __init__(
        self,
        condition: ast.expr,
        place: Place,
        field_by_name: Mapping[str, str],
        fields: Sequence[str],
        surroundings: dict[str, Any],
    ) -> None:
        self._condition = condition
        self.place = place
        self.text = ast.unparse(condition)
        self._field_by_name = field_by_name
        self.field_indexes = [fields.index(field) for field in field_by_name.values()]
        self._test = eval(f"lambda {', '.join(field_by_name)}: ({self.text})", dict(surroundings))
        self._repairs = [
            _Repair(index, candidates)
            for index in dict.fromkeys(self.field_indexes)
            for candidates in (_redrawn, _related, _adjusted, _filtered)
        ]

    def holds(self, parts: Sequence[Any]) -> bool:
        try:
            return bool(self._test(*[parts[index] for index in self.field_indexes]))
        except Exception:
            return False  # Such as `items[0] > 0` of no items.

    def narrow(self, bounds: BoundsByPath) -> None:
        paths = {name: (field,) for name, field in self._field_by_name.items()}
        narrow(self._condition, paths, bounds)

    def repair(
        self, parts: list[Any], generators: Sequence[Generator], random_source: RandomSource
    ) -> None:
        """Try one repair on one of `parts`, in place."""
        weights = [repair.weight() for repair in self._repairs]
        repair = self._repairs[random_source.weighted_index(weights)]
        repair.tries += 1
        random_source.repair_count += 1
        index = repair.field_index
        old = parts[index]
        field = _BrokenField(
            generators[index].option_for(old),
            old,
            others=[parts[other] for other in self.field_indexes if other != index],
            would_hold=lambda new: self.holds(with_part(parts, index, new)),
        )
        for new in repair.candidates(field, random_source):
            if field.would_hold(new):
                parts[index] = new
                # To empty a list meets most conditions, so a repair counts by how much it keeps.
                repair.successes += min((length_or_zero(new) + 1) / (length_or_zero(old) + 1), 1)
                return


def _redrawn(field: _BrokenField, random_source: RandomSource) -> Iterator[Any]:
    style = random_source.style
    for _ in range(3):
        style.alphabet = None
        style.items_left = max(style.items_left, style.longest)
        yield field.generator.draw(random_source)


def _related(field: _BrokenField, random_source: RandomSource) -> Iterator[Any]:
    """Something made from another field: up to it, as long as it, holding it, or in it."""
    generator = field.generator
    for other in random_source.shuffled(field.others):
        size = other if type(other) is int else length_or_zero(other)
        if isinstance(generator, Numbers) and type(field.native) is int:
            up_to = random_source.between(min(0, size), max(0, size))
            beyond = size + random_source.below(4)
            yield from filter(generator.allows, (up_to, beyond, size))
        if isinstance(generator, Collections):
            items = generator.unpack(field.native)
            if 0 <= size <= generator.usual_length_limit:
                more = [generator.item_generator.draw(random_source) for _ in range(size + 1)]
                yield generator.pack((items + more)[:size])
                yield generator.pack((items + more)[: size + 1])
            if generator.item_generator.allows(other):
                yield generator.pack(random_source.shuffled([*items, other]))
        if length_or_zero(other):
            member = random_source.shuffled(other)[0]
            if generator.allows(member):
                yield member


def _adjusted(field: _BrokenField, random_source: RandomSource) -> Iterator[Any]:
    """The nearest numbers, the same items in other orders, or else any small change."""
    generator = field.generator
    if isinstance(generator, Numbers):
        for distance in range(1, 7):
            yield from filter(generator.allows, (field.native + distance, field.native - distance))
    elif isinstance(generator, Collections):
        yield from map(generator.pack, _orders(generator.unpack(field.native)))
        numbers = range(len(field.native) + 1)
        if all(map(generator.item_generator.allows, numbers)):
            # Permutations, counted from 0 and from 1.
            yield generator.pack(random_source.shuffled(numbers[:-1]))
            yield generator.pack(random_source.shuffled(numbers[1:]))
    else:
        for _ in range(3):
            yield generator.vary(field.native, random_source)


def _orders(items: list[Any]) -> Iterator[list[Any]]:
    for by_field in (None, 0, 1, -1):
        ordered = in_order(items, by_field)
        yield ordered
        yield ordered[::-1]
        yield distinct(items)
        yield distinct(ordered)


def _filtered(field: _BrokenField, random_source: RandomSource) -> Iterator[Any]:
    """Only those items that keep the condition true, topped up with new ones."""
    generator = field.generator
    if not isinstance(generator, Collections):
        return
    length = len(field.native)
    spares = [generator.item_generator.draw_new(random_source) for _ in range(length // 2)]
    kept: list[Any] = []
    for item in generator.unpack(field.native) + spares:
        if len(kept) < length and field.would_hold(generator.pack([*kept, item])):
            kept.append(item)
    yield generator.pack(kept)
