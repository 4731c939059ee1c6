"""This machine's cores, and keeping a job to one of them."""

import os
import sys
from contextlib import suppress


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def cores_to_pin(jobs: int) -> list[int]:
    """One for each job, if the jobs are to fill the machine. Otherwise none."""
    is_full = jobs > 1 and jobs == cores()
    return sorted(os.sched_getaffinity(0)) if sys.platform == "linux" and is_full else []


def pin_to(core: int) -> None:
    """A job and its workers take turns, so on one core they keep its caches and wake no other.
    As batch work, the job is not woken for every reply while its worker has more to say."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setaffinity(0, {core})
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
