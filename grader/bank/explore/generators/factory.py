"""From a declared type, and the bounds that `requires` puts on it, to its generator."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec.structs import replace

from grader.bank.explore.bounds import ITEM, LENGTH, VALUES, Bounds, BoundsByPath, bounds_within
from grader.bank.explore.generators.base import Generator
from grader.bank.explore.generators.collections import Collections, Strings
from grader.bank.explore.generators.compounds import Records, Unions
from grader.bank.explore.generators.numbers import Floats, Integers
from grader.bank.explore.generators.scalars import Characters, Literals, Symbols
from grader.bank.explore.preconditions import Precondition, conditions, names_used
from grader.model.cases import Expression
from grader.model.conformance import Misfit, conform
from grader.model.errors import spec_error
from grader.model.interface import (
    FIXED_WIDTH,
    FUNCTION,
    INTEGERS,
    Interface,
    Parameter,
    Requirement,
    Signature,
    Type,
)
from grader.model.native import from_native
from grader.model.spec import EVERY_PARAMETER
from grader.model.values import Opaque, Value
from grader.spec.checking import require_constructor
from grader.spec.hooks import surroundings

_UNREACHABLE_LENGTH = 1e9


class GeneratorFactory:
    """Makes the generators of one interface. An object is drawn as its constructor's arguments."""

    def __init__(
        self,
        interface: Interface,
        texts: Sequence[str],
        functions: Mapping[str, Sequence[Expression]],
    ) -> None:
        self._offered = functions
        self.functions: dict[Value, Expression] = {}
        """Each function that the spec offers, by the value that is drawn in its place."""
        self.interface = interface
        self._texts = texts
        self._surroundings = surroundings(interface)
        self._unbounded: dict[str, Generator] = {}

    def type_to_draw(self, parameter: Parameter, signature: Signature) -> Type:
        """With the functions that the spec offers in place of a function's type."""

        def drawn(declared: Type) -> Type:
            if declared.name == FUNCTION:
                return Type("Literal", values=self._stand_ins(parameter.name, signature))
            if declared.name in self.interface.aliases and FUNCTION in self._kinds_of(declared):
                return drawn(self.interface.aliases[declared.name])
            return replace(declared, arguments=tuple(map(drawn, declared.arguments)))

        return drawn(parameter.type)

    def _kinds_of(self, declared: Type) -> set[str]:
        return {option.name for option in self.interface.options(declared)}

    def _stand_ins(self, name: str, signature: Signature) -> tuple[Value, ...]:
        key = name if name in self._offered else EVERY_PARAMETER
        if not self._offered.get(key):
            message = f"I cannot make up a function for `{name}` of `{signature.name}`"
            help = "list a few under the objective's `functions`"
            raise spec_error(signature.place, message, help)
        offered = {Opaque(f"{key} {n}"): each for n, each in enumerate(self._offered[key])}
        self.functions.update(offered.items())
        return tuple(offered)

    def preconditions(
        self,
        requires: Iterable[Requirement],
        field_by_name: Mapping[str, str | None],
        fields: Sequence[str],
    ) -> list[Precondition]:
        """The conditions that can be checked on `fields` alone.

        A name whose field is None is known only once a case runs, so a condition that uses it is
        left for the guard.
        """
        found = []
        for requirement in requires:
            for condition in conditions(requirement):
                names = names_used(condition)
                used = {name: field for name, field in field_by_name.items() if name in names}
                known = {name: field for name, field in used.items() if field}
                if len(known) == len(used):
                    place = requirement.place
                    found.append(Precondition(condition, place, known, fields, self._surroundings))
        return found

    def for_record(
        self,
        name: str,
        types: Mapping[str, Type],
        preconditions: Sequence[Precondition],
        outer_bounds: BoundsByPath,
    ) -> Records:
        bounds = {path: each.copy() for path, each in outer_bounds.items()}
        for precondition in preconditions:
            precondition.narrow(bounds)
        makers = {
            field: partial(self.for_type, declared, bounds_within(bounds, field))
            for field, declared in types.items()
        }
        return Records(name, types, makers, preconditions)

    def for_call(
        self, signature: Signature, outer_bounds: BoundsByPath, unknown: Iterable[str] = ()
    ) -> Records:
        """The arguments of a call, as a record with its name."""
        types = {
            each.name: _with_default(self.type_to_draw(each, signature), each)
            for each in signature.parameters
        }
        for name, declared in types.items():
            refuse_untyped(declared, name, signature)
        field_by_name: dict[str, str | None] = dict.fromkeys(unknown)
        field_by_name.update({name: name for name in types})
        preconditions = self.preconditions(signature.requires, field_by_name, list(types))
        return self.for_record(signature.name, types, preconditions, outer_bounds)

    def for_type(self, declared: Type, bounds: BoundsByPath) -> Generator:
        if bounds:
            return self._make(declared, bounds)
        if str(declared) not in self._unbounded:
            self._unbounded[str(declared)] = self._make(declared, {})
        return self._unbounded[str(declared)]

    def _make(self, declared: Type, bounds: BoundsByPath) -> Generator:
        listed = bounds.get((), Bounds()).options or ()
        if literals := list(self._conforming(listed, declared)):
            return Literals(literals)
        options = sorted(self.interface.options(declared), key=self._depth)
        if len(options) == 1:
            return self._for_option(options[0], str(declared), bounds)
        depths = [self._depth(option) for option in options]
        generators = [self.for_type(option, bounds) for option in options]
        return Unions(str(declared), generators, shallow_count=depths.count(depths[0]))

    def _for_option(self, declared: Type, kind: str, bounds: BoundsByPath) -> Generator:
        own_bounds = bounds.get((), Bounds())
        if declared.name in INTEGERS:
            return _integers(declared.name, own_bounds)
        if signature := self.interface.signature(declared.name):
            require_constructor(declared.name, self.interface, signature.place)
            return self.for_call(signature, bounds)
        match declared.name:
            case "float":
                return Floats(own_bounds.low, own_bounds.high)
            case "bool":
                return Literals((False, True))
            case "None":
                return Literals((None,))
            case "Literal":
                return Literals(declared.values)
            case "Symbol":
                return Symbols(self._texts)
            case "str":
                return _strings(bounds)
            case "char":
                return Characters()
            case "tuple":
                types = {str(index): part for index, part in enumerate(declared.arguments)}
                return self.for_record("", types, (), bounds)
            case "dict":
                pair = Type("tuple", declared.arguments)
                make_items = partial(self.for_type, pair, _bounds_of_pairs(bounds))
            case _:
                item = declared.arguments[0]
                make_items = partial(self.for_type, item, bounds_within(bounds, ITEM))
        return Collections(kind, declared.name, make_items, *_length_range(bounds))

    def _conforming(self, natives: Iterable[Any], declared: Type) -> Iterator[Value]:
        for native in natives:
            with suppress(Misfit, TypeError):
                yield conform(from_native(native), declared, self.interface)

    def _depth(self, declared: Type, enclosing: tuple[str, ...] = ()) -> float:
        """How deep a value of this type must be. A collection can be empty, but seldom is."""
        if declared.name in enclosing:
            return math.inf
        options = self.interface.options(declared)
        if options != [declared]:
            if declared.name != "union":
                enclosing = (*enclosing, declared.name)
            return min(self._depth(option, enclosing) for option in options)
        if signature := self.interface.signature(declared.name):
            enclosing = (*enclosing, declared.name)
            parts = tuple(parameter.type for parameter in signature.parameters)
        elif declared.name == "tuple":
            parts = declared.arguments
        else:
            return 1 if declared.arguments else 0
        return 1 + max((self._depth(part, enclosing) for part in parts), default=0)


