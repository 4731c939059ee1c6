"""Records and unions, and the shape of any declared type."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from typing import Any

from grader.bank.explore.chance import MODEST_NUMBER, Chance
from grader.bank.explore.many import MOST_OF_A_SIZE, Many, SteadySet, Symbols, Text
from grader.bank.explore.rules import ITEM, LENGTH, Bounds, Narrowing, Rule, below, conditions
from grader.bank.explore.scalars import (
    Characters,
    Choice,
    Dial,
    Floats,
    Integers,
    Shape,
    Stuck,
    dials_among,
)
from grader.model.conformance import Misfit, conform
from grader.model.errors import spec_error
from grader.model.interface import FIXED_WIDTH, INTEGERS, Interface, Requirement, Signature, Type
from grader.model.native import from_native, record_class, to_native
from grader.model.values import Record, Tuple, Value
from grader.spec.hooks import surroundings

_MENDING_ATTEMPTS = 10


class Fields(Shape):
    """A record, a tuple with no `name`, or the arguments of a call. All that it gives meets its
    `rules`. The fields' shapes are made late, since one may be this."""

    def __init__(
        self,
        name: str,
        types: Mapping[str, Type],
        fields: Mapping[str, Callable[[], Shape]],
        rules: Sequence[Rule],
    ) -> None:
        self.name, self.types, self._fields, self.rules = name, types, fields, rules
        self.kind = f"{name}({', '.join(map(str, types.values()))})"
        self.names = tuple(fields)
        self.type = record_class(name, self.names) if name else tuple
        self.is_bare = not fields
        self.pack: Callable[[Iterable[Any]], Any] = partial(tuple.__new__, self.type)
        self._rows: dict[tuple[int, int], list[tuple[Any, ...]]] = {}

    @cached_property
    def shapes(self) -> list[Shape]:
        return [make() for make in self._fields.values()]

    def owns(self, thing: Any) -> bool:
        if type(thing) is not self.type or len(thing) != len(self.names):
            return False
        return bool(self.name) or all(s.owns(p) for s, p in zip(self.shapes, thing, strict=True))

    def value(self, thing: Any) -> Value:
        parts = tuple([shape.value(part) for shape, part in zip(self.shapes, thing, strict=True)])
        return Record(self.name, parts, self.names) if self.name else Tuple(parts)

    def allows(self, parts: Sequence[Any]) -> bool:
        return all(rule.holds(parts) for rule in self.rules)

    def mended(self, parts: list[Any], chance: Chance) -> Any:
        for attempt in range(_MENDING_ATTEMPTS + 1):
            broken = next((rule for rule in self.rules if not rule.holds(parts)), None)
            if not broken:
                return self.pack(parts)
            if attempt == _MENDING_ATTEMPTS or not broken.fields:
                break
            broken.mend(parts, self.shapes, chance)
        raise Stuck(broken)

    def fresh(self, chance: Chance) -> Any:
        chance.room -= 1
        parts: list[Any] = [None] * len(self.names)
        # In any order, so that each field can echo any other.
        for index in chance.shuffled(range(len(parts))):
            parts[index] = self.shapes[index].draw(chance)
        return self.mended(parts, chance)

    def note(self, thing: Any, chance: Chance) -> None:
        super().note(thing, chance)
        for shape, part in zip(self.shapes, thing, strict=True):
            shape.note(part, chance)

    def near(self, thing: Any, chance: Chance) -> Any:
        pairs = zip(self.shapes, thing, strict=True)
        parts = [s.near(part, chance) if chance.random() < 0.65 else part for s, part in pairs]
        return self.pack(parts) if self.allows(parts) else thing

    def onward(self, first: Any, second: Any) -> Any:
        parts = [shape.onward(*two) for shape, *two in zip(self.shapes, first, second, strict=True)]
        return self.pack(parts) if self.allows(parts) else second

    def vary(self, thing: Any, chance: Chance) -> Any:
        if not thing or chance.random() < 0.1:
            return self.draw(chance)
        parts = list(thing)
        index = chance.weighted([3 if isinstance(shape, Many) else 1 for shape in self.shapes])
        parts[index] = self.shapes[index].vary(parts[index], chance)
        return self.mended(parts, chance)

    def sized(self, size: int) -> Sequence[Any]:
        return [self.pack(row) for row in self.rows(0, size) if self.allows(row)]

    def rows(self, start: int, size: int) -> list[tuple[Any, ...]]:
        """The fields from `start` on, with sizes that add up to `size`."""
        if start == len(self.names):
            return [()] * (size == 0)
        if (start, size) not in self._rows:
            found = (
                (part, *rest)
                for own in range(size + 1)
                if (rests := self.rows(start + 1, size - own))
                for part in self.shapes[start].sized(own)
                for rest in rests
            )
            self._rows[start, size] = list(islice(found, MOST_OF_A_SIZE))
        return self._rows[start, size]

    def mirrored(self, thing: Any, field: str, chance: Chance) -> Any:
        parts = list(thing)
        if len(parts) == 2 and len({*self.types.values()}) == 1 and self._can_swap(thing):
            parts = parts[::-1] if chance.mirrors(self.kind) else parts
            # A shear keeps straight lines straight, and makes diagonals of rows.
            is_point = all(type(part) is int and abs(part) < MODEST_NUMBER for part in parts)
            if is_point and chance.mirrors("shear") and self.shapes[1].owns(sum(parts)):
                parts[1] += parts[0]
        fields = zip(self.shapes, parts, self.names, strict=True)
        return self.mended([shape.mirrored(p, name, chance) for shape, p, name in fields], chance)

    def _can_swap(self, thing: Any) -> bool:
        return self.shapes[0].owns(thing[1]) and self.shapes[1].owns(thing[0])

    def dials(self, thing: Any) -> Iterator[Dial]:
        def pack(parts: list[Any]) -> Any:
            if not self.allows(parts):
                raise Stuck(None)
            return self.pack(parts)

        return dials_among(thing, self.shapes, pack)

    def smaller(self, thing: Any) -> Iterator[Any]:
        for index, shape in enumerate(self.shapes):
            for less in shape.smaller(thing[index]):
                if self.allows(parts := [*thing[:index], less, *thing[index + 1 :]]):
                    yield self.pack(parts)


