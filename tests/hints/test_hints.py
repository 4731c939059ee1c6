"""Each hint appears on its evidence, and on nothing that only looks like it."""

import json

import pytest
from support import grade

SPEC = """
    title: Hints
    interface: |
      def cut(items: list[int], n: int) -> list[int]: ...
      def mean(items: list[int]) -> int: ...
      class Bag:
          def add(self, item: int): ...
          def size(self) -> int: ...
    objectives:
      - id: cut
        examples: |
          cut([3, 1, 2], 2) == [3, 1]
          cut([], 1) == []
          xs = [1, 2]; ys = cut(xs, 1); xs == [1, 2]; ys == [1]
      - id: mean
        examples: |
          mean([2, 4]) == 3
      - id: bag
        examples: |
          b = Bag(); b.add(1); b.size() == 1
          b = Bag(); b.size() == 0
"""
CUT, MEAN = "def cut(items, n):\n ", "def mean(items):\n "
BAG = (
    "class Bag:\n def add(self, item): self.items.append(item)\n def size(self): return "
    "len(self.items)\n"
)
MADE = " def __init__(self): self.items = []\n"
HINTS = [
    (CUT + "print(items[:n])", "It printed the right answer"),
    (CUT + "return print(7)", "print shows a value"),
    (CUT + "print('debug')", "cut has no return"),
    (CUT + "if n > 5: return []", "reaches its end without meeting a return"),
    (CUT + "if n > 5: return []\n return None", ""),
    (CUT + "if len(items) <= n: return items\n cut(items[:-1], n)", "Line 3 calls cut again"),
    (CUT + "return items.sort()", "sort changes items itself"),
    (CUT + "del items[n:]\n return items", "changed its argument, xs"),
    (CUT + "return cut(items[1:], n)", "needs a base case"),
    (CUT + "if n == 99: return []\n return cut(items, n)", ""),
    (CUT + "return tuple(items[:n])", "in a tuple, and I need a list"),
    (CUT + "return sorted(items[:n])", "their order is not"),
    (CUT + "return [items[0]] + items[1:n]", "items is empty here"),
    (CUT + "return itmes[:n]", "but there is items"),
    (CUT + "for i in range(len(items)):\n  items[i + 1]", "items[i + 1] is past the end"),
    (
        CUT + "for i in range(len(items)):\n  last = i\n return items[:min(n, last + 1)]",
        "never runs",
    ),
    (CUT + "for i in len(items): pass", "loop over range(len(items))"),
    (CUT + "for item in items:\n  return [item]", "returns in its first round"),
    (CUT + "for item in items: items.remove(item)\n return items", "makes it skip"),
    (CUT + "i = 0\n while i < n:\n  last = items[i]", "changes whether `i < n` is true"),
    (CUT + "return [7]", ""),
    ("def cut(n, items): return items[:n]", "in the order n, items"),
    ("def cut(count, things): return things[:count]", "the other way round"),
    ("def cut(items, n, out=[]):\n out.extend(items[:n])\n return out", "default for out"),
    (MEAN + "return sum(items) / len(items)", "the / on line 2 always gives a float"),
    (MEAN + "return float(sum(items) // len(items))", "must be an integer"),
    (MEAN + "return '3'", "as a string"),
    (MEAN + "return items.count", "put parentheses"),
    (BAG + " items = []", "every Bag shares it"),
    (BAG + " items = history = []", "every Bag shares it"),
    (BAG.replace("add(self, item)", "add(item)") + MADE, "a first parameter, self"),
    (BAG.replace("len(self.items)", "len(items)") + MADE, "written self.items"),
    (BAG + MADE.replace("self.items", "items"), "To keep it, set self.items"),
    (BAG + MADE.replace("__init__", "_init_"), "yours is called _init_"),
    (BAG + " def __init__(self): self.items, self.size = [], 0", "hides the method size"),
    (BAG + " def __init__(self): self.items, self.count = [], 0", ""),
]


def hints(result):
    return [f["hint"] for o in result["objectives"].values() for f in o["failures"] if f["hint"]]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    programs = {f"s{n}": source for n, (source, _) in enumerate(HINTS)}
    programs |= {"colon": "def cut(items, n)\n return", "zero": MEAN + "return 1 // 0"}
    return grade(tmp_path_factory.mktemp("hints"), SPEC, programs)


@pytest.mark.parametrize("n", range(len(HINTS)), ids=[words or "none" for _, words in HINTS])
def test_a_hint_needs_its_evidence(results, n):
    found, words = hints(results[f"s{n}"]), HINTS[n][1]
    assert [words in hint for hint in found] == [True] * bool(words), found


def test_a_mistake_has_one_id_whatever_the_names_in_its_hint(tmp_path):
    programs = {"a": MEAN + "total = 1\n return totl", "b": MEAN + "return sum(itens)"}
    results = grade(tmp_path, SPEC, programs)
    first, second = (results[id]["objectives"]["mean"]["failures"][0] for id in programs)
    assert first["hint"] != second["hint"]
    assert first["hint_id"] == second["hint_id"] == "misspelt_name"


def test_an_error_gets_a_beginners_sentence_beside_the_original(results):
    [colon] = results["colon"]["objectives"]["cut"]["failures"]
    assert "must end with a colon" in colon["message"] and "expected ':'" in colon["error"]
    [zero] = results["zero"]["objectives"]["mean"]["failures"]
    assert "divided by zero" in zero["message"] and "ZeroDivisionError" in zero["error"]


