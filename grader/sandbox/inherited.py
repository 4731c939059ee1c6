"""The settings that a process inherits on POSIX, which must not carry the host's choices to a mark.

Programs get stated resource limits, default signals and one umask. A hard limit of the host's
cannot be raised, so where it is below what programs are promised, `shortage` says so.
"""

import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress

from grader.sandbox.base import MAX_PROCESSES, STACK_BYTES

_UNLIMITED = resource.RLIM_INFINITY
# ARCHIE has its own ways to limit these, so the host's soft limits would only get in first.
_RAISED = ("RLIMIT_AS", "RLIMIT_DATA", "RLIMIT_CPU", "RLIMIT_FSIZE", "RLIMIT_NPROC")
_RUNTIME_BYTES = 2**30
"""Address space for a language's runtime, beside a program's own memory."""
_MIN_CPU_SECONDS = 60
"""As long as a compiler may take."""


def reset(limits: dict[str, int]) -> Callable[[], None] | None:
    """What a child must do between fork and exec, to have these `limits` and none of the host's.

    None if there is nothing to do, which lets `subprocess` use a cheaper way to start it.
    """
    changes = _limit_changes(limits)
    ignored = _ignored_signals()
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    if not (changes or ignored or blocked):
        return None

    def apply() -> None:
        # Another thread may have held a lock at the fork, so this makes only system calls.
        for kind, values in changes.items():
            # macOS refuses some values that its own hard limits admit.
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, values)
        for number in ignored:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])

    return apply


def _limit_changes(limits: dict[str, int]) -> dict[int, tuple[int, int]]:
    changes = {}
    for name in (*_RAISED, *limits):
        kind = getattr(resource, name)
        soft, hard = resource.getrlimit(kind)
        value = hard
        if name in limits and not _is_below(kind, limits[name]):
            value = limits[name]
        if (soft, hard) != (value, value):
            changes[kind] = (value, value)
    return changes


def _ignored_signals() -> list[int]:
    # Python itself ignores these two, and `subprocess` restores them.
    numbers = set(range(1, signal.NSIG)) - {signal.SIGPIPE, signal.SIGXFSZ}
    return [number for number in numbers if signal.getsignal(number) == signal.SIG_IGN]


def shortage(*, memory_bytes: int, file_bytes: int, open_files: int, was_killed: bool) -> str:
    """Which hard limit of the host's is below what a program was promised, if any is.

    `was_killed` says that a program was ended by a signal that ARCHIE did not send.
    """
    # A collector may need room for two copies of what a program holds.
    address_bytes = _RUNTIME_BYTES + 2 * memory_bytes
    promises = (
        (resource.RLIMIT_STACK, STACK_BYTES, "the stack", "-s"),
        (resource.RLIMIT_AS, address_bytes, "address space", "-v"),
        (resource.RLIMIT_DATA, address_bytes, "data", "-d"),
        (resource.RLIMIT_FSIZE, file_bytes, "the size of a file", "-f"),
    )
    for kind, needed_bytes, subject, option in promises:
        if _is_below(kind, needed_bytes):
            has, needs = f"{_hard_limit(kind) >> 20} MB", f"{needed_bytes >> 20} MB"
            return _too_low(subject, has, needs, option)
    if _is_below(resource.RLIMIT_NOFILE, open_files):
        return _too_low("open files", _hard_limit(resource.RLIMIT_NOFILE), open_files, "-n")
    cpu_seconds = _hard_limit(resource.RLIMIT_CPU)
    # A worker's time adds up over its calls, so it can reach any limit, and is then killed.
    if cpu_seconds != _UNLIMITED and (was_killed or cpu_seconds < _MIN_CPU_SECONDS):
        return _too_low("CPU time", f"{cpu_seconds} seconds", "more", "-t")
    return ""


def process_shortage(*, shares_our_uid: bool) -> str:
    """As `shortage`, for the limit on processes, which counts all the threads of one user."""
    needed = MAX_PROCESSES + 1  # The server counts too.
    if shares_our_uid:
        if os.geteuid() == 0 or not _is_below(resource.RLIMIT_NPROC, needed + _all_threads()):
            return ""
        needed += _our_threads()
    if _is_below(resource.RLIMIT_NPROC, needed):
        return _too_low("processes", _hard_limit(resource.RLIMIT_NPROC), needed, "-u")
    return ""


def _all_threads() -> int:
    """A quick bound on `_our_threads`."""
    try:
        return running_threads()
    except OSError:
        return _our_threads()


def running_threads() -> int:
    """Of all users. It needs Linux."""
    with open("/proc/loadavg") as load:
        return int(load.read().split()[3].partition("/")[2])


def _our_threads() -> int:
    import psutil

    total = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError, SystemError):
            if process.uids().real == os.getuid():
                # macOS counts only processes against the limit.
                total += process.num_threads() if psutil.LINUX else 1
    return total


def _hard_limit(kind: int) -> int:
    return resource.getrlimit(kind)[1]


def _is_below(kind: int, needed: int) -> bool:
    hard = _hard_limit(kind)
    return hard != _UNLIMITED and hard < needed


def _too_low(subject: str, has: object, needs: object, option: str) -> str:
    return (
        f"this machine limits {subject} to {has}, and programs need {needs}; "
        f"raise the limit that `ulimit -H {option}` shows"
    )
