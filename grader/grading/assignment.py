"""A spec with its bank: all that grading needs, and all that travels to another process."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from grader.model.bank import Bank
from grader.model.cases import (
    Attribute,
    Call,
    Code,
    Constant,
    Equals,
    Expression,
    Method,
    expressions,
)
from grader.model.results import AssignmentText, ObjectiveText, as_score, exact
from grader.model.spec import Objective, Spec, Subject
from grader.model.values import Record, Value, children, parts_of


class Assignment(Struct, frozen=True):
    spec: Spec
    bank: Bank


def mission_of(spec: Spec) -> AssignmentText:
    objectives = tuple(
        ObjectiveText(
            id=objective.id,
            title=objective.title,
            points=as_score(exact(objective.points)),
            bonus=objective.bonus,
            task=objective.task,
            hint=objective.hint,
        )
        for objective in spec.objectives
    )
    return AssignmentText(
        name=spec.name,
        title=spec.title,
        objectives=objectives,
        dateline=spec.dateline,
        briefing=spec.briefing,
        debrief=spec.debrief,
        task=spec.task,
        hint=spec.hint,
    )


def names_to_define(spec: Spec) -> dict[str, list[str]]:
    """By file: the functions, classes and variables that its examples cannot do without."""
    by_file: dict[str, set[str]] = {}
    for objective in spec.objectives:
        names = by_file.setdefault(objective.file, set())
        for item in objective.entries:
            if isinstance(item, Subject):
                names.add(item.name)
            else:
                names.update(*map(_names_needed_by, expressions(item.case.steps)))
    return {file: sorted(names, key=str.casefold) for file, names in by_file.items() if names}


def _names_needed_by(part: Expression) -> Iterable[str]:
    match part:
        case Call(name, written=written) if "." not in name:
            return [written or name]
        case Code(needs=needs):
            return needs
        case Constant(value):
            return [each.name for each in parts_of(value) if isinstance(each, Record)]
    return ()


def names_in(objective: Objective) -> Iterator[str]:
    """The functions, classes, records, methods and fields that an objective asks for."""

    def records(value: Value) -> Iterator[str]:
        if isinstance(value, Record):
            yield value.name
        for child in children(value)[:20]:
            yield from records(child)

    if review := objective.review:
        yield from (*review.uses, *review.recipe, *review.student_tests)
        yield from (name for called in review.uses.values() for name in called)
    for example in objective.entries:
        if isinstance(example, Subject):
            yield example.name
            continue
        for expression in expressions(example.case.steps):
            if isinstance(expression, Call | Method | Attribute):
                yield expression.name
            elif isinstance(expression, Code):
                yield from (*expression.needs, *expression.prefers)
            elif isinstance(expression, Constant):
                yield from records(expression.value)
        for expectation in example.case.expectations:
            if isinstance(expectation, Equals):
                yield from records(expectation.value)