class Either(Shape):
    """The first `ending` of the options hold no more of this type, or the least of it."""

    def __init__(self, kind: str, options: Sequence[Shape], ending: int = 0) -> None:
        self.kind, self.options, self.ending = kind, options, ending or len(options)
        self.weights = [0.3 if option.is_bare else 1 for option in options]

    def option(self, thing: Any) -> Shape:
        for option in self.options:
            if option.owns(thing):
                return option
        # It lies outside a bound, which a rule further up is about to notice.
        raise Stuck(None)

    def owns(self, thing: Any) -> bool:
        return any(option.owns(thing) for option in self.options)

    def value(self, thing: Any) -> Value:
        return self.option(thing).value(thing)

    def draw(self, chance: Chance) -> Any:
        if self not in chance.habits:
            chance.habits[self] = [weight * chance.pick((0.1, 1, 1, 3)) for weight in self.weights]
        weights = chance.habits[self][: None if chance.room > 0 else self.ending]
        return self.options[chance.weighted(weights)].draw(chance)

    fresh = draw

    def note(self, thing: Any, chance: Chance) -> None:
        self.option(thing).note(thing, chance)

    def near(self, thing: Any, chance: Chance) -> Any:
        return self.option(thing).near(thing, chance)

    def vary(self, thing: Any, chance: Chance) -> Any:
        if chance.random() < 0.25:
            return self.draw(chance)
        return self.option(thing).vary(thing, chance)

    def sized(self, size: int) -> Sequence[Any]:
        options = self.options[: self.ending], self.options[self.ending :] if size else ()
        return [t for cost in (0, 1) for option in options[cost] for t in option.sized(size - cost)]

    def mirrored(self, thing: Any, field: str, chance: Chance) -> Any:
        return self.option(thing).mirrored(thing, field, chance)

    def dials(self, thing: Any) -> Iterator[Dial]:
        return self.option(thing).dials(thing)

    def smaller(self, thing: Any) -> Iterator[Any]:
        option = self.option(thing)
        if isinstance(option, Fields | Many) and not isinstance(option, Text):
            yield from filter(self.owns, thing)
        yield from (simplest for simplest in self.sized(0)[:2] if not option.owns(simplest))
        yield from option.smaller(thing)


