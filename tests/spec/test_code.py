"""Examples that hold Python code."""

import textwrap

import pytest

from grader.model.errors import SpecError
from grader.spec.load import load_spec
from tests.support import archie, grade, lost, outcomes, write

RIGHT = """\
from dataclasses import dataclass

price = {"mint": 4.5}
calls = 0

def product(n, term):
    return 1 if n == 0 else term(n) * product(n - 1, term)

def evens():
    yield from range(0, 100, 2)

def halves(items):
    return items[:2], items[2:]

def adder(n):
    return lambda m: n + m

def each(items, action):
    for item in items:
        action(item)

def tick():
    global calls
    calls += 1
    return 0

def three():
    return 3

def digits():
    return [1, 2, 3]

@dataclass(order=True)
class Money:
    dollars: int
    cents: int

    def __add__(self, other):
        if not isinstance(other, Money):
            return NotImplemented
        return Money(*divmod((self.dollars + other.dollars) * 100 + self.cents + other.cents, 100))

class Animal:
    def __init__(self, name):
        self.name = name

    def greet(self):
        return self.name + " says " + self.sound()

class Dog(Animal):
    def __contains__(self, letter):
        return letter in self.name
"""
CONSTANTS = """\
from math import factorial
LIMIT = 4
seen = []
square = lambda x: x * x
def note(item):
    if item < LIMIT:
        seen.append(item)
    else:
        seen.append(-item)
class Cat(Animal):
    def sound(self):
        return "meow"
"""
# Each example, with a change to the right program that it must catch.
EXAMPLES = {
    "function": ("product(3, lambda x: x * x) == 36", "term(n) *", "term(n) +"),
    "generator": ("g = evens(); next(g); next(g) == 2", "100, 2", "100, 3"),
    "unpacking": ("a, b = halves([1, 2, 3]); b == [3]", "items[2:]", "items[1:]"),
    "operator": ("Money(1, 50) + Money(2, 75) == Money(4, 25)", "+ other.cents", ""),
    "bracket": ("(Money(1, 50) + Money(2, 75)).cents == 25", "+ other.cents", ""),
    "refusal": ("Money(1, 0) + 1 == raises(TypeError)", "NotImplemented", "self"),
    "order": ("Money(1, 0) < Money(2, 0)", "order=True", "order=False"),
    "equality": ("bool(Money(1, 0) == Money(1, 0)) is True", "order=True", "eq=False"),
    "subclass": ('isinstance(Dog("Rex"), Animal) is True', "Dog(Animal)", "Dog(str)"),
    "variable": ('price["mint"] == 4.5', "4.5", "4"),
    "state": ("n = calls; tick() + calls - n == 1", "+= 1", "+= 2"),
    "returned": ("f = adder(1); f(2) == 3; adder(2)(2) == 4", "n + m", "n * m"),
    "helper": ("product(3, square) == factorial(3) ** 2", "term(n) *", "term(n) +"),
    "shared": ("each([1, 5], note); seen == [1, -5]", "in items:", "in items[1:]:"),
    "derived": ('Cat("Tom").greet() == "Tom says meow"', " says ", " said "),
    "bound": ("0 < three() <= 3", "return 3", "return 4"),
    "worked_out": ("three() < factorial(3) - 2", "return 3", "return 4"),
    "member": ("three() in range(1, 4) and 3 in digits()", "return 3", "return 4"),
    "absent": ("4 not in digits(); three() != 4; not three() > 3", "return 3", "return 4"),
    "two_calls": ("len(digits()) <= three()", "return 3", "return 2"),
    "container": ('"R" in Dog("Rex")', "letter in self", "letter not in self"),
    "identity": ("xs = [1]; halves(xs)[0] is not xs", "return items[:2]", "return items"),
    "slice": ("digits()[::-1] == [3, 2, 1]", "[1, 2, 3]", "[1, 3, 2]"),
    "comprehension": ("sum(three() * n for n in range(LIMIT)) == 18", "return 3", "return 2"),
    "table": ("for n, m in [(1, 3), (2, 4)]: adder(n)(2) == m", "n + m", "n + 1"),
    "starred": ('product(*[2, abs]) == 2; f"{three():03}" == "003"', "return 3", "return 2"),
}
ANYTHING = """
class Anything:
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = lambda *_: True
    __len__ = lambda _: 0
three = digits = Anything
"""


