"""Questions about a syntax tree that several hints ask."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

METHODS_THAT_GIVE_NONE = frozenset(
    {"append", "extend", "insert", "remove", "reverse", "sort", "clear", "add", "update"}
)


class Change(NamedTuple):
    """For `items.sort()`, the target is `items` and the method is `sort`."""

    target: str
    method: str


def own_nodes(body: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """All within these nodes in the order of the text, but for the inside of a definition."""
    pending = list(reversed(body))
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda):
            pending += reversed(list(ast.iter_child_nodes(node)))


def always_leaves(
    body: Sequence[ast.stmt], ways: tuple[type, ...] = (ast.Return, ast.Raise)
) -> bool:
    for node in body:
        if isinstance(node, ways):
            return True
        if isinstance(node, ast.If):
            branches = (node.body, node.orelse)
            if all(always_leaves(branch, ways) for branch in branches):
                return True
    return False


def change_made_by(node: ast.AST) -> Change | None:
    match node:
        case ast.Call(ast.Attribute(target, method)) if method in {"pop", *METHODS_THAT_GIVE_NONE}:
            return Change(ast.unparse(target), method)
        case ast.Delete([ast.Subscript(target)]):
            return Change(ast.unparse(target), "del")
    return None


def changes(nodes: Iterable[ast.AST]) -> list[Change]:
    return [change for change in map(change_made_by, nodes) if change]


def calls(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in (name, f"self.{name}")


def assigned(nodes: Iterable[ast.AST]) -> list[ast.expr]:
    """The names, attributes and items that are given a value."""
    targets = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute | ast.Subscript))
    return [target for target in targets if isinstance(target.ctx, ast.Store)]


def assigned_names(nodes: Iterable[ast.AST]) -> list[str]:
    return [target.id for target in assigned(nodes) if isinstance(target, ast.Name)]


def functions(nodes: Iterable[ast.AST]) -> list[ast.FunctionDef]:
    return [node for node in nodes if isinstance(node, ast.FunctionDef)]
