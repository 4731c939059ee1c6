"""The Python worker's host, in the interpreter that runs students' programs in a browser.

It uses the standard library alone. `prepare` runs once, and `scripts/interpreter.js` then keeps a
copy of the memory. Each process begins from that copy, as a fork of the warm server would.

A program that reaches for what no browser has is ended at once, with a note of what it needed. An
exception would not do, since the program would then be blamed for it.
"""

import gc
import importlib
import json
import marshal
import os
import runpy
import sys
import zipimport
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import CodeType
from typing import Any, NoReturn

_LACKS_FILE = "/tmp/lacks"
_COMPILED_FOLDER = "/compiled"
_LACKING_FUNCTIONS = {
    "threads": ["_thread.start_new_thread", "threading._start_joinable_thread"],
    "another process": ["os.fork", "os.system", "os.popen"],
    "an event loop": ["asyncio.run", "asyncio.get_event_loop", "asyncio.new_event_loop"],
    "a timer": ["signal.alarm", "signal.setitimer"],
}
# Where marks are given, these are missing too.
_MISSING_EVERYWHERE = {"msvcrt", "nt", "tkinter", "turtle", "winreg", "winsound"}

_packages: list[str] = []
_responder: Any = None


def prepare(worker_start: str) -> None:
    _hide_the_browser()
    _keep_compiled_modules()
    # A real timer would fire between requests. The web worker sends the worker's ticks instead.
    signals = importlib.import_module("_signal")
    vars(signals).update(setitimer=lambda *_: None, siginterrupt=lambda *_: None)
    vars(signals).setdefault("alarm", lambda _: 0)
    runpy.run_path(worker_start)["warm"]([""])
    _mark_what_is_lacking()
    gc.collect()
    gc.freeze()  # Or each load would have the collector walk the whole library.


def begin(packages: bytes) -> None:
    _packages.extend(json.loads(packages))


def receive(line: bytes) -> None:
    global _responder
    if _responder:
        _responder.answer(line)
    else:
        _responder = sys.modules["archie_worker.serving"].greet(line)


def _hide_the_browser() -> None:
    """A program should find the standard library, as it will when it is marked."""
    standard = ("_frozen_importlib", "_frozen_importlib_external")
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder.__module__ in standard]
    sys.path[:] = [folder for folder in sys.path if folder.startswith("/lib/")]
    for name in ("js", "pyodide_js"):
        sys.modules.pop(name, None)


def _keep_compiled_modules() -> None:
    """The library comes as source, which each process would compile again. Files outlast one."""
    compile_source = vars(zipimport)["_compile_source"]
    os.mkdir(_COMPILED_FOLDER)

    def compile_once(path: str, source: bytes) -> CodeType:
        kept = os.path.join(_COMPILED_FOLDER, path.replace("/", "-"))
        with suppress(OSError, EOFError), open(kept, "rb") as stored:
            known: CodeType = marshal.loads(stored.read())
            return known
        code: CodeType = compile_source(path, source)
        with suppress(OSError), open(kept, "wb") as file:
            file.write(marshal.dumps(code))
        return code

    vars(zipimport)["_compile_source"] = compile_once
    sys.dont_write_bytecode = False


def _mark_what_is_lacking() -> None:
    for lack, functions in _LACKING_FUNCTIONS.items():
        for function in functions:
            module, _, name = function.rpartition(".")
            setattr(importlib.import_module(module), name, _stand_in(lack))
    importlib.import_module("subprocess").Popen.__init__ = _stand_in("another process")
    sys.meta_path.append(_LackFinder())


def _stand_in(lack: str) -> Callable[..., NoReturn]:
    return lambda *_, **__: _end_for_lack_of(lack)


def _end_for_lack_of(lack: str) -> NoReturn:
    with open(_LACKS_FILE, "w", encoding="utf-8") as note:
        note.write(lack)
    os._exit(0)


class _LackFinder:
    """It is asked only for a module that was not found."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        importer = sys.modules["archie_worker.importing"]._importer()
        is_for_student = sys.modules["archie_worker.errors"].is_students(importer)
        # The library does without most modules that it cannot find, but not this one.
        if name == "_multiprocessing":
            _end_for_lack_of("another process")
        if is_for_student and path is None and _may_be_there_for_staff(name):
            _end_for_lack_of(f"the module {name}")


def _may_be_there_for_staff(module: str) -> bool:
    if module in sys.stdlib_module_names:
        return module not in _MISSING_EVERYWHERE
    # A package may bring modules of any name.
    return any(package not in sys.stdlib_module_names for package in _packages)
