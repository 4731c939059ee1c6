"""Having rustc say whether a program's function has a demanded signature.

A proof is a function with the demanded heading, which hands its arguments to the program's and
gives back the result. Both go through tuples, where Rust converts nothing, so `&Vec<T>` is not
taken for `&[T]`. It compiles only if the types are the same, and the program's function asks no
more of bounds and lifetimes. It is never called.

It stands in a module of its own, so the standard library's names mean what they mean in the spec.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from grader.languages.rust.declarations import Declarations, DeclaredFunction
from grader.languages.rust.exact.demands import PRELUDE, Demand, Demands
from grader.languages.rust.fitting import Fitter
from grader.languages.rust.syntax import WrittenType, inside, parse, text

if TYPE_CHECKING:
    from tree_sitter import Node


class ProofWriter:
    """`wanted` are the starter's declarations."""

    def __init__(self, demands: Demands, wanted: Declarations, declared: Declarations) -> None:
        self._demands = demands
        self._own_names = {*wanted.types, *demands.types}
        self._declared = declared

    def write(self, name: str, demand: Demand, function: DeclaredFunction) -> str:
        """One line, for a module of that `name`, which no other item of the program may have."""
        own = sorted(demand.names & self._own_names)
        imports = self._demands.imports_for(f"{demand.impl} {demand.heading}")
        imports += [f"use crate::{self._declared.module_of(each)}{each};" for each in own]
        item = parse(f"{demand.heading} {{}}".encode()).named_children[0]
        proof = _proof(name, item, _callee(function, is_member=bool(demand.impl)))
        if demand.impl:
            proof = f"{demand.impl} {{ {proof} }}"
        return f"mod {name} {{ {' '.join(imports)} {_applier(len(function.parameters))} {proof} }}"


def _callee(function: DeclaredFunction, *, is_member: bool) -> str:
    if not function.trait:
        return f"Self::{function.path}" if is_member else f"crate::{function.path}"
    path = function.trait.path
    if path.partition("::")[0] not in ("", *PRELUDE.split()):
        path = f"crate::{path}"
    inferred = ", ".join("_" for _ in function.trait.arguments)
    return f"<Self as {path}<{inferred}>>::{function.path}"


def _applier(count: int) -> str:
    """A function that calls another on the parts of a tuple."""
    types = "".join(f"A{position}, " for position in range(count))
    parts = ", ".join(f"given.{position}" for position in range(count))
    heading = f"fn apply<{types}R>(given: ({types}), function: impl FnOnce({types}) -> R) -> (R,)"
    return f"{heading} {{ (function({parts}),) }}"


def _proof(name: str, item: Node, callee: str) -> str:
    parameters, arguments = [], []
    for position, parameter in enumerate(inside(item, "parameters")):
        pattern = text(parameter.child_by_field_name("pattern"))
        if parameter.type == "self_parameter" or pattern == "self":
            parameters.append(text(parameter))
            arguments.append("self, ")
        else:
            parameters.append(f"given_{position}: {text(parameter.child_by_field_name('type'))}")
            arguments.append(f"given_{position}, ")
    generics = text(item.child_by_field_name("type_parameters"))
    bounds = "".join(text(part) for part in item.children if part.type == "where_clause")
    returns = item.child_by_field_name("return_type")
    heading = f"fn {name}{generics}({', '.join(parameters)}) -> {text(returns) or '()'} {bounds}"
    steps = (
        f"let given = ({''.join(arguments)});",
        f"let result = apply(given, {callee});",
        f"let same: ({_with_impls_inferred(returns) if returns else '()'},) = result;",
    )
    return f"{heading} {{ {' '.join(steps)} same.0 }}"


def _with_impls_inferred(written: Node) -> str:
    """A variable's type cannot be an `impl Trait`. That is checked when it is returned."""
    if written.type in ("abstract_type", "bounded_type") and text(written).split()[0] == "impl":
        return "_"
    if not written.children or written.type == "lifetime":
        return text(written)
    return " ".join(map(_with_impls_inferred, written.children))


def is_too_generic(found: DeclaredFunction, wanted: DeclaredFunction, fitter: Fitter) -> bool:
    """rustc would take a `T` for any type, even for the `&T` that is the lesson."""

    def differs(written: WrittenType, asked: WrittenType) -> bool:
        if _is_generic(written, found):
            return not _is_generic(asked, wanted)
        is_same_holder = written.name == asked.name
        return is_same_holder and any(map(differs, written.arguments, asked.arguments))

    types = map(fitter.resolve, (*found.parameters, found.returns))
    return any(map(differs, types, (*wanted.parameters, wanted.returns)))


def _is_generic(written: WrittenType, function: DeclaredFunction) -> bool:
    return written.name == "impl" or written.path in (*function.generics, *function.owner_generics)
