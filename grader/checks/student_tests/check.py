"""A student's own tests, tried on the reference and then on each fault.

Of the reference and the faults, a result holds only which of the student's own lines failed, and
each fault's description. No value, error or output that a test met is ever in it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader import languages
from grader.checks.source import SourceCheck, SourceGraph, SourceReader
from grader.checks.source_results import (
    CircularTest,
    FaultsUncaught,
    MistakenTest,
    NotTested,
    StudentTestFailure,
    StudentTestResults,
    UnusedTest,
)
from grader.checks.student_tests.admission import CaseFilter
from grader.checks.student_tests.answers import Answers
from grader.checks.student_tests.targets import TargetChooser, Targets, subjects_among
from grader.languages.analysis import Assertion, Claim, Spot, State, Unreadable
from grader.model.bank import Bank
from grader.model.errors import GraderFault
from grader.model.spec import Objective
from grader.run.meter import Budget
from grader.run.program import Program, Unloadable
from grader.spec.rules import called_by

_BUDGETED_CALLS_PER_FAULT = 100
_MAX_REPORTED_TESTS = 200
_DOES_NOT_LOAD = "the reference, or one of its faults, does not load"


class TriedAssertion(NamedTuple):
    assertion: Assertion
    state: State


class StudentTestCheck(SourceCheck):
    def __init__(self, objective: Objective, reader: SourceReader, bank: Bank) -> None:
        super().__init__(objective, reader)
        self.bank = bank
        self._targets: Targets | None = None

    def require_compiles(self, program: Program) -> None:
        """In some languages, to use a function that is not written yet is not to compile.
        Its tests count all the same."""
        try:
            super().require_compiles(program)
        except Unloadable:
            if not self._lacks_a_subject(program):
                raise

    def examine(self, source: SourceGraph) -> StudentTestResults:
        targets = self._targets or self._choose_targets(source.language)
        self._targets = targets
        try:
            return _StudentTestRunner(self, targets, source).run()
        except Unloadable as failure:
            raise GraderFault(_DOES_NOT_LOAD) from failure

    def _lacks_a_subject(self, program: Program) -> bool:
        try:
            source = self.reader.graph_of(program)
        except Unreadable:
            return False
        return not all(map(source.find, self.review.student_tests))

    def _choose_targets(self, language: str) -> Targets:
        try:
            return TargetChooser(self.objective, self.bank, self.reader).choose(language)
        except Unreadable as reason:
            raise GraderFault(f"I cannot read the reference or a fault: {reason}") from None
        except Unloadable as failure:
            raise GraderFault(_DOES_NOT_LOAD) from failure


class _StudentTestRunner:
    """One student's tests on their way through the targets."""

    def __init__(self, check: StudentTestCheck, targets: Targets, source: SourceGraph) -> None:
        self.reader = check.reader
        self.limits = check.objective.limits
        self.targets = targets
        self.source = source
        spec = check.reader.spec
        names = [*called_by(spec.objectives), *spec.interface.records]
        self.cases = CaseFilter(spec.interface, targets.reference.language, names)
        self.reference = self._answers_of(targets.reference, self.cases)
        self.local_reference = None
        if local := targets.local_reference:
            local_cases = CaseFilter(spec.interface, local.language, names)
            self.local_reference = self._answers_of(local, local_cases)
        budget = Budget.under(self.limits, _BUDGETED_CALLS_PER_FAULT * len(targets.faults))
        run = self.reader.run_under(source.language, self.limits, budget)
        self.suite = source.parsed.suite(targets.stand_ins, spec.interface, run)

    def run(self) -> StudentTestResults:
        on_reference = self._try_on(self.reference)
        uncaught = Counter(
            described
            for fault, described in self.targets.faults.items()
            if not self._catches(fault, on_reference)
        )
        return self._results([each for each in on_reference if each.assertion.about], uncaught)

    def _answers_of(self, program: Program, cases: CaseFilter) -> Answers:
        language = languages.get(self.source.language)
        return Answers(program, cases, language, self.reader.runner, self.limits)

    def _subjects_of(self, assertion: Assertion) -> list[str]:
        return [name for name in self.targets.subjects if name in subjects_among(assertion.about)]

    def _try_on(self, answers: Answers) -> list[TriedAssertion]:
        assertions = [
            each for each in self.suite(answers.ask) if not each.about or self._subjects_of(each)
        ]
        # One worker answers them all, where each claim would otherwise start its own.
        claims = [each for each in assertions if isinstance(each.result, Claim)]
        answers.ask([case for each in claims for case in each.cases])
        if self.local_reference:
            self.local_reference.ask([each.cases[0] for each in claims if _has_message(each)])
        return [
            TriedAssertion(each, answers.state(self._in_oracle_words(each))) for each in assertions
        ]

    def _in_oracle_words(self, assertion: Assertion) -> Assertion:
        """Each language words its errors in its own way, so the text that a test expects is held
        to the reference in the student's language. The oracle's own text then stands for it."""
        claim = assertion.result
        if not isinstance(claim, Claim) or claim.message is None:
            return assertion
        [steps] = assertion.cases
        error = self.reference.error_at(steps, claim.index)
        if not error or self.reference.program.language.name == self.source.language:
            return assertion
        if self.local_reference and (local := self.local_reference.error_at(steps, claim.index)):
            is_right = claim.accepts_message(local.message)
        else:
            # Some languages put the function's name before the text.
            is_right = claim.accepts_message(error.message)
            is_right |= claim.message.partition(": ")[2] == error.message
        if not is_right:
            return replace(assertion, result="failed")
        if claim.accepts_message(error.message):
            return assertion
        return replace(assertion, result=replace(claim, message=error.message))

    def _catches(self, fault: Program, on_reference: Sequence[TriedAssertion]) -> bool:
        answers = self._answers_of(fault, self.cases)
        held = [each for each, state in on_reference if each.about and state == "held"]
        answers.ask([case for each in held for case in each.cases], max_accidents=1)
        if answers.accidents:
            return True
        # Tests cannot tell apart two programs that give them the same answers.
        asked = list(self.reference.asked.values())
        if _encoded(answers.ask(asked)) == _encoded(self.reference.ask(asked)):
            return False
        return bool(_failing_spots(self._try_on(answers)) - _failing_spots(on_reference))

    def _results(
        self, tried: Sequence[TriedAssertion], uncaught: Counter[FaultsUncaught]
    ) -> StudentTestResults:
        distinct = {(each.assertion.spot, each.state): each for each in tried}
        failed_first = sorted(distinct.values(), key=lambda each: each.state != "failed")
        reported = failed_first[:_MAX_REPORTED_TESTS]
        failures: list[StudentTestFailure] = [
            self._mistaken(each) for each, state in reported if state == "failed"
        ]
        failures += self._untested(tried)
        failures += (replace(faults, count=count) for faults, count in uncaught.items())
        unfollowed = [each.spot for each, state in reported if uncaught and state == "unread"]
        half_checked = [each.spot for each, _ in tried if not failures and _says_more(each)]
        return StudentTestResults(
            broke_rule=bool(failures),
            failures=tuple(failures),
            ineffective=self._ineffective(reported, any_uncaught=bool(uncaught)),
            unfollowed=tuple(map(self.source.locate, unfollowed)),
            half_checked=tuple(map(self.source.locate, half_checked[:_MAX_REPORTED_TESTS])),
        )

    def _mistaken(self, assertion: Assertion) -> MistakenTest:
        subjects = tuple(map(self.source.spelt, self._subjects_of(assertion)))
        return MistakenTest(subjects, self.source.locate(assertion.spot))

    def _untested(self, tried: Sequence[TriedAssertion]) -> Iterator[NotTested]:
        for name in self.targets.subjects:
            if not any(name in subjects_among(each.assertion.about) for each in tried):
                yield NotTested(self.source.spelt(name), self.source.similar(name))

    def _ineffective(
        self, tried: Sequence[TriedAssertion], *, any_uncaught: bool
    ) -> tuple[UnusedTest | CircularTest, ...]:
        found: dict[Spot, UnusedTest | CircularTest] = {}
        for assertion, state in tried:
            spot = assertion.spot
            if state == "unanswered":
                refusals = (self.cases.admit(case).refusal for case in assertion.cases)
                cause = next(filter(None, refusals), None)
                found[spot] = UnusedTest(cause or state, self.source.locate(spot))
            elif state == "broken" or state == "unread":
                found[spot] = UnusedTest(state, self.source.locate(spot))
            elif state == "held" and any_uncaught and _is_circular(assertion):
                found[spot] = CircularTest(self.source.locate(spot))
        return tuple(found[spot] for spot in sorted(found))


def _has_message(assertion: Assertion) -> bool:
    return isinstance(assertion.result, Claim) and assertion.result.message is not None


def _says_more(assertion: Assertion) -> bool:
    return isinstance(assertion.result, Claim) and assertion.result.says_more


def _encoded(data: object) -> bytes:
    """Python's own `==` would take True for 1."""
    return msgspec.json.encode(data)


def _failing_spots(tried: Sequence[TriedAssertion]) -> Counter[Spot]:
    return Counter(each.spot for each, state in tried if state in ("failed", "broken"))


def _is_circular(assertion: Assertion) -> bool:
    claim = assertion.result
    if not isinstance(claim, Claim):
        return len(assertion.cases) > 1 and len(set(map(_encoded, assertion.cases))) == 1
    if claim.against is None or abs(claim.against - claim.index) > 1:
        return False
    [steps] = assertion.cases
    return steps[claim.against].expression == steps[claim.index].expression
