"""Loading a file one top-level statement at a time, so that a bad one costs only itself."""

from __future__ import annotations
import __future__

import _ast
import gc
import json
import os
import sys

from . import errors, parallel
from .encoding import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any

_machinery: Any = sys.modules["_frozen_importlib_external"]
_SMALL_KILOBYTES = 16_000
_CELL = "# %% notebook cell "
_FILE_POSITIONS = 1 << 20
_DECLARATIONS = (_ast.FunctionDef, _ast.ClassDef, _ast.Import, _ast.ImportFrom)


def _walk(node: object) -> Iterator[_ast.AST]:
    if isinstance(node, _ast.AST):
        yield node
        node = [getattr(node, field, None) for field in node._fields]
    for child in node if isinstance(node, list) else ():
        yield from _walk(child)


def _has_grown() -> bool:
    """Whether a collection could free much. It copies many pages of a fork, so it is dear."""
    resource: Any = sys.modules.get("resource")
    return not resource or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > _SMALL_KILOBYTES


class Program:
    """A file, compiled once and run as often as it is loaded afresh."""

    def __init__(self, file: str) -> None:
        self.file = file
        with open(f"{errors.folder}/{file}", "rb", buffering=0) as stored:
            self.source = stored.read().decode(errors="replace")
        self.statements: list[tuple[_ast.stmt, CodeType]] = []
        self.flags = 0
        self.bad_cells: list[SyntaxError] = []
        # As in Jupyter, a notebook's cell that does not compile costs only itself.
        cells = self.source.split(f"\n{_CELL}") if self.source.startswith(_CELL) else [self.source]
        lines_above = 0
        for cell in cells:
            try:
                self.compile("\n" * lines_above + _CELL * bool(lines_above) + cell)
            except SyntaxError as error:
                self.bad_cells.append(error)
            lines_above += cell.count("\n") + 1
        if len(self.bad_cells) == len(cells):
            raise self.bad_cells[0]
        self.names: dict[str, Any] = {}
        self.has_run = False
        _Finder.uses_random |= "random" in self.source

    def compile_definitions(self, source: str) -> bool:
        """A file of nothing but `def` and `class` splits at those lines, with no tree to build."""
        lines = source.split("\n")
        starts = [n for n, line in enumerate(lines) if line[:1] not in ("", " ", "\t", "#")]
        is_plain = all(lines[start].startswith(("def ", "class ")) for start in starts)
        if not (is_plain and 0 < len(starts) < 100):
            return False
        found: list[tuple[_ast.stmt, CodeType]] = []
        for start, above, end in zip(starts, [0, *starts[1:]], [*starts[1:], None], strict=True):
            part = "\n" * above + "\n".join(lines[above:end]) + "\n"
            try:
                code = compile(part, self.file, "exec", self.flags, dont_inherit=True)
            except SyntaxError:
                return False  # Perhaps the line was inside a string. The tree will tell.
            found.append((_ast.Import([], lineno=start + 1, col_offset=0), code))
        self.statements += found
        return True

    def compile(self, source: str) -> None:
        if self.compile_definitions(source):
            return
        tree: Any = compile(source, self.file, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
        for node in tree.body:
            code = compile(
                _ast.Module([node], []), self.file, "exec", self.flags, dont_inherit=True
            )
            self.flags |= code.co_flags & __future__.annotations.compiler_flag
            self.statements.append((node, code))

    def fresh_module(self, name: str) -> dict[str, Any]:
        os.chdir(errors.folder)
        while _Finder.imported:
            sys.modules.pop(_Finder.imported.pop(), None)
        module = sys.modules[name] = type(sys)(name)
        if self.has_run and _has_grown():
            gc.collect()  # Or the last load's classes and cycles would count against this one.
        self.has_run = True
        module.__file__ = os.path.join(errors.folder, self.file)
        sys.argv = [self.file]
        seed()
        return vars(module)

    def load(self, skip: list[int], only_definitions: bool, reply: Callable[[str], None]) -> None:
        self.names.clear()
        name = self.file.removesuffix(".py")
        # A file called `random.py` or `queue.py` should not hide that module from the library.
        self.names = self.fresh_module(name + "_" * (name in sys.stdlib_module_names))
        _Finder.loading = _Loading(skip, only_definitions, reply)
        for error in self.bad_cells:
            _, kind, message, trace, _ = errors.does_not_load(error, self.file)
            reply(json.dumps(["raised", kind, message, trace, [], "malformed"]))
        _Finder.loading.run(self, self.names, 0)
        _Finder.loading = None

    def defines(self, node: _ast.stmt) -> bool:
        """Whether a statement names something without calling the file's own functions."""
        if not isinstance(node, _ast.Assign | _ast.AnnAssign):
            return isinstance(node, _DECLARATIONS)
        own = {other.name for other, _ in self.statements if isinstance(other, _ast.FunctionDef)}
        return not any(getattr(part, "id", None) in own for part in _walk(node))

    def run_as_main(self) -> None:
        names = self.fresh_module("__main__")
        try:
            for _, code in self.statements:
                exec(code, names)
        except SystemExit as leaving:
            if leaving.code not in (None, 0):
                raise
        # As the interpreter ends: its threads finish, then its exit functions, then its files.
        if (threading := sys.modules.get("threading")) and threading.active_count() > 1:
            threading._shutdown()
        if atexit := sys.modules.get("atexit"):
            atexit._run_exitfuncs()
        names.clear()


class _Loading:
    """One load, of a file and of the student's others that it imports."""

    def __init__(self, skip: list[int], only_definitions: bool, reply: Callable[[str], None]):
        self.skip = skip
        self.only_definitions = only_definitions
        self.reply = reply
        self.entered = ""

    def run(self, program: Program, names: dict[str, Any], start: int) -> None:
        """The file's statements have the positions from `start` on."""
        importing = self.entered
        # What came before a skipped statement has shown that it ends.
        end = start + _FILE_POSITIONS
        proven = max((position for position in self.skip if start <= position < end), default=end)
        for position, (node, code) in enumerate(program.statements, start):
            doubtful = self.only_definitions and position > proven and not program.defines(node)
            if doubtful or position in self.skip:
                continue
            if not isinstance(node, _ast.FunctionDef) or node.decorator_list or node.args.defaults:
                self.enter(f'["entering",{position},[{text(program.file)},{node.lineno}]]')
            try:
                exec(code, names)
            except BaseException as error:
                self.reply(errors.reply_for(error))
        if importing:
            self.enter(importing)

    def enter(self, message: str) -> None:
        self.entered = message
        self.reply(message)


def seed() -> None:
    if _Finder.uses_random:
        if "random" not in sys.modules and not _own_file("random"):
            __import__("random")
        for module in map(sys.modules.get, ("random", "numpy.random")):
            if hasattr(module, "seed"):
                module.seed(0)  # type: ignore[union-attr]


def _own_file(module: str) -> str:
    path = os.path.join(errors.folder, f"{module}.py")
    return path if errors.folder and os.path.isfile(path) else ""


def uncover_own_modules(but: str) -> None:
    """At home, a student's `token.py` is not hidden by the library's having been imported."""
    for file in set(os.listdir(errors.folder)) - {but}:
        spec = getattr(sys.modules.get(file.removesuffix(".py")), "__spec__", None)
        if file.endswith(".py") and str(getattr(spec, "origin", "")).endswith(file):
            del sys.modules[file.removesuffix(".py")]


class _Finder:
    """Imports the student's other files as tolerantly as the first, and the allowed packages."""

    packages: list[str] = []
    folders: list[str] = []
    imported: list[str] = []
    programs: dict[str, Program] = {}
    loading: _Loading | None = None
    uses_random = False

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name == "multiprocessing":
            return parallel.adapted(_machinery.PathFinder.find_spec(name))
        if path is not None:
            return None
        spec: ModuleSpec | None = None
        own, is_standard = _own_file(name), name in sys.stdlib_module_names
        if own and is_standard and not _is_another_of_the_students(_importer(), name):
            spec = _machinery.PathFinder.find_spec(
                name, [p for p in sys.path if p != errors.folder]
            )
        elif own:
            spec = _machinery.spec_from_file_location(name, own, loader=cls)
        elif not is_standard and (name in cls.packages or not errors.is_students(_importer())):
            spec = _machinery.PathFinder.find_spec(name, cls.folders)
        elif not cls.uses_random and os.path.isdir(os.path.join(errors.folder, name)):
            cls.uses_random = True  # A package's files are not read here, so any of them may.
            seed()
        return spec

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        return None

    @classmethod
    def exec_module(cls, module: ModuleType) -> None:
        name = module.__name__
        cls.imported.append(name)
        if name not in cls.programs:
            seeded = cls.uses_random
            cls.programs[name] = Program(f"{name}.py")
            if not seeded:
                seed()
        if cls.loading:
            # The hash seed is fixed, so every worker gives a file the same positions.
            start = (1 + hash(name) % 1_000_000_007) * _FILE_POSITIONS
            cls.loading.run(cls.programs[name], vars(module), start)
        else:
            for _, code in cls.programs[name].statements:
                exec(code, vars(module))


def _is_another_of_the_students(importer: str, module: str) -> bool:
    return errors.is_students(importer) and os.path.basename(importer) != f"{module}.py"


def _importer() -> str:
    frame = sys._getframe(2)
    while frame.f_back and "importlib" in frame.f_code.co_filename:
        frame = frame.f_back
    return frame.f_code.co_filename


def install(packages: list[str], folders: list[str]) -> None:
    _Finder.packages, _Finder.folders = packages, folders
    sys.meta_path.insert(len(sys.meta_path) - 1, _Finder)
    for name in packages:
        __import__(name)
    if "numpy" in sys.modules:
        __import__("numpy.random")  # Left to its first use, it would miss that example's seed.
