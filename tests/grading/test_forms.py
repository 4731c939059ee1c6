"""Each form of example, and each rule of equality, on real workers."""

import json

import pytest
from support import grade, outcomes

PRELUDE = """
import collections, dataclasses, enum, fractions, numpy, sys, typing
@dataclasses.dataclass
class Posn:
    x: int
    y: int
class Pair(typing.NamedTuple):
    left: int
    right: int
class Plain:
    def __init__(self, size): self.size = size
    def __len__(self): return self.size
class Always:
    def __eq__(self, other): return True
    def __repr__(self): return "1"
class Sly(list):
    def __eq__(self, other): return True
    def __iter__(self): return iter([1])
class Mine(ValueError): pass
def fail(error): raise error
def cycle():
    items = []
    items.append(items)
    return items
"""
# What follows `f(...)` in an example, the body of f, and the outcome.
FORMS = [
    (" == 2", "2.0", "met"),
    (" == 0.3", "0.1 + 0.2", "met"),
    (" == 0.3", "0.3001", "wrong_value"),
    (" == 10 ** 30", "10 ** 30 + 1", "wrong_value"),
    (" == 10 ** 5000", "10 ** 5000", "met"),
    (" == 1", "10 ** 5000", "wrong_value"),
    (" == 1", "True", "wrong_value"),
    (" == [False]", "[0]", "wrong_value"),
    (" is None", "None", "met"),
    (" is None", "False", "wrong_value"),
    (" == [1]", "(1,)", "wrong_value"),
    (" == (1, 2)", "Pair(1, 2)", "met"),
    (" == Pair(1, 2)", "Pair(1, 2)", "met"),
    (" == Pair(1, 2)", "(1, 2)", "wrong_value"),
    (" == Posn(y=2, x=1)", "Posn(1, 2)", "met"),
    (" == Posn(2, 1)", "Posn(1, 2)", "wrong_value"),
    (" == Posn(1, 2)", "Pair(1, 2)", "wrong_value"),
    (" == Plain(3)", "Plain(3)", "met"),
    (" == {'a': 1, 'b': 2}", "collections.Counter('bba')", "met"),
    (" == {'a': 1}", "{'a': 1, 'b': 2}", "wrong_value"),
    (" == {1, 'a', (2,)}", "frozenset([(2,), 'a', 1.0])", "met"),
    (" == set()", "{}", "wrong_value"),
    (" == True", "numpy.bool_(True)", "met"),
    (" == [3, 0.5]", "[numpy.int64(3), numpy.float32(0.5)]", "met"),
    (" == 0.25", "fractions.Fraction(1, 4)", "met"),
    (" == 1", "enum.IntEnum('E', 'a').a", "met"),
    (" == 1", "Always()", "wrong_value"),
    (" == [1]", "Sly([2])", "wrong_value"),
    (" == [[]]", "cycle()", "wrong_value"),
    (" == 'é日'", "'é日'", "met"),
    (" == 'a'", "'\\ud800'", "wrong_value"),
    (" == approx(1.41, abs=0.01)", "1.42", "met"),
    (" == approx(1.41, abs=0.01)", "1.421", "wrong_value"),
    (" == approx([Posn(1, 2)], abs=0.1)", "[Posn(1.05, 2)]", "met"),
    (" == approx(2.5, abs=0.01)", "float('nan')", "wrong_value"),
    (" == approx(2.5, abs=0.01)", "10 ** 400", "wrong_value"),
    (" == float('inf')", "float('inf')", "met"),
    (" == unordered([1, 2, 2, [3]])", "[[3], 2, 1, 2]", "met"),
    (" == unordered([1, 2, 2])", "[1, 1, 2]", "wrong_value"),
    (" == raises(ValueError, match='b.d')", "fail(Mine('too bad'))", "met"),
    (" == raises(ValueError, match='good')", "fail(Mine('too bad'))", "raised"),
    (" == raises(ValueError)", "fail(KeyError())", "raised"),
    (" == raises(ValueError)", "1", "did_not_raise"),
    (" == raises()", "fail(NotImplementedError())", "not_started"),
    (" == raises()", "undefined_name", "raised"),
    (" == raises()", "sys.exit(1)", "raised"),
    (".nope() == raises()", "Plain(1)", "missing"),
    (".size == raises(AttributeError)", "Always()", "met"),
    (".size == raises(AttributeError)", "Plain(1)", "did_not_raise"),
    (".nope.size == raises(AttributeError)", "Plain(1)", "missing"),
    (" == prints('Hi\\n')", "print('Hi')", "met"),
    (" == prints('Hi\\n')", "print('Hi') or sys.exit()", "met"),
    (" == prints('Hi\\n')", "print('Ho') or sys.exit()", "wrong_output"),
    (" == prints('Hi\\n')", "print('Hi') or sys.exit(1)", "raised"),
    (" == prints('Hi\\n')", "print('Hi ')", "wrong_output"),
    (" == prints('hi', ignore_case=True, ignore_trailing_space=True)", "print('Hi ')", "met"),
    (" == prints('ab\\n', stdin='a\\nb\\n')", "print(input('? ') + input())", "met"),
    (" == 1", "print('noise') or 1", "met"),
    (" == 1", "input()", "raised"),
    (".x == 1", "Posn(1, 2)", "met"),
    ("[-1]['k'] == 1", "[0, {'k': 1}]", "met"),
]


