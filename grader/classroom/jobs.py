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
from contextlib import suppress
from multiprocessing.queues import SimpleQueue

from grader.grading.assignment import Assignment
from grader.grading.submission import Grader
from grader.model.errors import GraderFault
from grader.model.results import Result
from grader.model.submissions import Submission
from grader.run.runner import Runner
from grader.sandbox.base import Level

_PARCEL_BYTES = 1 << 20
_grader: Grader


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _settle(free_cores: "SimpleQueue[int]") -> None:
    """A job and its workers take turns, so on one core they keep its caches and wake no other.
    As batch work, the job is not woken for every reply while its worker has more to say."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setaffinity(0, {free_cores.get()})
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _begin(assignment: Assignment, level: Level, free_cores: "SimpleQueue[int] | None") -> None:
    global _grader
    if free_cores:
        _settle(free_cores)
    runner = Runner(level, assignment.spec.packages)
    _grader = Grader(assignment, runner)
    multiprocessing.util.Finalize(None, runner.close, exitpriority=0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        try:
            runner.close()
        finally:
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _grade(submissions: list[Submission], language: str | None) -> list[Result]:
    return [_grader.grade(submission, language) for submission in submissions]


def in_parcels(submissions: Iterable[Submission], most: int) -> Iterator[list[Submission]]:
    """A few at a time, since each message between processes costs as much as a small program."""
    parcel: list[Submission] = []
    size_bytes = 0
    for submission in submissions:
        parcel.append(submission)
        size_bytes += sum(map(len, submission.files.values()))
        if len(parcel) >= most or size_bytes > _PARCEL_BYTES:
            yield parcel
            parcel, size_bytes = [], 0
    if parcel:
        yield parcel


def grade_here(
    assignment: Assignment,
    level: Level,
    parcels: Iterable[list[Submission]],
    language: str | None,
    jobs: int,
) -> Generator[Result, None, None]:
    """Results as they finish. Only a few submissions are in memory at a time."""
    if jobs == 1:
        with Runner(level, assignment.spec.packages) as runner:
            grader = Grader(assignment, runner)
            yield from (
                grader.grade(submission, language) for parcel in parcels for submission in parcel
            )
        return
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    free_cores: SimpleQueue[int] | None = None
    if sys.platform == "linux" and jobs == cores():
        free_cores = context.SimpleQueue()
        for core in os.sched_getaffinity(0):
            free_cores.put(core)
    pool = ProcessPoolExecutor(jobs, context, _begin, (assignment, level, free_cores))
    running: set[Future[list[Result]]] = set()
    try:
        for parcel in parcels:
            running.add(pool.submit(_grade, parcel, language))
            if len(running) >= 3 * jobs:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (result for future in done for result in future.result())
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (result for future in done for result in future.result())
    except BrokenProcessPool:
        raise GraderFault("a grading process was killed; run this again to go on") from None
    finally:
        pool.shutdown(cancel_futures=True)
