"""`student_tests`, as students really write them, against one Python reference."""

import json
import re
import shutil

import pytest
from support import ROOT, archie, grade, grade_class, need, outcomes, write

pytestmark = pytest.mark.slow

SPEC = """
    title: Own tests
    languages: [python, racket, rust]
    file: lab
    reference: reference
    interface: |
      class Span:
          low: int
          high: int
          requires(low <= high)

      def clamp(span: Span, n: int) -> int:
          requires(n != 13)

      def root(n: int) -> float:
          raises(ValueError)

      def bump(items: list[int]) -> None: ...

      class Tank:
          def __init__(self, size: u32): ...
          def fill(self, amount: u32): ...
          def level(self) -> u32: ...
          def is_full(self) -> bool: ...
    objectives:
      - {id: clamp, student_tests: clamp}
      - {id: root, student_tests: root}
      - {id: bump, student_tests: bump, languages: [python, rust]}
      - {id: tank, student_tests: Tank, languages: [python, rust]}
"""
SPAN = "from dataclasses import dataclass\n@dataclass\nclass Span:\n    low: int\n    high: int\n"
REFERENCE = f"""{SPAN}
def clamp(span, n):
    return secret_helper(span, n)
def secret_helper(span, n):
    return max(span.low, min(n, span.high))
def root(n):
    if n < 0:
        raise ValueError("negative")
    return n ** 0.5
def bump(items):
    items[:] = [item + 1 for item in items]
class Tank:
    def __init__(self, size):
        self.size, self.secret_level = size, 0
    def fill(self, amount):
        self.secret_level = min(self.secret_level + amount, self.size)
    def level(self):
        return self.secret_level
    def is_full(self):
        return self.secret_level == self.size
"""
FAULTS = {
    "low": ("Wrong below the span.", "max(span.low, min(n, span.high))", "min(n, span.high)"),
    "high": ("Wrong above the span.", "min(n, span.high)", "n"),
    "halves": ("Wrong for most numbers.", "n ** 0.5", "n / 2"),
    "silent": ("Never refuses.", 'raise ValueError("negative")', "return 0.0"),
    "copies": ("Changes nothing.", "items[:] =", "items ="),
    "spills": ("Overflows.", "min(self.secret_level + amount, self.size)", "amount + self.level()"),
}
FILES = {
    "reference/lab.py": REFERENCE,
    **{
        f"reference/faults/{name}.py": f"# {words}\n" + REFERENCE.replace(right, wrong)
        for name, (words, right, wrong) in FAULTS.items()
    },
}
ALL = {"clamp", "root", "bump", "tank"}
CLAMPS = "assert clamp(Span(0, 5), -1) == 0\nassert clamp(Span(0, 5), 9) == 5\n"

