"""Values as the instructor's own Python sees them, in `requires`, `check` and `inputs`."""

import math
import sys
from collections import namedtuple
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from types import CodeType, ModuleType
from typing import Any

from grader.model.errors import spec_error
from grader.model.interface import Interface, Requirement
from grader.model.spec import Hook
from grader.model.values import (
    Bytes,
    Char,
    Dict,
    List,
    Record,
    Set,
    Symbol,
    Tuple,
    Value,
    as_number,
    from_number,
)


@cache
def record_class(name: str, fields: tuple[str, ...]) -> Any:
    made: Any = namedtuple("Record", fields, rename=True)  # type: ignore[misc]
    made.__name__ = name
    return made


def to_native(value: Value) -> Any:
    """Records become named tuples, and symbols and characters become strings."""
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


def surroundings(interface: Interface) -> dict[str, Any]:
    """What the instructor's Python can name, beside the built-ins."""
    records = {
        name: record_class(name, tuple(field.name for field in record.parameters))
        for name, record in interface.records.items()
    }
    return {"math": math, **records}


@cache
def _compiled(text: str) -> CodeType:
    return compile(f"({text}\n)", "<requires>", "eval")


def holds(requirement: Requirement, names: Mapping[str, Any]) -> bool:
    """Evaluate a `requires` among native values. Its own errors are the caller's to handle."""
    return bool(eval(_compiled(requirement.text), dict(names)))


def load_hook(hook: Hook, interface: Interface) -> Callable[..., Any]:
    """Run the instructor's file, and give the function that the spec names."""
    module = ModuleType("archie_hook")
    vars(module).update(surroundings(interface))
    sys.modules[module.__name__] = module  # Dataclasses look for their module.
    try:
        exec(compile(hook.source, hook.file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        message = f"{hook.file} does not load: {type(error).__name__}: {error}"
        raise spec_error(hook.place, message, "run that file with Python, and mend it") from None
    function: Callable[..., Any] | None = getattr(module, hook.name, None)
    if not callable(function):
        raise spec_error(hook.place, f"{hook.file} has no function `{hook.name}`", "define it")
    return function