class Shapes:
    """Makes the shapes of one interface. An object is drawn as the arguments that construct it."""

    def __init__(self, interface: Interface, texts: Sequence[str]) -> None:
        self.interface, self.texts = interface, texts
        self.surroundings = surroundings(interface)
        self._plain: dict[str, Shape] = {}

    def rules(
        self, requires: Iterable[Requirement], paths: Mapping[str, str], fields: Sequence[str]
    ) -> list[Rule]:
        """Rules for the conditions that use only `paths` among the names in it. A name with an
        empty path is known only once a case runs."""
        return [
            Rule(condition, requirement.place, used, fields, self.surroundings)
            for requirement in requires
            for condition, names in conditions(requirement)
            if all((used := {n: path for n, path in paths.items() if n in names}).values())
        ]

    def fields(
        self, name: str, types: Mapping[str, Type], rules: Sequence[Rule], outer: Narrowing
    ) -> Fields:
        narrowing = {path: Bounds(b.low, b.high, b.options) for path, b in outer.items()}
        for rule in rules:
            rule.narrow(narrowing)
        fields = {f: partial(self.of, kind, below(narrowing, f)) for f, kind in types.items()}
        return Fields(name, types, fields, rules)

    def call(self, signature: Signature, outer: Narrowing, unknown: Iterable[str] = ()) -> Fields:
        """The arguments of a call, as a record with its name."""
        types = {}
        for parameter in signature.parameters:
            default = Type("Literal", values=(parameter.default,))
            types[parameter.name] = parameter.type
            if parameter.optional:
                options = [t for t in (parameter.type, default) if t.name != "Any"]
                types[parameter.name] = Type("union", tuple(options))
            self.refuse_any(types[parameter.name], parameter.name, signature)
        paths = dict.fromkeys(unknown, "") | {name: name for name in types}
        return self.fields(
            signature.name, types, self.rules(signature.requires, paths, [*types]), outer
        )

    def refuse_any(self, declared: Type, name: str, signature: Signature) -> None:
        if declared.name == "Any":
            message = f"I cannot explore `{name}` of `{signature.name}` without its whole type"
            raise spec_error(signature.place, message, f"write, say, `{name}: list[int]`")
        for part in declared.arguments:
            self.refuse_any(part, name, signature)

    def of(self, declared: Type, narrowing: Narrowing) -> Shape:
        if narrowing:
            return self._made(declared, narrowing)
        if str(declared) not in self._plain:
            self._plain[str(declared)] = self._made(declared, {})
        return self._plain[str(declared)]

    def _made(self, declared: Type, narrowing: Narrowing) -> Shape:
        options = sorted(self.interface.options(declared), key=self._depth)
        bounds, kind = narrowing.get((), Bounds()), str(declared)
        if fitting := [*self._fitting(bounds.options or (), declared)]:
            return Choice(fitting)
        if options[1:]:
            ending = sum(self._depth(option) == self._depth(options[0]) for option in options)
            return Either(kind, [self.of(option, narrowing) for option in options], ending)
        name, arguments = options[0].name, options[0].arguments
        if name in INTEGERS:
            low, high = FIXED_WIDTH.get(name, (0 if name == "Nat" else -math.inf, math.inf))
            return Integers(max(low, bounds.low), min(high, bounds.high))
        if signature := self.interface.signature(name):
            return self.call(signature, narrowing)
        length = narrowing.get((LENGTH,), Bounds())
        lengths = math.ceil(max(length.low, 0)), length.high // 1 if length.high < 1e9 else math.inf
        inner = below(narrowing, ITEM)
        match name:
            case "float":
                return Floats(bounds.low, bounds.high)
            case "bool" | "None" | "Literal":
                return Choice({"bool": (False, True), "None": (None,)}.get(name, options[0].values))
            case "Symbol":
                return Symbols(self.texts)
            case "str":
                letters = [c for c in inner.get((), Bounds()).options or () if Characters().owns(c)]
                return Text(
                    name, name, partial(Choice, letters) if letters else Characters, *lengths
                )
            case "tuple":
                return self.fields("", {str(n): t for n, t in enumerate(arguments)}, (), narrowing)
            case "dict":
                inner = {("0", *path): each for path, each in inner.items()}
                inner |= {("1", *path): each for path, each in below(narrowing, "values").items()}
                arguments = (Type("tuple", arguments),)
        return Many(kind, name, partial(self.of, arguments[0], inner), *lengths)

    def _fitting(self, things: Iterable[Any], declared: Type) -> Iterator[Value]:
        for thing in things:
            with suppress(Misfit, TypeError):
                yield conform(from_native(thing), declared, self.interface)

    def _depth(self, declared: Type, within: tuple[str, ...] = ()) -> float:
        """How deep a thing of this type must be. A collection can be empty, but seldom is."""
        if declared.name in within:
            return math.inf
        if (options := self.interface.options(declared)) != [declared]:
            inside = (*within, declared.name) if declared.name != "union" else within
            return min(self._depth(option, inside) for option in options)
        if signature := self.interface.signature(declared.name):
            parts = [parameter.type for parameter in signature.parameters]
            return max((self._depth(p, (*within, declared.name)) for p in parts), default=0) + 1
        if declared.name == "tuple":
            return max((self._depth(part, within) for part in declared.arguments), default=0) + 1
        return 1 if declared.arguments else 0


def thing_of(value: Value) -> Any:
    """A value as the shapes hold it."""
    return _steadied(to_native(value))


def _steadied(thing: Any) -> Any:
    match thing:
        case frozenset():
            return SteadySet(map(_steadied, thing))
        case dict():
            return {_steadied(key): _steadied(item) for key, item in thing.items()}
        case list():
            return list(map(_steadied, thing))
        case tuple():
            return tuple.__new__(type(thing), map(_steadied, thing))
    return thing