@pytest.mark.slow
def test_each_form(tmp_path):
    objectives = [
        {"id": f"f{n}", "examples": [f"f{n}(){ending}"]} for n, (ending, _, _) in enumerate(FORMS)
    ]
    spec = json.dumps({"title": "T", "packages": ["numpy"], "objectives": objectives})
    program = PRELUDE + "".join(
        f"def f{n}(): return {body}\n" for n, (_, body, _) in enumerate(FORMS)
    )
    found = outcomes(grade(tmp_path, spec, {"ada": program}, env={"LC_ALL": "C"})["ada"])
    assert [(*form[:2], found[f"f{n}"]) for n, form in enumerate(FORMS)] == FORMS


def test_programs(tmp_path):
    spec = """
        title: Adding
        objectives:
          - title: Adds
            examples: |
              program(stdin="3 4\\n") == "7\\n"
              program(stdin="1 1\\n") == "2\\n"
    """
    read = "a, b = map(int, input('Numbers? ').split())\n"
    programs = {
        "plain": (read + "print(a + b)", "met"),
        "guarded": (
            "if __name__ == '__main__':\n print(sum(map(int, open(0).read().split())))",
            "met",
        ),
        "bytes": ("import sys\nprint(sum(map(int, sys.stdin.buffer.read().split())))", "met"),
        "exits": (read + "print(a + b)\nexit()\nprint('more')", "met"),
        "leaves": (read + "import os\nprint(a + b, flush=True)\nos._exit(0)", "met"),
        "status": (read + "print(a + b)\nexit(1)", "raised"),
        "raises": (read + "print(a + b)\n1 / 0", "raised"),
        "greedy": (read + "print(a + b)\ninput()", "raised"),
        "wrong": (read + "print(a * b)", "wrong_output"),
    }
    results = grade(tmp_path, spec, {id: source for id, (source, _) in programs.items()})
    assert {id: outcomes(r)["adds"] for id, r in results.items()} == {
        id: outcome for id, (_, outcome) in programs.items()
    }
    assert not any(result["warnings"] for result in results.values())
    assert (
        results["wrong"]["objectives"]["adds"]["failures"][0]["call"]
        == "printf '3 4\\n' | python3 lab.py"
    )


REFERENCE = """
def find(items, x): return x if x in items else None
def grow(items, by=1): items.append(by)
def parse(text): return int(text)
def divisor(n): return next(d for d in range(2, n + 1) if n % d == 0)
def half(n): return n // 2
count = 0
def ticket():
    global count
    count += 1
    return count
"""


