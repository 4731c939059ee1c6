"""The file that is being graded: loaded as a module for calls, or run as a program."""

from __future__ import annotations

import builtins
import gc
import json
import os
import sys

from . import errors, importing, ipython, limits
from .running import TolerantRun, run_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_OUR_MAIN = sys.modules["__main__"]


class MainFile:
    """It is compiled once, and run as often as it is loaded afresh. `names` are its globals."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.file = importing.compiled(name)
        self.names: dict[str, Any] = {}
        importing.uncover_own_modules(name)
        if self.file.is_notebook:
            ipython.install()

    def compile(self, *, as_a_whole: bool) -> None:
        if as_a_whole:
            self.file.codes()
        else:
            self.file.statements()

    def unload(self) -> None:
        if self.names:
            self.names.clear()
            if not limits.resource:
                gc.collect()  # Here `has_grown` cannot tell whether much is left.
        importing.take_own_modules()
        errors.forget_failed_imports()
        sys.modules["__main__"] = _OUR_MAIN

    def load(self, skip: list[int], only_definitions: bool, reply: Callable[[str], None]) -> None:
        name = self.name.removesuffix(".py").replace("/", ".")
        if name in sys.stdlib_module_names:
            name += "_"  # A `random.py` or `queue.py` should not hide that module from the library.
        self.names = self._new_module(name)
        importing.own_modules.append(name)
        for error in self.file.bad_cells:
            _, kind, message, trace, _ = errors.does_not_load(error, self.name)
            reply(json.dumps(["raised", kind, message, trace, [], "malformed"]))
        importing.current_load = TolerantRun(skip, only_definitions, reply)
        importing.current_load.run(self.file, self.names, 0)
        importing.current_load = None

    def run_as_main(self, arguments: list[str]) -> None:
        """It meets nothing of the loaded module, which is left as it was for later calls."""
        loaded_modules, recursion_limit = importing.take_own_modules(), limits.recursion_limit()
        limits.set_recursion_limit(limits.USUAL_RECURSION_LIMIT)
        try:
            self._run_to_its_end(arguments)
        finally:
            limits.set_recursion_limit(recursion_limit)
            importing.take_own_modules()
            importing.put_back(loaded_modules)

    def _run_to_its_end(self, arguments: list[str]) -> None:
        names = self._new_module("__main__")
        names["__builtins__"] = builtins
        sys.argv += arguments
        try:
            for code in self.file.codes():
                run_code(code, names)
        except SystemExit as leaving:
            if not errors.is_success(leaving):
                raise
        finally:
            _finish_threads_and_exit_functions()
        # As the interpreter ends, `__del__` methods run while the globals are still there.
        if "__del__" in self.file.source:
            del names
            sys.modules["__main__"] = _OUR_MAIN
            gc.collect()
        else:
            names.clear()  # This closes the files that were left open.

    def _new_module(self, name: str) -> dict[str, Any]:
        os.chdir(errors.folder)
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = self.file.path
        module.__package__ = importing.package_of(self.file)
        sys.argv = [self.name]
        importing.seed()
        return vars(module)


def _finish_threads_and_exit_functions() -> None:
    threading = sys.modules.get("threading")
    if threading and threading.active_count() > 1:
        threading._shutdown()
    if atexit := sys.modules.get("atexit"):
        atexit._run_exitfuncs()
