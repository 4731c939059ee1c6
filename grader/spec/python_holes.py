"""Names under `explore` that only look like holes, as `abs` does in `apply(abs, n)`."""

from collections.abc import Iterator

from msgspec.structs import replace

from grader.model.cases import (
    Call,
    Case,
    Collection,
    Example,
    Expression,
    Index,
    Method,
    Variable,
    answer_of,
    parts,
    substitute,
    walk,
    with_answer,
)
from grader.model.conformance import Misfit, bind
from grader.model.interface import FUNCTION, Interface
from grader.spec.draft import Draft
from grader.spec.python_code import CodeMaker


def without_false_holes(example: Example, draft: Draft) -> Example:
    """A name that is passed as data stays a hole, even if it is `max` or `list`."""
    as_data = set(_names_passed_as_data(example.case, draft.interface))
    maker = CodeMaker(draft)
    names = [
        hole
        for hole in example.holes
        if hole not in as_data and (maker.is_declared(hole) or maker.is_lent(hole))
    ]
    if not names:
        return example
    for name in names:
        del draft.holes[name]
    meanings = {name: maker.resolved(name, [name], example.place) for name in names}

    def filled(expression: Expression) -> Expression:
        return substitute(expression, meanings)

    steps = tuple(replace(step, expression=filled(step.expression)) for step in example.case.steps)
    expectations = tuple(with_answer(rule, filled) for rule in example.case.expectations)
    return replace(example, case=Case(steps, expectations), holes=tuple(draft.holes))


def _names_passed_as_data(case: Case, interface: Interface) -> Iterator[str]:
    answers = list(filter(None, map(answer_of, case.expectations)))
    data = [*answers, *(step.expression for step in case.steps if step.binds)]
    for expression in (*answers, *(step.expression for step in case.steps)):
        for part in walk(expression):
            data += _data_given_to(part, interface)
    return (part.name for part in data if isinstance(part, Variable))


def _data_given_to(part: Expression, interface: Interface) -> tuple[Expression, ...]:
    if isinstance(part, Collection):
        return part.items
    if isinstance(part, Method | Index):
        return parts(part)[1:]
    if not isinstance(part, Call) or not (signature := interface.signature(part.name)):
        return ()
    try:
        arguments = bind(part, signature)
    except Misfit:
        return parts(part)
    return tuple(
        arguments[parameter.name]
        for parameter in signature.parameters
        if all(option.name != FUNCTION for option in interface.options(parameter.type))
    )
