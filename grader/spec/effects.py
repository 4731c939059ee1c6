"""Warnings of keys that can change no mark, and of examples that check less than they seem to."""

import ast
from collections.abc import Iterator, Mapping

from grader.model.cases import (
    EQUALITY_TEST,
    AsReference,
    Call,
    Equals,
    Example,
    Expectation,
    Expression,
    Method,
    Prints,
    Variable,
    expressions,
)
from grader.model.conformance import has_integers, scopes, type_of
from grader.model.errors import Place, Problem
from grader.model.interface import NOTHING, Interface, Type
from grader.model.spec import Objective, Spec, Subject
from grader.model.values import Record, as_number, parts_of
from grader.spec.borrowed import reference_trees

KEYS_THAT_CAN_BE_IDLE = ("check", "within", "numbers", "inputs", "partial", "limits")


def may_check_values(items: tuple[Example | Subject, ...], interface: Interface) -> bool:
    """Whether any of these compares a value, or may once the reference has answered."""
    for item in items:
        if isinstance(item, Example):
            if any(isinstance(rule, Equals | AsReference) for rule in item.case.expectations):
                return True
        elif not _only_prints(item, interface):
            return True
    return False


def _only_prints(subject: Subject, interface: Interface) -> bool:
    function = interface.functions.get(subject.name)
    if function is None or function.returns != NOTHING:
        return False
    kinds = [kind.name for each in function.parameters for kind in interface.options(each.type)]
    changeable = {"list", "set", "dict", *interface.records, *interface.classes}
    return changeable.isdisjoint(kinds)


def idle_keys(
    objective: Objective, places: Mapping[str, Place], interface: Interface
) -> Iterator[Problem]:
    """`places` has the keys that the objective gives."""
    for key, reason in _reasons(objective, interface).items():
        if key in places:
            help = "remove it, or move it to an objective where it applies"
            yield Problem(places[key], f"`{key}` changes no mark here: {reason}", help, "idle_key")


def _reasons(objective: Objective, interface: Interface) -> dict[str, str]:
    """Why each key would be idle, for those that would."""
    if objective.withheld:
        return {}
    if objective.manual:
        return dict.fromkeys(KEYS_THAT_CAN_BE_IDLE, "this objective is marked by hand")
    reasons = {} if objective.explore else {"inputs": "this objective explores nothing"}
    items = (*objective.examples, *objective.hidden, *objective.explore)
    if any(isinstance(item, Subject) and not _only_prints(item, interface) for item in items):
        return reasons
    checks = [
        (step.expression, rule, type_of(step.expression, variables, interface))
        for item in items
        if isinstance(item, Example)
        for (step, variables), rule in zip(
            scopes(item.case.steps, interface), item.case.expectations, strict=True
        )
    ]
    values = [check for check in checks if isinstance(check[1], Equals | AsReference)]
    prints = any(isinstance(rule, Prints) for _, rule, _ in checks)
    reaches_output = not values and (prints or any(isinstance(i, Subject) for i in items))
    return reasons | _reasons_among(values, objective, interface, reaches_output=reaches_output)


def _reasons_among(
    values: list[tuple[Expression, Expectation, Type]],
    objective: Objective,
    interface: Interface,
    *,
    reaches_output: bool,
) -> dict[str, str]:
    reasons = {}
    if not reaches_output and not any(isinstance(part, Call | Method) for part, _, _ in values):
        reasons["check"] = "it judges what a call returns, and no example here checks that"
    if objective.check:
        values = [value for value in values if not isinstance(value[0], Call | Method)]
    if objective.check and not values:
        reasons["within"] = reasons["numbers"] = "`check` decides instead"
        return reasons
    if not reaches_output and not any(_takes_tolerance(rule) for _, rule, _ in values):
        reasons["within"] = "no answer here holds a number without a tolerance of its own"
    if not any(has_integers(declared, interface) for _, _, declared in values):
        reasons["numbers"] = "no answer here is declared to be an integer"
    return reasons


def _takes_tolerance(rule: Expectation) -> bool:
    if not isinstance(rule, Equals | AsReference) or rule.within is not None:
        return False
    if isinstance(rule, AsReference):
        return True
    return any(as_number(part) is not None for part in parts_of(rule.value))


def idle_seed(spec: Spec, places: Mapping[str, Place]) -> Iterator[Problem]:
    if "seed" in places and not any(objective.explore for objective in spec.objectives):
        message = "`seed` changes no mark here: no objective explores"
        yield Problem(places["seed"], message, "remove it", "idle_key")


def uncalled_equality(spec: Spec) -> Iterator[Problem]:
    """`a == b` is our own comparison, so it says nothing of a student's `__eq__`."""
    examples = [each for o in spec.objectives for each in (*o.examples, *o.hidden)]
    comparing = [example for example in examples if _compares_two_objects(example)]
    if not comparing or any(EQUALITY_TEST in _called(example) for example in examples):
        return
    classes = _classes_with_equality(spec)
    for example in comparing:
        if names := classes & _called(example):
            message = f"this `==` compares fields, and never calls the `__eq__` of {min(names)}"
            help = "to test the student's `__eq__`, write `bool(a == b) is True`"
            yield Problem(example.place, message, help, "uncalled_equality")
            return


def _called(example: Example) -> set[str]:
    return {part.name for part in expressions(example.case.steps) if isinstance(part, Call)}


def _compares_two_objects(example: Example) -> bool:
    for step, rule in zip(example.case.steps, example.case.expectations, strict=True):
        match step.expression, rule:
            case Variable(), AsReference(Variable() | Call()) | Equals(Record()):
                return True
            case Call(name), AsReference(Call(other)) | Equals(Record(other)) if name == other:
                return True
    return False


def _classes_with_equality(spec: Spec) -> set[str]:
    declared = {name for name, each in spec.interface.classes.items() if "__eq__" in each.methods}
    return declared | {
        node.name
        for tree in reference_trees(spec)
        for node in tree.body
        if isinstance(node, ast.ClassDef)
        and any(isinstance(line, ast.FunctionDef) and line.name == "__eq__" for line in node.body)
    }
