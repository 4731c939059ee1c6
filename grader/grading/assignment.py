"""A spec with its bank: all that grading needs, and all that travels to another process."""

from collections.abc import Iterator

from msgspec import Struct

from grader import languages
from grader.model.bank import Bank
from grader.model.cases import Attribute, Call, Constant, Equals, Method, expressions
from grader.model.interface import Interface, Type
from grader.model.results import Aim, Mission, as_score, exact
from grader.model.spec import Files, Objective, Spec, Subject
from grader.model.values import Record, Value, children


class Assignment(Struct, frozen=True):
    spec: Spec
    bank: Bank


def mission_of(spec: Spec) -> Mission:
    aims = tuple(
        Aim(
            id=objective.id,
            title=objective.title,
            points=as_score(exact(objective.points)),
            bonus=objective.bonus,
            task=objective.task,
            hint=objective.hint,
        )
        for objective in spec.objectives
    )
    return Mission(
        name=spec.name,
        title=spec.title,
        objectives=aims,
        dateline=spec.dateline,
        briefing=spec.briefing,
        debrief=spec.debrief,
        task=spec.task,
        hint=spec.hint,
    )


def names_in(objective: Objective) -> Iterator[str]:
    """The functions, classes, records, methods and fields that an objective asks for."""

    def records(value: Value) -> Iterator[str]:
        if isinstance(value, Record):
            yield value.name
        for child in children(value)[:20]:
            yield from records(child)

    for example in (*objective.examples, *objective.hidden, *objective.explore):
        if isinstance(example, Subject):
            yield example.name
            continue
        for expression in expressions(example.case.steps):
            if isinstance(expression, Call | Method | Attribute):
                yield expression.name
            elif isinstance(expression, Constant):
                yield from records(expression.value)
        for expectation in example.case.expectations:
            if isinstance(expectation, Equals):
                yield from records(expectation.value)


def interface_of(spec: Spec, language: str, stem: str) -> Interface:
    """The part of the interface that one file's objectives call, with the types that it names."""
    whole = spec.interface
    objectives = [objective for objective in spec.objectives_in(language) if objective.file == stem]
    pending = [Type(name) for objective in objectives for name in names_in(objective)]
    needed: set[str] = set()
    while pending:
        found = pending.pop()
        pending += found.arguments
        if found.name in needed:
            continue
        needed.add(found.name)
        signatures = [whole.signature(found.name)]
        if found.name in whole.classes:
            signatures += whole.classes[found.name].methods.values()
        for signature in filter(None, signatures):
            pending += [signature.returns, *(parameter.type for parameter in signature.parameters)]
        if found.name in whole.aliases:
            pending.append(whole.aliases[found.name])
    return Interface(
        {name: part for name, part in whole.functions.items() if name in needed},
        {name: part for name, part in whole.records.items() if name in needed},
        {name: part for name, part in whole.classes.items() if name in needed},
        {name: part for name, part in whole.aliases.items() if name in needed},
    )


def starters_of(spec: Spec, language: str) -> Files:
    """The instructor's starter files, and for each that is lacking, one from the interface."""
    ours = languages.get(language)
    parts = {stem: interface_of(spec, language, stem) for stem in spec.stems(language)}
    made = {
        stem + ours.suffix: ours.starter(part).encode()
        for stem, part in parts.items()
        if part != Interface()
    }
    return made | spec.starter.get(language, {})
