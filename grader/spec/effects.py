"""Warnings of keys that can change no mark, and of examples that check less than they seem to."""

import ast
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grader.model.cases import (
    AsReference,
    Call,
    Case,
    Code,
    Compares,
    Dialogue,
    Equals,
    Example,
    Expectation,
    HoldsPart,
    Method,
    Prints,
    PrintsPart,
    PrintsRoughly,
    Variable,
    expressions,
)
from grader.model.conformance import has_integers, mentioned, scopes, type_of
from grader.model.errors import Place, Problem
from grader.model.interface import FUNCTION, INTEGERS, NOTHING, Interface, Type
from grader.model.spec import Objective, Spec, Subject
from grader.model.suites import SUITE_KEYS
from grader.model.values import Record, as_number, parts_of
from grader.spec.borrowed import reference_sources
from grader.spec.python_reference import trees_of

KEYS_THAT_CAN_BE_IDLE = ("check", "within", "numbers", "inputs", "functions", "partial", "limits")
_ABSOLUTE_TOLERANCE = 1e-12  # As in judge/equality.py, which a spec cannot import.
_NO_NUMBER = "no answer here holds a number without a tolerance of its own"


def may_check_values(items: tuple[Example | Subject, ...], interface: Interface) -> bool:
    """Whether any of these compares a value, or may once the reference has answered."""
    for item in items:
        if isinstance(item, Example):
            rules = item.case.expectations
            if any(isinstance(rule, Equals | Compares | HoldsPart | AsReference) for rule in rules):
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
    has_suites = not places.keys().isdisjoint(SUITE_KEYS)
    for key, reason in _reasons(objective, interface, has_suites=has_suites).items():
        if key in places:
            help = "remove it, or move it to an objective where it applies"
            yield Problem(places[key], f"`{key}` changes no mark here: {reason}", help, "idle_key")


def _reasons(objective: Objective, interface: Interface, *, has_suites: bool) -> dict[str, str]:
    """Why each key would be idle, for those that would."""
    if objective.withheld:
        return {}
    if objective.manual:
        return dict.fromkeys(KEYS_THAT_CAN_BE_IDLE, "this objective is marked by hand")
    reasons = {} if objective.explore else {"inputs": "this objective explores nothing"}
    if not objective.explore or not _takes_functions(interface):
        reasons["functions"] = "nothing that is explored here takes a function"
    items = objective.entries
    if len(items) == 1 and not (objective.review or has_suites):
        reasons["partial"] = "there is only one example or item to earn a share"
    # Of a class, or of a procedure that changes its arguments, `explore` decides what to check.
    subjects = [item for item in items if isinstance(item, Subject)]
    if not all(
        _returns_value(each, interface) or _only_prints(each, interface) for each in subjects
    ):
        return reasons
    checks = [check for item in items for check in _checks_of(item, interface)]
    values = [check for check in checks if isinstance(check.rule, Equals | AsReference)]
    values += [
        c._replace(is_call=False) for c in checks if isinstance(c.rule, Compares | HoldsPart)
    ]
    reaches_output = not values and any(isinstance(check.rule, Prints) for check in checks)
    reasons |= _reasons_among(values, objective, interface, reaches_output=reaches_output)
    if not values:
        rules = [check.rule for check in checks]
        if any(map(_part_takes_tolerance, rules)):
            reasons.pop("within", None)
        elif not any(map(_whole_takes_tolerance, rules)):
            reasons["within"] = _NO_NUMBER
    return reasons


def _whole_takes_tolerance(rule: Expectation) -> bool:
    return rule.within is None if isinstance(rule, PrintsRoughly) else isinstance(rule, Prints)


def _part_takes_tolerance(rule: Expectation) -> bool:
    if isinstance(rule, Dialogue):
        return any(pattern.takes_tolerance for turn in rule.turns for pattern in turn)
    return isinstance(rule, PrintsPart | HoldsPart) and rule.pattern.takes_tolerance


def _takes_functions(interface: Interface) -> bool:
    signatures = [*interface.functions.values(), *interface.records.values()]
    for owner in interface.classes.values():
        signatures += [owner.constructor, *owner.methods.values()]
    types = (parameter.type for each in signatures for parameter in each.parameters)
    return any(FUNCTION in mentioned(declared, interface) for declared in types)


class _CheckedStep(NamedTuple):
    is_call: bool
    rule: Expectation
    declared: Type


def _returns_value(subject: Subject, interface: Interface) -> bool:
    function = interface.functions.get(subject.name)
    return function is not None and function.returns != NOTHING


