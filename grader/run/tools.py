"""Running a language's compiler or reader in its sandbox."""

from collections.abc import Sequence

from grader.languages.base import Finished
from grader.model.errors import GraderFault
from grader.model.observations import Crashed, Event, TooMuchOutput
from grader.model.spec import Files
from grader.run.accidents import was_killed
from grader.run.meter import Budget, Meter
from grader.sandbox.base import Sandbox
from grader.storage.log import Log

BUILD_SECONDS = 60
BUILD_MEMORY_BYTES = 2 << 30
_BUILD_OUTPUT_BYTES = 8_000_000
# A build's limits are wide, and most builds end before their first sample.
_SAMPLE_SECONDS = 0.1
_log = Log(__name__)


class SandboxTools:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    def run(self, command: Sequence[str], files: Files, makes: Sequence[str] = ()) -> Finished:
        for _ in range(2):
            finished = self._run_once(command, files, makes)
            if finished.stopped or not was_killed(Crashed(finished.status)):
                return finished
            _log.info("%s was killed from outside", command[0])
        raise GraderFault(f"something on this machine killed {command[0]} twice")

    def _run_once(self, command: Sequence[str], files: Files, makes: Sequence[str]) -> Finished:
        process = self._sandbox.start(files, BUILD_MEMORY_BYTES, command)
        budget = Budget(BUILD_SECONDS, BUILD_SECONDS, BUILD_MEMORY_BYTES)
        meter = Meter(process, budget, _SAMPLE_SECONDS)
        output, errors = bytearray(), bytearray()
        stopped: Event | None = None
        while not stopped and (received := process.receive(_SAMPLE_SECONDS)) is not None:
            output += received[0]
            errors += received[1]
            if len(output) + len(errors) > _BUILD_OUTPUT_BYTES:
                stopped = TooMuchOutput(_BUILD_OUTPUT_BYTES)
            else:
                stopped = meter.broken_limit()
        status = process.stop(gently=not stopped)
        made = {name: data for name in makes if (data := self._sandbox.collect(name)) is not None}
        return Finished(
            status, output.decode(errors="replace"), errors.decode(errors="replace"), made, stopped
        )
