"""Values as the instructor's own Python sees them, in `requires`, `check` and `inputs`."""

from collections import namedtuple
from fractions import Fraction
from functools import cache
from typing import Any

from grader.model.kinds import kind_of
from grader.model.values import (
    Bytes,
    Char,
    Dict,
    List,
    Record,
    Set,
    Special,
    Symbol,
    Tuple,
    Value,
    as_number,
    base_value,
    from_number,
)


@cache
def record_class(name: str, fields: tuple[str, ...]) -> Any:
    made: Any = namedtuple("Record", fields, rename=True)  # type: ignore[misc]
    made.__name__ = name
    return made


def to_native(value: Value) -> Any:
    """Records become named tuples, and symbols and characters become strings."""
    value = base_value(value)
    match value:
        case None | bool() | int() | float() | str():
            return value
        case List(items):
            return [to_native(item) for item in items]
        case Tuple(items):
            return tuple(to_native(item) for item in items)
        case Set(items):
            return frozenset(to_native(item) for item in items)
        case Dict(pairs):
            return {to_native(key): to_native(item) for key, item in pairs}
        case Record(name, items, fields):
            return record_class(name, fields or ("_",) * len(items))(*map(to_native, items))
        case Special() if kind := kind_of(value):
            return kind.native(value, to_native)
        case Symbol(text) | Char(text):
            return text
        case Bytes(digits):
            return bytes.fromhex(digits)
    number = as_number(value)
    return value if number is None else number


def from_native(thing: object) -> Value:
    """Raises TypeError for what no value stands for."""
    match thing:
        case None | bool() | str():
            return thing
        case int() | float() | Fraction():
            return from_number(thing)
        case bytes():
            return Bytes(thing.hex())
        case tuple() if hasattr(thing, "_fields"):
            return Record(type(thing).__name__, tuple(map(from_native, thing)), thing._fields)
        case list():
            return List(tuple(map(from_native, thing)))
        case tuple():
            return Tuple(tuple(map(from_native, thing)))
        case set() | frozenset():
            return Set(tuple(sorted(map(from_native, thing), key=repr)))
        case dict():
            return Dict(tuple((from_native(k), from_native(v)) for k, v in thing.items()))
    fields = getattr(thing, "__dict__", None)
    if not fields or callable(thing):
        raise TypeError(f"a {type(thing).__name__} cannot be part of a case")
    return Record(type(thing).__name__, tuple(map(from_native, fields.values())), tuple(fields))
