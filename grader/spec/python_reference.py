"""The names that a Python reference defines, which are the student's, and those that it lends."""

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from grader.storage.text import python_tree

ALWAYS_BUILT_IN = ("len", "list", "sorted", "str")
# With no reference to say where a name comes from, these are still known.
_WELL_KNOWN = {
    "collections": ("Counter", "OrderedDict", "defaultdict", "deque"),
    "datetime": ("date", "datetime", "time", "timedelta"),
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "pathlib": ("Path",),
}


class ReferenceNames(Struct, frozen=True):
    """`modules` says where in the standard library each lent name is found."""

    exists: bool
    is_whole: bool
    """Whether it exists and parses. Building the bank tells of one that does not."""
    defined: frozenset[str]
    imported: frozenset[str]
    modules: dict[str, str]

    @property
    def imports(self) -> dict[str, str]:
        """The statement that lends each name."""
        lines = {name: f"from {module} import {name}" for name, module in self.modules.items()}
        return lines | {"math": "import math"}


@lru_cache(maxsize=4)
def names_of_reference(sources: tuple[bytes, ...]) -> ReferenceNames:
    trees = list(trees_of(sources))
    nodes = [node for tree in trees for node in _at_top_level(tree.body)]
    modules = {name: module for module, names in _WELL_KNOWN.items() for name in names}
    modules.update(_library_imports(nodes))
    return ReferenceNames(
        exists=bool(sources),
        is_whole=bool(sources) and len(trees) == len(sources),
        defined=frozenset(_defined_names(nodes)),
        imported=frozenset(n.asname or n.name for n in nodes if isinstance(n, ast.alias)),
        modules=modules,
    )


def trees_of(sources: Iterable[bytes]) -> Iterator[ast.Module]:
    return filter(None, map(python_tree, sources))


def _at_top_level(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """All that runs in the module's own scope when it is imported."""
    inner_scopes = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
    waiting = list(nodes)[::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.If) and "__name__ == '__main__'" in ast.unparse(node.test):
            continue
        yield node
        if not isinstance(node, (*inner_scopes, ast.comprehension)):
            waiting += list(ast.iter_child_nodes(node))[::-1]


def _library_imports(nodes: list[ast.AST]) -> Iterator[tuple[str, str]]:
    for node in nodes:
        match node:
            case ast.ImportFrom(str(module), names, 0):
                if module.partition(".")[0] in sys.stdlib_module_names:
                    yield from ((each.name, module) for each in names if not each.asname)


def _defined_names(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Name(name, ast.Store()):
                yield name
