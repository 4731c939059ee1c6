"""What a Rust program defines. Modules are flattened, since a name is far more often shared
among them than reused."""

from collections import ChainMap
from typing import Literal, NamedTuple, TypeAlias

from tree_sitter import Node

from grader.languages.analysis import TESTS, TOP_LEVEL, Definition, Spot, Use
from grader.languages.rust.analysis.trees import annotated, bound_by, imports, is_standard
from grader.languages.rust.conditions import is_only_for_tests
from grader.languages.rust.syntax import inside, name_of, written_type

FunctionKind: TypeAlias = Literal["function", "inner", "test"]
_TYPES = ("struct_item", "enum_item", "type_item", "trait_item", "union_item", "mod_item")
_CONSTANTS = ("const_item", "static_item", "macro_definition")
TEST_PREFIX = "<test"


class PathMeaning(NamedTuple):
    """A variable, one of the program's `own` definitions, or a library's `path`."""

    kind: Literal["variable", "own", "path", "unknown"]
    target: str = ""


NameScope: TypeAlias = ChainMap[str, PathMeaning]


def spot_of(file: str, node: Node) -> Spot:
    return Spot(file, node.start_point[0] + 1, node.start_point[1])


class DefinitionTable:
    def __init__(self) -> None:
        self.definitions: dict[str, Definition] = {}
        self.nodes: dict[str, Node] = {}
        self.notes: dict[str, list[str]] = {}
        """The attributes and comments before each definition."""
        self.methods: dict[str, list[str]] = {}
        """For each method's name, the definitions that it may stand for."""
        self.method_uses: list[Use] = []
        """A type reaches its methods."""
        self.owners: dict[int, str] = {}
        """By a node's id, the owner of the code within it."""
        self.globs: list[str] = []
        """The standard modules of which everything is imported."""

    def declare(
        self,
        file: str,
        body: Node | None,
        scope: NameScope,
        prefix: str = "",
        kind: FunctionKind = "function",
    ) -> None:
        for node, notes in annotated(body):
            is_marked_test = any(map(is_only_for_tests, notes))
            own_kind: FunctionKind = "test" if is_marked_test else kind
            if node.type in ("impl_item", "trait_item"):
                self._declare_methods(file, node, own_kind)
            elif node.type == "mod_item":
                self.declare(file, node.child_by_field_name("body"), scope, prefix, own_kind)
            elif node.type == "use_declaration":
                self._declare_imports(node, scope)
            if node.type not in ("function_item", *_CONSTANTS, *_TYPES):
                self.owners[node.id] = TESTS if own_kind == "test" else TOP_LEVEL
            elif is_marked_test and node.type in ("function_item", "mod_item"):
                # A test is often given the very name of what it tests.
                self._define(file, node, f"{TEST_PREFIX} {len(self.nodes)}>", "test", notes)
                if node.type == "mod_item":
                    self.owners[node.id] = TESTS
            else:
                scope[name_of(node)] = PathMeaning("own", prefix + name_of(node))
                self._define(file, node, prefix + name_of(node), own_kind, notes)

    def _define(
        self, file: str, node: Node, name: str, kind: FunctionKind, notes: list[str]
    ) -> None:
        patterns = (part.child_by_field_name("pattern") for part in inside(node, "parameters"))
        parameters = tuple(names[0] for names in map(bound_by, patterns) if names)
        spot = spot_of(file, node)
        self.definitions[name] = Definition(name, _kind_of(node, kind), spot, parameters)
        self.nodes[name] = node
        self.notes[name] = notes
        self.owners[node.id] = name

    def _declare_methods(self, file: str, block: Node, kind: FunctionKind) -> None:
        owner = name_of(block) or written_type(block.child_by_field_name("type")).name
        if block.child_by_field_name("trait") and kind != "test":
            kind = "inner"  # The trait says what its methods are for.
        self.declare(file, block.child_by_field_name("body"), ChainMap(), f"{owner}.", kind)
        for method in map(name_of, inside(block, "body")):
            self.methods.setdefault(method, []).append(f"{owner}.{method}")
            self.method_uses.append(
                Use((), owner, spot_of(file, block), "own", (f"{owner}.{method}",))
            )

    def _declare_imports(self, declaration: Node, scope: NameScope) -> None:
        for alias, path, _ in imports(declaration.child_by_field_name("argument")):
            original = path.rpartition("::")[2]
            if is_standard(path) and alias == "*":
                self.globs.append(path)
            elif is_standard(path):
                scope[alias] = PathMeaning("path", path)
            elif alias != original:
                scope.setdefault(alias, PathMeaning("own", original))


def _kind_of(node: Node, kind: FunctionKind) -> FunctionKind | Literal["constant", "type"]:
    if node.type in _CONSTANTS:
        return "constant"
    if node.type in _TYPES:
        return "type"
    return "inner" if name_of(node) == "main" and kind != "test" else kind
