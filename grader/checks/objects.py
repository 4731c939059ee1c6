"""Cases such as `3 in make_bag()`, where no reference says whether to expect data or an object.

They are first judged as plain data, so that the 3 stays out of the worker. If the program gave an
object, the cases run again with that comparison left to Python. An object that would say yes to
anything gets no second run.
"""

import sys

from msgspec.structs import replace

from grader.checks.cases import CaseCheck, ObjectiveCases
from grader.checks.results import CaseResults, FailedCase
from grader.judge.comparison import ORDERS, is_object, operands_of
from grader.model.bank import Section
from grader.model.cases import (
    Case,
    Code,
    ComparesUnconfirmed,
    Constant,
    Equals,
    Expression,
    parts,
)
from grader.model.observations import Returned
from grader.model.spec import SPEC_LANGUAGE
from grader.model.values import as_number
from grader.run.program import Program

_MEMBERSHIPS = ("in", "not in")
_STRANGER = Code(SPEC_LANGUAGE, "object()")


class _CheckKeepingAll(CaseCheck):
    kept_failures = sys.maxsize


class ObjectCaseCheck(_CheckKeepingAll):
    def run(self, program: Program) -> CaseResults:
        cases = self.cases
        results = super().run(program)
        while (section := self._left_to_python(cases.section, results, program)) != cases.section:
            cases = ObjectiveCases(cases.spec, cases.objective, section, cases.language.name)
            results = _CheckKeepingAll(cases, self.runner, hidden=self.hidden).run(program)
        return replace(results, failed=results.failed[: CaseCheck.kept_failures])

    def _left_to_python(self, section: Section, results: CaseResults, program: Program) -> Section:
        items = list(section.items)
        for failed in results.failed:
            rule = failed.case.expectations[failed.step]
            if not isinstance(rule, ComparesUnconfirmed) or not _met_an_object(rule, failed):
                continue
            [operator], (left, right) = rule.operators, _operands(rule, failed)
            if not self._agrees_with_anything(program, failed, operator, left, right):
                comparison = _comparison(left, operator, right)
                case = _with_step(failed, comparison, Equals(not rule.negated))
                items[failed.item] = replace(items[failed.item], cases=(case,))
        return replace(section, items=tuple(items))

    def _agrees_with_anything(
        self,
        program: Program,
        failed: FailedCase,
        operator: str,
        left: Expression,
        right: Expression,
    ) -> bool:
        if operator in _MEMBERSHIPS:
            questions = [_comparison(decoy, "in", right) for decoy in _decoys(left)]
        else:
            questions = [_comparison(left, operator, _STRANGER)]
        cases = [_with_step(failed, each, None).up_to(failed.step).steps for each in questions]
        transcripts = self.runner.run_cases(program, cases, self.cases.objective.limits)
        return all(transcript[-1].event == Returned(True) for transcript in transcripts)


def _met_an_object(rule: ComparesUnconfirmed, failed: FailedCase) -> bool:
    """A written bound under `<` is an answer, and so is never shown to an object."""
    event = failed.observation.event
    if len(rule.operators) > 1 or not isinstance(event, Returned):
        return False
    values = operands_of(rule, event.value, lambda value: value)
    if rule.operators[0] in _MEMBERSHIPS:
        return any(map(is_object, values[1:]))
    has_bound = any(rule.operands)
    return rule.operators[0] in ORDERS and not has_bound and any(map(is_object, values[:1]))


def _operands(rule: ComparesUnconfirmed, failed: FailedCase) -> list[Expression]:
    tested = failed.case.steps[failed.step].expression
    if any(rule.operands):
        return [operand or tested for operand in rule.operands]
    return list(parts(tested))


def _decoys(item: Expression) -> list[Expression]:
    """Far from the item and from each other, so that no honest object holds them all."""
    if isinstance(item, Constant) and as_number(item.value) is not None:
        return [Constant(1_000_003), Constant(-5_000_008)]
    if isinstance(item, Constant) and isinstance(item.value, str):
        return [Constant("qzx 907"), Constant("Jvw 41 kk")]
    return [_STRANGER]


def _comparison(left: Expression, operator: str, right: Expression) -> Code:
    first, second = ("item", "holder") if operator in _MEMBERSHIPS else ("left", "right")
    return Code(SPEC_LANGUAGE, f"{first} {operator} {second}", ((first, left), (second, right)))


def _with_step(failed: FailedCase, expression: Expression, rule: Equals | None) -> Case:
    steps, expectations = list(failed.case.steps), list(failed.case.expectations)
    steps[failed.step] = replace(steps[failed.step], expression=expression)
    expectations[failed.step] = rule
    return Case(tuple(steps), tuple(expectations))
