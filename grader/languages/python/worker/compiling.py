"""Compiling a student's file: whole, to run it as Python would, or one statement at a time."""

from __future__ import annotations
import __future__

import _ast
import os
import re
from io import FileIO

from . import errors, limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType
    from typing import Any

_CELL_MARKER = "# %% notebook cell "
_CELL_START = re.compile(f"(?m)^(?={_CELL_MARKER})")
_CODING = re.compile(rb"(?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_DECLARATIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef)
_IMPORTS = (_ast.Import, _ast.ImportFrom)
_MOST_PLAIN_DEFINITIONS = 100
# From source Python compiles a chain of 3,000 `elif`s, but from a tree it takes a frame for each.
_RECURSION_LIMIT_FOR_TREES = 4000


class Statement:
    """A top-level statement. It has no `node` if it is known to be a `def` or a `class`."""

    def __init__(self, line: int, code: CodeType, node: _ast.stmt | None = None) -> None:
        self.line = line
        self.code = code
        self.node = node

    @property
    def may_run_code(self) -> bool:
        if isinstance(self.node, _ast.FunctionDef):
            return bool(self.node.decorator_list or self.node.args.defaults)
        return True

    def only_defines(self, own_functions: set[str]) -> bool:
        """Whether it names something without calling the file's own functions."""
        if isinstance(self.node, _ast.Assign | _ast.AnnAssign):
            return own_functions.isdisjoint(_names_in(self.node))
        return self.node is None or isinstance(self.node, _DECLARATIONS + _IMPORTS)

    def imported_names(self) -> list[str]:
        if not isinstance(self.node, _IMPORTS):
            return []
        return [alias.asname or alias.name.partition(".")[0] for alias in self.node.names]


class CompiledFile:
    """Each form is compiled when it is first wanted, which raises SyntaxError and its like."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.path = errors.folder + os.sep + name
        with FileIO(self.path) as stored:  # A suite may have patched `open`.
            self.source = _decode(stored.read())
        self.is_notebook = self.source.startswith(_CELL_MARKER)
        self.bad_cells: list[SyntaxError] = []
        self._flags = _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if self.is_notebook else 0
        self._statements: list[Statement] | None = None
        self._whole: CodeType | None = None

    def codes(self) -> list[CodeType]:
        """What to run where the first error ends it all."""
        if self.is_notebook:
            return [statement.code for statement in self.statements()]
        if self._whole is None:
            self._whole = self._compile(self.source)
        return [self._whole]

    def statements(self) -> list[Statement]:
        if self._statements is None:
            self._statements = self._split_notebook() if self.is_notebook else self._split_file()
        return self._statements

    def own_functions(self) -> set[str]:
        nodes = (statement.node for statement in self.statements())
        return {node.name for node in nodes if isinstance(node, _ast.FunctionDef)}

    def _compile(self, source: Any, flags: int = 0) -> Any:
        return compile(source, self.name, "exec", self._flags | flags, dont_inherit=True)

    def _split_file(self) -> list[Statement]:
        if definitions := self._split_at_definitions():
            return definitions
        statements = self._split_by_tree(self.source)
        if any(_depends_on_its_place(statement.node) for statement in statements[1:]):
            self.codes()
        return statements

    def _split_at_definitions(self) -> list[Statement]:
        """A file of nothing but `def` and `class` splits at those lines, with no tree to build."""
        lines = self.source.split("\n")
        starts = [n for n, line in enumerate(lines) if line[:1] not in ("", " ", "\t", "#")]
        is_plain = all(lines[start].startswith(("def ", "class ")) for start in starts)
        if not (is_plain and 0 < len(starts) < _MOST_PLAIN_DEFINITIONS):
            return []
        found = []
        for start, above, end in zip(starts, [0, *starts[1:]], [*starts[1:], None], strict=True):
            try:
                code = self._compile("\n" * above + "\n".join(lines[above:end]) + "\n")
            except SyntaxError:
                return []  # Perhaps the line was inside a string. The tree will tell.
            found.append(Statement(start + 1, code))
        return found

    def _split_by_tree(self, source: str) -> list[Statement]:
        usual_limit = limits.recursion_limit()
        limits.set_recursion_limit(_RECURSION_LIMIT_FOR_TREES)
        try:
            found: list[Statement] = []
            future_flags = 0
            for node in self._compile(source, _ast.PyCF_ONLY_AST).body:
                if found and _is_bare_constant(node):
                    continue  # Alone, a string would be taken for the module's docstring.
                code = self._compile(_ast.Module([node], []), future_flags)
                future_flags |= code.co_flags & __future__.annotations.compiler_flag
                found.append(Statement(node.lineno, code, node))
            return found
        finally:
            limits.set_recursion_limit(usual_limit)

    def _split_notebook(self) -> list[Statement]:
        """As in Jupyter, a cell that does not compile costs only itself."""
        cells = _CELL_START.split(self.source)[1:]
        self.bad_cells = []
        kept, lines_above = [], 0
        for cell in cells:
            lines = cell.count("\n")
            try:
                self._split_by_tree(cell)
                kept.append(cell)
            except SyntaxError as error:
                error.lineno = (error.lineno or 1) + lines_above
                self.bad_cells.append(error)
                kept.append("\n" * lines)
            lines_above += lines
        if len(self.bad_cells) == len(cells):
            raise self.bad_cells[0]
        return self._split_by_tree("".join(kept))


def _decode(data: bytes) -> str:
    """Students' files arrive as UTF-8, but a provided one is as its author saved it."""
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError:
        declared = _CODING.match(data)
    try:
        return data.decode(declared[1].decode() if declared else "utf-8", errors="replace")
    except LookupError:
        return data.decode(errors="replace")


def _is_bare_constant(node: _ast.stmt) -> bool:
    return isinstance(node, _ast.Expr) and isinstance(node.value, _ast.Constant)


def _depends_on_its_place(node: _ast.stmt | None) -> bool:
    """Such a statement can compile alone, and yet be an error in its file."""
    is_future = isinstance(node, _ast.ImportFrom) and node.module == "__future__"
    return is_future or isinstance(node, _ast.Global)


def _names_in(tree: _ast.AST) -> Iterator[str]:
    pending: list[object] = [tree]
    while pending:
        part = pending.pop()
        if isinstance(part, _ast.Name):
            yield part.id
        elif isinstance(part, _ast.AST):
            pending += [getattr(part, field, None) for field in part._fields]
        elif isinstance(part, list):
            pending += part
