"""Learning now which steps a failure can be shown without, since grading has no reference.

A *reader* is a method whose calls can all be left out of every case. A *cut* is a set of steps that
can be left out of one case, stored with a bit for each step. Either is kept only if the shorter
case is still allowed, and the reference still gives its answers.
"""

from collections.abc import Sequence
from functools import partial

from grader.bank.explore.attempts import called_name
from grader.bank.guard import Guard
from grader.bank.oracle import Oracle
from grader.model.cases import Case

_MOST_STEPS = 30


class RemovableSteps:
    def __init__(self, oracle: Oracle, cases: Sequence[Case], *, needs_guard: bool) -> None:
        self._judge = oracle.judge
        self._run = partial(oracle.transcripts, fresh=False)
        self._guard = Guard(oracle.spec.interface, self._run) if needs_guard else None
        self._cases = cases

    def readers(self) -> tuple[str, ...]:
        checked_names = dict.fromkeys(
            name
            for case in self._cases
            for index, name in _candidate_steps(case)
            if name and case.expectations[index]
        )
        return tuple(filter(self._is_reader, checked_names))

    def _is_reader(self, name: str) -> bool:
        shortened = [shorter for case in self._cases if (shorter := case.without(name)) != case]
        return all(self._still_pass(shortened))

    def cuts(self, readers: Sequence[str]) -> tuple[tuple[int, ...], ...]:
        """For each case, the larger cuts first. It is empty if no case has any."""
        offered = [
            [1 << index for index, name in _candidate_steps(case) if name not in readers]
            for case in self._cases
        ]
        singles = self._sound(offered)
        combined = self._sound([_combinations(each) for each in singles])
        cuts = tuple((*large, *small) for large, small in zip(combined, singles, strict=True))
        return cuts if any(cuts) else ()

    def _sound(self, cuts_by_case: list[list[int]]) -> list[list[int]]:
        pairs = zip(self._cases, cuts_by_case, strict=True)
        verdicts = iter(self._still_pass([case.cut(cut) for case, cuts in pairs for cut in cuts]))
        return [[cut for cut in cuts if next(verdicts)] for cuts in cuts_by_case]

    def _still_pass(self, cases: Sequence[Case]) -> list[bool]:
        verdicts = self._guard.sift(cases) if self._guard else cases
        allowed = {index: case for index, case in enumerate(verdicts) if isinstance(case, Case)}
        transcripts = list(self._run([case.steps for case in allowed.values()]))
        passes = [False] * len(cases)
        for (index, case), transcript in zip(allowed.items(), transcripts, strict=True):
            passes[index] = self._judge.first_miss(case, transcript) is None
        return passes


def _candidate_steps(case: Case) -> list[tuple[int, str]]:
    """The index and name of each step that binds nothing, but for the last."""
    if len(case.steps) > _MOST_STEPS:
        return []
    leading = enumerate(case.steps[:-1])
    return [(index, called_name(step)) for index, step in leading if not step.binds]


def _combinations(singles: list[int]) -> list[int]:
    """All the steps that are needless by themselves, or all but the one that a program fails."""
    whole = sum(singles)
    cuts = [whole, *(whole - single for single in singles)]
    return [cut for cut in cuts if cut.bit_count() > 1]
