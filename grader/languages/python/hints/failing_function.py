"""The student's function that a failed step calls, and the file around it."""

import ast
import re
from collections.abc import Sequence
from functools import lru_cache

from grader.languages.hints import FailureContext
from grader.languages.python.hints.syntax import assigned_names, functions, own_nodes
from grader.model.cases import Method
from grader.model.interface import split_name
from grader.model.observations import frames_of
from grader.model.values import List, Tuple
from grader.storage.text import python_tree

_LARGEST_SOURCE_CHARACTERS = 100_000


class FailingFunction:
    """`definition` is None, and `nodes` is empty, unless the file plainly defines the function."""

    def __init__(self, failure: FailureContext) -> None:
        self.failure = failure
        self.tree = _parse(failure.source)
        self.classes = [node for node in self.tree.body if isinstance(node, ast.ClassDef)]
        constructed = [each for each in self.classes if each.name == failure.callee]
        owner, name = split_name(failure.callee)
        if isinstance(failure.step.expression, Method):
            self.is_method = True
            self.definition = _definition(failure.callee, self.classes)
        elif owner:
            self.is_method = False
            self.definition = _definition(name, [c for c in self.classes if c.name == owner])
        elif constructed:
            self.is_method = True
            self.definition = _definition("__init__", constructed)
        else:
            self.is_method = False
            self.definition = _definition(failure.callee, [self.tree])
        self.nodes: list[ast.AST] = []
        self.parameters: list[str] = []
        if self.definition:
            self.nodes = list(own_nodes(self.definition.body))
            self.parameters = [each.arg for each in self.definition.args.args]
        self.line = _stopping_line(failure)

    @property
    def error_message(self) -> str:
        return self.failure.error.message if self.failure.error else ""

    def raised(self, *kinds: str) -> bool:
        return self.failure.error is not None and self.failure.error.kind in kinds

    def undefined_name(self) -> str | None:
        quoted = re.search(r"'(\w+)'", self.error_message)
        return quoted[1] if quoted and self.raised("NameError", "UnboundLocalError") else None

    def on_the_line(self) -> list[ast.AST]:
        return [node for node in self.nodes if getattr(node, "lineno", None) == self.line]

    def stopped_in(self, statement: ast.stmt) -> bool:
        return statement.lineno <= self.line <= (statement.end_lineno or 0)

    def for_loops(self) -> list[ast.For]:
        return [node for node in self.nodes if isinstance(node, ast.For)]

    def variables(self) -> list[str]:
        return [*assigned_names(self.nodes), *self.parameters]

    def parameters_after_self(self) -> list[str]:
        return self.parameters[1:] if self.is_method else self.parameters

    def empty_parameters(self) -> set[str]:
        given = zip(self.parameters_after_self(), self.failure.arguments, strict=False)
        return {name for name, value in given if value in (List(()), Tuple(()), "")}

    def is_still_empty(self, name: str) -> bool:
        """Whether a parameter was given empty, and is never assigned to."""
        return name in self.empty_parameters() and not self.values_of(name)

    def values_of(self, name: str) -> list[ast.expr]:
        """What the function assigns to a name."""
        assignments = (node for node in self.nodes if isinstance(node, ast.Assign))
        return [node.value for node in assignments if name in map(ast.unparse, node.targets)]


@lru_cache(maxsize=1)
def _parse(source: str) -> ast.Module:
    nothing = ast.Module([], [])
    if len(source) > _LARGEST_SOURCE_CHARACTERS:
        return nothing
    return python_tree(source) or nothing


def _definition(name: str, owners: Sequence[ast.Module | ast.ClassDef]) -> ast.FunctionDef | None:
    found = [each for owner in owners for each in functions(owner.body) if each.name == name]
    is_ambiguous = len(found) > 1 and len(owners) > 1
    if not found or is_ambiguous:
        return None
    # Of two definitions in one body, the later counts. A decorator may change anything.
    return None if found[-1].decorator_list else found[-1]


def _stopping_line(failure: FailureContext) -> int:
    """Where it stopped, if that is in the call itself and no deeper. Otherwise 0."""
    trace = frames_of(failure.event)
    return trace[0].line if len(trace) == 1 and trace[0].file == failure.file else 0
