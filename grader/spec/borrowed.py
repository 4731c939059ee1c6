"""Calls in Python examples to what is not the student's to write.

In `total(range(4))`, `year_of(date(2020, 1, 2))` and `f = adder(1); f(2)`, only `total`,
`year_of` and `adder` are the student's. A borrowed name is given its module, as `datetime.date`,
and a worker looks there if the program has no such function. A name is never borrowed if the
interface declares it, the reference defines it, or some example calls nothing else.
"""

import ast
import builtins
import sys
import warnings
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from grader.model.cases import (
    AsReference,
    Call,
    Case,
    Constant,
    Example,
    Expression,
    Method,
    RunProgram,
    Variable,
    expressions,
    transform,
)
from grader.model.spec import SPEC_LANGUAGE, Objective, Spec, Subject
from grader.model.values import Record, parts_of

# With no reference to say where a name comes from, these are still known.
_WELL_KNOWN = {
    "collections": ("Counter", "OrderedDict", "defaultdict", "deque"),
    "datetime": ("date", "datetime", "time", "timedelta"),
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "pathlib": ("Path",),
}
_LENDERS = {
    **{name: "builtins" for name in vars(builtins) if not name.startswith("_")},
    **{name: module for module, names in _WELL_KNOWN.items() for name in names},
}


def with_borrowed_names(spec: Spec) -> Spec:
    candidates = {name: f"{module}.{name}" for name, module in _LENDERS.items()}
    nodes = [node for tree in reference_trees(spec) for node in tree.body]
    candidates |= dict(_library_imports(nodes))
    defined = set(_defined_names(nodes))
    borrowed = {
        name: source
        for name, source in candidates.items()
        if name not in defined and not spec.interface.signature(name)
    }
    for name in set(_tested_for_themselves(spec, borrowed)):
        borrowed.pop(name, None)
    objectives = tuple(_objective(objective, spec, borrowed) for objective in spec.objectives)
    return replace(spec, objectives=objectives)


def reference_trees(spec: Spec) -> Iterator[ast.Module]:
    """The Python reference's files. Building the bank tells of one that does not parse."""
    for name, source in spec.references.get(SPEC_LANGUAGE, {}).items():
        if name.removesuffix(".py") not in spec.stems(SPEC_LANGUAGE):
            continue
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(source)
        except (SyntaxError, ValueError, RecursionError):
            continue
        yield tree


def _library_imports(nodes: list[ast.stmt]) -> Iterator[tuple[str, str]]:
    for node in nodes:
        match node:
            case ast.ImportFrom(str(module), names, 0):
                if module.partition(".")[0] in sys.stdlib_module_names:
                    yield from ((n.name, f"{module}.{n.name}") for n in names if not n.asname)


def _defined_names(nodes: list[ast.stmt]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)]):
                yield name


def _tested_for_themselves(spec: Spec, borrowed: Mapping[str, str]) -> Iterator[str]:
    """If `abs(-1) == 1` could borrow `abs`, an empty file would pass it."""
    for objective in spec.objectives:
        for item in (*objective.examples, *objective.hidden, *objective.explore):
            if isinstance(item, Subject):
                yield item.name
                continue
            names = set(_names_reached(item.case))
            if names <= borrowed.keys() | {step.binds for step in item.case.steps if step.binds}:
                yield from names


def _names_reached(case: Case) -> Iterator[str]:
    for part in expressions(case.steps):
        if isinstance(part, Call) and "." not in part.name:
            yield part.name
        elif isinstance(part, Constant):
            yield from (each.name for each in parts_of(part.value) if isinstance(each, Record))
        elif isinstance(part, RunProgram):
            yield "program"


def _objective(objective: Objective, spec: Spec, borrowed: Mapping[str, str]) -> Objective:
    if objective.languages != (SPEC_LANGUAGE,):
        return objective

    def resolved(example: Example) -> Example:
        return replace(example, case=_resolved(example.case, spec, borrowed))

    return replace(
        objective,
        examples=tuple(map(resolved, objective.examples)),
        hidden=tuple(map(resolved, objective.hidden)),
        explore=tuple(resolved(i) if isinstance(i, Example) else i for i in objective.explore),
    )


def _resolved(case: Case, spec: Spec, borrowed: Mapping[str, str]) -> Case:
    variables: set[str] = set()
    functions: set[str] = set()

    def resolve(part: Expression) -> Expression:
        if not isinstance(part, Call) or part.written:
            return part
        # In `area = area(2); area(3)`, both calls are to the student's function.
        if part.name in variables - functions and not spec.interface.signature(part.name):
            return Method(Variable(part.name), "__call__", part.arguments, part.keywords)
        functions.add(part.name)
        return replace(part, name=borrowed.get(part.name, part.name))

    steps, expectations = [], []
    for step, rule in zip(case.steps, case.expectations, strict=True):
        steps.append(replace(step, expression=transform(step.expression, resolve)))
        if isinstance(rule, AsReference) and rule.expression:
            rule = replace(rule, expression=transform(rule.expression, resolve))
        expectations.append(rule)
        variables.add(step.binds)
    return Case(tuple(steps), tuple(expectations))
