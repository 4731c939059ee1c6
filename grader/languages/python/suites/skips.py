"""Telling, with no reference, that a test would be skipped whatever the program."""

import ast
import re
from collections.abc import Iterator

from grader.languages.python.suites.sources import Function

UNTOUCHABLE_PROGRAM = b"""\
from os import _exit

def _leave(*_, **__):
    _exit(1)

class _Untouchable(type):
    __call__ = __getattr__ = __getitem__ = __contains__ = __iter__ = __len__ = __bool__ = _leave
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __instancecheck__ = _leave

def __getattr__(name):
    if name == "__all__":
        _leave()
    if name.startswith("__"):
        raise AttributeError(name)
    return _Untouchable(name, (), {})

__dir__ = _leave
"""
_MARK = re.compile(
    r"(\w+\.)*(skip\b|expectedFailure\b|xfail($|\(\)|\((reason|raises|strict)=)"
    r"|(skip[Ii]f|xfail)\(True\b|skipUnless\(False\b)"
)
_STATEMENT = re.compile(r"(pytest\.)?(skip|xfail)\(|self\.skipTest\(|raise (\w+\.)*SkipTest\b")


def is_always_skipped(tree: ast.Module, path: list[str]) -> bool:
    """By its text. `path` is the names of a test's classes, and then its own."""
    among = tree.body
    for name in path:
        definitions = (node for node in among if isinstance(node, Function | ast.ClassDef))
        found = {node.name: node for node in definitions}.get(name)
        if not found:
            return False
        marks = (*_assigned_marks(among), *found.decorator_list)
        if any(_MARK.match(ast.unparse(mark)) for mark in marks):
            return True
        among = found.body
    return _ends_in_a_skip(among)


def _assigned_marks(body: list[ast.stmt]) -> Iterator[ast.expr]:
    for node in body:
        match node:
            case ast.Assign([ast.Name("pytestmark")], ast.List(marks) | ast.Tuple(marks)):
                yield from marks
            case ast.Assign([ast.Name("pytestmark")], mark):
                yield mark


def _ends_in_a_skip(body: list[ast.stmt]) -> bool:
    """A skip after a `return` is only for the programs that get that far."""
    for node in body:
        if _STATEMENT.match(ast.unparse(node)):
            return True
        if any(isinstance(part, ast.Return) for part in ast.walk(node)):
            return False
    return False
