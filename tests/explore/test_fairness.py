"""No case accuses a right program, and a reference that cannot answer is the spec's error."""

import pytest
from exploring import Lab, pasted, spec_text
from support import archie, write

from grader.model.errors import SpecError
from grader.model.native import to_native

pytestmark = pytest.mark.slow

STACK = """
class Stack:
    def __init__(self, room: Nat):
        requires(1 <= room <= 5)
    def push(self, item: int):
        requires(len(self) < room)
    def pop(self) -> int:
        requires(not self.is_empty())
    def is_empty(self) -> bool: ...
    def __len__(self) -> Nat: ...
"""
STACK_SOURCE = """
class Stack:
    def __init__(self, room):
        self.room, self.items = room, []
    def push(self, item):
        assert len(self.items) < self.room
        self.items.append(item)
    def pop(self):
        return self.items.pop()
    def is_empty(self):
        return not self.items
    def __len__(self):
        return len(self.items)
"""


def arguments(lab):
    return [[to_native(a.value) for a in c.steps[0].expression.arguments] for c in lab.cases]


@pytest.mark.parametrize(
    ("parameters", "condition"),
    [
        ("a: list[int], b: Nat", "len(set(a)) == len(a) and b <= len(a)"),
        ("a: list[int], b: list[int]", "a == sorted(a, reverse=True) and len(a) == len(b)"),
        ("a: list[int], b: int", "b in a and sorted(a) == list(range(len(a)))"),
        ("a: str, b: str", "a.isdigit() and all(c in 'ACGT' for c in b)"),
        ("a: dict[str, Nat], b: str", "b in a and all(0 < v <= 9 for v in a.values())"),
        ("a: list[list[float]], b: float", "all(len(row) == len(a) for row in a) and 0 < b < 1"),
    ],
)
def test_a_precondition_is_kept_and_leaves_a_varied_bank(tmp_path, parameters, condition):
    interface = f"def f({parameters}) -> Nat:\n  requires({condition})"
    found = arguments(Lab(tmp_path, interface, "def f(a, b): return len(a)", "f"))
    assert all(eval(condition, {"a": a, "b": b}) for a, b in found)
    assert len(found) > 200
    assert sum(len(a) >= 3 for a, _ in found) > len(found) / 4


def test_a_method_may_require_things_of_the_object(tmp_path):
    lab = Lab(tmp_path, STACK, STACK_SOURCE, "Stack")
    program = lab.changed("self.items.pop()", "self.items.pop(-1 if len(self) < 4 else 0)")
    right, failure = lab.failures(STACK_SOURCE, program)
    assert right is None
    assert pasted(program, failure.call) != pasted(STACK_SOURCE, failure.call)
    calls = [line.partition("(")[0] for line in failure.call.split("\n") if "for _" not in line]
    assert {call.strip() for call in calls} - {""} == {"s = Stack", "s.push", "s.pop"}


def test_a_written_example_is_held_to_the_objects_state(tmp_path):
    with pytest.raises(SpecError, match=r"breaks `requires\(len\(self\) < room\)`"):
        more = "examples:\n  - s = Stack(1); s.push(1); s.push(2); len(s) == 2"
        Lab(tmp_path, STACK, STACK_SOURCE, "Stack", more=more)


def test_a_computed_argument_meets_its_precondition(tmp_path):
    interface = "def gap(a: int, b: int) -> int: ...\ndef share(n: Nat) -> int:\n  requires(n != 3)"
    reference = "def gap(a, b): return a - b\ndef share(n): return 100 // (n - 3)"
    lab = Lab(tmp_path, interface, reference, "share(gap(a, b))")
    gaps = {eval(example[5:].split(" == ")[0], {"gap": int.__sub__}) for example in lab.examples}
    assert min(gaps) == 0 and 3 not in gaps and len(gaps) > 20


def test_a_reference_that_spoils_its_argument_does_not_make_that_the_task(tmp_path):
    interface = "def least(items: list[int]) -> int:\n  requires(len(items) > 0)"
    reference = "def least(items):\n  items.sort()\n  return items.pop(0)"
    lab = Lab(tmp_path, interface, reference, "least(items); least(items)")
    assert lab.failures("def least(items): return min(items)") == [None]


def test_a_procedure_is_judged_by_what_it_does_to_its_argument(tmp_path):
    lab = Lab(tmp_path, "def tidy(items: list[int]): ...", "def tidy(items): items.sort()", "tidy")
    [failure] = lab.failures("def tidy(items): return sorted(items)")
    assert failure.call == "items = [1, 0]\ntidy(items)\nitems"


def test_no_answer_turns_on_how_floats_round(tmp_path):
    interface = """
    def grade(got: Nat, out_of: Nat) -> tuple[int, bool, float]:
        requires(got <= out_of, out_of > 0)
    """
    reference = """
    def grade(got, out_of):
        return int(got / out_of * 100), got / out_of * 100 >= 57, round(got / out_of, 2)
    """
    exact = """
    def grade(got, out_of):
        half_up = (200 * got + out_of) // (2 * out_of) / 100
        return got * 100 // out_of, got * 100 >= 57 * out_of, half_up
    """
    lab = Lab(tmp_path, interface, reference, "grade")
    assert len(lab.cases) > 200
    assert lab.failures(exact) == [None]


