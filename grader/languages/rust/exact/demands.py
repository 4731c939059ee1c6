"""The signatures that a spec demands, with the imports and types that they name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from textwrap import indent
from typing import TYPE_CHECKING

from msgspec import Struct

from grader.languages.base import BadSignature
from grader.languages.rust.syntax import (
    COMMENTS,
    descendants,
    heading_of,
    inside,
    items,
    name_of,
    parse,
    text,
    written_type,
)

if TYPE_CHECKING:
    from tree_sitter import Node

HELP = "write Rust, such as `fn total(items: &[i64]) -> i64;`, with methods inside an `impl`"
USUAL_IMPORTS = ("HashMap", "HashSet")
PRELUDE = """std core AsMut AsRef Box Clone Copy Default DoubleEndedIterator Eq ExactSizeIterator
Extend Fn FnMut FnOnce From FromIterator Into IntoIterator Iterator Option Ord PartialEq PartialOrd
Result Send Sized String Sync ToOwned ToString TryFrom TryInto Unpin Vec"""
_FUNCTIONS = ("function_item", "function_signature_item")
_TYPES = ("struct_item", "enum_item", "trait_item")


class Demand(Struct, frozen=True):
    """One function. `impl` is the heading of the block that it stands in, if any.

    `names` are the types and traits that either heading takes from outside itself.
    """

    heading: str
    impl: str
    gives_iterator: bool
    names: frozenset[str]
    offset: int


class Demands(Struct, frozen=True):
    """`functions` are by name, or `Type.name`. `types` holds what only the starter takes."""

    imports: list[str]
    types: dict[str, str]
    functions: dict[str, Demand]

    def imports_for(self, source: str) -> list[str]:
        imported = words_of(" ".join(self.imports))
        usual = (name for name in USUAL_IMPORTS if f"{name}<" in source and name not in imported)
        return [*self.imports, *(f"use std::collections::{name};" for name in usual)]

    def other_types_for(self, blocks: list[str]) -> list[str]:
        """The types and traits that some blocks of source name, and lack."""
        pending = list(blocks)
        for block in pending:
            words = words_of(block)
            pending += [v for k, v in self.types.items() if k in words and v not in pending]
        return pending[len(blocks) :]

    def source(self) -> str:
        by_impl: dict[str, str] = {}
        for demand in self.functions.values():
            by_impl[demand.impl] = by_impl.get(demand.impl, "") + f"{demand.heading};\n"
        blocks = [f"{line}\n" for line in (*self.imports, *self.types.values())]
        for impl, functions in by_impl.items():
            blocks.append(f"{impl} {{\n{indent(functions, '    ')}}}\n" if impl else functions)
        return "".join(blocks)


def words_of(source: str) -> set[str]:
    return set(re.findall(r"\w+", source))


@lru_cache(8)
def read(source: str) -> Demands:
    """Raises BadSignature."""
    return _DemandReader(source).read() if source else Demands([], {}, {})


class _DemandReader:
    def __init__(self, source: str) -> None:
        self.source = source.encode()
        self.found = Demands([], {}, {})

    def read(self) -> Demands:
        root = parse(self.source)
        for node in descendants(root):
            if node.is_error or node.is_missing:
                raise self.error(node, "this does not parse", HELP)
        for node, attributes in items(root):
            if node.type == "use_declaration":
                self.add_import(node)
            elif node.type in _TYPES:
                self.found.types[name_of(node)] = "\n".join([*attributes, self.definition(node)])
            elif node.type == "impl_item":
                self.add_impl(node)
            else:
                self.add_function(node, None)
        if not self.found.functions:
            raise BadSignature(0, "there is no function here", HELP)
        return self.found

    def offset(self, node: Node) -> int:
        return len(self.source[: node.start_byte].decode())

    def error(self, node: Node, reason: str, help: str) -> BadSignature:
        return BadSignature(self.offset(node), reason, help)

    def definition(self, node: Node) -> str:
        """Without its comments, which are the instructor's own."""
        source = text(node)
        for part in descendants(node):
            if part.type in COMMENTS:
                source = source.replace(text(part).rstrip(), "", 1)
        return "\n".join(line.rstrip() for line in source.split("\n") if line.strip())

    def add_import(self, node: Node) -> None:
        line = heading_of(node)
        if "*" in line or not re.match(r"use (std|core)::", line):
            help = "name each item of `std`. Write out a type or a trait of the student's own"
            raise self.error(node, "I cannot follow this `use`", help)
        self.found.imports.append(f"{line};")

    def add_impl(self, node: Node) -> None:
        if node.child_by_field_name("trait"):
            help = "leave out the trait and its `for`. A student's function may be a trait's"
            raise self.error(node, "a signature cannot demand a trait", help)
        for member in inside(node, "body"):
            self.add_function(member, node)

    def add_function(self, node: Node, impl: Node | None) -> None:
        if node.type not in _FUNCTIONS:
            raise self.error(node, "this does not belong among signatures", HELP)
        if any(part.type == "function_modifiers" for part in node.children):
            raise self.error(node, "I can demand only a plain `fn`", "remove the word before it")
        key = name_of(node)
        if impl:
            key = f"{written_type(impl.child_by_field_name('type')).name}.{key}"
        if key in self.found.functions:
            raise self.error(node, f"`{name_of(node)}` has two signatures", "remove one")
        self.found.functions[key] = Demand(
            heading=heading_of(node),
            impl=heading_of(impl) if impl else "",
            gives_iterator=text(node.child_by_field_name("return_type")).startswith("impl "),
            names=_outer_names([node, impl] if impl else [node]),
            offset=self.offset(node),
        )


def _outer_names(headed: list[Node]) -> frozenset[str]:
    named: set[str] = set()
    own = {"Self"}
    for item in headed:
        own.update(map(name_of, inside(item, "type_parameters")))
        heading = (part for part in item.children if part != item.child_by_field_name("body"))
        for part in heading:
            named.update(_first_names(part))
    return frozenset(named - own)


def _first_names(node: Node) -> Iterator[str]:
    """Of `fmt::Display` it is `fmt`, and of `Item = T` it is `T`."""
    if node.type in ("type_identifier", "scoped_type_identifier"):
        yield from re.findall(r"\w+", text(node))[:1]
        return
    label = node.child_by_field_name("name") if node.type == "type_binding" else None
    for child in node.named_children:
        if child != label:
            yield from _first_names(child)
