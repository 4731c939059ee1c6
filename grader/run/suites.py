"""Running the tests of a suite. Each is one call under the limits, and shares no budget."""

import math
from collections.abc import Iterator, Sequence

from grader.model.cases import ListTests, RunTest, Step
from grader.model.observations import Event, Listed, Observation, Tested
from grader.model.spec import Limits
from grader.model.suites import SuiteTest
from grader.run.batch import Batch
from grader.run.meter import Budget
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner


def list_tests(runner: Runner, program: Program, limits: Limits) -> tuple[SuiteTest, ...]:
    """In the order in which the suite's own runner would run them. Raises Unloadable."""
    [[observation]] = runner.run(program, Batch.of_adapted([(Step(ListTests()),)]), limits)
    if not isinstance(observation.event, Listed):
        raise Unloadable(observation.event)
    return observation.event.tests


def budget_of_tests(limits: Limits) -> Budget:
    return Budget(limits.seconds, math.inf, limits.memory_bytes)


def batch_of_tests(tests: Sequence[SuiteTest]) -> Batch:
    return Batch.of_adapted((Step(RunTest(test.name)),) for test in tests)


def run_tests(
    runner: Runner,
    program: Program,
    tests: Batch,
    limits: Limits,
    budget: Budget,
    between_tests: list[Event] | None = None,
) -> Iterator[Observation]:
    """How each test ends, from a fresh load. After an accident, the rest get a new worker.

    Given the list `between_tests`, an accident in the suite's code between two tests is added to
    it, and costs no test: the suite goes on without that form.
    """
    done = 0
    while done < len(tests.cases):
        rest = Batch.of_adapted(tests.cases[done:]) if done else tests
        for [observation] in runner.run(program, rest, limits, budget):
            if between_tests is not None and (other := runner.without_fatal_form(program, limits)):
                between_tests.append(observation.event)
                program = other
                break
            done += 1
            yield observation


def has_passed(observation: Observation) -> bool:
    return isinstance(observation.event, Tested) and observation.event.verdict == "passed"
