"""Values that mean the same in every language.

None, booleans, integers, finite floats and strings are themselves. Everything else is a `Node`,
which travels as a JSON array that opens with its tag: `["list", [1, 2]]`.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

import msgspec
from msgspec import Struct
from msgspec.structs import replace

MAX_DEPTH = 100
_LARGE_BYTES = 500_000
MAX_INTEGER_BITS = 13_000  # Python refuses to convert much longer integers to decimal.
BASE_FIELD = "<base>"
"""A subclass of a built-in that adds attributes is a record. This field holds the plain value."""
_DECIMAL = r"-?[0-9]{1,2000}(\.[0-9]{1,2000})?(E[-+][0-9]{1,3})?"
"""No longer one is read, since its exact value could fill the memory."""


class Node(Struct, frozen=True, array_like=True, tag=str.lower, gc=False):
    """Nodes form no cycles, and a bank has so many that collecting them would slow its reading."""


class List(Node, frozen=True):
    items: tuple[Value, ...]


class AnyOrder(List, frozen=True):
    """An expected set or dict, as a language that has only lists holds it. It never travels."""


class Tuple(Node, frozen=True):
    """A named tuple has a `name`, and counts both as a tuple and as that record."""

    items: tuple[Value, ...]
    name: str = ""


class Set(Node, frozen=True):
    items: tuple[Value, ...]


class Dict(Node, frozen=True):
    pairs: tuple[tuple[Value, Value], ...]


class Record(Node, frozen=True):
    """A structure. `fields` names the `items`, and is empty where only their order is known."""

    name: str
    items: tuple[Value, ...]
    fields: tuple[str, ...] = ()


class Special(Node, frozen=True):
    """A value of one of the `kinds`, such as a date or an image. Its kind says what it holds."""

    kind: str
    items: tuple[Value, ...]


class Symbol(Node, frozen=True):
    text: str


class Char(Node, frozen=True):
    text: str


class Bytes(Node, frozen=True):
    hex: str


class Ratio(Node, frozen=True):
    numerator: int
    denominator: int


class Inexact(Node, frozen=True):
    """A float as text: `nan`, `inf`, `-inf`, or a number that Racket must keep inexact."""

    text: str


class Huge(Node, frozen=True):
    """An integer of more than MAX_INTEGER_BITS, in hexadecimal."""

    hex: str


class Opaque(Node, frozen=True):
    """What cannot be sent, such as a function or a list that holds itself. It equals nothing."""

    description: str


Value: TypeAlias = (
    bool | int | float | str | List | Tuple | Set | Dict | Record | Special
    | Symbol | Char | Bytes | Ratio | Inexact | Huge | Opaque | None
)  # fmt: skip
Number: TypeAlias = int | float | Fraction


def as_number(value: Value) -> Number | None:
    """The number that a value stands for. A bool is never one, nor is a malformed node."""
    if isinstance(value, bool):
        return None
    if isinstance(value, int | float):
        return value
    try:
        match value:
            case Ratio(numerator, denominator):
                return Fraction(numerator, denominator)
            case Inexact(text):
                return float(text)
            case Huge(digits):
                return int(digits, 16)
            case Special("decimal", (str(text),)) if re.fullmatch(_DECIMAL, text):
                return Fraction(text)
    except (ValueError, ZeroDivisionError):
        pass
    return None


def from_number(number: Number) -> Value:
    if isinstance(number, float):
        return number if math.isfinite(number) else Inexact(repr(number))
    if number.denominator != 1:
        return Ratio(number.numerator, number.denominator)
    whole = int(number)
    return whole if whole.bit_length() <= MAX_INTEGER_BITS else Huge(format(whole, "x"))


def children(value: Value) -> tuple[Value, ...]:
    if isinstance(value, List | Tuple | Set | Record | Special):
        return value.items
    if isinstance(value, Dict):
        return tuple(part for pair in value.pairs for part in pair)
    return ()


def parts_of(value: Value) -> Iterator[Value]:
    """A value and all within it."""
    waiting = [value]
    while waiting:
        part = waiting.pop()
        yield part
        waiting.extend(children(part))


def is_linked(value: Value) -> bool:
    """Whether it travels as nodes and links: see `kinds/linked.py`."""
    return isinstance(value, Special) and value.kind == "linked"


def has_opaque(value: Value) -> bool:
    return any(isinstance(part, Opaque) for part in parts_of(value))


def is_its_value(member: Special) -> bool:
    """Whether it is a member of an enum that extends a built-in, as an `IntEnum` does."""
    return member.kind == "enum" and len(member.items) == 4


def base_value(value: Value) -> Value:
    """What a subclass of a built-in is without its attributes. Any other value is itself."""
    if isinstance(value, Record) and value.fields[:1] == (BASE_FIELD,) and value.items:
        return value.items[0]
    if isinstance(value, Special) and is_its_value(value):
        return value.items[2]
    return value


def items_named(record: Record, names: Sequence[str]) -> tuple[Value, ...] | None:
    """A record's items under these names, in whatever spelling, if it has them all."""
    if not names or not all(names) or len(record.fields) != len(record.items):
        return None
    exact = dict(zip(record.fields, record.items, strict=True))
    if all(name in exact for name in names):
        return tuple(exact[name] for name in names)
    # Where it has both `_size` and `size`, the public one comes later, and wins.
    by_key = {name_key(name): exact[name] for name in sorted(exact, key=_is_public)}
    keys = [name_key(name) for name in names]
    if len(set(keys)) == len(keys) and all(key in by_key for key in keys):
        return tuple(by_key[key] for key in keys)
    return None


def _is_public(field: str) -> bool:
    return not field.startswith("_")


def rewrite(value: Value, change: Callable[[Value], Value]) -> Value:
    """Apply `change` to every part of a value, innermost first."""
    if not isinstance(value, Node):
        return change(value)
    match value:
        case List(items) | Tuple(items) | Set(items) | Record(_, items) | Special(_, items):
            value = replace(value, items=tuple(rewrite(item, change) for item in items))
        case Dict(pairs):
            value = Dict(tuple((rewrite(k, change), rewrite(v, change)) for k, v in pairs))
    return change(value)


def is_large(value: Value) -> bool:
    """Whether it is too large for feedback to walk through again, part by part."""
    return len(msgspec.json.encode(value)) > _LARGE_BYTES


def name_key(name: str) -> str:
    """What is left of a record's or field's name once each language's spelling is set aside."""
    if name.endswith("?"):
        name = "is" + name
    return "".join(filter(str.isalnum, name)).lower()
