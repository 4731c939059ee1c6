"""What each name in a Rust file means. Types are not inferred, so a method is known by its name."""

import re
from collections.abc import Iterable
from typing import Literal

from tree_sitter import Node

from grader.languages.analysis import Use
from grader.languages.rust.analysis.definitions import (
    DefinitionTable,
    NameScope,
    PathMeaning,
    spot_of,
)
from grader.languages.rust.analysis.trees import FileTree, bound_by, callee_of, imports, is_standard
from grader.languages.rust.syntax import inside, text

_KEYWORDS = "async await break continue dyn else enum if impl let match move return struct trait"
CONSTRUCTS: dict[str, tuple[str, ...]] = {
    "for_expression": ("for", "loop"),
    "while_expression": ("while", "loop"),
    "loop_expression": ("loop",),
    "closure_expression": ("closure",),
    "try_expression": ("?",),
    "index_expression": ("[]",),
    "type_cast_expression": ("as",),
    "mutable_specifier": ("mut",),
    "static_item": ("static",),
    "const_item": ("const",),
    "unsafe": ("unsafe",),
    **{keyword: (keyword,) for keyword in _KEYWORDS.split()},
}
"""By a node's type, the names that a rule may call it."""
_SIGNS = "+ - * / % == != < <= > >= && || ! & | ^ << >> += -= *= /= %= &= |= ^= <<= >>= .. ..="
OPERATORS = frozenset(_SIGNS.split())
PRELUDE = {"Box", "Err", "None", "Ok", "Option", "Result", "Some", "String", "Vec", "drop"}
_NEED_ALLOWING = {"for", "while", "loop", "closure", "unsafe"}
_OPERATIONS = (
    "binary_expression",
    "compound_assignment_expr",
    "range_expression",
    "reference_expression",
    "unary_expression",
)
_NAMES = ("identifier", "type_identifier", "scoped_identifier", "scoped_type_identifier")
_SKIPPED = ("attribute_item", "inner_attribute_item", "lifetime", "label", "enum_variant")
_SCOPES = ("block", "if_expression", "while_expression", "match_arm")
_BINDINGS = ("let_declaration", "let_condition", "for_expression", "match_pattern")
_MAX_PATH_LETTERS = 300
_MAX_PATH_PARTS = 8
_MAX_CANDIDATES = 20


