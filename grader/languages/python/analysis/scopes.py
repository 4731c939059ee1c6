"""What a name means in a Python file, by Python's rules of scope."""

from __future__ import annotations

import ast
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

Position: TypeAlias = tuple[int, int]
"""A line, and a column in it."""


class NameMeaning(NamedTuple):
    """The `target` of an `own` name is a definition, of `self` a class, and of a `member` the
    dotted path of a module or of something in one."""

    kind: Literal["variable", "own", "self", "member", "builtin"]
    target: str = ""


VARIABLE = NameMeaning("variable")


class Shadow(Struct):
    """How the top of a file, or a class, binds a name that is also a built-in's.

    There a name means the built-in until it is bound, which is at `start` at the earliest. That
    `is_certain` if a plain statement does it whenever the file is imported, and is
    `only_in_main` if nothing outside the main guard does. It `may_be_function` unless all that
    is assigned is data.
    """

    start: Position
    is_certain: bool = False
    only_in_main: bool = True
    may_be_function: bool = False
    is_deleted: bool = False


class NameScope:
    def __init__(
        self,
        parent: NameScope | None,
        kind: Literal["module", "class", "function", "comprehension"],
        prefix: str = "",
    ) -> None:
        self.parent = parent
        self.kind = kind
        self.prefix = prefix
        """What the names of its definitions begin with."""
        self.bound: dict[str, NameMeaning] = {}
        self.shadows: dict[str, Shadow] = {}
        self.declared: dict[str, Literal["global", "nonlocal"]] = {}

    def holder_of(self, node: ast.Name) -> NameScope | None:
        """The scope whose binding a name that is read here would find."""
        scope: NameScope | None = self
        runs_at_once = True
        while scope:
            is_visible = scope is self or scope.kind != "class"
            if is_visible and node.id in scope.bound:
                # In `sorted = sorted`, the right side is still the built-in.
                shadow = scope.shadows.get(node.id)
                if not (runs_at_once and shadow and (node.lineno, node.col_offset) < shadow.start):
                    return scope
            if scope.kind == "function":
                runs_at_once = False
            scope = scope.parent
        return None

    @property
    def is_in_function(self) -> bool:
        return self.kind == "function" or bool(self.parent and self.parent.is_in_function)
