"""What a bank holds: every type, rare behaviour, nothing hidden, and the same everywhere."""

import json
from collections import Counter

import pytest
import yaml
from exploring import Lab, spec_text
from support import ROOT, archie, write

from grader.model.conformance import conform
from grader.model.errors import SpecError
from grader.spec.load import load_spec

pytestmark = pytest.mark.slow

EVERY_TYPE = """
class Pair:
    name: Symbol
    rest: list[Pair]
    requires(len(rest) <= 2)
Nest = int | list[Nest]
def f(a: u8, b: i64, c: float | None, d: Pair, e: Nest, g: dict[str, set[bool]],
      h: tuple[Literal[1, "x"], tuple[Nat, ...]], i: int = 7) -> int: ...
"""
EVERY_TYPE_SOURCE = """
from collections import namedtuple
Pair = namedtuple("Pair", "name rest")
def f(a, b, c, d, e, g, h, i=7):
    return a + i + len(g)
"""


def test_every_type_is_explored_to_its_limits(tmp_path):
    lab = Lab(tmp_path, EVERY_TYPE, EVERY_TYPE_SOURCE, "f", thorough=True)
    interface = lab.spec.interface
    calls = [[given.value for given in case.steps[0].expression.arguments] for case in lab.cases]
    for call in calls:
        for value, parameter in zip(call, interface.functions["f"].parameters, strict=False):
            assert conform(value, parameter.type, interface) == value
    assert {0, 255} <= {call[0] for call in calls}
    assert {-(2**63), 2**63 - 1} <= {call[1] for call in calls}
    assert {len(call) for call in calls} == {7, 8}
    assert any("[Pair('" in example and "[[" in example for example in lab.examples)
    assert all(example.isascii() and example.isprintable() for example in lab.examples)


def test_the_bank_owes_nothing_to_hash_order_and_all_to_the_seed(tmp_path):
    interface = "def f(a: set[str], b: dict[str, set[int]]) -> int:\n  requires(a >= set(b))"
    write(tmp_path, {"reference/lab.py": "def f(a, b): return len(a - set(b))"})

    def bank(seed, hash_seed):
        write(tmp_path, {"lab.yaml": spec_text(interface, ["f"], seed=seed)})
        env = {"PYTHONHASHSEED": hash_seed, "ARCHIE_CACHE": str(tmp_path / hash_seed)}
        done = archie(
            "diagnose", "lab.yaml", "reference", "--json", cwd=tmp_path, env=env, status=0
        )
        return json.loads(done.stdout)["bank"]

    assert bank(0, "1") == bank(0, "2") != bank(1, "2")


def test_rare_behaviour_is_well_represented(tmp_path):
    text = (ROOT / "assignments/reversi.yaml").read_text(encoding="utf-8")
    interface = yaml.safe_load(text)["interface"]
    reference = (ROOT / "reference/reversi/reversi.py").read_text()
    lab = Lab(tmp_path, interface, reference, "count_flips_one", thorough=True)
    flips = Counter(case.expectations[0].value for case in lab.cases)
    assert flips[0] < len(lab.cases) * 0.8
    assert {1, 2, 3, 4} <= flips.keys()
    flipping = [case.steps[0].expression for case in lab.cases if case.expectations[0].value]
    assert len({call.arguments[3] for call in flipping}) == 8


def test_hidden_cases_are_left_out_and_lend_nothing(tmp_path):
    parts = "def f(n: int) -> int: ...", "def f(n): return n", "f"
    plain = Lab(tmp_path, *parts).examples
    hidden = Lab(tmp_path, *parts, more="hidden: |\n  (f 1)\n  f(4321)").examples
    assert "f(1) == 1" in plain
    assert hidden == [example for example in plain if example != "f(1) == 1"]


def test_few_inputs_are_enough_where_there_are_no_more(tmp_path):
    lab = Lab(tmp_path, "def f(a: bool, b: bool) -> bool: ...", "def f(a, b): return a != b", "f")
    assert len(lab.cases) == 4


def test_holes_are_typed_within_records_and_collections(tmp_path):
    interface = "class Box:\n  side: Nat\n  requires(side > 2)\ndef f(boxes: list[Box]) -> int: ..."
    reference = "class Box:\n  def __init__(s, side): s.side = side\ndef f(b): return b[0].side"
    lab = Lab(tmp_path, interface, reference, "requires(a != b); f([Box(a), Box(b)])")
    assert lab.examples[0] == "f([Box(3), Box(4)]) == 3"


def test_objects_are_arguments_and_results(tmp_path):
    interface = """
    class Vector:
        x: int
        def __init__(self, x: int): ...
        def plus(self, other: Vector) -> Vector: ...
    """
    reference = """
    class Vector:
        def __init__(self, x): self.x = x
        def plus(self, other): return Vector(self.x + other.x)
    """
    lab = Lab(tmp_path, interface, reference, "Vector")
    spoils = lab.changed("return Vector(self.x + other.x)", "self.x += other.x; return self")
    [failure] = lab.failures(spoils)
    assert failure.call == "v = Vector(0)\nresult = v.plus(Vector(1))\nv.x"


DATES = "def year(date: str, bump: bool) -> int: ...", "def year(d, b): return int(d[:4]) + b"


def test_inputs_come_from_the_instructors_generator(tmp_path):
    hook = "def dates(rng): return {'date': f'{rng.randint(1900, 2100)}-01'}"
    lab = Lab(tmp_path, *DATES, "year", more="inputs: g.py:dates", files={"g.py": hook})
    assert len(lab.cases) > 200
    assert all(example[10:14] == "-01'" for example in lab.examples)
    assert {"True" in example for example in lab.examples} == {True, False}


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("{'date': 3}", "gives 3 for `date`"),
        ("{'day': 'x'}", "its keys can be: date, bump"),
        ("1 / 0", "ZeroDivisionError"),
        ("{'date': str(__import__('random').random())}", "different inputs"),
    ],
)
def test_a_generator_that_will_not_do_is_a_spec_error(tmp_path, body, phrase):
    files = {"g.py": f"def dates(rng): return {body}"}
    with pytest.raises(SpecError, match=phrase):
        Lab(tmp_path, *DATES, "year", more="inputs: g.py:dates", files=files)


def test_every_shipped_objective_with_marks_and_cases_explores():
    for path in (ROOT / "assignments").glob("*.yaml"):
        scored = [o for o in load_spec(path).objectives if o.points and o.examples]
        assert scored and all(objective.explore for objective in scored)
