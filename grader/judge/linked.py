"""Comparing structures that travel as nodes and links, with each other or with trees.

Nodes are compared in pairs, from a queue, so no length is too long. As with Python's `==`, a part
that is shared equals its copies. But nodes that lead to a cycle must pair one to one, or a ring of
two equal nodes would pass for a ring of one.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.judge.equality import Equality
from grader.judge.matching import pairing
from grader.judge.records import deciding_part
from grader.model.cases import Equals
from grader.model.kinds import kind_of
from grader.model.kinds.linked import as_tree, followed, is_link, with_parts
from grader.model.values import Opaque, Record, Special, Tuple, Value, children, is_linked

_GLANCE_LINKS = 3
_SHOWN_NODES = 2


class Mismatch(NamedTuple):
    """The first nodes that differ, as small trees, and how many links lead to them."""

    links: int
    expected: Value
    actual: Value
    is_wrong_link: bool = False


def first_mismatch(
    expected: Value, actual: Value, rule: Equals, *, unordered: bool = False
) -> Mismatch | None:
    if any(isinstance(v, Special) and is_linked(v) and not kind_of(v) for v in (expected, actual)):
        return Mismatch(0, None, None)
    return _NodeEquality(rule, _nodes(expected), _nodes(actual)).search(
        _root(expected), _root(actual), unordered=unordered
    )


def is_seen_whole(value: Special) -> bool:
    """Whether nothing that decides is opaque."""
    if not kind_of(value):
        return False
    reached, waiting = {id(value.items[0])}, [value.items[0]]
    while waiting:
        for part in _deciding_leaves(waiting.pop()):
            node = followed(part, value.items)
            if isinstance(node, Opaque):
                return False
            if is_link(part) and id(node) not in reached:
                reached.add(id(node))
                waiting.append(node)
    return True


def _nodes(value: Value) -> Sequence[Value]:
    return children(value) if is_linked(value) else ()


def _root(value: Value) -> Value:
    return children(value)[0] if is_linked(value) else value


def _deciding_leaves(value: Value) -> Iterator[Value]:
    if is_link(value) or not children(value):
        yield value
        return
    for child in children(deciding_part(value) if isinstance(value, Record) else value):
        yield from _deciding_leaves(child)


def _leading_to_cycles(nodes: Sequence[Value]) -> set[int]:
    """The ids of the nodes that remain when those with no links are taken away, again and again."""
    sources: defaultdict[int, list[int]] = defaultdict(list)
    link_counts = dict.fromkeys(map(id, nodes), 0)
    for node in nodes:
        for link in filter(is_link, _deciding_leaves(node)):
            sources[id(followed(link, nodes))].append(id(node))
            link_counts[id(node)] += 1
    ends = [node_id for node_id, count in link_counts.items() if not count]
    while ends:
        for source in sources[ends.pop()]:
            link_counts[source] -= 1
            if not link_counts[source]:
                ends.append(source)
    return {node_id for node_id, count in link_counts.items() if count}


def _glance(value: Value, nodes: Sequence[Value], links: int = _GLANCE_LINKS) -> Value:
    """With its nearest links followed."""
    if is_link(value):
        return _glance(followed(value, nodes), nodes, links - 1) if links else value
    return with_parts(value, lambda part: _glance(part, nodes, links))


class _GlanceEquality(Equality):
    """A link may lead to anything."""

    def same(self, expected: Value, actual: Value, *, unordered: bool = False) -> bool:
        if is_link(expected) or is_link(actual):
            return True
        return super().same(expected, actual, unordered=unordered)


class _NodeEquality(Equality):
    """`same` compares one pair of nodes, and queues the pairs that their links lead to."""

    def __init__(self, rule: Equals, wanted: Sequence[Value], found: Sequence[Value]) -> None:
        super().__init__(rule)
        self.wanted, self.found = wanted, found
        self.waiting: deque[tuple[Value, Value, int]] = deque()
        self.links = 0
        self.cyclic = _leading_to_cycles(wanted)
        self.actual_of: dict[int, int] = {}
        self.expected_of: dict[int, int] = {}

    def search(self, expected: Value, actual: Value, *, unordered: bool) -> Mismatch | None:
        compared: set[tuple[int, int]] = set()
        self.waiting.append((expected, actual, 0))
        while self.waiting:
            one, other, self.links = self.waiting.popleft()
            if (id(one), id(other)) in compared:
                continue
            compared.add((id(one), id(other)))
            is_wrong_link = not self._pair_off(one, other)
            if is_wrong_link or not self.same(one, other, unordered=unordered and not self.links):
                shown = as_tree(one, self.wanted, _SHOWN_NODES)
                found = as_tree(other, self.found, _SHOWN_NODES)
                return Mismatch(self.links, shown, found, is_wrong_link)
        return None

    def _pair_off(self, expected: Value, actual: Value) -> bool:
        """False if either has another partner. Nothing can tell a tuple from its copy."""
        if id(expected) not in self.cyclic or isinstance(expected, Tuple):
            return True
        partner = self.actual_of.setdefault(id(expected), id(actual))
        return partner == id(actual) and (
            self.expected_of.setdefault(id(actual), id(expected)) == id(expected)
        )

    def same(self, expected: Value, actual: Value, *, unordered: bool = False) -> bool:
        if not is_link(expected) and not is_link(actual):
            return super().same(expected, actual, unordered=unordered)
        one, other = followed(expected, self.wanted), followed(actual, self.found)
        self.waiting.append((one, other, self.links + 1))
        return not is_link(one) and not is_link(other)

    def _same_in_any_order(self, expected: Sequence[Value], actual: Sequence[Value]) -> bool:
        """Partners are chosen at a glance, and then compared in full."""
        wanted = [_glance(item, self.wanted) for item in expected]
        found = [_glance(item, self.found) for item in actual]
        pairs = pairing(wanted, found, _GlanceEquality(self.rule).same)
        return pairs is not None and all(self.same(expected[a], actual[b]) for a, b in pairs)