@pytest.mark.slow
def test_a_script_is_told_only_of_its_own_mistakes(tmp_path):
    spec = "title: T\nobjectives: [{id: a, examples: ['Box(1).size == 1']}]"
    box = "class Box:\n def __init__(self, size): self.size = size\n"
    programs = {
        "asks": box + "line = input()\nwords = line.split()\nprint(words)\nassert 1 == 2",
        "misspelt": box.replace("__init__", "_init_") + "print(lien)",
    }
    results = grade(tmp_path, spec, programs)
    lines = {id: [w["source"]["line"] for w in r["warnings"]] for id, r in results.items()}
    assert lines == {"asks": [3, 6], "misspelt": [3]}
    assert "yours is called _init_" in hints(results["misspelt"])[0]


@pytest.mark.slow
def test_a_named_fault_is_recognised_and_its_hint_needs_visible_evidence(tmp_path):
    spec = """
        title: Faults
        reference: ref
        objectives:
          - {id: a, examples: ["f(1)", "f(2)"], hidden: ["f(-1)"]}
    """
    files = {
        "ref/lab.py": "def f(n): return abs(n) * 3",
        "ref/faults/adds.py": "# Adds.\n# Hint: Is it a sum?\ndef f(n): return abs(n) + 3",
        "ref/faults/signed.py": "# Keeps the sign.\n# Hint: Try -1.\ndef f(n): return n * 3",
    }
    programs = {
        "adds": "def f(n): return 3 + max(n, -n)",
        "signed": "def f(n): return n + n + n",
        "other": "def f(n): return 4",
    }
    results = grade(tmp_path, spec, programs, files=files)
    found = {id: (result["staff"].get("fault"), hints(result)) for id, result in results.items()}
    assert found == {
        "adds": ("adds", ["Is it a sum?"]),
        "signed": ("signed", []),
        "other": (None, []),
    }
    assert results["adds"]["objectives"]["a"]["failures"][0]["hint_id"] == "fault:adds"


@pytest.mark.slow
def test_racket_and_rust_have_their_own_hints(tmp_path):
    spec = """
        title: Hints
        languages: [racket, rust]
        interface: |
          def less(a: u32, b: u32) -> u32: ...
        objectives:
          - {id: less, examples: ["less(1, 2) == 0"]}
    """
    beginner = "#lang htdp/bsl\n(define (less a b) "
    programs = {
        "cond": {"lab.rkt": beginner + "(cond [(> a b) (- a b)]))"},
        "endless": {"lab.rkt": beginner + "(+ 1 (less a b)))"},
        "underflow": {"lab.rs": "fn less(a: u32, b: u32) -> u32 { a - b }"},
    }
    found = {id: " ".join(hints(result)) for id, result in grade(tmp_path, spec, programs).items()}
    assert "end with else" in found["cond"] and "base case" in found["endless"]
    assert "unsigned number cannot go below 0" in found["underflow"]


@pytest.mark.slow
def test_a_check_expect_on_an_inexact_number_gets_advice(tmp_path):
    spec = "title: T\nlanguages: [racket]\nobjectives:\n  - {id: a, examples: ['root(4) == 2']}"
    exact = "#lang htdp/bsl\n(define (root n) (sqrt n))\n(check-expect (root 9) 3)\n"
    programs = {
        "exact": exact + "(check-within (root 2) 1.41 0.01)",
        "inexact": exact + "(check-expect (root 2) 1.41)",
    }
    results = grade(tmp_path, spec, programs, file="lab.rkt")
    [note] = results["inexact"]["advice"]
    assert "check-within" in note["message"] and note["source"]["line"] == 4
    assert results["exact"]["advice"] == [] and results["inexact"]["score"] == 1


def notebook(*cells):
    cells = [
        {"cell_type": "code", "source": cell.splitlines(True), "outputs": []} for cell in cells
    ]
    intro = {"cell_type": "markdown", "source": "def mean(items): return 0"}
    return json.dumps({"cells": [intro, *cells], "metadata": {}, "nbformat": 4}, indent=1)


def test_a_notebook_is_graded_like_a_file(tmp_path):
    right = (
        "def mean(items):\n    %time len(items)\n    return (sum(items)\n    % 100) // len(items)"
    )
    programs = {
        "magics": {
            "lab.ipynb": notebook(
                "%matplotlib inline\n!pip install x", "%%bash\nls -l", right, "mean?"
            )
        },
        "raises": {"Untitled.ipynb": notebook("x = 1", "\ndef mean(items):\n    return 1 // 0")},
        "scratch": {"lab.ipynb": notebook(right, "x = 1\nprint(x", "%%time\ny = 2")},
        "damaged": {"lab.ipynb": notebook(right)[:-20]},
    }
    results = grade(tmp_path, SPEC, programs)
    means = {id: result["objectives"]["mean"] for id, result in results.items()}
    assert means["magics"]["met"] and not results["magics"]["warnings"]
    place = {"file": "lab.ipynb", "cell": 3, "line": 3, "text": "    return 1 // 0"}
    assert means["raises"]["failures"][0]["source"] == place
    [warning] = results["scratch"]["warnings"]
    assert means["scratch"]["met"] and (warning["source"]["cell"], warning["source"]["line"]) == (
        3,
        2,
    )
    assert "notebook is damaged" in means["damaged"]["failures"][0]["source"]["text"]
