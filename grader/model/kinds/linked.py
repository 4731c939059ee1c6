"""A structure that no tree could hold: it has a cycle, or is too deep, or shares too much.

Its items are nodes, and the first is the whole. In a node, `["special", "link", [n]]` stands for
node n. `judge/linked.py` compares these, since one may have to equal a tree.
"""

from collections.abc import Callable, Sequence
from typing import TypeGuard

from msgspec.structs import replace

from grader.model.kinds.base import Kind
from grader.model.values import (
    Dict,
    List,
    Opaque,
    Record,
    Set,
    Special,
    Tuple,
    Value,
    children,
    parts_of,
)

_WRITTEN_NODES = 12
_NATIVE_NODES = 100_000
_DEEPEST = 90


class Linked(Kind):
    def is_well_formed(self, value: Special) -> bool:
        if not value.items or any(map(is_link, value.items)):
            return False
        links = (part.items for part in parts_of(value) if is_link(part))
        places = range(len(value.items))
        return all([type(n) for n in link] == [int] and link[0] in places for link in links)

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        return write(as_tree(value.items[0], value.items, _WRITTEN_NODES))

    def plain(self, value: Special) -> Value:
        return as_tree(value.items[0], value.items, _NATIVE_NODES)


def is_link(value: Value) -> TypeGuard[Special]:
    return isinstance(value, Special) and value.kind == "link"


def followed(value: Value, nodes: Sequence[Value]) -> Value:
    """The node that a link stands for. Any other value is itself."""
    if isinstance(value, Special) and value.kind == "link" and nodes:
        [index] = value.items
        assert isinstance(index, int)
        return nodes[index]
    return value


def with_parts(value: Value, change: Callable[[Value], Value]) -> Value:
    if isinstance(value, Dict):
        return Dict(tuple((change(key), change(item)) for key, item in value.pairs))
    if isinstance(value, List | Tuple | Set | Record):
        return replace(value, items=tuple(map(change, value.items)))
    return value


def as_tree(start: Value, nodes: Sequence[Value], most_nodes: int) -> Value:
    """Links that lead back, or too far, become opaque."""
    path: list[int] = []
    left = most_nodes

    def expanded(part: Value) -> Value:
        nonlocal left
        node = followed(part, nodes)
        if not children(node):
            return node
        if id(node) in path:
            steps = len(path) - 1 - path.index(id(node))
            return Opaque(f"<back {steps}>" if steps else "<itself>")
        if left <= 0 or len(path) >= _DEEPEST:
            return Opaque("…")
        left -= 1
        path.append(id(node))
        whole = with_parts(node, expanded)
        path.pop()
        return whole

    return expanded(start)


KIND = Linked()
