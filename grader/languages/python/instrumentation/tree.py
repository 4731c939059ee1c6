"""The parts of a source that do its work, as against those that test or describe it."""

import ast
from collections.abc import Iterator

from grader.storage.text import python_tree

_DESCRIPTIVE_FIELDS = ("annotation", "returns", "decorator_list", "pattern", "bases")


def parse(source: bytes) -> ast.Module:
    """Empty if it does not compile, which its worker will tell of."""
    return python_tree(source.decode(errors="replace")) or ast.Module([], [])


def is_future_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def is_test_or_text(node: object) -> bool:
    """An assertion, a test, a docstring, or what runs only when the file is the main one."""
    match node:
        case ast.Assert() | ast.Expr(ast.Constant()):
            return True
        case ast.If(ast.Compare(ast.Name("__name__"))):
            return True
        case ast.FunctionDef(name, ast.arguments(args=[])):
            return name.startswith("test_")
    return False


def working_fields(node: ast.AST) -> Iterator[tuple[str, object]]:
    return (pair for pair in ast.iter_fields(node) if pair[0] not in _DESCRIPTIVE_FIELDS)


def _within(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    # What an error says is not behaviour, and Python's versions disagree on an f-string's parts.
    if not isinstance(node, ast.Raise | ast.JoinedStr):
        for _, field in working_fields(node):
            for child in field if isinstance(field, list) else [field]:
                if isinstance(child, ast.AST) and not is_test_or_text(child):
                    yield from _within(child)


def working_nodes(module: ast.Module) -> list[ast.AST]:
    """Every node of the functions and classes, and of the constants that they use."""
    definitions = [n for n in module.body if isinstance(n, ast.FunctionDef | ast.ClassDef)]
    nodes = [node for each in definitions if not is_test_or_text(each) for node in _within(each)]
    for statement in reversed(module.body):
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value and any(isinstance(n, ast.Name) and n.id == name for n in nodes):
                    nodes = [*_within(value), *nodes]
    return nodes
