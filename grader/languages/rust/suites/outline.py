"""The items of a file of tests, each with the bytes and lines that it takes."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct
from tree_sitter import Node

from grader.languages.rust import syntax
from grader.languages.rust.conditions import is_only_for_tests
from grader.model.spec import Files

_TEST_ATTRIBUTE = re.compile(r"#\[\s*(\w+\s*::\s*)*(test|rstest|test_case)\b")


class SourceItem(Struct, frozen=True):
    """It `start`s with its attributes, and the comments above it. `modules` are those around it."""

    node: Node
    attributes: tuple[str, ...]
    start: int
    end: int
    line: int
    modules: tuple[str, ...]

    @property
    def name(self) -> str:
        return syntax.text(self.node.child_by_field_name("name"))

    @property
    def path(self) -> str:
        return "::".join([*self.modules, self.name])

    @property
    def lines(self) -> tuple[int, int]:
        return self.line, self.node.end_point[0] + 1

    @property
    def is_module(self) -> bool:
        return self.node.type == "mod_item"

    @property
    def is_test(self) -> bool:
        is_marked = any(map(_TEST_ATTRIBUTE.match, self.attributes))
        return is_marked and self.node.type == "function_item"

    @property
    def is_only_for_tests(self) -> bool:
        return self.is_test or any(map(is_only_for_tests, self.attributes))

    @property
    def is_macro_call(self) -> bool:
        return self.node.type in ("macro_invocation", "expression_statement")


@lru_cache(32)
def outline(source: bytes) -> tuple[SourceItem, ...]:
    """In order, each inline module before its own items."""
    return tuple(items_of(syntax.parse(source)))


def items_of(holder: Node | None, modules: tuple[str, ...] = ()) -> Iterator[SourceItem]:
    above: list[Node] = []
    for node in holder.named_children if holder else ():
        if node.type == "attribute_item" or _is_note_on_next(node):
            above.append(node)
        elif node.type == "inner_attribute_item":
            above = []
        elif node.type not in (*syntax.COMMENTS, "empty_statement"):
            item = _item(node, above, modules)
            above = []
            yield item
            if item.is_module:
                yield from items_of(node.child_by_field_name("body"), (*modules, item.name))


def _is_note_on_next(node: Node) -> bool:
    if node.type not in syntax.COMMENTS or syntax.text(node).startswith(("//!", "/*!")):
        return False
    return not _trails(node)


def _trails(comment: Node) -> bool:
    before = comment.prev_named_sibling
    if not before or before.type in syntax.COMMENTS:
        return False
    return before.end_point[0] == comment.start_point[0]


def _item(node: Node, above: list[Node], modules: tuple[str, ...]) -> SourceItem:
    attributes = [part for part in above if part.type == "attribute_item"]
    last = node
    while (after := last.next_named_sibling) and (
        after.type == "empty_statement" or (after.type in syntax.COMMENTS and _trails(after))
    ):
        last = after
    return SourceItem(
        node,
        tuple(map(syntax.text, attributes)),
        start=(above[0] if above else node).start_byte,
        end=last.end_byte,
        line=(attributes[0] if attributes else node).start_point[0] + 1,
        modules=modules,
    )


def leaves(node: Node) -> Iterator[Node]:
    """Its tokens in order, less comments."""
    pending = [node]
    while pending:
        part = pending.pop()
        if part.type not in syntax.COMMENTS:
            if not part.child_count:
                yield part
            pending += reversed(part.children)


def words(node: Node) -> set[str]:
    """Strings count too, since `format!` can name a constant inside one."""
    return {word for leaf in leaves(node) for word in re.findall(r"\w+", syntax.text(leaf))}


def without_items(source: bytes, items: Iterable[SourceItem]) -> bytes:
    """Every line that is left keeps its number."""
    kept, position = [], 0
    for item in sorted(items, key=lambda item: item.start):
        if item.start >= position:
            before = source[position : item.start].rstrip(b" \t")
            kept += [before, b"\n" * source.count(b"\n", item.start, item.end)]
            position = item.end
    return b"".join([*kept, source[position:]])


def module_files(files: Files, root: str) -> dict[str, tuple[str, ...]]:
    """The files that `mod` reaches from `root`, each with the path of its module."""
    reached: dict[str, tuple[str, ...]] = {root: ()}
    pending = [syntax.ModulePlace.of_root(root)]
    for file_place in pending:
        places: dict[tuple[str, ...], syntax.ModulePlace | None] = {(): file_place}
        for item in outline(files[file_place.file]):
            if not item.is_module or not (parent := places[item.modules]):
                continue
            path = (*item.modules, item.name)
            place = places[path] = parent.child(item.node, item.attributes, files)
            if place and place.file not in reached:
                reached[place.file] = (*reached[file_place.file], *path)
                pending.append(place)
    return reached
