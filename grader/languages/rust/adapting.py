"""Steps as Rust can take them: every argument by position, and every name declared."""

import os
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from grader.languages.base import Inexpressible
from grader.model.cases import (
    Attribute,
    Call,
    Collection,
    Constant,
    Expression,
    Method,
    RunProgramWith,
    Steps,
    transform,
)
from grader.model.conformance import bind, scopes, signature_of, type_of
from grader.model.interface import ANY, Interface, Type
from grader.model.values import Record


def adapt(steps: Steps, interface: Interface) -> Steps:
    adapted = []
    plain: dict[str, Type] = {}
    for step, types in scopes(steps, interface):
        types = types | {name: kind for name, kind in plain.items() if types[name] == ANY}
        expression = transform(step.expression, partial(_part, types=types, interface=interface))
        adapted.append(replace(step, expression=_built(expression)))
        if step.binds and isinstance(step.expression, Constant | Collection):
            plain[step.binds] = Type("list", (ANY,))
    return tuple(adapted)


def _part(part: Expression, types: Mapping[str, Type], interface: Interface) -> Expression:
    if isinstance(part, RunProgramWith) and part.is_dialogue and os.name != "posix":
        raise Inexpressible("on Windows I cannot tell when a Rust program reads, so use WSL")
    signature = signature_of(part, types, interface)
    if signature and isinstance(part, Call | Method):
        if len(part.arguments) == len(signature.parameters):
            return part
        return replace(part, arguments=tuple(bind(part, signature).values()), keywords=())
    if not isinstance(part, Method | Attribute):
        return part
    owners = {option.name for option in interface.options(type_of(part.target, types, interface))}
    classes = [each for name, each in interface.classes.items() if name in owners]
    if isinstance(part, Attribute):
        is_known = not classes or any(part.name in each.attributes for each in classes)
    else:
        classes = list(interface.classes.values()) if "Any" in owners else classes
        is_known = not part.keywords and any(part.name in each.methods for each in classes)
    if not is_known and part.name not in ("__setattr__", "__setitem__"):
        raise Inexpressible(f"the interface declares no `.{part.name}` that Rust could use")
    return replace(part, target=_built(part.target))


def _built(expression: Expression) -> Expression:
    """A record that meets no function must still go through the program's own struct."""
    match expression:
        case Constant(Record(name, items)):
            return Call(name, tuple(map(Constant, items)))
    return expression
