"""Reading Rust with tree-sitter: its items, and types as written. Only rustc says what compiles."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from grader.languages.rust.conditions import is_compiled

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

COMMENTS = ("line_comment", "block_comment")
_PREFIXES = ("attribute_item", *COMMENTS)
_COMMENT_TEXT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
PATH_ATTRIBUTE = re.compile(r'#\[\s*path\s*=\s*"([^"]*)"')


@cache
def _parser() -> Parser:
    import tree_sitter
    import tree_sitter_rust

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_rust.language()))


@lru_cache(maxsize=1)
def parse(source: bytes) -> Node:
    """A program's build, its rules and its report each ask in turn."""
    return _parser().parse(source).root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def name_of(node: Node) -> str:
    return text(node.child_by_field_name("name")).removeprefix("r#")


def heading_of(item: Node) -> str:
    """A function or an `impl` without its body or its comments, on one line."""
    body = item.child_by_field_name("body")
    heading = text(item).removesuffix(text(body) if body else ";")
    line = " ".join(_COMMENT_TEXT.sub(" ", heading).split())
    return line.replace("( ", "(").replace(" )", ")").rstrip(",")


def descendants(node: Node) -> Iterator[Node]:
    """In the order of the source, the node itself first."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def inside(node: Node, field: str) -> list[Node]:
    """The parts of a list, such as a function's parameters, that an ordinary build compiles."""
    return [part for part, _ in items(node.child_by_field_name(field))]


def items(holder: Node | None) -> Iterator[tuple[Node, list[str]]]:
    """The items of a file or a body that an ordinary build compiles, with their attributes."""
    attributes: list[str] = []
    for node in holder.named_children if holder else ():
        kind = node.type
        if kind == "attribute_item":
            attributes.append(text(node))
        elif kind == "inner_attribute_item" and not is_compiled(text(node)):
            return
        elif kind not in COMMENTS:
            if all(map(is_compiled, attributes)):
                yield node, attributes
            attributes = []


class ModulePlace(Struct, frozen=True):
    """Where a module is written, and the `folder` that holds the files of its own modules."""

    file: str
    folder: str
    is_inline: bool = False

    @classmethod
    def of_root(cls, file: str) -> ModulePlace:
        return cls(file, posixpath.dirname(file))

    def beside(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.file), path))

    def child(
        self, module: Node, attributes: Sequence[str], files: Collection[str]
    ) -> ModulePlace | None:
        """The place of a `mod` that is declared here, unless its file is missing."""
        chosen = PATH_ATTRIBUTE.search("".join(attributes))
        stem = posixpath.join(self.folder, chosen[1] if chosen else name_of(module))
        if module.child_by_field_name("body"):
            return ModulePlace(self.file, stem, is_inline=True)
        if chosen:
            file = posixpath.normpath(stem) if self.is_inline else self.beside(chosen[1])
            return ModulePlace.of_root(file) if file in files else None
        for file in (f"{stem}.rs", f"{stem}/mod.rs"):
            if file in files:
                return ModulePlace(file, stem)
        return None


class WrittenType(Struct, frozen=True):
    """A type as written, less its lifetimes. `path` is `name` with all that qualifies it.

    Besides a type's own, `name` may be `&`, `&mut`, `[]`, `()`, `impl` (with its `Item`, if it
    has one), or `?` for any other. An array is a `[]` whose `path` is its length.
    """

    name: str
    arguments: tuple[WrittenType, ...] = ()
    path: str = ""

    @classmethod
    def named(cls, name: str) -> WrittenType:
        return cls(name, (), name)

    def given(self, known: Mapping[str, WrittenType]) -> WrittenType:
        """With each `known` type in the place of its name."""
        arguments = tuple(argument.given(known) for argument in self.arguments)
        return known.get(self.path) or replace(self, arguments=arguments)


UNIT = WrittenType("()")
UNKNOWN = WrittenType("?")


def written_type(node: Node | None) -> WrittenType:
    if node is None:
        return UNIT
    field = node.child_by_field_name
    match node.type:
        case "primitive_type" | "type_identifier" | "scoped_type_identifier":
            return WrittenType(name_of(node) or text(node), (), text(node))
        case "generic_type":
            parts = (part for part in inside(node, "type_arguments") if part.type != "lifetime")
            return replace(written_type(field("type")), arguments=tuple(map(written_type, parts)))
        case "type_binding":
            return written_type(field("type"))
        case "reference_type":
            is_mutable = any(part.type == "mutable_specifier" for part in node.children)
            return WrittenType("&mut" if is_mutable else "&", (written_type(field("type")),))
        case "array_type":
            return WrittenType("[]", (written_type(field("element")),), text(field("length")))
        case "tuple_type" | "unit_type":
            return _tuple_type(node)
        case "bounded_type":
            return written_type(node.named_children[0])
        case "abstract_type" | "dynamic_type":
            trait = written_type(field("trait"))
            return WrittenType("impl", trait.arguments if trait.name.endswith("Iterator") else ())
    return UNKNOWN


def _tuple_type(node: Node) -> WrittenType:
    parts = tuple(written_type(part) for part in node.named_children if part.type not in _PREFIXES)
    is_only_bracketed = len(parts) == 1 and not any(part.type == "," for part in node.children)
    return parts[0] if is_only_bracketed else WrittenType("()", parts)