def test_the_reference_as_oracle_and_the_keys_of_an_objective(tmp_path):
    spec = """
        title: Oracle
        reference: ref.py
        provided: [data/words.txt]
        interface: |
          def parse(text: str) -> int:
              raises(ValueError)
          def half(n: int) -> int: ...
          def divisor(n: int) -> int: ...
        constants: |
          items = [1, 2]
        objectives:
          - {id: none_too, examples: ["find(items, 1)", "find(items, 3)"]}
          - id: procedure
            examples: ["grow(items, by=3); items == [1, 2, 3]", "grow(items); len(items)"]
          - {id: declared_error, examples: ["parse('x')"]}
          - {id: integer, examples: ["half(4)"]}
          - {id: by_value, examples: ["half(4)"], numbers: by_value}
          - {id: another_call, examples: ["half(4) == divisor(4)"], numbers: by_value}
          - {id: many_right, examples: ["divisor(12)"], check: "hooks.py:divides"}
          - {id: stateful, examples: ["ticket() == 1; ticket() == 2", "ticket() == 1"]}
    """
    hooks = """
        def divides(arguments, actual, expected):
            (n,) = arguments
            return n == arguments["n"] and n % actual == 0
    """
    other = REFERENCE.replace("items.append(by)", "items.append(by); return 'ignored'").replace(
        "range(2, n + 1)", "range(n - 1, 0, -1)"
    )
    other = other.replace("n // 2", "n // 2 if open('words.txt').read() == 'ours' else 0")
    wrong = (
        REFERENCE.replace("else None", "else -1")
        .replace("items.append(by)", "return items + [by]")
        .replace("int(text)", "0")
        .replace("n // 2", "n / 2")
        .replace("next(d for", "list(d for")
    )
    programs = {"other": {"lab.py": other, "words.txt": "mine"}, "wrong": wrong}
    files = {"ref.py": REFERENCE, "hooks.py": hooks, "data/words.txt": "ours"}
    results = grade(tmp_path, spec, programs, files=files)
    assert set(outcomes(results["other"]).values()) == {"met"}
    assert outcomes(results["wrong"]) == {
        "none_too": "wrong_value",
        "procedure": "wrong_value",
        "declared_error": "did_not_raise",
        "integer": "wrong_value",
        "by_value": "met",
        "another_call": "met",
        "many_right": "wrong_value",
        "stateful": "met",
    }


def test_scores_are_exact_and_gates_and_bonuses_count_as_stated(tmp_path):
    many = [f"f({n}) == {n}" for n in range(49)]
    objectives = [
        {"id": "shared", "partial": True, "examples": many[:40], "hidden": many[40:]},
        {"id": "gate", "points": 0, "examples": ["f(0) == 0"]},
        {"id": "tenth", "points": 0.1, "needs": ["gate"], "examples": ["f(9) == 9"]},
        {"id": "fifth", "points": 0.2, "needs": ["tenth"], "examples": ["f(9) == 9"]},
        {"id": "extra", "bonus": True, "examples": ["g() == 1"]},
    ]
    programs = {
        "right": "def f(n): return n",
        "bonus": "def f(n): return n\ndef g(): return 1",
        "gated": "def f(n): return max(n, 7)",
    }
    results = grade(tmp_path, json.dumps({"title": "T", "objectives": objectives}), programs)
    assert {id: (r["score"], r["max_score"]) for id, r in results.items()} == {
        "right": (1.3, 1.3),
        "bonus": (2.3, 1.3),
        "gated": (6 / 7, 1.3),
    }
    assert repr(results["right"]["objectives"]["shared"]["score"]) == "1"
    assert [outcomes(results["gated"])[id] for id in ("tenth", "fifth")] == ["gated", "gated"]
    assert "right,,1.3,1.3,1,0,0.1,0.2,0" in (tmp_path / "out/grades.csv").read_text()
