"""Each spec of the cookbook passes a right program, and fails one with a typical mistake."""

import re
import shutil

import pytest
from support import ROOT, need, write

import grader

pytestmark = pytest.mark.slow

PAGE = (ROOT / "docs/writing-a-spec.md").read_text().partition("## Cookbook")[2]
SPECS = dict(re.findall(r"^```yaml\n# (\w+)\.yaml\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL))

# The right program, and the text to replace in it to make a wrong one.
PROGRAMS = {
    "hello.py": ('print("Hello,", input("Your name? "))', '"Hello,"', '"Hello"'),
    "circle.py": ("def area(r): return 3.14159 * r * r", "r * r", "r"),
    "letters.py": (
        """
        def letter(mark):
            if mark < 0: raise ValueError(mark)
            return "A" if mark >= 90 else "B" if mark >= 80 else "F"
        """,
        ">= 80",
        "> 80",
    ),
    "squares.py": (
        """
        def table(count):
            for n in range(1, count + 1): print(f"{n:3}{n * n:5}")
        """,
        "count + 1",
        "count",
    ),
    "repeats.py": (
        "def distinct(items: list[int]) -> list[int]: return list(dict.fromkeys(items))",
        "fromkeys(items)",
        "fromkeys(filter(None, items))",
    ),
    "loans.py": (
        """
        from datetime import timedelta
        from decimal import Decimal
        def due(loans, days): return {book: day + timedelta(days) for book, day in loans.items()}
        def fine(days): return days * Decimal("0.10")
        """,
        'Decimal("0.10")',
        "Decimal(0.10)",
    ),
    "flip.py": (
        """
        import sys
        with open(sys.argv[1]) as source, open(sys.argv[2], "w") as target:
            for line in source: print(*line.strip().split(",")[::-1], sep=",", file=target)
        """,
        ".strip()",
        "",
    ),
    "higher.py": (
        """
        import itertools
        def product(n, term): return term(n) * product(n - 1, term) if n else 1
        def evens(): yield from itertools.count(0, 2)
        """,
        "term(n) *",
        "n *",
    ),
    "money.py": (
        """
        class Money:
            def __init__(self, dollars, cents):
                self.dollars, self.cents = divmod(dollars * 100 + cents, 100)
            def __add__(self, other):
                return Money(self.dollars + other.dollars, self.cents + other.cents)
            def __lt__(self, other):
                return (self.dollars, self.cents) < (other.dollars, other.cents)
            def __str__(self): return f"${self.dollars}.{self.cents:02}"
        """,
        "(self.dollars, self.cents) <",
        "(self.cents, self.dollars) <",
    ),
    "links.py": (
        """
        class Node:
            def __init__(self, value, next=None): self.value, self.next = value, next
        class Tree:
            def __init__(self, key, left=None, right=None):
                self.key, self.left, self.right = key, left, right
        def chain(values, head=None):
            for value in reversed(values): head = Node(value, head)
            return head
        def ring(values):
            last = Node(values[-1])
            last.next = head = chain(values[:-1], last)
            return head
        def insert(tree, key):
            if tree is None: return Tree(key)
            if key < tree.key: return Tree(tree.key, insert(tree.left, key), tree.right)
            return Tree(tree.key, tree.left, insert(tree.right, key))
        """,
        "last.next = head",
        "head",
    ),
    "lights.rkt": (
        """
        #lang htdp/bsl
        (require 2htdp/image)
        (define (lamp radius) (overlay (circle radius "solid" "red") (square 50 "solid" "black")))
        """,
        "circle radius",
        "circle 15",
    ),
    "arrays.py": ("def shares(a): return a / a.sum(axis=1, keepdims=True)", "axis=1", "axis=0"),
    "frames.py": ('def totals(sales): return sales.groupby("shop").sum()', "sum()", "max()"),
}


def test_each_spec_has_its_programs():
    assert list(SPECS) == [file.partition(".")[0] for file in PROGRAMS]


@pytest.mark.parametrize("file", PROGRAMS)
def test_a_right_program_passes_and_a_wrong_one_fails(tmp_path, file):
    if file.endswith(".rkt"):
        need(shutil.which("racket"), "Racket")
    right, *mistake = PROGRAMS[file]
    name = file.partition(".")[0]
    files = {
        f"{name}.yaml": SPECS[name],
        f"solutions/{file}": right,
        f"class/right/{file}": right,
        f"class/wrong/{file}": right.replace(*mistake),
    }
    write(tmp_path, files)
    results = grader.grade(tmp_path / f"{name}.yaml", tmp_path / "class", tmp_path / "out", jobs=1)
    passed, failed = results.submissions
    assert passed.score == passed.max_score
    assert failed.score < failed.max_score
    outcomes = {failure.outcome for each in failed.objectives for failure in each.failures}
    assert outcomes <= {"wrong_value", "wrong_output"}