@pytest.mark.parametrize(
    ("interface", "reference", "plain"),
    [
        (
            "def f(n: Nat) -> Nat: ...",
            "def f(n):\n  a, b = 0, 1\n  for _ in range(n):\n    a, b = b, a + b\n  return a",
            "def f(n): return n if n < 2 else f(n - 1) + f(n - 2)",
        ),
        (
            "def f(n: Nat) -> Nat: ...",
            "def f(n): return n * (n + 1) // 2",
            "def f(n): return n and n + f(n - 1)",
        ),
        (
            "def f(a: str, b: str) -> Nat: ...",
            """
            def f(a, b):
                row = list(range(len(b) + 1))
                for i, x in enumerate(a, 1):
                    last, row = row, [i]
                    for j, y in enumerate(b, 1):
                        row.append(min(last[j] + 1, row[j - 1] + 1, last[j - 1] + (x != y)))
                return row[-1]
            """,
            """
            def f(a, b):
                if not a or not b:
                    return len(a + b)
                return min(f(a[1:], b) + 1, f(a, b[1:]) + 1, f(a[1:], b[1:]) + (a[0] != b[0]))
            """,
        ),
    ],
    ids=["exponential", "deep", "no table"],
)
def test_a_plain_right_solution_passes(tmp_path, interface, reference, plain):
    lab = Lab(tmp_path, interface, reference, "f")
    assert len(lab.cases) > 20
    assert lab.failures(plain) == [None]


def test_a_check_decides_among_right_answers(tmp_path):
    interface = "def peak(items: list[int]) -> Nat:\n  requires(len(items) > 0)"
    hook = "def ok(given, actual, expected): return given[0][actual] == given[0][expected]"
    reference = "def peak(items): return items.index(max(items))"
    lab = Lab(tmp_path, interface, reference, "peak", more="check: c.py:ok", files={"c.py": hook})
    last = "def peak(items): return max(range(len(items)), key=lambda i: (items[i], i))"
    right, wrong = lab.failures(last, "def peak(items): return 0")
    assert right is None and wrong.call == "peak([0, 1])"


def test_a_declared_error_is_an_answer(tmp_path):
    interface = "def parse(text: str) -> int:\n  raises(ValueError)"
    lab = Lab(tmp_path, interface, "def parse(text): return int(text)", "parse")
    [failure] = lab.failures("def parse(text): return int(text or 0)")
    assert (failure.outcome, failure.call) == ("did_not_raise", "parse('')")


def test_a_misused_is_fails_only_where_it_would_when_pasted(tmp_path):
    interface = "def f(a: int, b: int, s: Literal['red', 'blue']) -> tuple[bool, bool]: ..."
    reference = "def f(a, b, s): return a == b, s == 'red'"
    program = "RED = 'red'\ndef f(a, b, s): return a is b, s is RED"
    assert Lab(tmp_path, interface, reference, "f").failures(program) == [None]


INT = "def f(n: int) -> int: ..."
ERRORS = {
    "raises": (
        "def f(items: list[int]) -> int: ...",
        "def f(items): return max(items)",
        "f",
        ["on f([]) the reference raised ValueError", "requires(len(items) > 0)"],
    ),
    "loops": (
        INT,
        "def f(n):\n  while n:\n    n -= 1\n  return 0",
        "f",
        ["on f(-1) the reference was still running", "requires(n >= 0)"],
    ),
    "counts": (
        INT,
        "seen = []\ndef f(n):\n  seen.append(n)\n  return len(seen)",
        "f",
        ["two answers to f(", "requires("],
    ),
    "guesses": (
        INT,
        "import random\ndef f(n): return random.randrange(1000)",
        "f",
        ["two answers to", "f(0)"],
    ),
    "narrow": (
        "def f(n: int) -> int:\n  requires(n * n == 1234321)",
        "def f(n): return n",
        "f",
        ["lab.yaml:6:", "`requires(n * n == 1234321)` leaves", "inputs:"],
    ),
    "empty bounds": (
        "def f(n: Nat) -> int:\n  requires(n < 0)",
        "def f(n): return n",
        "f",
        ["`requires(n < 0)` leaves no input"],
    ),
    "misspelt": ("def total(n: int) -> int: ...", "", "totl", ["a similar name is `total`"]),
    "untyped": ("def f(n) -> int: ...", "def f(n): return n", "f", ["`n` of `f`", "type"]),
    "hole": (INT, "def f(n): return n", "x = y; f(1)", ["the type of the hole `y`"]),
    "law": (INT, "def f(n): return abs(n)", "f(n) == n", ["the reference itself fails f(-1)"]),
    "endless type": (
        "class Ring:\n  next: 'Ring'\ndef f(ring: Ring) -> int: ...",
        "def f(ring): return 0",
        "f",
        ["no value of these types ends"],
    ),
    "does not load": (INT, "def f(n) return n", "f", ["the reference does not load"]),
}


@pytest.mark.parametrize("name", ERRORS)
def test_what_cannot_be_explored_is_a_spec_error(tmp_path, name):
    interface, reference, item, phrases = ERRORS[name]
    text = spec_text(interface, [item], "limits: {seconds: 0.3}")
    write(tmp_path, {"lab.yaml": text, "reference/lab.py": reference})
    said = archie("verify", "lab.yaml", cwd=tmp_path, status=2).stderr
    assert [phrase for phrase in phrases if phrase not in said] == [], said