def _checks_of(item: Example | Subject, interface: Interface) -> Iterator[_CheckedStep]:
    if isinstance(item, Subject):
        rule = AsReference() if _returns_value(item, interface) else Prints(None)
        yield _CheckedStep(True, rule, interface.functions[item.name].returns)
        return
    typed = scopes(item.case.steps, interface)
    for (step, variables), expectation in zip(typed, item.case.expectations, strict=True):
        declared = type_of(step.expression, variables, interface)
        yield _CheckedStep(isinstance(step.expression, Call | Method), expectation, declared)


def _reasons_among(
    values: list[_CheckedStep],
    objective: Objective,
    interface: Interface,
    *,
    reaches_output: bool,
) -> dict[str, str]:
    reasons = {}
    if not reaches_output and not any(value.is_call for value in values):
        reasons["check"] = "it judges what a call returns, and no example here checks that"
    elif objective.check:
        values = [value for value in values if not value.is_call]
        if not values:
            return dict.fromkeys(("within", "numbers"), "`check` decides instead")
    if not reaches_output and not any(_takes_tolerance(value, interface) for value in values):
        reasons["within"] = _NO_NUMBER
    is_exact = any(isinstance(value.rule, Equals) and value.rule.exact for value in values)
    if not is_exact and not any(has_integers(value.declared, interface) for value in values):
        reasons["numbers"] = "no answer here is declared to be an integer"
    return reasons


def _takes_tolerance(value: _CheckedStep, interface: Interface) -> bool:
    match value.rule:
        case Equals(answer, None):
            # A record may stand for a number, or take more fields from the reference.
            return any(as_number(p) is not None or isinstance(p, Record) for p in parts_of(answer))
        case HoldsPart(pattern):
            return pattern.takes_tolerance
        case Compares(operators):
            return not {"==", "!=", "in", "not in"}.isdisjoint(operators)
        case AsReference(within=None):
            may_hold_numbers = {"Any", "float", "Literal", *INTEGERS, *interface.classes}
            return not may_hold_numbers.isdisjoint(mentioned(value.declared, interface))
    return False


def idle_seed(spec: Spec, places: Mapping[str, Place]) -> Iterator[Problem]:
    if "seed" in places and not any(objective.explore for objective in spec.objectives):
        message = "`seed` changes no mark here: no objective explores"
        yield Problem(places["seed"], message, "remove it", "idle_key")


def answers_near_zero(spec: Spec) -> Iterator[Problem]:
    """Planck's constant, say, is nearer to 0 than the tolerance that every float has."""
    for objective in spec.objectives:
        for example in (*objective.examples, *objective.hidden):
            if zero_would_pass(example.case, objective):
                yield near_zero(example.place, "this answer")
                break


def near_zero(place: Place, answer: str) -> Problem:
    message = f"0 would pass for {answer}, as floats may be {_ABSOLUTE_TOLERANCE} apart"
    return Problem(place, message, "give a finer tolerance, as in `within: 1e-37`")


def zero_would_pass(case: Case, objective: Objective, below: float = _ABSOLUTE_TOLERANCE) -> bool:
    if objective.check or objective.within is not None:
        return False
    rules = (rule for rule in case.expectations if isinstance(rule, Equals))
    parts = (part for rule in rules if rule.within is None for part in parts_of(rule.value))
    return any(isinstance(part, float) and 0 < abs(part) <= below for part in parts)


def uncalled_equality(spec: Spec) -> Iterator[Problem]:
    """`a == b` is our own comparison, so it says nothing of a student's `__eq__`."""
    examples = [each for o in spec.objectives for each in (*o.examples, *o.hidden)]
    comparing = [example for example in examples if _compares_two_objects(example)]
    if not comparing or any(map(_has_equality_in_code, examples)):
        return
    classes = _classes_with_equality(spec)
    for example in comparing:
        if names := classes & _called(example):
            message = f"this `==` compares fields, and never calls the `__eq__` of {min(names)}"
            help = "to test the student's `__eq__`, write `bool(a == b) is True`"
            yield Problem(example.place, message, help, "uncalled_equality")
            return


def _has_equality_in_code(example: Example) -> bool:
    codes = (part for part in expressions(example.case.steps) if isinstance(part, Code))
    return any(" == " in code.source for code in codes)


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
        for tree in trees_of(reference_sources(spec))
        for node in tree.body
        if isinstance(node, ast.ClassDef)
        and any(isinstance(line, ast.FunctionDef) and line.name == "__eq__" for line in node.body)
    }
