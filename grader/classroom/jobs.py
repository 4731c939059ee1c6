"""Spreading submissions over the cores of this machine."""

import multiprocessing
import multiprocessing.util
import os
import signal
import sys
import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from multiprocessing.queues import SimpleQueue

import msgspec

from grader.classroom.cores import cores_to_pin, pin_to
from grader.classroom.head_start import HeadStart
from grader.grading.assignment import Assignment
from grader.grading.submission import Grader
from grader.model.cases import Code, Example, expressions
from grader.model.errors import GraderFault
from grader.model.results import Result
from grader.model.spec import Spec
from grader.model.submissions import Submission
from grader.run.runner import Runner
from grader.sandbox.base import Level

_BATCH_SUBMISSIONS = 8
_BATCH_BYTES = 1 << 20
_grader: Grader


def _runner_for(spec: Spec, level: Level) -> Runner:
    entries = (entry for objective in spec.objectives for entry in objective.entries)
    examples = (entry for entry in entries if isinstance(entry, Example))
    has_code = any(isinstance(part, Code) for e in examples for part in expressions(e.case.steps))
    return Runner(level, spec.packages, may_go_bare=not (spec.packages or has_code))


def _start_job(
    assignment: Assignment,
    level: Level,
    free_cores: "SimpleQueue[int] | None",
    head_start: HeadStart,
) -> None:
    global _grader
    runner = _runner_for(assignment.spec, level)
    core = free_cores.get() if free_cores else None
    if core is not None:
        pin_to(core)
    head_start.hand_over(core, runner.sandboxes)
    _grader = Grader(assignment, runner)
    multiprocessing.util.Finalize(None, runner.close, exitpriority=0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        try:
            # A sandbox's supervisor clears up by itself. To close one from this thread would only
            # make the job, which sees its worker killed, start another that nobody clears up.
            if level == "limits":
                runner.close()
        finally:
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


def _grade(submissions: list[Submission], language: str | None) -> bytes:
    """Their results as JSON, which crosses to the main process far sooner than a pickle."""
    return msgspec.json.encode([_grader.grade(submission, language) for submission in submissions])


def _results_of(done: Iterable[Future[bytes]]) -> Iterator[Result]:
    for future in done:
        yield from msgspec.json.decode(future.result(), type=list[Result])


def in_batches(submissions: Iterable[Submission], class_size: int) -> Iterator[list[Submission]]:
    """A few at a time, since each message between processes costs as much as a small program.

    They shrink towards the end of the class, so that no core is left with all the slow programs.
    """
    batch: list[Submission] = []
    size_bytes = 0
    for position, submission in enumerate(submissions):
        batch.append(submission)
        size_bytes += sum(map(len, submission.files.values()))
        most = min(class_size // 50, (class_size - position) // 4, _BATCH_SUBMISSIONS)
        if len(batch) >= most or size_bytes > _BATCH_BYTES:
            yield batch
            batch, size_bytes = [], 0
    if batch:
        yield batch


def grade_here(
    assignment: Assignment,
    level: Level,
    batches: Iterable[list[Submission]],
    language: str | None,
    jobs: int,
    head_start: HeadStart,
    at_the_end: ExitStack,
) -> Generator[Result, None, None]:
    """Results as they finish. Only a few submissions are in memory at a time.

    The jobs then clear up while the caller goes on, and are waited for `at_the_end`.
    """
    if jobs == 1:
        with _runner_for(assignment.spec, level) as runner:
            grader = Grader(assignment, runner)
            for batch in batches:
                for submission in batch:
                    yield grader.grade(submission, language)
        return
    pool = _start_pool(assignment, level, jobs, head_start)
    running: set[Future[bytes]] = set()
    try:
        for batch in batches:
            running.add(pool.submit(_grade, batch, language))
            if len(running) >= 3 * jobs:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from _results_of(done)
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from _results_of(done)
    except BrokenProcessPool:
        raise GraderFault("a grading process was killed; run this again to go on") from None
    finally:
        ending = threading.Thread(target=pool.shutdown, kwargs={"cancel_futures": True})
        ending.start()
        at_the_end.callback(ending.join)


def _start_pool(
    assignment: Assignment, level: Level, jobs: int, head_start: HeadStart
) -> ProcessPoolExecutor:
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    free_cores: SimpleQueue[int] | None = None
    if pinned := cores_to_pin(jobs):
        free_cores = context.SimpleQueue()
        for core in pinned:
            free_cores.put(core)
    return ProcessPoolExecutor(
        jobs, context, _start_job, (assignment, level, free_cores, head_start)
    )