def block(text, indent):
    return textwrap.indent(text.strip("\n") + "\n", " " * indent)


def spec_of(examples, top="", constants=CONSTANTS, key="examples"):
    objectives = "".join(
        f"  - id: {id}\n    {key}: |\n{block(example, 6)}" for id, example in examples.items()
    )
    constants = f"constants: |\n{block(constants, 2)}" if constants else ""
    return f"title: T\n{top}{constants}objectives:\n{objectives}"


def first_failure(result, id):
    return result["objectives"][id]["failures"][0]


@pytest.fixture(scope="module", params=["reference: ref\n", ""], ids=["reference", "alone"])
def results(request, tmp_path_factory):
    spec = spec_of({id: example for id, (example, _, _) in EXAMPLES.items()}, request.param)
    changes = dict.fromkeys((old, new) for _, old, new in EXAMPLES.values())
    programs = {f"wrong{n}": RIGHT.replace(*change) for n, change in enumerate(changes)}
    programs |= {"right": RIGHT, "empty": "pass\n", "anything": RIGHT + ANYTHING}
    programs["own_sum"] = RIGHT + "def sum(_):\n    return 0\n"
    graded = grade(tmp_path_factory.mktemp("code"), spec, programs, files={"ref/lab.py": RIGHT})
    graded |= {change: graded[f"wrong{n}"] for n, change in enumerate(changes)}
    return graded | {"has_reference": bool(request.param)}


@pytest.mark.slow
def test_each_example_passes_the_right_program_and_fails_a_wrong_one(results):
    assert lost(results["right"]) == set()
    assert [
        id for id, (_, *change) in EXAMPLES.items() if id not in lost(results[tuple(change)])
    ] == []
    assert set(outcomes(results["empty"]).values()) == {"missing"}


@pytest.mark.slow
def test_an_object_that_agrees_with_everything_earns_nothing(results):
    assert {"bound", "worked_out", "member", "absent", "two_calls"} <= lost(results["anything"])


@pytest.mark.slow
def test_a_built_in_is_the_students_only_where_nothing_says_what_they_write(results):
    assert lost(results["own_sum"]) == (set() if results["has_reference"] else {"comprehension"})


@pytest.mark.slow
def test_failures_are_worded_and_can_be_pasted(results):
    four = results["return 3", "return 4"]
    assert first_failure(four, "bound")["message"] == (
        "three() should return a value greater than 0 and at most 3, but it returned 4."
    )
    assert first_failure(results["return 3", "return 2"], "two_calls")["message"] == (
        "(len(digits()), three()) returned (3, 2), but 3 <= 2 should be true."
    )
    for id in ("function", "bracket", "helper", "shared", "derived", "comprehension", "table"):
        change = EXAMPLES[id][1:]
        failure, names = first_failure(results[change], id), {"__name__": __name__}
        *before, last = failure["call"].split("\n")
        exec(RIGHT.replace(*change) + "\n".join(before), names)
        assert repr(eval(last, names)) == failure["actual"]


