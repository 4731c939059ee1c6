"""What each name in a Rust file means. Types are not inferred, so a method is known by its name."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from tree_sitter import Node

from grader.languages.analysis import TESTS, Definition, Spot, Unreadable, Use
from grader.languages.rust.syntax import inside, name_of, parse, text, written_type

FORMS: dict[str, tuple[str, ...]] = {
    "for_expression": ("for", "loop"),
    "while_expression": ("while", "loop"),
    "loop_expression": ("loop",),
    "closure_expression": ("closure",),
    "unsafe": ("unsafe",),
    "if_expression": ("if",),
    "match_expression": ("match",),
    "type_cast_expression": ("as",),
    "mutable_specifier": ("mut",),
    "static_item": ("static",),
    "break_expression": ("break",),
    "continue_expression": ("continue",),
}
_LISTED = {"for", "while", "loop", "closure", "unsafe"}
PRELUDE = {"Box", "Err", "None", "Ok", "Option", "Result", "Some", "String", "Vec", "drop"}
_TYPES = ("struct_item", "enum_item", "type_item", "trait_item", "union_item", "mod_item")
_FOR_TESTS = re.compile(r"#\[\s*(test|cfg\s*\(\s*test\s*\))\s*\]")
_MAX_DEPTH = 2000
Scope: TypeAlias = ChainMap[str, tuple[str, str]]
"""Each name's meaning: a `variable`, an `own` definition, or a library's `path`."""


def read_tree(source: bytes) -> tuple[Node, set[int]]:
    """The tree, and where its macros' names end.

    A macro's arguments are mere tokens to the parser, so each is first rewritten, byte for byte,
    as a call: `vec![x; 3]` becomes `vec (x, 3)`, whose `(` is then among the ends too.
    """
    edited, ends = bytearray(source), set()
    pending = [(parse(source), 0)]
    while pending:
        node, depth = pending.pop()
        if depth > _MAX_DEPTH:
            raise Unreadable("it is nested too deeply")
        parts = node.children if node.type not in ("macro_definition", "attribute_item") else []
        pending += ((part, depth + 1) for part in parts if part.child_count)
        if node.type in ("macro_invocation", "token_tree"):
            for name, mark, tokens in zip(parts, parts[1:], parts[2:], strict=False):
                is_macro = mark.type == "!" and name.type.endswith("identifier")
                if is_macro and tokens.type == "token_tree" and source[tokens.start_byte] in b"([":
                    ends.add(name.end_byte)
                    edited[mark.start_byte] = ord(" ")
                    edited[tokens.start_byte], edited[tokens.end_byte - 1] = b"()"
                    for semicolon in (part for part in tokens.children if part.type == ";"):
                        edited[semicolon.start_byte] = ord(",")
                        ends.add(tokens.start_byte + 1)
    return parse(bytes(edited)), ends


def annotated(holder: Node | None) -> Iterator[tuple[Node, list[str]]]:
    """The items of a body, each with the attributes and comments before it."""
    before: list[str] = []
    for node in holder.named_children if holder else ():
        if node.type in ("attribute_item", "line_comment", "block_comment"):
            before.append(text(node))
        else:
            yield node, before
            before = []


def bound_by(pattern: Node | None) -> list[str]:
    found, pending = [], [pattern] if pattern else []
    while pending:
        node = pending.pop()
        if node.type in ("identifier", "shorthand_field_identifier"):
            found.append(text(node))
        skipped = node.child_by_field_name("type"), node.child_by_field_name("condition")
        pending += (part for part in node.named_children if part not in skipped)
    return [name for name in found if not name[0].isupper()]


def _paths(node: Node, prefix: str = "") -> Iterator[tuple[str, str, Node]]:
    """Each name that a `use` binds, with its whole path."""
    path = prefix + text(node.child_by_field_name("path"))
    if node.type in ("use_list", "scoped_use_list"):
        listed = node.child_by_field_name("list") or node
        for part in listed.named_children:
            yield from _paths(part, path.removesuffix("::") + "::" if path else "")
    elif node.type == "use_as_clause":
        yield text(node.child_by_field_name("alias")), path, node
    elif "comment" not in node.type:
        path = "".join((prefix + text(node)).split()).removesuffix("::self")
        yield path.rpartition("::")[2], path.removesuffix("::*"), node


class Walk:
    def __init__(self) -> None:
        self.uses: list[Use] = []
        self.definitions: dict[str, Definition] = {}
        self.nodes: dict[str, Node] = {}
        self.notes: dict[str, list[str]] = {}
        """The attributes and comments before each definition."""
        self.methods: dict[str, list[str]] = {}
        self.scope: Scope = ChainMap()
        self.file = ""
        self.macros: set[int] = set()
        self._names: dict[int, str] = {}

    def spot(self, node: Node) -> Spot:
        return Spot(self.file, node.start_point[0] + 1, node.start_point[1])

    def declare(
        self, body: Node | None, scope: Scope, prefix: str = "", kind: Any = "function"
    ) -> None:
        """Modules are flattened, since a name is far more often shared than reused among them."""
        for node, notes in annotated(body):
            own_kind: Any = "test" if any(map(_FOR_TESTS.match, notes)) else kind
            name, inner = name_of(node), node.child_by_field_name("body")
            if node.type in ("impl_item", "trait_item"):
                owner = name or written_type(node.child_by_field_name("type")).name
                is_traits = node.child_by_field_name("trait") and own_kind != "test"
                self.declare(inner, ChainMap(), f"{owner}.", "inner" if is_traits else own_kind)
                for method in (name_of(part) for part in inside(node, "body")):
                    self.methods.setdefault(method, []).append(f"{owner}.{method}")
                    self.uses.append(Use((), owner, self.spot(node), "own", (f"{owner}.{method}",)))
            elif node.type == "mod_item":
                self.declare(inner, scope, prefix, own_kind)
            elif node.type == "use_declaration" and (used := node.child_by_field_name("argument")):
                for alias, path, _ in _paths(used):
                    if alias != "*" and path.split("::")[0] in ("std", "core", "alloc"):
                        scope[alias] = ("path", path)
                    elif alias != (last := path.rpartition("::")[2]):
                        scope.setdefault(alias, ("own", last))
            if node.type == "function_item":
                own_kind = "inner" if name == "main" and own_kind != "test" else own_kind
            elif node.type in ("const_item", "static_item", "macro_definition"):
                own_kind = "constant"
            elif node.type in _TYPES:
                own_kind = "type"
            else:
                self._names[node.id] = TESTS if own_kind == "test" else ""
                continue
            # A test is often given the very name of what it tests.
            is_namesake = own_kind == "test" and any(map(_FOR_TESTS.match, notes))
            full = f"<test {len(self.nodes)}>" if is_namesake else prefix + name
            if not is_namesake:
                scope[name] = ("own", full)
            given = (part.child_by_field_name("pattern") for part in inside(node, "parameters"))
            parameters = tuple(names[0] for names in map(bound_by, given) if names)
            self.definitions[full] = Definition(full, own_kind, self.spot(node), parameters)
            self.nodes[full], self.notes[full] = node, notes
            is_tests = node.type == "mod_item" and any(map(_FOR_TESTS.match, notes))
            self._names[node.id] = TESTS if is_tests else full

    def visit(self, node: Node | None, scope: Scope, owner: str) -> None:
        if node is None:
            return
        kind, field = node.type, node.child_by_field_name
        owner = self._names.get(node.id) or owner
        parts: Iterable[Node | None] = node.children
        if kind in FORMS:
            listed: Any = "listed" if FORMS[kind][0] in _LISTED else "free"
            self.uses.append(Use(FORMS[kind], owner, self.spot(node), listed))
        if kind in ("identifier", "type_identifier", "scoped_identifier", "scoped_type_identifier"):
            self._path(node, scope, owner)
            return
        if kind == "use_declaration" and (used := field("argument")):
            for _, path, written in _paths(used):
                if path.split("::")[0] in ("std", "core", "alloc"):
                    self._library(path.split("::"), written, owner, "import")
            return
        if kind in ("attribute_item", "inner_attribute_item", "lifetime", "label", "enum_variant"):
            return
        if kind == "call_expression":
            called = field("function")
            if called and called.type == "generic_function":
                called = called.child_by_field_name("function")
            if called and called.type == "field_expression":
                member = called.child_by_field_name("field") or called
                self._member(member, called.child_by_field_name("value"), owner)
        elif kind in ("block", "if_expression", "while_expression", "match_arm"):
            scope = scope.new_child()
            if kind == "block":
                self.declare(node, scope, f"{owner}.", "inner")
        elif kind in ("function_item", "closure_expression"):
            scope = scope.new_child()
            for given in inside(node, "parameters"):
                self._bind(given.child_by_field_name("pattern") or given, scope)
        if kind in ("let_declaration", "let_condition", "for_expression", "match_pattern"):
            # The value is worked out before the pattern binds anything.
            pattern = field("pattern") or node
            self.visit(field("value"), scope, owner)
            scope = scope.new_child() if kind == "for_expression" else scope
            self._bind(pattern, scope)
            parts = (part for part in node.children if part not in (pattern, field("value")))
        for part in parts:
            if part != field("name"):
                self.visit(part, scope, owner)

    def _bind(self, pattern: Node, scope: Scope) -> None:
        scope.update(dict.fromkeys(bound_by(pattern), ("variable", "")))

    def _path(self, node: Node, scope: Scope, owner: str) -> None:
        path = [part for part in re.sub(r"<.*>|\s", "", text(node)[:300]).split("::") if part]
        while path[1:] and (path[0] in ("self", "super", "crate") or self._is_module(path[0])):
            del path[0]
        if text(node).startswith("<") or not path:
            self._member(node.child_by_field_name("name") or node, None, owner)
            return
        first = owner.partition(".")[0] if path[0] == "Self" else path[0]
        kind, target = scope.get(first, ("", first))
        spot = self.spot(node)
        if node.end_byte in self.macros and kind != "own":
            free: Any = "free" if path[-1] in ("todo", "unimplemented") else "listed"
            self.uses.append(Use((f"{path[-1]}!", path[-1]), owner, spot, free))
        elif kind == "own":
            method = f"{target}.{path[-1]}"
            self.uses.append(Use((method if method in self.nodes else target,), owner, spot, "own"))
        elif path[1:] and path[-1] in self.methods and kind != "path" and len(first) == 1:
            return  # A method of a type parameter.
        elif kind == "path" or (path[1:] and first not in self.nodes):
            self._library([*target.split("::"), *path[1:]], node, owner)
        elif not kind and (first in PRELUDE or first[0].isupper()):
            self.uses.append(Use((first,), owner, spot, "free"))

    def _is_module(self, name: str) -> bool:
        return name in self.nodes and self.nodes[name].type == "mod_item"

    def _library(self, path: list[str], node: Node, owner: str, *also: str) -> None:
        path = ["std" if path[0] in ("core", "alloc") else path[0], *path[1:8]]
        sizes = range(len(path), 0, -1)
        names = ["::".join(path[start:stop]) for stop in sizes for start in range(stop)]
        kind: Any = "free" if path[-1].isupper() else "listed"  # A constant, such as `u32::MAX`.
        self.uses.append(Use((*names, *also), owner, self.spot(node), kind))

    def _member(self, member: Node, receiver: Node | None, owner: str) -> None:
        name, spot = text(member), self.spot(member)
        own = f"{owner.partition('.')[0]}.{name}"
        if text(receiver) == "self" and own in self.nodes:
            self.uses.append(Use((own,), owner, spot, "own"))
        elif name in self.methods:
            self.uses.append(Use((), owner, spot, "own", tuple(self.methods[name][:20])))
            self.uses.append(Use((), owner, spot, "free", (name, f".{name}")))
        else:
            self.uses.append(Use((f".{name}", name), owner, spot))