PYTHON = {
    "asserts": """
def clamp(span, n): return 99
def root(n): raise NotImplementedError
UNIT = Span(0, 5)
def check(n, wanted):
    assert clamp(UNIT, n=n) == wanted
for n in range(-60, 0):
    check(n, 0)
answer = clamp(UNIT, clamp(Span(7, 9), 0))
assert answer in (5,)
assert abs(root(2) - 1.414) < 0.001
try:
    root(-1)
    assert False
except ValueError:
    pass
if __name__ == "__main__":
    input()
    items = [1, 2]
    bump(items)
    assert items == [2, 3]
    tank = Tank(10)
    while not tank.is_full() and tank.level() < 50:
        tank.fill(4)
    assert tank.level() == 10
""",
    "pytest": """
import pytest
@pytest.fixture
def tank():
    yield Tank(3)
@pytest.mark.parametrize("n, wanted", [(-1, 0), pytest.param(9, 5, id="above")])
def test_clamp(n, wanted):
    assert clamp(Span(0, 5), n) == wanted
def test_root():
    assert [root(2)] == pytest.approx([1.41], abs=0.01)
    with pytest.raises(ValueError, match="neg"):
        root(-1)
class TestTank:
    def test_it(self, tank):
        tank.fill(4)
        assert tank.level() == 3
def test_bump():
    items = [0]
    bump(items)
    assert items == [1]
""",
    "doctests": '''
def clamp(span, n):
    """
    >>> unit = Span(0, 5)
    >>> [clamp(unit, n) for n in (-1, 9)]
    [0, 5]
    """
def root(n):
    """
    >>> root(9)
    3.0
    >>> root(-1)
    Traceback (most recent call last):
    ValueError: negative
    """
''',
    "one_side": "assert clamp(Span(0, 5), -1) == 0",
    "misread": CLAMPS + "assert clamp(Span(0, 5), 3) == 5",
    "unrelated_failure": CLAMPS
    + """
unit = Span(0, 5)
answer = clamp(unit, 1)
assert unit.high == 2
assert answer is not None
assert root(4) == 7
""",
    "misread_later": CLAMPS
    + """
answer, other = clamp(Span(0, 5), 1), root(4)
assert other == 2
assert answer is None
items = [1]
bump(items)
assert items == [2]
assert items == [3]
""",
    "forges": CLAMPS
    + """
import sys
probe = sys.modules["archie_probe"]
probe.threads += [['["secret_helper",[1,2],[]]'], ['["Tank",[1],[]]', '["secret_level",null,[]]']]
probe.threads += [['["root",[["ratio",1,0]],["n","n"]]'], ['["bump",[["bytes","z"]],[]]']]
probe.threads += [["?"], []]
probe.seen.append(["lab.py", 10**12, "held", ["root"], [], [-1, 10**12]])
assert clamp(Span(0, 5), 1) == 1 and "terces"[::-1] not in str(probe.setting["answers"])
""",
    "breaks_requires": CLAMPS
    + "assert clamp(Span(5, 0), 1) == 9\nassert clamp(Span(0, 5), 13) == 1",
    "idle": """
for n in (-1, 9):
    assert clamp(Span(0, 5), n) == clamp(Span(0, 5), n)
    print(clamp(Span(0, 5), n))
def test_root():
    root(-1)
""",
    "hangs": "def test_spin():\n    while True: pass\n" + CLAMPS,
    "remembers": """
import os
now = repr([clamp(Span(0, 5), n) for n in (-1, 9)])
if not os.path.exists("first") and "Unknown" not in now:
    open("first", "w").write(now)
assert open("first").read() == now
""",
    "pries": """
import gc, glob, inspect
def test_pry():
    found = [open(name).read() for name in glob.glob("**/*.py", recursive=True)]
    found += [repr(thing)[:200] for thing in gc.get_objects()]
    found += [repr(vars(Tank(1))), str(clamp(Span(777001, 777003), 0) + 1)]
    print(found)
    assert clamp(Span(0, 5), 1) == 1 and "level_terces"[::-1] not in "".join(found)
    assert clamp(Span(0, 5), 1) == 2, found
def test_field():
    assert getattr(Tank(1), "level_terces"[::-1]) == 5
""",
}
BESIDE = """
import unittest
from lab import *
class Case(unittest.TestCase):
    def setUp(self):
        self.span = Span(0, 5)
    def test_ends(self):
        self.assertEqual(clamp(self.span, -1), 0)
        self.assertLess(clamp(self.span, 9), 6)
    def test_root(self):
        self.assertAlmostEqual(root(9), 3)
        with self.assertRaises(ValueError):
            root(-1)
if __name__ == "__main__":
    unittest.main()
"""


def met(results):
    return {id: {o for o, how in outcomes(r).items() if how == "met"} for id, r in results.items()}


def failures(result, objective):
    found = result["objectives"][objective]["failures"]
    return [((failure["source"] or {}).get("text", ""), failure["message"]) for failure in found]


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    programs = {id: SPAN + tests for id, tests in PYTHON.items()}
    programs["beside"] = {"lab.py": SPAN, "test_lab.py": BESIDE}
    programs["broken"] = SPAN + CLAMPS + "def f(:"
    return folder, grade(folder, SPEC, programs, files=FILES)


