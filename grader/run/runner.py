"""Run these cases on this program under these limits.

The runner alone starts, reuses and ends workers, so all of ARCHIE has one policy for accidents:

- A top-level form that costs its worker is left out of later loads under the same limits, so that
  the definitions around it still count.
- An accident that the host may have caused, such as a kill from outside, is tried once more in a
  new worker, which first repeats all that the old one had done since its load.
- A load that goes wrong in a worker that earlier cases have used is tried in a new one.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from grader.languages.base import Built, Language
from grader.model.cases import Steps
from grader.model.errors import GraderFault
from grader.model.observations import Crashed, DoesNotLoad, Load
from grader.model.spec import Limits
from grader.model.suites import Suite
from grader.run.accidents import host_may_have_caused
from grader.run.batch import Batch
from grader.run.expected import AsExpected
from grader.run.meter import Budget
from grader.run.program import LoadMode, LoadRecord, Program, Unloadable
from grader.run.sandboxes import SandboxPool
from grader.run.tools import SandboxTools
from grader.run.worker import LoadAttempt, Transcript, Worker
from grader.sandbox.base import Level, Sandbox
from grader.storage.log import Log

_SKIPS_BEFORE_ONLY_DEFINITIONS = 2
_MAX_SKIPS = 8
_MAX_WARNINGS = 10
_log = Log(__name__)


class Runner:
    """It keeps one worker for each language, which the next program in that language replaces.

    Each method that runs a program raises Unloadable if it cannot be loaded. If it
    `may_go_bare`, no step uses a library, and there are programs enough to pay for two runtimes.
    """

    def __init__(
        self, level: Level, packages: tuple[str, ...] = (), *, may_go_bare: bool = False
    ) -> None:
        self.level = level
        self._may_go_bare = may_go_bare
        self.sandboxes = SandboxPool(level, packages)
        self._workers: dict[str, Worker] = {}

    @classmethod
    def using(cls, sandboxes: SandboxPool) -> "Runner":
        runner = cls(sandboxes.level, sandboxes.packages)
        runner.sandboxes = sandboxes
        return runner

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End everything. The runner can still be used, and then starts afresh."""
        self._workers.clear()
        self.sandboxes.close()

    def stop_workers(self) -> None:
        while self._workers:
            self._workers.popitem()[1].stop(gently=True)

    def is_running(self, program: Program) -> bool:
        """Whether the program's worker has outlived its last case."""
        worker = self._workers.get(program.language.name)
        return worker is not None and worker.program is program and worker.is_alive

    def without_fatal_form(self, program: Program, limits: Limits) -> Program | None:
        """If a form between a suite's tests has just cost its worker, the program without that.

        It is a copy, since whether the form ends may depend on which tests ran before it.
        """
        worker = self._workers.get(program.language.name)
        position = worker.ended_in if worker and worker.program is program else None
        mode = LoadMode.under(limits, only_compile=False)
        record = program.loads.get(mode, LoadRecord())
        if position is None or position in record.skip or len(record.skip) >= _MAX_SKIPS:
            return None
        other = program.apart()
        other.loads[mode] = replace(record, skip=(*record.skip, position))
        return other

    def tools(self, language: Language, suite: Suite | None = None) -> SandboxTools:
        self._stop_worker(language)
        return SandboxTools(self._sandbox(language, suite, is_bare=not suite))

    def _sandbox(self, language: Language, suite: Suite | None, *, is_bare: bool) -> Sandbox:
        if is_bare and self._may_go_bare:
            return self.sandboxes.get_bare(language.name)
        return self.sandboxes.get(language.name, suite)

    def check_host(self) -> None:
        """Raise GraderFault if the host could not give a program all that its limits promise."""
        if shortage := self.sandboxes.shortage():
            raise GraderFault(shortage)

    def check_compiles(self, program: Program, limits: Limits) -> None:
        """Run none of it. Loading may be a language's dearest work, so it is not done twice."""
        modes = [LoadMode.under(limits, only_compile=choice) for choice in (True, False)]
        if not any(program.loads.get(mode, LoadRecord()).has_loaded for mode in modes):
            self._load(program, modes[0], None)

    def load(self, program: Program, limits: Limits, *, only_compile: bool = False) -> None:
        """Load it afresh now, so that a run which need not be `fresh` can be timed by itself."""
        self._load(program, LoadMode.under(limits, only_compile=only_compile), None)

    def run(
        self,
        program: Program,
        batch: Batch,
        limits: Limits,
        budget: Budget | None = None,
        *,
        fresh: bool = True,
    ) -> Iterator[Transcript]:
        """A transcript for each case, up to one that costs the worker.

        The program is loaded under `limits`, and its calls draw on `budget`, which is theirs by
        default. Unless they must be `fresh`, the cases meet what the last ones left. Leaving the
        iteration early costs the worker too.
        """
        plain = replace(batch, expected=None, holding=None)
        for answer in self.run_expecting(program, plain, limits, budget, fresh=fresh):
            assert not isinstance(answer, AsExpected)
            yield answer

    def run_expecting(
        self, program: Program, batch: Batch, limits: Limits, budget: Budget | None, *, fresh: bool
    ) -> Iterator[Transcript | AsExpected]:
        """As `run`, but cases that give the batch's `expected` replies may only be counted."""
        budget = budget or Budget.under(limits, batch.calls)
        if batch.holding and not self._may_hold(program):
            batch = replace(batch, holding=None)
        if batch.has_files:
            yield from self._run_apart(program, batch, limits, budget)
            return
        if not batch.has_programs or self._build(program).reloads:
            yield from self._run_batch(program, batch, limits, budget, fresh)
            return
        # A run of a whole program must not meet what the last one left in its process.
        for steps in batch.cases:
            yield from self._run_batch(program, Batch.of_adapted([steps]), limits, budget, True)
            if not self.is_running(program):
                return

    def run_cases(
        self, program: Program, cases: Sequence[Steps], limits: Limits, budget: Budget | None = None
    ) -> list[Transcript]:
        """As `run` from a fresh load, for cases that are run only once."""
        batch = Batch.of(cases, program.language, program.interface)
        return list(self.run(program, batch, limits, budget))

    def run_all(
        self, program: Program, cases: Sequence[Steps], limits: Limits, *, fresh: bool = True
    ) -> Generator[Transcript, None, None]:
        """A transcript for every case. After an accident, the rest get a new worker and budget."""
        done = 0
        while done < len(cases):
            batch = Batch.of(cases[done:], program.language, program.interface)
            for transcript in self.run(program, batch, limits, fresh=fresh):
                done += 1
                yield transcript

    def _may_hold(self, program: Program) -> bool:
        # With limits only, what a worker writes on its two streams may arrive out of order.
        return self.level != "limits" and self._build(program).holds

    def _run_apart(
        self, program: Program, batch: Batch, limits: Limits, budget: Budget
    ) -> Iterator[Transcript | AsExpected]:
        """Each case has a new worker, and so a folder that no other case has touched or will."""
        self._stop_worker(program.language)
        for steps in batch.cases:
            alone = Batch.of_adapted([steps])
            [transcript] = self._run_batch(program, alone, limits, budget, True)
            has_survived = self.is_running(program)
            self._stop_worker(program.language)
            yield transcript
            if not has_survived:
                return

    def _run_batch(
        self, program: Program, batch: Batch, limits: Limits, budget: Budget, fresh: bool
    ) -> Iterator[Transcript | AsExpected]:
        mode = LoadMode.under(limits, only_compile=batch.only_programs)
        worker = None if fresh else self._still_loaded(program, mode)
        if worker and not worker.run_ahead(batch, None):
            worker = self._restore(worker, worker.history)
        if worker:
            worker.send(batch)
        else:
            worker = self._load(program, mode, batch)
        before_case = budget.spent_seconds, budget.close_to
        done = 0
        for answer in worker.transcripts(batch, budget):
            if isinstance(answer, AsExpected):
                done += answer.cases
            elif host_may_have_caused(answer[-1].event) and (
                again := self._restore(worker, worker.history[:-1])
            ):
                budget.spent_seconds, budget.close_to = before_case
                rest = Batch.of_adapted(batch.cases[done:])
                again.send(rest)
                yield from again.transcripts(rest, budget)
                return
            else:
                done += 1
            before_case = budget.spent_seconds, budget.close_to
            yield answer

    def _restore(self, lost: Worker, cases: list[Steps]) -> Worker | None:
        """A new worker that stands where a lost one stood after these cases, if it can."""
        _log.info("starting a new worker for %s, to try a case again", lost.program.file)
        assert lost.mode
        lost.stop()
        earlier = Batch.of_adapted(cases)
        worker = self._load(lost.program, lost.mode, earlier)
        budget = Budget(lost.mode.form_seconds, math.inf, lost.memory_bytes)
        for _ in worker.transcripts(earlier, budget):
            pass
        return worker if worker.is_alive else None

    def _still_loaded(self, program: Program, mode: LoadMode) -> Worker | None:
        if not self.is_running(program):
            return None
        worker = self._workers[program.language.name]
        if worker.is_ahead:
            return None
        # A full load serves where compiling would have been enough.
        return worker if worker.mode in (mode, replace(mode, only_compile=False)) else None

    def _load(self, program: Program, mode: LoadMode, then: Batch | None) -> Worker:
        """A worker that has loaded the program afresh, and has been sent the batch `then`."""
        record = program.loads.get(mode, LoadRecord())
        may_try_again = True
        while not record.failure:
            worker = self._worker_for(program, mode.memory_bytes)
            only_definitions = len(record.skip) >= _SKIPS_BEFORE_ONLY_DEFINITIONS
            suite = program.suite.file if program.suite else ""
            request = Load(program.file, record.skip, only_definitions, mode.only_compile, suite)
            if then and not worker.run_ahead(then, request):
                continue
            attempt = worker.load(mode, request, then)
            if attempt.accident and worker.is_used:
                continue
            if attempt.accident and may_try_again and host_may_have_caused(attempt.accident):
                _log.info("loading %s again, in case the host broke it off", program.file)
                may_try_again = False
                continue
            record = program.loads[mode] = _after(attempt, record)
            if not attempt.accident:
                return worker
            may_try_again = True
        if isinstance(record.failure, DoesNotLoad):
            program.loads[replace(mode, only_compile=True)] = record
        raise Unloadable(record.failure)

    def _worker_for(self, program: Program, memory_bytes: int) -> Worker:
        """A worker that can give the program a fresh load."""
        built, language = self._build(program), program.language
        if self.is_running(program):
            worker = self._workers[language.name]
            if worker.memory_bytes == memory_bytes and (built.reloads or not worker.mode):
                return worker
        self._stop_worker(language)
        for _ in range(2):
            sandbox = self._sandbox(language, program.suite, is_bare=built.is_bare)
            process = sandbox.start(built.files, memory_bytes, built.command)
            worker = self._workers[language.name] = Worker(program, process, memory_bytes)
            accident = worker.greet()
            if not accident:
                return worker
            if not host_may_have_caused(accident):
                break
        if built.command:
            # A compiled program has its ways of running before our code does.
            raise Unloadable(accident if isinstance(accident, Crashed) else Crashed(None))
        last_words = accident.errors.strip() if isinstance(accident, Crashed) else ""
        raise GraderFault(f"a {language.title} worker did not start: {last_words or accident}")

    def _build(self, program: Program) -> Built:
        if program.built is None:
            files, file = program.files, program.file
            tools = self.tools(program.language, program.suite)
            if program.suite:
                program.built = program.suites.build(files, file, program.suite, tools)
            else:
                program.built = program.language.build(files, file, program.interface, tools)
        if isinstance(program.built, DoesNotLoad):
            raise Unloadable(program.built)
        return program.built

    def _stop_worker(self, language: Language) -> None:
        if worker := self._workers.pop(language.name, None):
            worker.stop(gently=True)


def _after(attempt: LoadAttempt, record: LoadRecord) -> LoadRecord:
    if record.has_loaded and not (attempt.accident or attempt.warnings):
        return record
    warnings = [*record.warnings, *attempt.warnings]
    if not attempt.accident:
        record = replace(record, has_loaded=True)
    elif attempt.position is None:
        record = replace(record, failure=attempt.accident)
    else:
        warnings.append(attempt.accident)
        skip = (*record.skip, attempt.position)
        failure = attempt.accident if len(skip) > _MAX_SKIPS else None
        record = replace(record, skip=skip, failure=failure)
    return replace(record, warnings=tuple(islice(dict.fromkeys(warnings), _MAX_WARNINGS)))
