"""Narrow bugs that a few written examples would miss, each found from types and reference alone."""

import pytest
from exploring import Lab, pasted
from support import ROOT

pytestmark = pytest.mark.slow

SHIELDS = """
class Shields:
    def __init__(self, capacity: u32):
        requires(1 <= capacity <= 1_000_000)
    def hit(self, damage: u32):
        requires(damage <= 1_000_000)
    def recharge(self, amount: u32):
        requires(amount <= 1_000_000)
    def percent(self) -> u32: ...
    def is_down(self) -> bool: ...
"""

# An interface, a reference, and changes to it: each is a bug.
ASSIGNMENTS = {
    "is_leap": (
        "def is_leap(year: Nat) -> bool:\n  requires(year >= 1583)",
        "def is_leap(year):\n  return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)",
        [(" or year % 400 == 0", ""), ("400", "200"), ("400", "1000")],
    ),
    "top_k": (
        "def top_k(scores: list[tuple[str, int]], k: Nat) -> list[str]:\n"
        "  requires(k <= len(scores))",
        "def top_k(scores, k):\n"
        "  return [n for n, s in sorted(scores, key=lambda p: (-p[1], p[0]))[:k]]",
        [
            ("(-p[1], p[0])", "-p[1]"),
            ("sorted(scores", "sorted(set(scores)"),
            ("sorted(scores", "sorted(dict(scores).items()"),
            ("p[0])", "p[0].lower())"),
            ("[:k]", "[:k or None]"),
            ("-p[1]", "-abs(p[1])"),
        ],
    ),
    "spread": (
        "def spread(items: list[int]) -> Nat:\n  requires(len(items) > 0)",
        "def spread(items):\n  return max(items) - min(items)",
        [("min(items)", "min(9999, *items)"), ("max(items)", "max(-999, *items)")],
    ),
    "encode": (
        "def encode(text: str) -> str: ...",
        "from itertools import groupby\n"
        "def encode(text):\n"
        "  return ''.join(c + str(len(list(run))) for c, run in groupby(text))",
        [
            ("len(list(run))", "text.count(c)"),
            ("str(len(list(run)))", "str(len(list(run)))[-1]"),
            ("groupby(text)", "groupby(text, str.lower)"),
            ("groupby(text)", "groupby(text.strip())"),
        ],
    ),
    "count_words": (
        "def count_words(text: str) -> dict[str, int]: ...",
        "def count_words(text):\n"
        "  words = text.lower().split()\n"
        "  return {word: words.count(word) for word in words}",
        [
            ("words.count", "text.lower().count"),
            ("split()", "strip().split(' ') if text.strip() else []"),
            ("words.count(word)", "min(words.count(word), 3)"),
        ],
    ),
    "find": (
        "def find(items: list[int], item: int) -> int | None:\n"
        "  requires(all(a < b for a, b in zip(items, items[1:])))",
        "def find(items, item):\n  return items.index(item) if item in items else None",
        [
            ("item in items", "item in items[:7]"),
            ("item in items", "item and item in items"),
            ("items.index(item)", "[abs(i) for i in items].index(abs(item))"),
        ],
    ),
    "merge": (
        "def merge(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:\n"
        "  requires(all(a <= b for a, b in spans))",
        """
        def merge(spans):
            out = []
            for a, b in sorted(spans):
                if out and a <= out[-1][1]:
                    out[-1] = (out[-1][0], max(b, out[-1][1]))
                else:
                    out.append((a, b))
            return out
        """,
        [
            ("max(b, out[-1][1])", "b"),
            ("a <= out[-1][1]", "a <= out[-1][1] + 1"),
            ("sorted(spans)", "sorted(spans, key=lambda s: s[1])"),
        ],
    ),
    "invert": (
        "def invert(table: dict[str, set[int]]) -> dict[int, set[str]]: ...",
        "def invert(table):\n"
        "  return {v: {k for k in table if v in table[k]} for vs in table.values() for v in vs}",
        [("if v in table[k]", "if v in table[k] and k"), ("k in table if", "k in [*table][:4] if")],
    ),
    "is_ordered": (
        "class Node:\n  left: 'Node | None'\n  key: int\n  right: 'Node | None'\n"
        "def is_ordered(tree: Node | None) -> bool: ...",
        """
        from collections import namedtuple
        Node = namedtuple("Node", "left key right")
        def is_ordered(tree, low=float("-inf"), high=float("inf")):
            if tree is None:
                return True
            if not low < tree.key < high:
                return False
            return is_ordered(tree.left, low, tree.key) and is_ordered(tree.right, tree.key, high)
        """,
        [("tree.left, low,", "tree.left, -1e9,"), ("tree.key, high)", "tree.key, 1e9)")],
    ),
    "winner": (
        "def winner(grid: list[list[Literal['x', 'o', ' ']]]) -> str | None:\n"
        "  requires(len(grid) == 3, all(len(row) == 3 for row in grid))",
        """
        def winner(grid):
            lines = [*grid, *zip(*grid), [grid[i][i] for i in range(3)]]
            lines += [[grid[i][2 - i] for i in range(3)]]
            for a, b, c in lines:
                if a == b == c != " ":
                    return a
        """,
        [("lines += ", "_ = "), ("return a", "return a\n        if a == b == c: return None")],
    ),
    "is_balanced": (
        "def is_balanced(text: str) -> bool: ...",
        """
        def is_balanced(text):
            stack = []
            for c in text:
                if c in "([{":
                    stack.append(")]}"["([{".index(c)])
                elif c in ")]}" and (not stack or stack.pop() != c):
                    return False
            return not stack
        """,
        [("stack.pop()", "stack.pop(0)"), ("stack.pop() != c", "not stack.pop()")],
    ),
    "Cache": (
        """
        class Cache:
            def __init__(self, size: Nat):
                requires(1 <= size <= 4)
            def put(self, key: int, value: str): ...
            def get(self, key: int) -> str | None: ...
        """,
        """
        class Cache:
            def __init__(self, size):
                self.size, self.items = size, {}
            def put(self, key, value):
                self.items.pop(key, None)
                self.items[key] = value
                if len(self.items) > self.size:
                    del self.items[next(iter(self.items))]
            def get(self, key):
                if key in self.items:
                    self.items[key] = self.items.pop(key)
                    return self.items[key]
        """,
        [("self.items.pop(key, None)", "pass"), ("= self.items.pop(key)", "= self.items[key]")],
    ),
}


