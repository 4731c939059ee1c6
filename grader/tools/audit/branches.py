"""The branches of the reference that no case of the bank reaches."""

from collections.abc import Iterator

from grader.bank.explore.instrumented import InstrumentedReference
from grader.bank.oracle import Oracles, oracle_language
from grader.languages.instrumentation import Branch
from grader.model.bank import Bank
from grader.model.cases import RunProgram, Steps
from grader.model.spec import Objective, Spec
from grader.run.runner import Runner

_UNLIMITED_TICKS = 1 << 40


def unreached_branches(spec: Spec, bank: Bank, runner: Runner) -> Iterator[str]:
    """A function that is never called is told of once, and not for each branch within it."""
    # A suite is not probed, and may reach any branch of its file.
    with_suites = {objective.file for objective in spec.objectives if objective.selections}
    cases_by_objective = [
        (objective, _cases_of(objective, bank))
        for objective in spec.objectives
        if oracle_language(spec, objective) and objective.file not in with_suites
    ]
    branches, reached = _coverage(cases_by_objective, Oracles(spec, runner))
    # A whole program's run is not probed, and may call any function.
    runs_programs = any(
        isinstance(step.expression, RunProgram)
        for _, cases in cases_by_objective
        for steps in cases
        for step in steps
    )
    for key, branch in sorted(branches.items(), key=lambda pair: (pair[1].file, pair[1].line)):
        is_uncalled_function = branch.entry == key and not runs_programs
        if key not in reached and (is_uncalled_function or branch.entry in reached):
            yield f"{branch.file}:{branch.line}: no case {branch.way}"


def _cases_of(objective: Objective, bank: Bank) -> list[Steps]:
    return [case.steps for item in bank.sections[objective.id].items for case in item.cases]


def _coverage(
    cases_by_objective: list[tuple[Objective, list[Steps]]], oracles: Oracles
) -> tuple[dict[str, Branch], set[str]]:
    """Every branch by its key, and the keys of those that are reached."""
    branches: dict[str, Branch] = {}
    reached: set[str] = set()
    for objective, cases in cases_by_objective:
        if not cases:
            continue
        oracle, probed = oracles.probed(objective)
        if probed:
            branches |= probed.branches
            for _, report in InstrumentedReference(oracle, probed, _UNLIMITED_TICKS).run(cases):
                reached.update(mark.partition(":")[0] for mark in report.marks)
    return branches, reached