class UseFinder:
    """Finds the `uses` in one file."""

    def __init__(self, table: DefinitionTable, file: str, tree: FileTree) -> None:
        self.uses: list[Use] = []
        self._table = table
        self._file = file
        self._tree = tree

    def visit(self, node: Node | None, scope: NameScope, owner: str) -> None:
        if node is None or node.type in _SKIPPED:
            return
        kind = node.type
        owner = self._table.owners.get(node.id) or owner
        if kind in _NAMES:
            self._note_path(node, scope, owner)
        elif kind == "use_declaration":
            self._note_imports(node, owner)
        elif kind in _BINDINGS:
            self._note_construct(node, owner)
            self._visit_binding(node, scope, owner)
        else:
            self._note_construct(node, owner)
            scope = self._scope_within(node, scope, owner)
            name = node.child_by_field_name("name")
            for part in node.children:
                if part != name:
                    self.visit(part, scope, owner)

    def _scope_within(self, node: Node, scope: NameScope, owner: str) -> NameScope:
        if node.type in _SCOPES:
            scope = scope.new_child()
        if node.type == "block":
            self._table.declare(self._file, node, scope, f"{owner}.", "inner")
        elif node.type in ("function_item", "closure_expression"):
            scope = scope.new_child()
            for parameter in inside(node, "parameters"):
                _bind(parameter.child_by_field_name("pattern") or parameter, scope)
        return scope

    def _visit_binding(self, node: Node, scope: NameScope, owner: str) -> None:
        pattern = node.child_by_field_name("pattern") or node
        value = node.child_by_field_name("value")
        # The value is worked out before the pattern binds anything.
        self.visit(value, scope, owner)
        if node.type == "for_expression":
            scope = scope.new_child()
        _bind(pattern, scope)
        for part in node.children:
            if part not in (pattern, value):
                self.visit(part, scope, owner)

    def _note(
        self,
        names: Iterable[str],
        owner: str,
        node: Node,
        kind: Literal["listed", "free", "own"] = "listed",
        maybe: Iterable[str] = (),
    ) -> None:
        self.uses.append(Use(tuple(names), owner, spot_of(self._file, node), kind, tuple(maybe)))

    def _note_construct(self, node: Node, owner: str) -> None:
        if names := CONSTRUCTS.get(node.type):
            self._note(names, owner, node, "listed" if names[0] in _NEED_ALLOWING else "free")
        if node.type in _OPERATIONS:
            for part in node.children:
                if part.type in OPERATORS:
                    self._note([part.type], owner, part, "free")
        elif node.type == "call_expression":
            called = callee_of(node)
            if called and called.type == "field_expression":
                member = called.child_by_field_name("field") or called
                self._note_method(member, called.child_by_field_name("value"), owner)
        elif node.type in ("token_tree", "token_repetition"):
            self._note_tokens(node.children, owner)

    def _note_tokens(self, tokens: list[Node], owner: str) -> None:
        """The body of a `macro_rules!`, or of a macro in braces, is never parsed as code."""
        words = ["" if token.type == "token_tree" else text(token) for token in tokens]
        has_in = "in" in words
        for position, (word, token) in enumerate(zip(words, tokens, strict=True)):
            is_after_dot = position > 0 and words[position - 1] == "."
            is_before_bang = words[position + 1 : position + 2] == ["!"]
            if word in ("while", "loop") or (word == "for" and has_in):
                self._note(CONSTRUCTS[f"{word}_expression"], owner, token)
            elif word == "?":
                self._note(["?"], owner, token, "free")
            elif token.type == "identifier" and is_after_dot and _is_called(token):
                self._note_method(token, None, owner)
            elif token.type == "identifier" and is_before_bang and not self._is_own(word):
                self._note_macro(word, token, owner)

    def _is_own(self, name: str) -> bool:
        return name in self._table.nodes

    def _note_imports(self, declaration: Node, owner: str) -> None:
        for _, path, written in imports(declaration.child_by_field_name("argument")):
            if is_standard(path):
                self._note_library(path.split("::"), written, owner, "import")

    def _note_path(self, node: Node, scope: NameScope, owner: str) -> None:
        path = self._local_path(node)
        if text(node).startswith("<") or not path:
            self._note_method(node.child_by_field_name("name") or node, None, owner)
            return
        first = owner.partition(".")[0] if path[0] == "Self" else path[0]
        kind, target = scope.get(first, PathMeaning("unknown", first))
        is_qualified = len(path) > 1
        if kind == "own":
            method = f"{target}.{path[-1]}"
            self._note([method if self._is_own(method) else target], owner, node, "own")
        elif self._tree.is_macro(node):
            self._note_macro(path[-1], node, owner)
        elif is_qualified and kind != "path" and self._may_be_of_type_parameter(first, path[-1]):
            return
        elif kind == "path" or (is_qualified and not self._is_own(first)):
            self._note_library([*target.split("::"), *path[1:]], node, owner)
        elif kind == "unknown":
            self._note_undeclared(first, node, owner)

    def _may_be_of_type_parameter(self, owner: str, method: str) -> bool:
        return len(owner) == 1 and method in self._table.methods

    def _local_path(self, node: Node) -> list[str]:
        """A path without its generic arguments, and without the program's own modules."""
        written = re.sub(r"<.*>|\s", "", text(node)[:_MAX_PATH_LETTERS])
        path = [part for part in written.split("::") if part]
        while len(path) > 1 and self._is_module(path[0]):
            del path[0]
        return path

    def _is_module(self, name: str) -> bool:
        if name in ("self", "super", "crate"):
            return True
        return self._is_own(name) and self._table.nodes[name].type == "mod_item"

    def _note_macro(self, name: str, node: Node, owner: str) -> None:
        is_placeholder = name in ("todo", "unimplemented")
        self._note([f"{name}!", name], owner, node, "free" if is_placeholder else "listed")

    def _note_undeclared(self, name: str, node: Node, owner: str) -> None:
        """It comes from the prelude, or from one of the modules that a `use ...::*` opened."""
        globs = self._table.globs
        if name in PRELUDE:
            self._note([name], owner, node, "free")
        elif name[:1].isupper():
            self._note([name], owner, node, "free", [f"{glob}::{name}" for glob in globs])
        elif len(globs) == 1 and _is_called(node):
            self._note_library([*globs[0].split("::"), name], node, owner)
        elif globs and _is_called(node):
            self._note([name], owner, node, maybe=[f"{glob}::{name}" for glob in globs])

    def _note_library(self, path: list[str], node: Node, owner: str, *also: str) -> None:
        """A rule may name any stretch of the path: `std::cmp::max`, `cmp::max`, `std::cmp`..."""
        path = ["std" if is_standard(path[0]) else path[0], *path[1:_MAX_PATH_PARTS]]
        ends = range(len(path), 0, -1)
        names = ["::".join(path[start:end]) for end in ends for start in range(end)]
        is_constant = path[-1].isupper()
        self._note([*names, *also], owner, node, "free" if is_constant else "listed")

    def _note_method(self, member: Node, receiver: Node | None, owner: str) -> None:
        name = text(member)
        sibling = f"{owner.partition('.')[0]}.{name}"
        if text(receiver) == "self" and self._is_own(sibling):
            self._note([sibling], owner, member, "own")
        elif name in self._table.methods:
            # It may be the program's own method, or the library's of the same name.
            self._note([], owner, member, "own", self._table.methods[name][:_MAX_CANDIDATES])
            self._note([], owner, member, "free", [name, f".{name}"])
        else:
            self._note([f".{name}", name], owner, member)


def _is_called(name: Node) -> bool:
    return text(name.next_sibling).startswith(("(", "::"))


def _bind(pattern: Node, scope: NameScope) -> None:
    scope.update(dict.fromkeys(bound_by(pattern), PathMeaning("variable")))
