"""The declared types, functions, records and classes of an assignment."""

from __future__ import annotations

from msgspec import Struct

from grader.model.errors import Place
from grader.model.values import Value

FIXED_WIDTH: dict[str, tuple[int, int]] = {
    **{f"u{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)},
    **{f"i{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)},
    "usize": (0, 2**64 - 1),
    "isize": (-(2**63), 2**63 - 1),
}
INTEGERS = frozenset({"int", "Nat", *FIXED_WIDTH})
SCALARS = INTEGERS | {"float", "bool", "str", "char", "Symbol", "None"}


class Type(Struct, frozen=True):
    """`name` is one of SCALARS, the name of a record, class or alias, or one of these:

    `list`, `set`, `dict`, `tuple`, `tuple...` (any length) and `union`, with `arguments`;
    `Literal`, with `values`; `Any`, where the interface does not say.
    """

    name: str
    arguments: tuple[Type, ...] = ()
    values: tuple[Value, ...] = ()

    def __str__(self) -> str:
        parts = [str(argument) for argument in self.arguments]
        if self.name == "union":
            return " | ".join(parts)
        if self.name == FUNCTION and parts:
            return f"{FUNCTION}[[{', '.join(parts[:-1])}], {parts[-1]}]"
        if self.name == "tuple...":
            return f"tuple[{parts[0]}, ...]"
        parts += [repr(value) for value in self.values]
        return f"{self.name}[{', '.join(parts)}]" if parts else self.name


ANY = Type("Any")
NOTHING = Type("None")
FUNCTION = "Callable"
"""The name of a function's type. Its `arguments`, if any, are its parameters, then its result."""


class Requirement(Struct, frozen=True):
    """The instructor's own Python expression, from a `requires(...)`."""

    text: str
    place: Place


class Parameter(Struct, frozen=True):
    name: str
    type: Type
    optional: bool = False
    default: Value = None


class Signature(Struct, frozen=True):
    """A function, a method (without `self`) or the constructor of a record or class."""

    name: str
    parameters: tuple[Parameter, ...]
    returns: Type
    requires: tuple[Requirement, ...] = ()
    raises: tuple[str, ...] = ()
    doc: str = ""
    place: Place = Place()


class Class(Struct, frozen=True):
    """Unless it `has_constructor`, its objects come only from its associated functions."""

    constructor: Signature
    methods: dict[str, Signature]
    attributes: dict[str, Type] = {}
    has_constructor: bool = True


def associated_name(owner: str, name: str) -> str:
    """What a function is called that belongs to a record or a class, and takes no `self`."""
    return f"{owner}::{name}"


def split_name(function: str) -> tuple[str, str]:
    """The record or class that a function is associated with, if any, and its own name."""
    owner, _, name = function.rpartition("::")
    return owner, name


class Interface(Struct, frozen=True):
    """A record is given by its constructor, whose parameters are its fields.

    `functions` has the associated ones too. `exact_signatures` is the source of those that the
    spec demands, in the language that can demand them.
    """

    functions: dict[str, Signature] = {}
    records: dict[str, Signature] = {}
    classes: dict[str, Class] = {}
    aliases: dict[str, Type] = {}
    exact_signatures: str = ""

    def signature(self, name: str) -> Signature | None:
        """What a call to `name` calls: a function or a constructor."""
        if name in self.classes:
            return self.classes[name].constructor
        return self.functions.get(name) or self.records.get(name)

    def functions_of(self, owner: str) -> dict[str, Signature]:
        """A type's associated functions, by their own names. With no owner, all the others."""
        named = ((split_name(name), function) for name, function in self.functions.items())
        return {name: function for (its_owner, name), function in named if its_owner == owner}

    def options(self, declared: Type) -> list[Type]:
        """The alternatives of a type, with aliases and unions opened."""
        if declared.name in self.aliases:
            return self.options(self.aliases[declared.name])
        if declared.name == "union":
            return [option for part in declared.arguments for option in self.options(part)]
        return [declared]
