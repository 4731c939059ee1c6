"""Rust's syntax tree as review needs it: with macros' arguments parsed, and comments kept."""

from collections.abc import Iterator

from tree_sitter import Node

from grader.languages.analysis import Unreadable
from grader.languages.rust.syntax import COMMENTS, parse, text

_MAX_DEPTH = 2000


class FileTree:
    """A macro's arguments are mere tokens to the parser, so each is first rewritten, byte for
    byte, as a call: `vec![x; 3]` becomes `vec (x, 3)`."""

    def __init__(self, source: bytes) -> None:
        self._edited = bytearray(source)
        self._macro_name_ends: set[int] = set()
        self._repeating_brackets: set[int] = set()
        pending = [(parse(source), 0)]
        while pending:
            node, depth = pending.pop()
            if depth > _MAX_DEPTH:
                raise Unreadable("it is nested too deeply")
            if node.type in ("macro_definition", "attribute_item"):
                continue
            parts = node.children
            pending += ((part, depth + 1) for part in parts if part.child_count)
            if node.type in ("macro_invocation", "token_tree"):
                for name, mark, tokens in zip(parts, parts[1:], parts[2:], strict=False):
                    self._rewrite_if_macro(name, mark, tokens)
        self.root = parse(bytes(self._edited))

    def _rewrite_if_macro(self, name: Node, mark: Node, tokens: Node) -> None:
        if mark.type != "!" or not name.type.endswith("identifier") or tokens.type != "token_tree":
            return
        self._macro_name_ends.add(name.end_byte)
        if self._edited[tokens.start_byte] not in b"([":
            return
        self._edited[mark.start_byte] = ord(" ")
        self._edited[tokens.start_byte] = ord("(")
        self._edited[tokens.end_byte - 1] = ord(")")
        for part in tokens.children:
            if part.type == ";":
                self._edited[part.start_byte] = ord(",")
                self._repeating_brackets.add(tokens.start_byte)

    def is_macro(self, name: Node) -> bool:
        return name.end_byte in self._macro_name_ends

    def repeats(self, arguments: Node) -> bool:
        """Whether a macro's arguments were written as `[item; count]`."""
        return arguments.start_byte in self._repeating_brackets


def annotated(holder: Node | None) -> Iterator[tuple[Node, list[str]]]:
    """The items of a body, each with the attributes and comments before it."""
    before: list[str] = []
    for node in holder.named_children if holder else ():
        if node.type in ("attribute_item", *COMMENTS):
            before.append(text(node))
        else:
            yield node, before
            before = []


def bound_by(pattern: Node | None) -> list[str]:
    """The variables that a pattern binds."""
    found = []
    pending = [pattern] if pattern else []
    while pending:
        node = pending.pop()
        if node.type in ("identifier", "shorthand_field_identifier"):
            found.append(text(node))
        skipped = node.child_by_field_name("type"), node.child_by_field_name("condition")
        pending += (part for part in node.named_children if part not in skipped)
    return [name for name in found if not name[:1].isupper()]


def callee_of(call: Node) -> Node | None:
    """What a call calls, without any `::<T>`."""
    called = call.child_by_field_name("function")
    if called and called.type == "generic_function":
        return called.child_by_field_name("function")
    return called


def imports(node: Node | None, prefix: str = "") -> Iterator[tuple[str, str, Node]]:
    """Each name that the argument of a `use` binds, or `*`, with its whole path."""
    if node is None or "comment" in node.type:
        return
    path = prefix + text(node.child_by_field_name("path"))
    if node.type in ("use_list", "scoped_use_list"):
        listed = node.child_by_field_name("list") or node
        for part in listed.named_children:
            yield from imports(part, path.removesuffix("::") + "::" if path else "")
    elif node.type == "use_as_clause":
        yield text(node.child_by_field_name("alias")), path.removeprefix("::"), node
    else:
        path = "".join((prefix + text(node)).split()).removesuffix("::self").removeprefix("::")
        yield path.rpartition("::")[2], path.removesuffix("::*"), node


def is_standard(path: str) -> bool:
    return path.partition("::")[0] in ("std", "core", "alloc")
