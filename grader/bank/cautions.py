"""What `archie verify` warns of in a bank: answers that check less than they seem to."""

from collections.abc import Iterator

from grader.judge.records import deciding_part
from grader.model.bank import Bank, Section
from grader.model.cases import Case, Equals
from grader.model.errors import Problem
from grader.model.spec import Objective, Spec
from grader.model.values import Record, parts_of
from grader.spec.effects import near_zero, zero_would_pass

_BELOW_ROUNDING = 1e-20
"""A larger answer may be only what rounding left of a 0."""


def cautions(spec: Spec, bank: Bank) -> Iterator[Problem]:
    yield from _ignored_fields(spec, bank)
    for objective in spec.objectives:
        if _has_tiny_answers(objective, bank):
            yield near_zero(objective.place, "some of the reference's answers")


def _cases_of(objective: Objective, bank: Bank) -> list[Case]:
    section = bank.sections.get(objective.id, Section(()))
    return [case for item in section.items for case in item.cases]


def _has_tiny_answers(objective: Objective, bank: Bank) -> bool:
    """One that is written out was warned of as the spec was read."""
    if any(zero_would_pass(e.case, objective) for e in (*objective.examples, *objective.hidden)):
        return False
    cases = _cases_of(objective, bank)
    return any(zero_would_pass(case, objective, _BELOW_ROUNDING) for case in cases)


def _ignored_fields(spec: Spec, bank: Bank) -> Iterator[Problem]:
    """A private field may be a mere cache, or the very thing that an example was meant to test."""
    told = set()
    for objective in spec.objectives:
        for record in _expected_records(_cases_of(objective, bank)):
            deciding = deciding_part(record).fields
            ignored = ", ".join(f"`{name}`" for name in record.fields if name not in deciding)
            if ignored and record.name not in told:
                told.add(record.name)
                message = f"I compare objects of {record.name} without their {ignored}"
                help = "if that matters, check it through a method, or drop the `_` from its name"
                yield Problem(objective.place, message, help)


def _expected_records(cases: list[Case]) -> Iterator[Record]:
    for rule in (rule for case in cases for rule in case.expectations):
        if isinstance(rule, Equals):
            yield from (part for part in parts_of(rule.value) if isinstance(part, Record))
