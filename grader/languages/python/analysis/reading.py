"""A Python file with the student's modules that it imports, and the tests that lie beside it."""

import ast
from collections.abc import Iterator, Sequence

from grader.languages.analysis import (
    ANYTHING,
    TOP_LEVEL,
    Definition,
    Recipe,
    Run,
    Spot,
    StandIns,
    Suite,
    Unreadable,
    Use,
    source_of,
)
from grader.languages.python import LANGUAGE
from grader.languages.python.analysis.collecting import FileCollector, PythonFacts
from grader.languages.python.analysis.modules import OwnModules
from grader.languages.python.analysis.recipes import read_recipe
from grader.languages.python.analysis.resolving import resolve
from grader.model.interface import Interface, Signature
from grader.model.spec import Files
from grader.storage.text import parse_python

_MAX_FILES = 40
_MAX_FRAGMENT_LINES = 8
_MAX_FRAGMENT_LINE_BYTES = 200
_COMPOUNDS = (ast.Call, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.If, ast.For, ast.While)


class PythonProgram:
    level = ""

    def __init__(self, files: Files, file: str) -> None:
        self.files = files
        self.file = file
        self.tests = [name for name in LANGUAGE.test_files(file) if name in files and name != file]
        self.trees: dict[str, ast.Module] = {}
        modules = OwnModules(files, [file, *self.tests])
        facts = PythonFacts(modules)
        # Collecting a file adds those that it imports to the end of this list.
        for name in modules.imported:
            if tree := self._parse(name):
                self.trees[name] = tree
                FileCollector(facts, name, only_tests=name in self.tests).collect(tree)
            elif name not in self.tests:
                facts.uses.append(Use((), TOP_LEVEL, Spot(name, 1), "free", (ANYTHING,)))
        self.uses = facts.uses + resolve(facts)
        self.definitions = facts.definitions
        self._nodes = facts.nodes

    def _parse(self, file: str) -> ast.Module | None:
        """A file other than the main one that cannot be read is lost alone."""
        if len(self.trees) >= _MAX_FILES:
            return None
        try:
            return _tree_of(self.files, file)
        except Unreadable:
            if file == self.file:
                raise
            return None

    def spelt(self, name: str) -> str:
        return name

    def code(self, name: str) -> str:
        node = self._nodes[name]
        parts: list[ast.AST] = [node]
        if isinstance(node, ast.FunctionDef):
            parts = [*node.args.defaults, *_without_docstring(node)]
        elif isinstance(node, ast.ClassDef):
            # Each method is a definition of its own.
            parts = [s for s in _without_docstring(node) if not isinstance(s, ast.FunctionDef)]
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            parts = [node.value]
        return "".join(map(ast.dump, parts))

    def fragments(self) -> Iterator[tuple[str, Spot]]:
        lines = {file: self.files[file].split(b"\n") for file in self.trees}
        for name, definition in self.definitions.items():
            if definition.kind != "function" or definition.has_blanks:
                continue
            file = definition.spot.file
            for node in _numbers_and_compounds(self._nodes[name]):
                if text := _text_if_short(node, lines[file]):
                    yield text, Spot(file, node.lineno, node.col_offset)

    def recipe(
        self, function: Definition, signature: Signature | None, interface: Interface
    ) -> Recipe:
        node = self._nodes[function.name]
        assert isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        around: list[ast.Module | ast.ClassDef] = [self.trees[function.spot.file]]
        owner = self._nodes.get(function.name.rpartition(".")[0])
        if isinstance(owner, ast.ClassDef):
            around.append(owner)
        return read_recipe(function, node, around, signature, interface)

    def suite(self, stand_ins: StandIns, interface: Interface, run: Run) -> Suite:
        from grader.languages.python.analysis.replay import Replay

        trees = {name: self.trees[name] for name in (self.file, *self.tests) if name in self.trees}
        return Replay(self.files, trees, stand_ins, interface, run)


def _tree_of(files: Files, file: str) -> ast.Module:
    try:
        return parse_python(source_of(files, file).decode(errors="replace"))
    except (SyntaxError, ValueError):
        raise Unreadable(f"{file} does not compile") from None


def _without_docstring(node: ast.FunctionDef | ast.ClassDef) -> list[ast.stmt]:
    return node.body if ast.get_docstring(node) is None else node.body[1:]


def _numbers_and_compounds(function: ast.stmt) -> Iterator[ast.expr | ast.stmt]:
    for node in ast.walk(function):
        if isinstance(node, _COMPOUNDS) or (
            isinstance(node, ast.Constant) and type(node.value) in (int, float)
        ):
            yield node


def _text_if_short(node: ast.expr | ast.stmt, lines: Sequence[bytes]) -> str:
    if (node.end_lineno or 0) - node.lineno >= _MAX_FRAGMENT_LINES:
        return ""
    span = list(lines[node.lineno - 1 : node.end_lineno])
    if not span or max(map(len, span)) >= _MAX_FRAGMENT_LINE_BYTES:
        return ""
    span[-1] = span[-1][: node.end_col_offset]
    return b"\n".join(span)[node.col_offset :].decode(errors="replace")


def read(files: Files, file: str, run: Run) -> PythonProgram:
    return PythonProgram(files, file)