def refuse_untyped(declared: Type, name: str, signature: Signature) -> None:
    if declared.name == "Any":
        message = f"I cannot explore `{name}` of `{signature.name}` without its whole type"
        raise spec_error(signature.place, message, f"write, say, `{name}: list[int]`")
    for part in () if declared.name == FUNCTION else declared.arguments:
        refuse_untyped(part, name, signature)


def _with_default(declared: Type, parameter: Parameter) -> Type:
    if not parameter.optional:
        return declared
    default = Type("Literal", values=(parameter.default,))
    if declared.name == "Any":
        return Type("union", (default,))
    return Type("union", (declared, default))


def _integers(type_name: str, bounds: Bounds) -> Integers:
    lowest = 0 if type_name == "Nat" else -math.inf
    low, high = FIXED_WIDTH.get(type_name, (lowest, math.inf))
    return Integers(max(low, bounds.low), min(high, bounds.high))


def _strings(bounds: BoundsByPath) -> Strings:
    listed = bounds.get((ITEM,), Bounds()).options or ()
    letters = list(filter(Characters().allows, listed))
    make_characters = partial(Literals, letters) if letters else Characters
    return Strings("str", "str", make_characters, *_length_range(bounds))


def _bounds_of_pairs(bounds: BoundsByPath) -> BoundsByPath:
    """A dict's bounds on its keys and values, as bounds on the two fields of each item."""
    keys = {("0", *path): each for path, each in bounds_within(bounds, ITEM).items()}
    values = {("1", *path): each for path, each in bounds_within(bounds, VALUES).items()}
    return keys | values


def _length_range(bounds: BoundsByPath) -> tuple[int, float]:
    length = bounds.get((LENGTH,), Bounds())
    longest = length.high // 1 if length.high < _UNREACHABLE_LENGTH else math.inf
    return math.ceil(max(length.low, 0)), longest
