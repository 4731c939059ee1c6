"""Spreading submissions over the cores of this machine."""

import multiprocessing
import multiprocessing.util
import os
import signal
import sys
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool

from grader.grading.assignment import Assignment
from grader.grading.grader import Grader
from grader.model.errors import GraderFault
from grader.model.results import Result
from grader.model.submissions import Submission
from grader.run.workshop import Workshop
from grader.sandbox.base import Level

_grader: Grader


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _begin(assignment: Assignment, level: Level) -> None:
    global _grader
    workshop = Workshop(level, assignment.spec.packages)
    _grader = Grader(assignment, workshop)
    multiprocessing.util.Finalize(None, workshop.close, exitpriority=0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        try:
            workshop.close()
        finally:
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _grade(submission: Submission, language: str | None) -> Result:
    return _grader.grade(submission, language)


def grade_here(
    assignment: Assignment,
    level: Level,
    submissions: Iterable[Submission],
    language: str | None,
    jobs: int,
) -> Generator[Result, None, None]:
    """Results as they finish. Only a few submissions are in memory at a time."""
    if jobs == 1:
        with Workshop(level, assignment.spec.packages) as workshop:
            grader = Grader(assignment, workshop)
            yield from (grader.grade(submission, language) for submission in submissions)
        return
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _begin, (assignment, level))
    running: set[Future[Result]] = set()
    try:
        for submission in submissions:
            running.add(pool.submit(_grade, submission, language))
            if len(running) >= 4 * jobs:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except BrokenProcessPool:
        raise GraderFault("a grading process was killed; run this again to go on") from None
    finally:
        pool.shutdown(cancel_futures=True)