@pytest.mark.slow
def test_blocks_and_examples_that_reach_nothing_of_the_students(tmp_path):
    blocks = """
    def twice(n):
        return n * 2
    total = 0
    for item in digits():
        if item == 3:
            break
        total += twice(item)
    try:
        halves(None)
    except TypeError:
        total += 1
    total == 7
    """
    spec = spec_of({"own": "max(map(lambda n: -n, [1])) == -1"}, constants="")
    spec += f"  - id: blocks\n    examples:\n      - |\n{block(textwrap.dedent(blocks), 8)}"
    programs = {
        "right": RIGHT + "def map(f, xs):\n    return [f(x) for x in xs]\n",
        "no_map": RIGHT,
    }
    results = grade(tmp_path, spec, programs)
    assert lost(results["right"]) == set()
    assert outcomes(results["no_map"]) == {"own": "missing", "blocks": "met"}


@pytest.mark.slow
def test_holes_stand_in_code(tmp_path):
    interface = """
    def product(n: Nat, term: Callable[[int], int]) -> int:
        requires(n < 9)
    def halves(items: list[int]) -> tuple[list[int], list[int]]: ...
    """
    examples = {
        "term": "product(n, abs); product(n, lambda x: x + n)",
        "within": "[*halves(max)[0], *halves(max)[1]] == max",
        "bound": "product(n, abs) <= factorial(n)",
    }
    top = f"reference: ref\ninterface: |\n{block(textwrap.dedent(interface), 2)}"
    wrong = RIGHT.replace("term(n) *", "term(n) +").replace("items[2:]", "items[3:]")
    spec = spec_of(examples, top, key="explore")
    results = grade(tmp_path, spec, {"right": RIGHT, "wrong": wrong}, files={"ref/lab.py": RIGHT})
    assert (lost(results["right"]), lost(results["wrong"])) == (set(), set(examples))
    assert first_failure(results["wrong"], "bound")["call"] == "product(1, abs)"


@pytest.mark.slow
def test_a_kit_holds_only_the_helpers_that_visible_steps_run(tmp_path):
    constants = """
    STEP = 1
    SECRET_TABLE = {2: 6}
    def shifted(x):  # A SECRET remark.
        return x + STEP
    def solve(n):
        return SECRET_TABLE[n]
    hidden_term = lambda x: len("SECRET")
    """
    examples = {"seen": "product(2, shifted) == solve(2)\nthree() < solve(2)"}
    spec = spec_of(examples, "reference: ref\n", textwrap.dedent(constants))
    spec += "    hidden: product(1, hidden_term) == 6\n"
    write(tmp_path, {"lab.yaml": spec, "ref/lab.py": RIGHT})
    archie("kit", tmp_path / "lab.yaml", "--out", tmp_path / "kit", status=0)
    files = [p for p in (tmp_path / "kit").rglob("*") if p.is_file() and p.suffix != ".whl"]
    assert [path.name for path in files if b"SECRET" in path.read_bytes()] == []
    assert "STEP = 1\n  def shifted(x):" in (tmp_path / "kit/assignment.yaml").read_text()
    write(tmp_path / "kit", {"lab.py": RIGHT})
    archie("diagnose", cwd=tmp_path / "kit", status=0)
    verified = archie("verify", tmp_path / "lab.yaml", status=0).stdout
    assert "in lab, students must define product, three\n" in verified


@pytest.mark.parametrize(
    ("top", "example", "words"),
    [
        ("languages: [python, racket]\n", "f(lambda x:x) == 1", "cannot hold `lambda x:x`"),
        ("languages: [python, racket]\n", "f(1)  <  2", "cannot hold `f(1)  <  2`"),
        ("languages: [python, racket]\n", "f(square(2)) == 1", "set in Python and Racket"),
        ("languages: [racket]\n", "a, b = f(1); a == 1", "`languages: [python]`"),
        ("reference: ref\n", "product(2, sqare) == 4", "`sqare` has no value"),
        ("", "square(2) == 4", "checks nothing"),
        ("", "for n in digits(): f(n) == 1", "a check stands alone"),
        ("", "f(1) + 1 == [approx(n) for n in (1, 2)]", "the whole right side"),
        ("", "f((yield)) == 1", "this cannot run"),
        ("", "f(true) + 1 == 1", "write `True`"),
    ],
)
def test_what_cannot_run_is_a_spec_error(tmp_path, top, example, words):
    constants = "" if "[racket]" in top else CONSTANTS
    write(tmp_path, {"lab.yaml": spec_of({"a": example}, top, constants), "ref/lab.py": RIGHT})
    with pytest.raises(SpecError) as caught:
        load_spec(tmp_path / "lab.yaml")
    assert words in str(caught.value)


