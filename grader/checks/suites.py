"""The check of `tests`, `hidden_tests` and `doctests`: a suite's own verdict on each test."""

from fractions import Fraction

from grader.checks.base import Stage
from grader.checks.results import FailedTest, SuiteResults
from grader.model.observations import Observation, Tested, TimedOut
from grader.model.results import exact
from grader.model.spec import Files, Objective
from grader.model.suites import FixedTests, Suite, SuiteTest
from grader.run.accidents import was_killed
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner
from grader.run.suites import batch_of_tests, budget_of_tests, has_passed, run_tests

# Short of `partial`, the mark is lost by then, and each further timeout only keeps a class waiting.
_TIMEOUTS_WAITED_OUT = 3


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

    def run(self, program: Program) -> SuiteResults:
        program = program.with_suite(self.suite, self.provided)
        limits = self.objective.test_limits
        budget = budget_of_tests(limits)
        ended: list[tuple[SuiteTest, Observation]] = []
        timeouts = 0
        not_loaded = None
        try:
            observations = run_tests(self.runner, program, self._batch, limits, budget)
            for test, observation in zip(self.tests, observations, strict=True):
                ended.append((test, observation))
                if isinstance(observation.event, TimedOut) and not self.objective.partial:
                    timeouts += 1
                    if timeouts == _TIMEOUTS_WAITED_OUT:
                        break
        except Unloadable as failure:
            if self.is_alone and not (self.hidden or ended):
                raise
            # What else the objective has earned stands, and hidden tests tell of nothing.
            not_loaded = failure.event
        passed = [test for test, observation in ended if has_passed(observation)]
        events = [observation.event for _, observation in ended]
        suspicions = (event.suspicion for event in events if isinstance(event, Tested))
        return SuiteResults(
            checked=len(self.tests),
            passed=len(passed),
            cut_short=len(ended) < len(self.tests) and not not_loaded,
            hidden=self.hidden,
            suite=self.suite,
            total_weight=sum((exact(test.weight) for test in self.tests), Fraction()),
            passed_weight=sum((exact(test.weight) for test in passed), Fraction()),
            failed=tuple(FailedTest(*each) for each in ended if not has_passed(each[1])),
            load_warnings=program.warnings(limits),
            close_to=tuple(sorted(budget.close_to)),
            not_loaded=not_loaded,
            was_killed=any(map(was_killed, events)),
            suspicions=tuple(dict.fromkeys(filter(None, suspicions))),
        )
