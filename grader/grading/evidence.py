"""Running the checks of a plan on one solution."""

from collections.abc import Iterable

from msgspec.structs import replace

from grader.checks.base import Check, Stage
from grader.checks.plan import Plan
from grader.checks.programs import SolutionPrograms
from grader.checks.results import (
    Bug,
    Evidence,
    FileAbsent,
    FileUntouched,
    NotLoaded,
    Obstacle,
    OurFault,
    Withheld,
)
from grader.grading.scoring import is_gated
from grader.grading.tests_alone import has_test_file, needs_only_tests
from grader.model.errors import GraderFault, NotCheckableHere
from grader.model.spec import Objective
from grader.model.submissions import Solution
from grader.run.program import Program, Unloadable
from grader.storage.log import Log

_log = Log(__name__)


def gather(
    plan: Plan, programs: SolutionPrograms, stages: Iterable[Stage] = Stage
) -> dict[str, Evidence]:
    """The evidence by objective id. A check is left out only where it could change no score."""
    evidence = {
        objective.id: Evidence(objective, obstacle=_obstacle(plan, objective, programs.solution))
        for objective in plan.objectives
    }
    for stage in stages:
        for objective in plan.objectives:
            for check in plan.checks[objective.id]:
                if check.stage == stage and not _is_settled(evidence[objective.id], stage):
                    program = programs.get(plan.file(objective), hidden=stage == Stage.HIDDEN)
                    evidence[objective.id] = _with_check(plan, check, program, evidence, objective)
    return evidence


def _obstacle(plan: Plan, objective: Objective, solution: Solution) -> Obstacle | None:
    file = plan.file(objective)
    if objective.withheld:
        return Withheld()
    if objective.manual:
        return None
    if file in solution.absent:
        return FileAbsent(solution.absent[file])
    if needs_only_tests(objective) and has_test_file(solution, file):
        return None
    return FileUntouched(file) if file in solution.untouched else None


def _is_settled(own: Evidence, stage: Stage) -> bool:
    # A program that has timed out would most likely do so again on the hidden cases.
    has_timed_out = stage == Stage.HIDDEN and any(result.cut_short for result in own.results)
    return own.obstacle is not None or has_timed_out


def _with_check(
    plan: Plan, check: Check, program: Program, evidence: dict[str, Evidence], objective: Objective
) -> Evidence:
    own = evidence[objective.id]
    try:
        if is_gated(objective.id, evidence):
            if check.stage == Stage.VISIBLE:
                # A file that does not compile is told of, whatever else is withheld.
                plan.runner.check_compiles(program, objective.limits)
            return own
        try:
            result = check.run(program)
        except Unloadable:
            plan.runner.check_host()
            raise
        if result.has_failed:
            plan.runner.check_host()
        return replace(own, results=(*own.results, result))
    except Unloadable as failure:
        return replace(own, obstacle=NotLoaded(failure.event))
    except NotCheckableHere as lack:
        plan.runner.stop_workers()
        return replace(own, obstacle=Withheld(str(lack)))
    except GraderFault as fault:
        _log.info("our fault in `%s`", objective.id, exc_info=True)
        bug = replace(Bug.of(fault), message=str(fault))
        return replace(own, obstacle=OurFault(bug, is_public=check.stage != Stage.HIDDEN))