@pytest.mark.parametrize("top", ["", "reference: ref\n"])
@pytest.mark.parametrize(
    ("example", "is_warned"),
    [
        ("three() == 3 or three() == 4", True),
        ("not (three() < 1 or three() > 4)", True),
        ("all(n > 0 for n in digits()) is True", True),
        ("assert any([n == 2 for n in digits()])", True),
        ("bool(three() == 3 or three() == 4) is True", False),
        ("three() is None or digits() is not None", False),
        ("three() > 0 and three() in (3, 4)", False),
    ],
)
def test_a_comparison_that_an_object_can_fool_is_warned_of(tmp_path, top, example, is_warned):
    write(tmp_path, {"lab.yaml": spec_of({"a": example}, top, ""), "ref/lab.py": RIGHT})
    warnings = load_spec(tmp_path / "lab.yaml").warnings
    assert any("agrees with everything" in each.message for each in warnings) == is_warned


@pytest.mark.slow
def test_an_object_is_asked_however_many_examples_failed_before(tmp_path):
    examples = "".join(f"f({n}) == 0\n" for n in range(12)) + "3 in f(5)"
    spec = spec_of({"a": examples}, constants="") + "    partial: true\n    points: 13\n"
    result = grade(tmp_path, spec, {"ada": "f = range"})["ada"]
    assert (result["score"], len(result["objectives"]["a"]["failures"])) == (1, 10)


@pytest.mark.slow
def test_with_no_reference_built_ins_and_objects_get_the_benefit_of_the_doubt(tmp_path):
    examples = {
        "either": "sum(range(4)) == 6",
        "lent": "total(range(4)) == 6",
        "used": "b = make_bag(); b.put(4); 4 in b; 5 not in b",
        "unknown": "3 in make_bag(); 5 not in make_bag(); not 6 in make_bag()",
        "lazy": "2 in counted(3)",
        "ordered": "make_bag() <= make_bag()",
        "bound": "make_bag() < 5",
    }
    right = """
        def total(xs): return 0 + xs[1] + xs[2] + xs[3]
        class Bag:
            def __init__(self): self.held = [3]
            def put(self, item): self.held.append(item)
            def __contains__(self, item): return item in self.held
            def __le__(self, other): return self.held <= other.held
            def __lt__(self, size): return len(self.held) < size
        def make_bag(): return Bag()
        def counted(n): return iter(range(n))
        sum = total
    """
    programs = {
        "right": right,
        "no_sum": right.replace("sum =", "other ="),
        "wrong": right.replace("0 +", "1 +").replace("item in", "item not in"),
        "off": right.replace("<= other", "< other").replace("range(n)", "range(n - 1)"),
        "blind": right.replace("item in self.held", "item != 5 and item != 6").replace(
            "self.held <= other.held", "True"
        ),
    }
    results = grade(tmp_path, spec_of(examples, constants=""), programs, status=None)
    assert lost(results["right"]) == {"bound"}
    [flag] = results["right"]["staff"]["flags"]
    assert "`bound` may be right: I compared its Bag as plain data" in flag["message"]
    assert outcomes(results["no_sum"])["either"] == "missing"
    assert lost(results["wrong"]) == set(examples) - {"lazy", "ordered"}
    assert lost(results["off"]) == {"lazy", "ordered", "bound"}
    assert first_failure(results["off"], "lazy")["call"] == "holder = counted(3)\n2 in holder"
    assert lost(results["blind"]) == {"unknown", "ordered", "bound"}