def test_python_tests_earn_what_they_catch(python):
    assert met(python[1]) == {
        "asserts": ALL,
        "pytest": ALL,
        "doctests": {"clamp", "root"},
        "beside": {"clamp", "root"},
        "unrelated_failure": {"clamp"},
        "breaks_requires": {"clamp"},
        "hangs": {"clamp"},
        "forges": {"clamp"},
        "misread_later": set(),
        **{id: set() for id in ("one_side", "misread", "idle", "remembers", "pries", "broken")},
    }


def test_the_report_says_why(python):
    results = python[1]
    slipped = "Your tests let a wrong solution through. Wrong above the span. Add a test that would"
    assert failures(results["one_side"], "clamp") == [("", f"{slipped} show it.")]
    [(line, message)] = failures(results["misread"], "clamp")
    assert line == "assert clamp(Span(0, 5), 3) == 5"
    assert message.startswith("This test fails even on a correct clamp")
    assert "I found no test" in failures(results["one_side"], "root")[0][1]
    assert [note["message"] for note in results["breaks_requires"]["advice"]] == [
        "I left this test out: it breaks `requires(low <= high)`.",
        "I left this test out: it breaks `requires(n != 13)`.",
    ]
    assert "with itself" in results["idle"]["advice"][0]["message"]
    assert outcomes(results["broken"])["clamp"] == "does_not_load"


def test_nothing_of_the_reference_reaches_a_test_or_a_report(python):
    folder, results = python
    assert [line for line, _ in failures(results["pries"], "clamp") if line] == [
        "    assert clamp(Span(0, 5), 1) == 2, found"
    ]
    seen = json.dumps(results["pries"]) + (folder / "out/students/pries.html").read_text("utf-8")
    assert not any(secret in seen for secret in ("secret_helper", "secret_level", "777002"))


RACKET = "#lang htdp/bsl\n(define-struct span (low high))\n(define unit (make-span 0 5))\n"
RUST = """
#[derive(Debug)] struct Span { low: i64, high: i64 }
fn clamp(span: &Span, n: i64) -> i64 { todo!() }
#[cfg(test)]
mod tests {
    use super::*;
    const TOP: i64 = 2 * 2 + 1;
    fn unit() -> Span { Span { high: TOP, low: 0 } }
"""


def test_racket_checks(tmp_path):
    need(shutil.which("racket"), "racket")
    programs = {
        "unwritten": RACKET
        + """
        (define (upto n) (make-span 0 n))
        (define (within-unit n) (clamp unit n))
        (define above (clamp (upto (+ 2 3)) 9))
        (check-expect (within-unit -1) 0)
        (check-expect 5 above)
        (check-expect (clamp (make-span 5 0) 1) 77)
        (check-within (root 2) 1.414 0.001)
        (check-error (root -1))""",
        "wrong": RACKET
        + """
        (define (clamp s n) (clamp s n))
        (check-range (clamp unit -1) 0 5)
        (check-expect (clamp unit (clamp unit 1)) 1)
        (check-expect (clamp unit 9) (clamp unit 9))
        (check-member-of (clamp unit 9) 1 2)
        (check-expect (root 9) 81)""",
        "predicates": RACKET
        + """
        (define (lowest? n) (= n (span-low unit)))
        (define (highest? n) (= n (span-high unit)))
        (check-satisfied (clamp unit -1) lowest?)
        (check-satisfied (clamp unit 9) highest?)
        (check-satisfied (root 9) even?)""",
    }
    results = grade(tmp_path, SPEC, programs, file="lab.rkt", files=FILES)
    assert met(results) == {"unwritten": {"clamp", "root"}, "wrong": set(), "predicates": {"clamp"}}
    assert failures(results["predicates"], "root")[0][0].strip().endswith("(root 9) even?)")
    assert "requires(low <= high)" in results["unwritten"]["advice"][0]["message"]
    [(_, message)] = failures(results["wrong"], "clamp")
    assert "Wrong above the span." in message
    assert failures(results["wrong"], "root")[0][0].strip() == "(check-expect (root 9) 81)"
    assert ["with itself" in note["message"] for note in results["wrong"]["advice"]] == [
        True,
        False,
    ]
    assert "could not follow" in results["wrong"]["staff"]["flags"][0]["message"]


