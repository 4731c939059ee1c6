"""The code around a failure, and the questions that several hints ask of it."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache

from grader.languages.hints import FailureContext
from grader.model.cases import Method
from grader.model.observations import Frame
from grader.model.values import List, Tuple

_LARGEST_SOURCE = 100_000
IN_PLACE = {"append", "extend", "insert", "remove", "reverse", "sort", "clear", "add", "update"}


@lru_cache(maxsize=1)
def _parse(source: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source if len(source) <= _LARGEST_SOURCE else "")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


class Scene:
    """`function` is the one that the step calls, if the file plainly defines one such."""

    def __init__(self, failure: FailureContext) -> None:
        self.failure = failure
        self.tree = _parse(failure.source)
        self.classes = [node for node in self.tree.body if isinstance(node, ast.ClassDef)]
        self.is_method = isinstance(failure.step.expression, Method)
        name, bodies = failure.callee, [self.tree.body]
        if self.is_method:
            bodies = [each.body for each in self.classes]
        elif made := [each.body for each in self.classes if each.name == name]:
            name, bodies, self.is_method = "__init__", made, True
        found = [
            n for body in bodies for n in body if isinstance(n, ast.FunctionDef) and n.name == name
        ]
        # Of two definitions in one body, the later counts.
        self.function = found[-1] if found and (len(found) == 1 or len(bodies) == 1) else None
        if self.function and self.function.decorator_list:
            self.function = None
        self.nodes = list(own_nodes(self.function.body)) if self.function else []
        self.parameters = [each.arg for each in self.function.args.args] if self.function else []
        trace: Sequence[Frame] = getattr(failure.event, "trace", ())
        is_own = len(trace) == 1 and trace[0].file == failure.file
        self.line = trace[0].line if is_own else 0
        """Where it stopped, if that is in the call itself and no deeper."""

    def on_the_line(self) -> list[ast.AST]:
        return [node for node in self.nodes if getattr(node, "lineno", None) == self.line]

    def empty_parameters(self) -> set[str]:
        given = zip(self.parameters[self.is_method :], self.failure.arguments, strict=False)
        return {name for name, value in given if value in (List(()), Tuple(()), "")}

    def values_of(self, name: str) -> list[ast.expr]:
        """What the function assigns to a name."""
        assignments = (node for node in self.nodes if isinstance(node, ast.Assign))
        return [node.value for node in assignments if name in map(ast.unparse, node.targets)]


def own_nodes(body: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """All within these nodes in the order of the text, but for the inside of a definition."""
    pending = list(reversed(body))
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda):
            pending += reversed(list(ast.iter_child_nodes(node)))


def always_leaves(
    body: Sequence[ast.stmt], ways: tuple[type, ...] = (ast.Return, ast.Raise)
) -> bool:
    return any(
        isinstance(node, ways)
        or (
            isinstance(node, ast.If)
            and always_leaves(node.body, ways)
            and always_leaves(node.orelse, ways)
        )
        for node in body
    )


def changed_in_place(node: ast.AST) -> tuple[str, str] | None:
    """For `items.sort()` and its like: what is changed, and by which method."""
    match node:
        case ast.Call(ast.Attribute(target, method)) if method in IN_PLACE | {"pop"}:
            return ast.unparse(target), method
        case ast.Delete([ast.Subscript(target)]):
            return ast.unparse(target), "del"
    return None


def calls(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in (name, f"self.{name}")
