"""The shapes of any length: lists, tuples, sets, dicts and text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, repeat
from typing import Any

from grader.bank.explore.chance import Chance
from grader.bank.explore.scalars import Characters, Dial, Shape, dials_among
from grader.model.values import Dict, List, Set, Symbol, Tuple, Value

MOST_OF_A_SIZE = 1500
_MODEST_LENGTH = 12
_LONGEST = 100
_DISTANCES = (1000, -1000, 10_000, -10_000)


class SteadySet(frozenset[Any]):
    """A set whose order owes nothing to hashes."""

    def __iter__(self) -> Iterator[Any]:
        return iter(in_order(list(frozenset.__iter__(self))))

    def __repr__(self) -> str:
        return f"{{*{list(self)}}}"


def in_order(items: list[Any], field: int | None = None) -> list[Any]:
    """Sorted, perhaps by one field of each."""
    if not any(isinstance(item, frozenset) for item in items):
        try:
            return sorted(items, key=None if field is None else lambda i: i[field % len(i)])
        except (TypeError, LookupError, ZeroDivisionError):
            pass
    return sorted(items, key=repr)


def distinct(items: list[Any]) -> list[Any]:
    return list({repr(item): item for item in items}.values())


_PACKING: dict[str, Any] = {"list": list, "tuple...": tuple, "set": SteadySet, "dict": dict}
_NODES: dict[str, Any] = {"list": List, "tuple...": Tuple, "set": Set}


class Many(Shape):
    """A dict's items are pairs. The item's shape is made late, since it may be this one."""

    modest_length = _MODEST_LENGTH

    def __init__(self, kind: str, form: str, item: Callable[[], Shape], low: int, high: float):
        self.kind, self.form, self._item = kind, form, item
        self.pack: Callable[[Iterable[Any]], Any] = _PACKING.get(form, "".join)
        self.low, self.high = low, high
        self._rows: dict[tuple[int, int], list[tuple[Any, ...]]] = {}

    @cached_property
    def item(self) -> Shape:
        return self._item()

    def items(self, thing: Any) -> list[Any]:
        return list(thing.items() if self.form == "dict" else thing)

    def owns(self, thing: Any) -> bool:
        fits = type(thing) is _PACKING.get(self.form, str) and self.low <= len(thing) <= self.high
        return fits and all(map(self.item.owns, self.items(thing)))

    def value(self, thing: Any) -> Value:
        parts: Any = tuple(map(self.item.value, self.items(thing)))
        if self.form == "dict":
            return Dict(tuple(pair.items for pair in parts))
        return _NODES[self.form](parts)  # type: ignore[no-any-return]

    def length(self, chance: Chance) -> int:
        if chance.room <= 0:
            return self.low
        longest = min(self.high, self.low + chance.longest)
        length = max(chance.between(self.low, int(longest)) for _ in range(2))
        if chance.random() < chance.special / 4:
            limits = [*chance.integers, *[self.high] * 2 * (self.high <= _LONGEST)]
            wanted = int(chance.pick(limits or [0])) + chance.pick((0, 0, 1, -1))
            length = wanted if wanted <= self.modest_length or wanted == self.high else length
        if chance.evenness:
            # Rows as long as one another, and then also as long as all else.
            length = chance.habits.setdefault(self if chance.evenness == 1 else "length", length)
        return int(min(max(length, self.low), self.high))

    def fresh(self, chance: Chance) -> Any:
        length, roll = self.length(chance), chance.random()
        chance.room -= length
        if roll < 0.12 and length > 2:
            items = [first := self.item.draw(chance), self.item.near(first, chance)]
            while len(items) < length:
                items.append(self.item.onward(*items[-2:]))
                self.item.note(items[-1], chance)
            if roll < 0.07:
                items[-1] = self.item.vary(items[-1], chance)
        else:
            # Now and then all are far from 0, beyond where a search for the least might start.
            chance.distance = chance.pick(_DISTANCES) if chance.random() < 0.05 else 0
            items = [self.item.draw(chance) for _ in range(length)]
            chance.distance = 0
        if roll > 0.8:
            items = self.rearranged(items, chance)
        chance.seen.setdefault("number", []).append(len(items))
        return self.pack(items)

    def rearranged(self, items: list[Any], chance: Chance) -> list[Any]:
        half = items[: len(items) // 2]
        match chance.below(6):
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
        return chance.shuffled(items)

    def note(self, thing: Any, chance: Chance) -> None:
        super().note(thing, chance)
        chance.seen.setdefault("number", []).append(len(thing))
        for item in self.items(thing):
            self.item.note(item, chance)

    def near(self, thing: Any, chance: Chance) -> Any:
        if chance.random() < 0.5:
            return self.vary(thing, chance)
        items = self.items(thing)
        start = chance.below(len(items)) * chance.below(2)
        part = items[start : chance.between(start, len(items))]
        return self.pack(part if chance.random() < 0.7 else chance.shuffled(items))

    def vary(self, thing: Any, chance: Chance) -> Any:
        items, roll = self.items(thing), chance.random()
        place = chance.below(len(items))
        has_room = len(items) < min(self.high, self.low + self.modest_length)
        if not items or (has_room and roll < 0.25):
            items.insert(chance.between(0, len(items)), self.item.draw(chance))
        elif has_room and roll < 0.45:
            copy = self.item.near(items[place], chance) if roll < 0.37 else items[place]
            items.insert(chance.between(0, len(items)), copy)
        elif has_room and roll < 0.55:
            # One more of the same, with the odd one out moved along to make room.
            items.append(self.item.onward(chance.pick(items), items[place]))
            items[place] = self.item.vary(items[place], chance)
        elif roll < 0.85:
            items[place] = self.item.vary(items[place], chance)
        elif roll < 0.92:
            del items[place]
        else:
            items = self.rearranged(items, chance)
        return self.pack(items)

    def sized(self, size: int) -> Sequence[Any]:
        lengths = range(self.low, int(min(self.high, self.low + size)) + 1)
        found = (self.pack(row) for n in lengths for row in self.rows(n, size - n + self.low))
        return list(islice(found, MOST_OF_A_SIZE)) if self.low <= _MODEST_LENGTH else []

    def rows(self, length: int, size: int) -> list[tuple[Any, ...]]:
        """`length` items whose sizes add up to `size`."""
        if not length:
            return [()] * (size == 0)
        if (length, size) not in self._rows:
            found = (
                (item, *rest)
                for own in range(size + 1)
                for item in self.item.sized(own)
                for rest in self.rows(length - 1, size - own)
            )
            self._rows[length, size] = list(islice(found, MOST_OF_A_SIZE))
        return self._rows[length, size]

    def mirrored(self, thing: Any, field: str, chance: Chance) -> Any:
        items = [self.item.mirrored(item, field, chance) for item in self.items(thing)]
        return self.pack(items[::-1] if chance.random() < 0.3 else items)

    def dials(self, thing: Any) -> Iterator[Dial]:
        return dials_among(self.items(thing), repeat(self.item), self.pack)

    def smaller(self, thing: Any) -> Iterator[Any]:
        items = self.items(thing)
        if len(items) > 3:
            yield from (self.pack(items[: len(items) // 2]), self.pack(items[len(items) // 2 :]))
        yield from (self.pack(items[:n] + items[n + 1 :]) for n in range(len(items)))
        for n, item in enumerate(items):
            yield from (
                self.pack([*items[:n], less, *items[n + 1 :]]) for less in self.item.smaller(item)
            )


class Text(Many):
    modest_length = 24

    def value(self, thing: Any) -> Value:
        return thing  # type: ignore[no-any-return]

    def note(self, thing: Any, chance: Chance) -> None:
        super().note(thing, chance)
        chance.seen[self.kind] += thing.split()

    def fresh(self, chance: Chance) -> Any:
        roll = chance.random()
        if not isinstance(self.item, Characters) or roll < 0.4 or chance.longest < 2:
            return super().fresh(chance)
        if chance.texts and roll < 0.45 + chance.special / 2:
            return chance.pick(chance.texts)
        if roll < 0.75:
            text = "".join(chance.pick(chance.alphabet()) for _ in range(self.length(chance)))
        else:
            words = [self.word(chance) for _ in range(chance.between(1, 3))]
            separators = [" ", " ", " ", "  ", *(text for text in chance.texts if len(text) < 3)]
            count = chance.between(2, 2 + chance.longest // 2) if chance.room > 0 else 1
            text = chance.pick(separators).join(chance.pick(words) for _ in range(count))
            chance.seen.setdefault(self.kind, []).extend(words)
        chance.room -= len(text) // 2
        return text[: int(min(self.high, self.low + self.modest_length))]

    def word(self, chance: Chance) -> str:
        word = "".join(chance.pick(chance.alphabet()) for _ in range(chance.between(1, 4))).strip()
        return word.capitalize() if chance.random() < 0.15 else word


class History(Many):
    """The calls made on an object. They tell most when they are many and share their arguments,
    and a failure is cut down to those that matter."""

    def fresh(self, chance: Chance) -> Any:
        chance.echo = max(chance.echo, 0.2)
        length, chance.longest = min(self.length(chance) * 3 // 2, self.high), 2
        chance.room = 4 * int(length)
        if chance.random() < 0.65:
            chance.spread, chance.special, chance.offset = chance.pick((2, 2, 3, 4)), 0, 0
            chance.signed, chance.longest, chance.habits["alphabet"] = False, 1, "abc"
            chance.seen.clear()
        return [self.item.draw(chance) for _ in range(int(length))]


class Symbols(Shape):
    kind = "symbol"

    def __init__(self, texts: Sequence[str]) -> None:
        self.names = [*dict.fromkeys([*filter(str.isidentifier, texts), "a", "b", "c"])]

    def owns(self, thing: Any) -> bool:
        return type(thing) is str

    def fresh(self, chance: Chance) -> Any:
        return chance.pick(self.names)

    def sized(self, size: int) -> Sequence[Any]:
        return self.names[size : size + 1]

    def value(self, thing: Any) -> Value:
        return Symbol(thing)