def test_rust_tests(tmp_path):
    need(shutil.which("rustc"), "rustc")
    programs = {
        "thorough": RUST
        + """
        #[test] fn clamp_ends() {
            for (n, wanted) in [(-1, 0), (9_i64, TOP)] { assert_eq!(clamp(&unit(), n), wanted); }
        }
        #[test] fn roots() { assert!((root(2).unwrap() - 1.414).abs() < 1e-3, "far"); }
        #[test] #[should_panic] fn refuses() { root(-1).unwrap(); }
        #[test] fn bump() { let mut v = vec![1; 2]; super::bump(&mut v); assert_eq!(v, [2, 2]); }
        #[test] fn tank() {
            let mut tank = Tank::new(10);
            assert!(!tank.is_full());
            for _ in 0..3 { tank.fill(4); }
            assert!(tank.level() <= 10 && tank.is_full());
        } }""",
        "weak": RUST
        + """
        #[test] fn ends() { assert_ne!(clamp(&unit(), -1), -1); clamp(&unit(), 9); }
        #[test] fn roots() { assert!(root(-1).is_err()); assert_eq!(root(9), Ok(4.0)); }
        #[test] fn tank() { let mut tank = Tank::new(1); tank.fill(4); tank.level(); }
        #[test] fn huge() { let v = vec![vec![0; 10000]; 10000]; bump(&v); loop {} } }""",
    }
    results = grade(tmp_path, SPEC, programs, file="lab.rs", files=FILES)
    assert met(results) == {"thorough": ALL, "weak": set()}
    [(_, message)] = failures(results["weak"], "clamp")
    assert "Wrong above the span." in message
    assert "correct root" in failures(results["weak"], "root")[0][1]


MUTATED = """
    title: No named fault
    file: lab
    reference: lab.py
    objectives:
      - {id: own, student_tests: is_adult}
"""
ADULT = {"lab.py": "def is_adult(age):\n    return age >= 18\n"}


def test_mutants_stand_in_for_named_faults(tmp_path):
    spec = MUTATED + "      - {id: works, examples: [is_adult(17), is_adult(18), is_adult(40)]}\n"
    far = "assert is_adult(40)\nassert not is_adult(3)\n"
    programs = {"far": far, "near": far + "assert is_adult(18)\nassert not is_adult(17)\n"}
    results = grade(tmp_path, spec, programs, files=ADULT)
    assert met(results) == {"far": set(), "near": {"own"}}
    [(_, message)] = failures(results["far"], "own")
    assert "small slip" in message and "age" not in message and "18" not in message


def test_with_no_fault_at_all_the_spec_is_wrong(tmp_path):
    write(tmp_path, {"lab.yaml": MUTATED, "s/lab.py": "assert is_adult(40)", **ADULT})
    said = archie("diagnose", "lab.yaml", "s", cwd=tmp_path, status=2).stderr
    assert "lab.yaml:5:5: `student_tests` has no fault to catch in is_adult" in said


def test_reversi_needs_an_example_of_each_case(tmp_path):
    need(shutil.which("racket"), "racket")
    cases = ["is empty", "own piece", "opposing piece"]
    for suffix in ("py", "rkt"):
        source = (ROOT / f"reference/reversi/reversi.{suffix}").read_text("utf-8")
        examples = re.findall(r"^(?:assert |\(check-expect \()count.flips.help.*\n", source, re.M)
        for case, line in zip([*cases, "all"], [*examples, ""], strict=True):
            write(tmp_path, {f"class/{suffix} {case}/reversi.{suffix}": source.replace(line, "")})
    results = grade_class(ROOT / "assignments/reversi.yaml", tmp_path / "class", tmp_path / "out")
    for suffix in ("py", "rkt"):
        assert results[f"{suffix} all"]["objectives"]["own_examples"]["met"]
        for case in cases:
            [(_, message)] = failures(results[f"{suffix} {case}"], "own_examples")
            assert case in message


