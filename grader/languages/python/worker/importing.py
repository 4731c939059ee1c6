"""Importing the student's other files as tolerantly as the first, and the allowed packages.

The graded file lies at the top of the working folder, with what was beside it, even if it was
handed in as `shop/cart.py`. So that `from .tax import rate` and `from shop.tax import rate` still
work, the folder can also be imported as a package.
"""

from __future__ import annotations

import os
import re
import sys

from . import errors, interactive, parallel
from .compiling import CompiledFile
from .running import POSITIONS_IN_A_FILE, run_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec, SourceFileLoader
    from types import CodeType, ModuleType
    from typing import Any

    from .running import TolerantRun

_machinery: Any = sys.modules["_frozen_importlib_external"]
if not TYPE_CHECKING:
    SourceFileLoader = _machinery.SourceFileLoader
    ModuleSpec = sys.modules["_frozen_importlib"].ModuleSpec

_FOLDER_PACKAGE = "your_folder"
_ADAPTERS = {"multiprocessing": parallel.adapt_multiprocessing, "pdb": interactive.adapt_pdb}

allowed_packages: list[str] = []
own_modules: list[str] = []
current_load: TolerantRun | None = None
given_paths: set[str] = set()
"""A suite and its helpers, which may import any package."""
given_code: dict[str, CodeType] = {}
"""What to run in place of some of those."""
_files: dict[str, CompiledFile] = {}
_uses_random = False


def install(packages: list[str], folders: list[str]) -> None:
    allowed_packages.extend(packages)
    sys.meta_path.insert(len(sys.meta_path) - 1, _FirstFinder(folders))
    sys.meta_path.append(_LastFinder())
    for name in packages:
        __import__(name)
    if "numpy" in sys.modules:
        __import__("numpy.random")  # Left to its first use, it would miss that example's seed.


def compiled(name: str) -> CompiledFile:
    global _uses_random
    if name not in _files:
        _files[name] = CompiledFile(name)
        if not _uses_random and "random" in _files[name].source:
            _uses_random = True
            seed()
    return _files[name]


def forget_files() -> None:
    _files.clear()


def seed() -> None:
    if not _uses_random:
        return
    if "random" not in sys.modules and not _has_own_file("random"):
        __import__("random")
    for name in ("random", "numpy.random"):
        if seed_module := getattr(sys.modules.get(name), "seed", None):
            seed_module(0)


def package_of(file: CompiledFile) -> str:
    """What a relative import in a file that was not imported from a package starts from."""
    if "/" in file.name:
        return file.name.rpartition("/")[0].replace("/", ".")
    return _FOLDER_PACKAGE if "from ." in file.source or "from." in file.source else ""


def take_own_modules() -> dict[str, ModuleType]:
    """Make Python forget the student's modules, so that the next import runs them afresh."""
    taken = {name: sys.modules.pop(name) for name in own_modules if name in sys.modules}
    own_modules.clear()
    return taken


def put_back(modules: dict[str, ModuleType]) -> None:
    sys.modules.update(modules)
    own_modules.extend(modules)


def uncover_own_modules(but: str = "", *, keep_packages: bool = False) -> None:
    """At home, a student's `token.py` is not hidden by the library's having been imported.

    A module that is written in C stays. Many a Python has it built in, and so finds it first.
    """
    for file in set(os.listdir(errors.folder)) - {but}:
        spec = getattr(sys.modules.get(file.removesuffix(".py")), "__spec__", None)
        if not (spec and str(spec.origin).endswith(".py") and file.endswith(".py")):
            continue
        if not (keep_packages and spec.submodule_search_locations):
            del sys.modules[file.removesuffix(".py")]


class _OwnLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if self.path in given_code:
            exec(given_code[self.path], vars(module))
            return
        file = compiled(os.path.relpath(self.path, errors.folder).replace(os.sep, "/"))
        module.__package__ = module.__package__ or package_of(file)
        if current_load:
            # The hash seed is fixed, so every worker gives a module the same positions.
            start = (1 + hash(self.name) % 1_000_000_007) * POSITIONS_IN_A_FILE
            current_load.run(file, vars(module), start)
        else:
            for code in file.codes():
                run_code(code, vars(module))