def assert_shown_fairly(lab, program, failure):
    assert failure and failure.explored
    right = pasted(lab.reference, failure.call)
    assert pasted(program, failure.call) != right
    assert eval(failure.expected) == right


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_narrow_bug_is_found_and_fails_again_when_pasted(tmp_path, name):
    interface, reference, changes = ASSIGNMENTS[name]
    lab = Lab(tmp_path, interface, reference, name, thorough=True)
    programs = [lab.changed(*change) for change in changes]
    right, *failures = lab.failures(lab.reference, *programs)
    assert right is None
    assert [change for change, failure in zip(changes, failures, strict=True) if not failure] == []
    for program, failure in zip(programs, failures, strict=True):
        assert_shown_fairly(lab, program, failure)
        assert len(failure.call) < 130


@pytest.mark.parametrize("seed", range(10))
def test_a_floats_error_is_found_in_a_few_calls_on_every_seed(tmp_path, seed):
    reference = (ROOT / "reference/shields/shields.py").read_text()
    lab = Lab(tmp_path, SHIELDS, reference, "Shields", seed=seed, thorough=True)
    program = lab.changed(
        "self.charge * 100 // self.capacity", "int(self.charge / self.capacity * 100)"
    )
    [failure] = lab.failures(program)
    assert_shown_fairly(lab, program, failure)
    assert len(failure.call.split("\n")) <= 5
    assert "is_down" not in failure.call