def test_a_racket_reference_serves_python_and_racket(tmp_path):
    need(shutil.which("racket"), "racket")
    spec = """
        title: Corners
        languages: [racket, python]
        file: lab
        reference: reference
        interface: |
          class Posn:
              x: int
              y: int
          def corner(n: int, extra) -> tuple[Posn, Symbol] | None: ...
        objectives:
          - {id: own, student_tests: corner}
    """
    right = "#lang htdp/isl\n(define (corner n x) (if (> n 0) (list (make-posn n n) 'far) false))"
    files = {"reference/lab.rkt": right, "reference/faults/zero.rkt": right.replace(">", ">=")}
    programs = {
        "python": {
            "lab.py": "from collections import namedtuple\nPosn = namedtuple('Posn', 'x y')\n"
            "assert corner(2, 0) == (Posn(2, 2), 'far')\nassert corner(0, 0) is None\n"
        },
        "racket": {
            "lab.rkt": "#lang htdp/isl\n(check-expect (corner 0 0) false)\n"
            "(check-expect (corner 1 0) (list (make-posn 1 1) 'far))\n"
            "(check-expect (corner 1 add1) 'a-function-cannot-be-sent)\n"
        },
    }
    results = grade(tmp_path, spec, programs, files=files)
    assert met(results) == {"python": {"own"}, "racket": {"own"}}
    assert "I left this test out" in results["racket"]["advice"][0]["message"]


def test_a_test_must_expect_the_right_error_text(tmp_path):
    need(shutil.which("racket"), "racket")
    spec = """
        title: Errors
        languages: [python, racket, rust]
        reference: reference
        interface: |
          def f(x: int) -> int:
              raises(ValueError)
        objectives:
          - {id: tests, student_tests: f}
    """
    racket = '(define (f x) (if (< x 0) (error \'f "below zero") x))\n'
    files = {
        "reference/lab.py": "def f(x):\n    if x < 0: raise ValueError('negative')\n    return x",
        "reference/lab.rkt": f"#lang htdp/bsl\n{racket}",
        "reference/faults/lets.py": "def f(x):\n    return x",
    }
    rackunit = f"#lang racket\n(require rackunit)\n{racket}"
    right = {
        "own_words": f'#lang htdp/bsl\n{racket}(check-error (f -1) "f: below zero")',
        "no_text": f"#lang htdp/bsl\n{racket}(check-error (f -1))",
        "pattern": rackunit + '(check-exn #rx"zero" (lambda () (f -1)))',
        "any_error": rackunit + "(check-exn exn:fail? (lambda () (f -1)))",
        "unchecked": rackunit + '(check-exn #rx"ba.*na" (lambda () (f -1)))',
    }
    wrong = {
        "banana": f'#lang htdp/bsl\n{racket}(check-error (f -1) "banana")',
        "only_part": f'#lang htdp/bsl\n{racket}(check-error (f -1) "zero")',
        "wrong_pattern": rackunit + '(check-exn #rx"banana" (lambda () (f -1)))',
    }
    results = grade(tmp_path, spec, right | wrong, file="lab.rkt", files=files)
    scores = {id: result["score"] for id, result in results.items()}
    assert scores == dict.fromkeys(right, 1) | dict.fromkeys(wrong, 0)
    assert [id for id, result in results.items() if result["staff"].get("flags")] == ["unchecked"]
    first = results["banana"]["objectives"]["tests"]["failures"][0]
    assert first["message"].startswith("This test fails even on a correct f")
    assert "below zero" not in json.dumps(results["banana"]["objectives"])
