"""Which checks each objective of a spec has."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader import languages
from grader.checks.base import Check, Stage
from grader.checks.cases import CaseCheck, ObjectiveCases
from grader.model.bank import Bank, Section
from grader.model.cases import ComparesUnconfirmed
from grader.model.spec import Objective, Spec
from grader.run.runner import Runner

if TYPE_CHECKING:
    from grader.checks.source import SourceReader


class Plan:
    """The checks of a spec in one language. `cases` and `checks` are by objective id.

    A kind of check is imported only where a spec has it, since students feel start-up time.
    """

    def __init__(self, spec: Spec, bank: Bank, language: str, runner: Runner) -> None:
        self.spec = spec
        self.bank = bank
        self.language = languages.get(language)
        self.runner = runner
        self.objectives = [self._knowing_hidden(each) for each in spec.objectives_in(language)]
        self.cases = {
            each.id: ObjectiveCases(spec, each, bank.sections.get(each.id, Section(())), language)
            for each in self.objectives
        }
        self.checks = {each.id: list(self._checks_of(each)) for each in self.objectives}
        self._link_case_checks()

    def file(self, objective: Objective) -> str:
        return objective.file + self.language.suffix

    def _link_case_checks(self) -> None:
        """Tell each what comes next, so that one request can ask for them all."""
        checks = (check for own in self.checks.values() for check in own)
        visible = [check for check in checks if check.stage == Stage.VISIBLE]
        for later, earlier in pairwise(reversed(visible)):
            if type(earlier) is CaseCheck and type(later) is CaseCheck:
                one, other = earlier.cases.objective, later.cases.objective
                is_alike = (one.file, one.limits) == (other.file, other.limits)
                if is_alike and not (other.needs or other.is_timed):
                    earlier.lead_into(later)

    def _knowing_hidden(self, objective: Objective) -> Objective:
        """A test may say for itself that it is hidden, which only the bank knows."""
        tests = self.bank.tests_of(objective.id, self.language.name)
        if any(fixed.hidden for _, fixed in tests):
            return replace(objective, has_hidden=True)
        section = self.bank.sections.get(objective.id)
        if objective.has_hidden and not (tests or objective.review or (section and section.items)):
            # A kit has this objective's visible tests in some other language only.
            return replace(objective, withheld=True)
        return objective

    def _checks_of(self, objective: Objective) -> Iterator[Check]:
        cases = self.cases[objective.id]
        case_check = self._kind_of_case_check(cases.section)
        if cases.section.items:
            yield case_check(cases, self.runner, hidden=False)
        if cases.items(hidden=True):
            yield case_check(cases, self.runner, hidden=True)
        tests = self.bank.tests_of(objective.id, self.language.name)
        for suite, fixed in tests:
            from grader.checks.suites import SuiteCheck

            is_alone = not cases.section.items and all(
                other is suite or each.hidden for other, each in tests
            )
            yield SuiteCheck(
                objective, suite, fixed, self.spec.provided, self.runner, is_alone=is_alone
            )
        review = objective.review
        if review and review.has_rules:
            from grader.checks.rules import RuleCheck

            yield RuleCheck(objective, self._reader)
        if review and review.recipe:
            from grader.checks.recipe import RecipeCheck

            yield RecipeCheck(objective, self._reader)
        if review and review.student_tests:
            from grader.checks.student_tests.check import StudentTestCheck

            yield StudentTestCheck(objective, self._reader, self.bank)

    def _kind_of_case_check(self, section: Section) -> type[CaseCheck]:
        written = (item.cases[0] for item in section.items if item.kind != "explore")
        rules = (rule for case in written for rule in case.expectations)
        if not any(isinstance(rule, ComparesUnconfirmed) for rule in rules):
            return CaseCheck
        from grader.checks.objects import ObjectCaseCheck

        return ObjectCaseCheck

    @cached_property
    def _reader(self) -> "SourceReader":
        from grader.checks.source import SourceReader

        return SourceReader(self.spec, self.runner)
