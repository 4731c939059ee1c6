"""Spreading submissions over the workers of a Dask cluster, which share no file system.

The assignment reaches each machine once, as a plugin, which Dask also gives to a worker that
joins later. Each task then carries a few submissions there, and their results back.
"""

import asyncio
import threading
import uuid
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from grader import sandbox
from grader.grading.assignment import Assignment
from grader.grading.submission import Grader
from grader.model.errors import GraderFault, InputError
from grader.model.results import Result
from grader.model.submissions import Submission
from grader.run.runner import Runner
from grader.sandbox.base import LEVELS, Level
from grader.version import edition

try:
    import distributed
except ImportError:
    raise InputError(
        "--scheduler needs Dask\n  help: in ARCHIE's clone, run `pip install '.[cluster]'`"
    ) from None

dask: Any = distributed
_CONNECT_SECONDS = 15
# Dask raises asyncio's, which before Python 3.11 is a class of its own.
_TIMEOUTS = (TimeoutError, asyncio.TimeoutError)


def _why_unfit(ours: str, level: Level) -> str:
    """Why the machine that runs this must not grade, if it must not."""
    if edition() != ours:
        return f"it has {edition()}, and this run has {ours}"
    if LEVELS.index(sandbox.strongest()) > LEVELS.index(level):
        return f"its sandbox is weaker than {level}. {sandbox.shortfall()}"
    return ""


class _GradingPlugin(dask.WorkerPlugin):  # type: ignore[misc]
    """One run's place on one Dask worker, with a grader for each of its threads."""

    def __init__(self, assignment: Assignment, level: Level, language: str | None) -> None:
        self.assignment = msgspec.json.encode(assignment)
        self.level = level
        self.language = language
        self.edition = edition()
        self.graders: dict[int, Grader] = {}

    def grade(self, submissions: list[Submission]) -> list[Result]:
        thread = threading.get_ident()
        if thread not in self.graders:
            if reason := _why_unfit(self.edition, self.level):
                raise _refusal({dask.get_worker().address: reason})
            assignment = msgspec.json.decode(self.assignment, type=Assignment)
            runner = Runner(sandbox.strongest(), assignment.spec.packages)
            self.graders[thread] = Grader(assignment, runner)
        return [self.graders[thread].grade(each, self.language) for each in submissions]

    def teardown(self, worker: object) -> None:
        for grader in self.graders.values():
            grader.runner.close()


def _grade(run: str, submissions: bytes) -> bytes:
    plugin = dask.get_worker().plugins[run]
    found = plugin.grade(msgspec.json.decode(submissions, type=list[Submission]))
    return msgspec.json.encode(found)


def _refusal(reasons: dict[str, str]) -> InputError:
    lines = [f"I refuse the worker at {address}: {why}" for address, why in sorted(reasons.items())]
    return InputError("\n".join([*lines, "  help: mend or stop it, and run this again to go on"]))


def grade_on_cluster(
    assignment: Assignment,
    level: Level,
    batches: Iterable[list[Submission]],
    language: str | None,
    address: str,
) -> Generator[Result, None, None]:
    """Results as they finish. No worker's sandbox is weaker than `level`."""
    with _connect(address) as client:
        _wait_for_a_worker(client, address)
        _refuse_unfit_workers(client, level)
        run = f"archie-{uuid.uuid4().hex}"
        client.register_plugin(_GradingPlugin(assignment, level, language), name=run)
        try:
            yield from _results(client, run, iter(batches))
        except (dask.KilledWorker, dask.CancelledError) as error:
            raise GraderFault(f"the cluster failed ({error}); run this again to go on") from None
        finally:
            with suppress(Exception):
                client.unregister_worker_plugin(run)


def _connect(address: str) -> Any:
    try:
        return dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, *_TIMEOUTS) as error:
        help = "give the address that `dask scheduler` printed"
        raise InputError(
            f"I cannot reach a scheduler at {address}: {error}\n  help: {help}"
        ) from None


def _wait_for_a_worker(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except _TIMEOUTS:
        help = f"start some with `dask worker {address}`"
        raise InputError(f"the scheduler has no workers\n  help: {help}") from None


def _refuse_unfit_workers(client: Any, level: Level) -> None:
    answers = client.run(_why_unfit, edition(), level, on_error="return")
    reasons = {
        worker: why if isinstance(why, str) else f"it lacks this ARCHIE ({why!r})"
        for worker, why in answers.items()
        if why
    }
    if reasons:
        raise _refusal(reasons)


def _results(client: Any, run: str, batches: Iterator[list[Submission]]) -> Iterator[Result]:
    running = dask.as_completed(loop=client.loop, with_results=True)
    window = 4 * sum(client.nthreads().values())
    while True:
        while running.count() < window and (batch := next(batches, None)):
            running.add(client.submit(_grade, run, msgspec.json.encode(batch), pure=False))
        if running.is_empty():
            return
        yield from msgspec.json.decode(next(running)[1], type=list[Result])
