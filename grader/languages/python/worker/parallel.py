"""Keeping `multiprocessing` working inside the sandbox."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_CORES = 8
_SEMAPHORE_BYTES = 64


def count_fewer_cores() -> None:
    """A pool starts one process a core, which on a large machine would pass the cap."""
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name) and (getattr(os, name)() or 1) > _MOST_CORES:
            setattr(os, name, lambda: _MOST_CORES)


def adapt_multiprocessing(package: Any) -> None:
    if sys.platform != "linux":
        return
    # Since Python 3.14 the default is a fork server, which needs a socket that Landlock refuses.
    package.context._default_context._default_context = package.get_context("fork")
    try:
        os.close(os.open("/dev/shm", os.O_RDONLY))
    except OSError:
        _do_without_shm()


def _do_without_shm() -> None:
    """Landlock cannot give a program its own /dev/shm, where named semaphores live."""
    import ctypes
    import mmap

    heap: Any = __import__("multiprocessing.heap").heap
    heap.Arena._dir_candidates = []
    native: Any = __import__("_multiprocessing")
    named, pages = native.SemLock, []

    def unnamed(kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
        pages.append(page := mmap.mmap(-1, _SEMAPHORE_BYTES))
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
        return named._rebuild(address, kind, most, None)

    vars(unnamed).update(SEM_VALUE_MAX=named.SEM_VALUE_MAX, _rebuild=named._rebuild)
    native.SemLock = unnamed