class _FirstFinder:
    """It is asked just before Python's own search of `sys.path`."""

    def __init__(self, folders: list[str]) -> None:
        self.folders = folders

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if path is not None:
            return _as_own(_search(name, path)) if any(map(errors.is_students, path)) else None
        if name in sys.stdlib_module_names:
            return _find_standard(name, _importer())
        spec = _search(name, sys.path)
        is_bare_folder = spec is not None and spec.origin is None
        importer = _importer()
        is_free = importer in given_paths or not errors.is_students(importer)
        may_import = is_free or name in allowed_packages
        if may_import and (spec is None or is_bare_folder):
            spec = _search(name, self.folders) or spec
        return _as_own(spec)


def _find_standard(name: str, importer: str) -> ModuleSpec | None:
    """A student's `queue.py` is for their other files, and not for itself or the library."""
    is_for_student = errors.is_students(importer) and os.path.basename(importer) != f"{name}.py"
    if is_for_student:
        spec = _as_own(_search(name, sys.path))
    else:
        spec = _search(name, [folder for folder in sys.path if folder != errors.folder])
    if spec and name in _ADAPTERS and not isinstance(spec.loader, _OwnLoader):
        _adapt_after_loading(spec.loader, _ADAPTERS[name])
    return spec


class _LastFinder:
    """It is asked only for a module that was not found."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        importer = _importer()
        if not errors.is_students(importer):
            return None
        if name == _FOLDER_PACKAGE or _names_the_folder(name, importer):
            return _folder_as_package(name)
        stem = name.rpartition(".")[2]
        for folder in filter(errors.is_students, path or [errors.folder]):
            for wanted in (f"{stem}.py", stem):
                if note := errors.note_on_letter_case(os.path.join(folder, wanted)):
                    raise ModuleNotFoundError(f"No module named {name!r}. {note}", name=name)
        return None


def _names_the_folder(package: str, importer: str) -> bool:
    """Whether the importer takes from this package a module that lies in the working folder."""
    if importer not in _files or package.partition(".")[0] in sys.stdlib_module_names:
        return False
    start = rf"(?m)^[ \t]*(?:from|import)[ \t]+{re.escape(package)}\b"
    for rest in re.findall(
        rf"{start}((?:\.\w+)*(?:[ \t]+import[\w ,(]+)?)", _files[importer].source
    ):
        if any(map(_has_own_file, re.findall(r"\w+", rest))):
            return True
    return False


def _folder_as_package(name: str) -> ModuleSpec | None:
    opening = os.path.join(errors.folder, "__init__.py")
    if os.path.isfile(opening):
        return _as_own(_machinery.spec_from_file_location(name, opening))
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [errors.folder]
    return _as_own(spec)


def _search(name: str, folders: Sequence[str]) -> ModuleSpec | None:
    spec: ModuleSpec | None = _machinery.PathFinder.find_spec(name, folders)
    return spec


def _as_own(spec: ModuleSpec | None) -> ModuleSpec | None:
    """Take charge of the module, if it is the student's."""
    if spec is None:
        return None
    if spec.origin is None:
        if any(map(errors.is_students, spec.submodule_search_locations or ())):
            own_modules.append(spec.name)
    elif spec.origin.endswith(".py") and errors.is_students(spec.origin):
        own_modules.append(spec.name)
        spec.loader = _OwnLoader(spec.name, os.path.abspath(spec.origin))
    return spec


def _adapt_after_loading(loader: Any, adapt: Callable[[Any], None]) -> None:
    load = loader.exec_module

    def exec_module(module: ModuleType) -> None:
        load(module)
        adapt(module)

    loader.exec_module = exec_module


def _has_own_file(module: str) -> bool:
    # Some disks ignore letter case, but Python's imports never do.
    return bool(errors.folder) and f"{module}.py" in os.listdir(errors.folder)


def _importer() -> str:
    """The file whose `import` a finder is answering."""
    frame = sys._getframe(2)
    while frame.f_back and "importlib" in frame.f_code.co_filename:
        frame = frame.f_back
    return frame.f_code.co_filename
