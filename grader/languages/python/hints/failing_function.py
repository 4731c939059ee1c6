"""The student's function that a failed step calls, and the file around it."""

import ast
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from grader.languages.hints import FailureContext
from grader.languages.python.hints.syntax import assigned_names, functions, own_nodes
from grader.model.cases import Method
from grader.model.interface import split_name
from grader.model.observations import frames_of
from grader.model.values import List, Tuple
from grader.storage.text import python_tree

_LARGEST_SOURCE_CHARACTERS = 100_000
_LOOP_WORD = re.compile(r"\b(?:for|while)\b")


class FailingFunction:
    """`definition` is None, and `nodes` is empty, unless the file plainly defines the function.

    The file is parsed only when a hint asks about its code, since many failures show no symptom.
    """

    def __init__(self, failure: FailureContext) -> None:
        self.failure = failure
        self.line = _stopping_line(failure)

    @property
    def tree(self) -> ast.Module:
        return _parse(self.failure.source)

    @property
    def classes(self) -> list[ast.ClassDef]:
        return [node for node in self.tree.body if isinstance(node, ast.ClassDef)]

    @property
    def is_method(self) -> bool:
        """A constructor is one too."""
        is_written_so = isinstance(self.failure.step.expression, Method)
        return is_written_so or bool(self.classes_named(self.failure.callee))

    @cached_property
    def definition(self) -> ast.FunctionDef | None:
        callee = self.failure.callee
        owner, name = split_name(callee)
        if isinstance(self.failure.step.expression, Method):
            return _definition(callee, self.classes)
        if owner:
            return _definition(name, self.classes_named(owner))
        if constructed := self.classes_named(callee):
            return _definition("__init__", constructed)
        return _definition(callee, [self.tree])

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(own_nodes(self.definition.body)) if self.definition else []

    @property
    def parameters(self) -> list[str]:
        return [each.arg for each in self.definition.args.args] if self.definition else []

    @property
    def error_message(self) -> str:
        return self.failure.error.message if self.failure.error else ""

    def classes_named(self, name: str) -> list[ast.ClassDef]:
        return [each for each in self.classes if each.name == name]

    def raised(self, *kinds: str) -> bool:
        return self.failure.error is not None and self.failure.error.kind in kinds

    def undefined_name(self) -> str | None:
        quoted = re.search(r"'(\w+)'", self.error_message)
        return quoted[1] if quoted and self.raised("NameError", "UnboundLocalError") else None

    def on_the_line(self) -> list[ast.AST]:
        return [node for node in self.nodes if getattr(node, "lineno", None) == self.line]

    def stopped_in(self, statement: ast.stmt) -> bool:
        return statement.lineno <= self.line <= (statement.end_lineno or 0)

    def loops(self) -> list[ast.For | ast.While]:
        if not _LOOP_WORD.search(self.failure.source):
            return []
        return [node for node in self.nodes if isinstance(node, ast.For | ast.While)]

    def for_loops(self) -> list[ast.For]:
        return [node for node in self.loops() if isinstance(node, ast.For)]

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
