"""Limits on memory and recursion, set so that our own needs are not charged to the program."""

from __future__ import annotations

import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

try:
    resource: Any = __import__("resource")
except ImportError:
    resource = None  # The runner also watches memory from outside.

USUAL_RECURSION_LIMIT = 1000
_OUR_FRAMES = 20
_LARGEST_RECURSION_LIMIT = 2**31 - 1
_USUAL_STACK_BYTES = 8 << 20
_ALL_STACKS_BYTES = 2 << 30
_SMALL_GROWTH_BYTES = 8 << 20

_set_recursion_limit = sys.setrecursionlimit
_get_recursion_limit = sys.getrecursionlimit
_set_resource_limit: Any = resource and resource.setrlimit
_runtime_bytes = 0
_allowed_bytes = 0
_starting_peak_bytes = 0


def install() -> None:
    """Before `threading` is imported, since it keeps its own names for these functions."""
    sys.setrecursionlimit = set_recursion_limit
    sys.getrecursionlimit = recursion_limit
    for name in ("start_new_thread", "start_joinable_thread"):
        if name in vars(_thread):
            setattr(_thread, name, _with_room_for_a_stack(getattr(_thread, name)))
    if resource:
        resource.setrlimit = _setrlimit


def set_recursion_limit(limit: int, /) -> None:
    if isinstance(limit, int) and 0 < limit <= _LARGEST_RECURSION_LIMIT:
        limit = min(limit + _OUR_FRAMES, _LARGEST_RECURSION_LIMIT)
    _set_recursion_limit(limit)


def recursion_limit() -> int:
    return _get_recursion_limit() - _OUR_FRAMES


def _setrlimit(kind: int, limits: tuple[int, int], /) -> None:
    # Asking for a larger stack is a common opening line. It works at home, so it must not fail.
    if kind != resource.RLIMIT_STACK:
        _set_resource_limit(kind, limits)


def measure_runtime() -> None:
    global _runtime_bytes
    try:
        with open("/proc/self/statm", "rb") as sizes:
            _runtime_bytes = int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    except (OSError, AttributeError):  # Wine has a /proc, but no sysconf.
        pass


def limit_memory(memory_bytes: int) -> None:
    """Make one huge allocation fail at once."""
    global _allowed_bytes, _starting_peak_bytes
    if not resource:
        return
    _starting_peak_bytes = _peak_bytes()
    if not _runtime_bytes:
        return
    allowed_bytes = _runtime_bytes + memory_bytes
    try:
        _set_resource_limit(resource.RLIMIT_AS, (allowed_bytes, allowed_bytes + _ALL_STACKS_BYTES))
    except (ValueError, OSError):
        return
    _allowed_bytes = allowed_bytes


def has_grown() -> bool:
    """Whether the program has used so much memory that what is left of it could matter."""
    return bool(resource) and _peak_bytes() - _starting_peak_bytes > _SMALL_GROWTH_BYTES


def _peak_bytes() -> int:
    peak: int = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def _with_room_for_a_stack(start: Callable[..., Any]) -> Callable[..., Any]:
    def start_thread(*arguments: Any, **keywords: Any) -> Any:
        if _allowed_bytes:
            _make_room_for_a_stack()
        return start(*arguments, **keywords)

    return start_thread


def _make_room_for_a_stack() -> None:
    """A stack takes address space at once, but memory only as it fills, which the runner sees."""
    chosen_bytes = _thread.stack_size()
    _thread.stack_size(chosen_bytes)  # Asking for the size also clears it.
    stack_bytes = chosen_bytes or _USUAL_STACK_BYTES
    if stack_bytes > _ALL_STACKS_BYTES:
        raise MemoryError
    # Besides the new thread, one may have ended and not yet given its stack back.
    stacks = _thread._count() + 2
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    wanted = min(_allowed_bytes + stacks * stack_bytes, hard)
    if wanted > soft:
        _set_resource_limit(resource.RLIMIT_AS, (wanted, hard))
