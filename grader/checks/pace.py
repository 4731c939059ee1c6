"""`times_reference`: how long each case may take, from the reference's time on this machine.

This is the one place where the host has a say in a mark, so a result near the limit is flagged.
"""

import time
from collections.abc import Sequence

from grader import languages
from grader.bank.oracle import reference_files
from grader.model.errors import GraderFault
from grader.model.observations import Observation, Raised, Returned, TimedOut
from grader.model.spec import Objective, Spec
from grader.run.batch import Batch
from grader.run.meter import CLOSE_SHARE, SAMPLE_SECONDS, Budget
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner
from grader.run.worker import Transcript

FLOOR_SECONDS = 0.1
"""Every call may take this long. Shorter times cannot be told apart from outside a worker."""
_NEAR_ABOVE = 1.5
"""A call runs on to this share of its limit, to tell a narrow failure from a clear one."""
_ROUNDS = 3
_UNSEEN_SECONDS = SAMPLE_SECONDS + 0.01
"""What the meter may miss of a call: the time to its first sample, and one tick of the clock."""


def allowed_seconds(
    spec: Spec, objective: Objective, language: str, cases: Sequence[Batch], runner: Runner
) -> list[float]:
    """For each batch of one case."""
    file = objective.file + languages.get(language).suffix
    files = reference_files(spec, language, file)
    reference = Program(languages.get(language), files, file, spec.interface)
    multiple = objective.limits.times_reference or 1
    allowed = []
    for case in cases:
        seconds = float("inf")
        for _ in range(_ROUNDS):
            seconds = min(seconds, _time_taken(reference, case, objective, runner))
            if seconds * multiple <= FLOOR_SECONDS:
                break
        allowed.append(max(seconds * multiple, FLOOR_SECONDS))
    return allowed


def _time_taken(reference: Program, case: Batch, objective: Objective, runner: Runner) -> float:
    """The clock on the wall is exact for a short call, and the meter is fair on a busy machine."""
    limits = objective.limits
    budget = Budget.under(limits, case.calls)
    try:
        runner.load(reference, limits, only_compile=case.only_programs)
        started = time.perf_counter()
        [transcript] = runner.run(reference, case, limits, budget, fresh=False)
        wall_seconds = time.perf_counter() - started
    except Unloadable:
        raise GraderFault(f"the reference's {reference.file} does not load") from None
    if not isinstance(transcript[-1].event, Returned | Raised):
        raise GraderFault(f"the reference could not finish a case of `{objective.id}` to time it")
    return min(wall_seconds, budget.spent_seconds + _UNSEEN_SECONDS)


class PacedCase:
    """One case of one program, held to its allowed time."""

    def __init__(self, seconds: float, objective: Objective) -> None:
        self.seconds = seconds
        self.multiple = objective.limits.times_reference or 1
        longest_seconds = seconds * _NEAR_ABOVE
        self.budget = Budget(longest_seconds, float("inf"), objective.limits.memory_bytes)

    @property
    def is_near_limit(self) -> bool:
        return CLOSE_SHARE < self.budget.longest_call_seconds / self.seconds <= _NEAR_ABOVE

    def judged(self, transcript: Transcript) -> Transcript:
        """With the last step timed out if any took too long, however it then ended."""
        if self.budget.longest_call_seconds <= self.seconds:
            return transcript
        last = transcript[-1]
        trace = last.event.trace if isinstance(last.event, TimedOut) else ()
        too_slow = TimedOut(self.seconds, "call", trace, times_reference=self.multiple)
        return [*transcript[:-1], Observation(too_slow, last.printed)]
