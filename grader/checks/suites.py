"""The check of `tests`, `hidden_tests` and `doctests`: a suite's own verdict on each test."""

import os
from collections.abc import Iterator
from fractions import Fraction

from msgspec.structs import replace

from grader.checks.base import Stage
from grader.checks.results import FailedTest, SuiteResults
from grader.model.observations import Event, Missing, Observation, Tested, TimedOut
from grader.model.results import exact
from grader.model.spec import Files, Objective
from grader.model.suites import CONTROL_PREFIX, FixedTests, Suite, SuiteTest
from grader.run.accidents import was_killed
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner
from grader.run.suites import batch_of_tests, budget_of_tests, has_passed, run_tests

# Short of `partial`, the mark is lost by then, and each further timeout only keeps a class waiting.
_TIMEOUTS_WAITED_OUT = 3
_FORGED = "I could not count it as passed: that verdict did not come from the suite."


class SuiteCheck:
    """It `is_alone` where its objective has no other visible items."""

    def __init__(
        self,
        objective: Objective,
        suite: Suite,
        fixed: FixedTests,
        provided: Files,
        runner: Runner,
        *,
        is_alone: bool,
    ) -> None:
        self.objective = objective
        self.suite = suite
        self.tests = fixed.tests
        self.hidden = fixed.hidden
        self.provided = provided
        self.runner = runner
        self.is_alone = is_alone
        self.stage = Stage.HIDDEN if fixed.hidden else Stage.VISIBLE
        self._batch = batch_of_tests(fixed.tests)
        self._control = SuiteTest(CONTROL_PREFIX + os.urandom(8).hex())
        self._batch_with_control = batch_of_tests([*fixed.tests, self._control])

    def run(self, program: Program) -> SuiteResults:
        program = program.with_suite(self.suite, self.provided)
        limits = self.objective.test_limits
        budget = budget_of_tests(limits)
        ended: list[tuple[SuiteTest, Observation]] = []
        timeouts = 0
        not_loaded = None
        doubts: list[str] = []
        between_tests: list[Event] = []
        has_control = program.suites.answers_control_test
        batch = self._batch_with_control if has_control else self._batch
        try:
            observations = run_tests(self.runner, program, batch, limits, budget, between_tests)
            for test, observation in zip(self.tests, observations, strict=False):
                ended.append((test, _as_judged(test, observation)))
                if isinstance(observation.event, TimedOut) and not self.objective.partial:
                    timeouts += 1
                    if timeouts == _TIMEOUTS_WAITED_OUT:
                        break
            else:
                doubts += self._check_control(observations, ended)
        except Unloadable as failure:
            if self.is_alone and not (self.hidden or ended):
                raise
            # What else the objective has earned stands, and hidden tests tell of nothing.
            not_loaded = failure.event
        passed = [test for test, observation in ended if has_passed(observation)]
        events = [observation.event for _, observation in ended]
        suspicions = (event.suspicion for event in events if isinstance(event, Tested))
        if passed:
            doubts += program.suites.suspicions(program.files, program.file, self.suite)
        return SuiteResults(
            checked=len(self.tests),
            passed=len(passed),
            cut_short=len(ended) < len(self.tests) and not not_loaded,
            hidden=self.hidden,
            suite=self.suite,
            total_weight=sum((exact(test.weight) for test in self.tests), Fraction()),
            passed_weight=sum((exact(test.weight) for test in passed), Fraction()),
            failed=tuple(FailedTest(*each) for each in ended if not has_passed(each[1])),
            between_tests=tuple(between_tests),
            load_warnings=program.warnings(limits),
            close_to=tuple(sorted(budget.close_to)),
            not_loaded=not_loaded,
            was_killed=any(map(was_killed, events)),
            suspicions=tuple(dict.fromkeys(filter(None, [*suspicions, *doubts]))),
        )

    def _check_control(
        self, rest: Iterator[Observation], ended: list[tuple[SuiteTest, Observation]]
    ) -> list[str]:
        """If the replies are out of step with the tests, no pass among them can be believed."""
        for control in list(rest):
            if isinstance(control.event, Missing) and control.event.name == self._control.name:
                continue
            if isinstance(control.event, Tested):
                ended[:] = [(test, _refused(each, _FORGED)) for test, each in ended]
                return ["it wrote verdicts of its own"]
            if ended and has_passed(ended[-1][1]):
                return ["its process ended just after its last verdict, which may be forged"]
        return []


def _as_judged(test: SuiteTest, observation: Observation) -> Observation:
    """A suspicion costs a pass only where the worker is sure enough to give a message too."""
    event = observation.event
    if not (isinstance(event, Tested) and event.suspicion):
        return observation
    if test.is_exempt:
        return replace(observation, event=replace(event, suspicion=""))
    return _refused(observation, event.message) if event.message else observation


def _refused(observation: Observation, message: str) -> Observation:
    event = observation.event
    if not (isinstance(event, Tested) and event.verdict == "passed"):
        return observation
    return replace(observation, event=replace(event, verdict="failed", message=message))
