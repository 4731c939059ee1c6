"""Running a `check` or an `inputs`, as Python would run its file.

The hook's folder is on the import path, and the modules that it imports from there are in
`sys.modules`, only while it runs. So two hooks can each have a `helpers.py`, and loading a hook
again also loads its neighbours again.
"""

import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from grader.model.errors import spec_error
from grader.model.spec import Hook
from grader.spec.hook_files import note_opened

_MODULE = "archie_hook"
_INSTALLED = tuple(os.path.join(prefix, "") for prefix in (sys.prefix, sys.base_prefix))
# The import path belongs to the whole process, and a cluster's worker grades in threads.
_one_at_a_time = threading.RLock()
_running = threading.local()


class HookFunction:
    """`names` are what the file can use without an import."""

    def __init__(self, hook: Hook, names: dict[str, Any]) -> None:
        self.hook = hook
        self.names = names
        self._copy: tempfile.TemporaryDirectory[str] | None = None
        self._folder = hook.folder if _is_at_home(hook) else self._unpacked()
        self._file = os.path.join(self._folder, os.path.basename(hook.file.replace("\\", "/")))
        self._known_paths = {os.path.abspath(Path(self._folder, name)) for name in hook.files}
        self._modules: dict[str, ModuleType] = {}
        self._import_path: list[str] = []
        self._function: Callable[..., Any] | None = self._load()
        self._was_called = False

    def __call__(self, *arguments: Any) -> Any:
        if self._function is None:
            self._function = self._load()
        self._was_called = True
        with self._in_its_folder():
            return self._function(*arguments)

    def forget(self) -> None:
        """The next call finds the file freshly loaded."""
        if self._was_called:
            self._function, self._was_called = None, False

    def _unpacked(self) -> str:
        """A copy of its folder, for a machine that has only the spec."""
        self._copy = tempfile.TemporaryDirectory(prefix="archie-hook-")
        climbs = max((name.split("/").count("..") for name in self.hook.files), default=0)
        folder = Path(self._copy.name, *["hook"] * climbs)
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in self.hook.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        return str(folder)

    def _load(self) -> Callable[..., Any]:
        hook = self.hook
        module = ModuleType(_MODULE)
        vars(module).update(self.names, __file__=self._file)
        self._modules = {_MODULE: module}  # Dataclasses look for their module.
        # Last, so that a solution called statistics.py beside it hides no library.
        self._import_path = [*sys.path, self._folder]
        sys.path_importer_cache.pop(self._folder, None)
        try:
            with self._in_its_folder():
                exec(_compiled(hook.source, hook.file), vars(module))
        except (Exception, SystemExit) as error:
            message = f"{hook.file} does not load: {type(error).__name__}: {error}"
            help = "run that file with Python, and mend it"
            raise spec_error(hook.place, message, help) from None
        function: Callable[..., Any] | None = getattr(module, hook.name, None)
        if not callable(function):
            raise spec_error(hook.place, f"{hook.file} has no function `{hook.name}`", "define it")
        return function

    @contextmanager
    def _in_its_folder(self) -> Iterator[None]:
        _watch_opened_files()
        with _one_at_a_time:
            our_path, sys.path = sys.path, self._import_path
            sys.modules.update(self._modules)
            module_count = len(sys.modules)
            # Cached bytecode would miss an edit that was made within the same second.
            bytecode_setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
            _running.hook = self
            try:
                yield
            finally:
                _running.hook = None
                sys.dont_write_bytecode = bytecode_setting
                self._import_path = sys.path
                for name, module in list(sys.modules.items())[module_count:]:
                    if self._is_neighbour(module, our_path):
                        self._modules[name] = module
                for name in self._modules:
                    sys.modules.pop(name, None)
                sys.path = our_path

    def _is_neighbour(self, module: ModuleType, our_path: list[str]) -> bool:
        """From its folder, or from one within it that the hook has put on the import path."""
        roots = [root for root in map(str, self._import_path) if _is_within(root, self._folder)]
        # An environment full of libraries may lie within the folder too.
        roots = [root for root in roots if root == self._folder or root not in our_path]
        package = getattr(module, "__name__", "").partition(".")[0]
        file = getattr(module, "__file__", None)
        origins = [file] if isinstance(file, str) else _folders_of(module)
        return any(
            _is_within(origin.removesuffix(".py"), os.path.join(root, package))
            for origin in origins
            for root in roots
        )

    def opened(self, path: str, *, only_writes: bool) -> None:
        whole = os.path.abspath(path)
        if whole in self._known_paths:
            return
        is_library = whole.startswith(_INSTALLED) or whole.endswith(".pyc")
        if only_writes:
            self._known_paths.add(whole)  # Its own scratch file is no input.
        elif not is_library:
            self._known_paths.add(whole)
            note_opened(self.hook, path)


def _folders_of(package: ModuleType) -> list[str]:
    """Some libraries put stand-ins in `sys.modules`, which answer to any attribute."""
    return list(vars(package).get("__path__", ())) if isinstance(package, ModuleType) else []


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _is_at_home(hook: Hook) -> bool:
    """Whether the files that the spec was read with are still there, and unchanged."""
    try:
        return all(Path(hook.folder, n).read_bytes() == data for n, data in hook.files.items())
    except OSError:
        return False


@cache
def _compiled(source: str, file: str) -> CodeType:
    # PYTHONOPTIMIZE on the host would otherwise drop a check's `assert`s.
    return compile(source, file, "exec", optimize=0)


@cache
def _watch_opened_files() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, details: tuple[Any, ...]) -> None:
    if event not in ("open", "sqlite3.connect"):
        return
    hook: HookFunction | None = getattr(_running, "hook", None)
    if hook is None or not isinstance(details[0], str | bytes | os.PathLike):
        return
    only_writes = event == "open" and bool(details[2] & (os.O_WRONLY | os.O_EXCL))
    _running.hook = None  # Noting a file opens others.
    try:
        hook.opened(os.fsdecode(details[0]), only_writes=only_writes)
    finally:
        _running.hook = hook
