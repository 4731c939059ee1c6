"""Running cases from a fresh load, while the worker records their steps."""

import msgspec

from grader.model.cases import Constant, Step, needs_own_folder
from grader.model.observations import Observation
from grader.model.spec import Limits
from grader.model.traces import RecordCases, Recording
from grader.run.batch import Batch
from grader.run.meter import Budget
from grader.run.program import Program
from grader.run.runner import Runner

# The recording is one more reply, so it is waited for as that of one more case.
_FOR_THE_RECORDING = (Step(Constant(None)),)
_SPARE_SECONDS = 0.3
_SPARE_SECONDS_FOR_A_FRAMEWORK = 2


def record(
    runner: Runner, program: Program, request: RecordCases, limits: Limits, *, only_programs: bool
) -> tuple[Recording, Observation | None] | None:
    """The recording and how the last step ended, if it did. None if the worker was lost first."""
    cases = (*request.cases, _FOR_THE_RECORDING)
    batch = Batch(cases, msgspec.json.encode(request), only_programs, has_programs=False)
    seconds = request.seconds + (
        _SPARE_SECONDS_FOR_A_FRAMEWORK if program.suite else _SPARE_SECONDS
    )
    budget = Budget(seconds, seconds, limits.memory_bytes)
    last = None
    # The files of a case must meet no other case, before it or after.
    is_apart = any(map(needs_own_folder, request.cases))
    if is_apart:
        runner.stop_workers()
    transcripts = list(runner.run(program, batch, limits, budget))
    if is_apart:
        runner.stop_workers()
    for transcript in transcripts:
        for observation in transcript:
            if isinstance(observation.event, Recording):
                return observation.event, last
            last = observation
    return None
