"""Finding the least that a student must paste to see a failure, by running it again."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.checks.cases import ObjectiveCases
from grader.checks.results import FailedCase
from grader.model.cases import Case
from grader.model.observations import Missing, TimedOut
from grader.run.program import Program
from grader.run.runner import Runner

_MOST_REPLAYS = 40


class Shrinker:
    def __init__(self, cases: ObjectiveCases, program: Program, runner: Runner) -> None:
        self.cases = cases
        self.program = program
        self.runner = runner

    def smallest(self, failed: FailedCase) -> FailedCase:
        """With only the earlier cases and the steps that it needs to happen from a fresh load."""
        if not _is_worth_replaying(failed):
            return replace(failed, earlier=())
        failed = self._with_fewest_earlier(failed)
        if failed.is_steady and _is_worth_replaying(failed):
            return self._with_fewest_steps(failed)
        return failed

    def _replay(self, failed: FailedCase, earlier: Sequence[Case], case: Case) -> FailedCase | None:
        """How `case` fails after `earlier` from a fresh load, if it does."""
        steps = [each.steps for each in (*earlier, case)]
        limits, budget = self.cases.objective.limits, self.cases.new_budget()
        transcripts = self.runner.run_cases(self.program, steps, limits, budget)
        if len(transcripts) < len(steps):
            return None
        step = self.cases.judge.first_miss(case, transcripts[-1])
        if step is None:
            return None
        observation = transcripts[-1][step]
        return replace(failed, case=case, step=step, observation=observation, earlier=(*earlier,))

    def _with_fewest_earlier(self, failed: FailedCase) -> FailedCase:
        """Leave out half of the earlier cases at a time, then a quarter, and so on."""
        if not failed.earlier:
            return failed
        if alone := self._replay(failed, (), failed.case):
            return alone
        best = self._replay(failed, failed.earlier, failed.case)
        if best is None:
            return replace(failed, earlier=(), is_steady=False)
        start, size = 0, (len(best.earlier) + 1) // 2
        for _ in range(_MOST_REPLAYS):
            if len(best.earlier) == 1 or size == 0:
                break
            fewer = best.earlier[:start] + best.earlier[start + size :]
            if smaller := self._replay(failed, fewer, failed.case):
                best = smaller
            else:
                start += size
            if start >= len(best.earlier) or size >= len(best.earlier):
                start, size = 0, min(size, len(best.earlier)) // 2
        return best

    def _with_fewest_steps(self, failed: FailedCase) -> FailedCase:
        """The bank says which steps can go without changing any other answer."""
        item = self.cases.section.items[failed.item]
        before_failure = (1 << failed.step) - 1
        for bits in item.cuts[failed.number] if item.cuts else ():
            if bits & before_failure and (shorter := self._instead(failed, failed.case.cut(bits))):
                failed = shorter
                break
        for name in item.readers:
            case = failed.case.up_to(failed.step)
            if case.without(name) != case:
                failed = self._instead(failed, case.without(name)) or failed
        return failed

    def _instead(self, failed: FailedCase, case: Case) -> FailedCase | None:
        found = self._replay(failed, failed.earlier, case)
        return found if found and not isinstance(found.observation.event, TimedOut) else None


def _is_worth_replaying(failed: FailedCase) -> bool:
    """To try a timeout again would be to wait out its limit twice."""
    return not isinstance(failed.observation.event, TimedOut | Missing)
