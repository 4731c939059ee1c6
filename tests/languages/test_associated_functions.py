"""`Point.origin()`: one example for a static method, a Racket function and `Point::origin()`."""

import shutil
import subprocess

import pytest
from support import grade, lost, need, outcomes, write

import grader
from grader.grading.starters import starters_of
from grader.spec.load import load_spec

INTERFACE = """|
      class Point:
          x: int
          y: int
          @staticmethod
          def origin() -> Point: ...
          @classmethod
          def from_(cls, n: i32) -> Point: ...
          @staticmethod
          def is_flat(p: Point) -> bool: ...
      class Stack:
          @staticmethod
          def from_vec(items: list[int]) -> Stack: ...
          @staticmethod
          def from_str(text: str) -> Stack: raises(ValueError)
          def pop(self) -> int | None: ...
"""
SPEC = f"""
    title: Makers
    file: lab
    languages: [python, racket, rust]
    reference: reference
    interface: {INTERFACE}
    objectives:
      - {{id: origin, examples: ["Point.origin() == Point(0, 0)", "(point-origin)"]}}
      - {{id: explored, explore: Point.is_flat, examples: "Point.from_(2).y == 2"}}
      - id: stack
        languages: [python, rust]
        examples: s = Stack.from_vec([1, 2]); s.pop() == 2
      - id: parsed
        languages: [python, rust]
        examples: Stack.from_str("7").pop() == 7
"""
PYTHON = """
from dataclasses import dataclass
@dataclass
class Point:
    x: int
    y: int
    @classmethod
    def origin(cls) -> "Point": return cls(0, 0)
    @staticmethod
    def from_(n: int) -> "Point": return Point(n, n)
    @staticmethod
    def is_flat(p: "Point") -> bool: return p.y == 0
class Stack:
    def __init__(self, items: list[int]): self.items = items
    @staticmethod
    def from_vec(items: list[int]) -> "Stack": return Stack(list(items))
    @staticmethod
    def from_str(text: str) -> "Stack": return Stack([int(text)])
    def pop(self) -> int | None: return self.items.pop() if self.items else None
"""
RACKET = """#lang racket
(define-struct point (x y) #:transparent)
(define (point-origin) (make-point 0 0))
(define (point-from n) (make-point n n))
(define (point-flat? p) (= 0 (point-y p)))
"""
RUST = """
struct Point { x: i64, y: i64 }
impl Point {
    fn origin() -> Self { Point { x: 0, y: 0 } }
    fn is_flat(&self) -> bool { self.y == 0 }
}
impl From<(i64, i64)> for Point { fn from((x, y): (i64, i64)) -> Self { Point { x, y } } }
impl From<i32> for Point { fn from(n: i32) -> Self { Point::from((n as i64, n as i64)) } }
struct Stack { items: Vec<i64> }
impl Stack {
    fn from_vec(items: Vec<i64>) -> Stack { Stack { items } }
    fn pop(&mut self) -> Option<i64> { self.items.pop() }
}
impl std::str::FromStr for Stack {
    type Err = ();
    fn from_str(text: &str) -> Result<Self, Self::Err> { Ok(Stack::from_vec(vec![7])) }
}
"""
GENERIC = """
struct Point<T> { x: T, y: T }
impl<T: Default> Point<T> { fn origin() -> Self { Point { x: T::default(), y: T::default() } } }
impl<T: Copy> Point<T> { fn from(n: T) -> Point<T> { Point { x: n, y: n } } }
impl Point<i64> { fn is_flat(p: &Self) -> bool { p.y == 0 } }
struct Stack<T>(Vec<T>);
impl<T: Clone> Stack<T> {
    fn from_vec(items: &[T]) -> Self { Stack(items.to_vec()) }
    fn pop(&mut self) -> Option<T> { self.0.pop() }
}
impl Stack<i64> { fn from_str(text: &str) -> Self { Stack(vec![7]) } }
"""
REFERENCE = {"reference/lab.py": PYTHON}
WRONG_RUST = RUST.replace("x: 0", "x: 1").replace("items.pop()", "items.pop().map(|n| n + 1)")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    need(shutil.which("rustc") and shutil.which("racket"), "rustc and racket")
    programs = {
        "python": {"lab.py": PYTHON},
        "racket": {"lab.rkt": RACKET},
        "rust": {"lab.rs": RUST},
        "generic": {"lab.rs": GENERIC},
        "wrong_python": {"lab.py": PYTHON.replace("cls(0", "cls(1").replace("from_vec", "fromvec")},
        "prints": {"lab.py": PYTHON.replace("return p.y == 0", "print(p.y == 0)")},
        "wrong_racket": {"lab.rkt": RACKET.replace("point 0", "point 1")},
        "wrong_rust": {"lab.rs": WRONG_RUST},
        "free": {"lab.rs": RUST.replace("origin", "orign") + "fn origin() {}"},
    }
    return grade(tmp_path_factory.mktemp("makers"), SPEC, programs, files=REFERENCE)


def first_failure(result, id):
    return result["objectives"][id]["failures"][0]


@pytest.mark.slow
def test_one_example_serves_every_language(results):
    assert {id: lost(result) for id, result in results.items()} == {
        **{key: set() for key in ("python", "racket", "rust", "generic")},
        "wrong_python": {"origin", "stack"},
        "prints": {"explored"},
        "wrong_racket": {"origin"},
        "wrong_rust": {"origin", "stack", "parsed"},
        "free": {"origin"},
    }
    assert outcomes(results["wrong_python"])["stack"] == "missing"
    assert "return" in first_failure(results["prints"], "explored")["hint"]
    assert "I did find orign" in first_failure(results["free"], "origin")["message"]


@pytest.mark.slow
def test_calls_are_shown_in_each_languages_own_way(results, tmp_path):
    shown = [first_failure(results[f"wrong_{name}"], "origin") for name in ("python", "racket")]
    assert [each["call"] for each in shown] == ["Point.origin()", "(point-origin)"]
    ids = ("origin", "stack", "parsed")
    calls = [first_failure(results["wrong_rust"], id)["call"] for id in ids]
    assert calls[0] == "Point::origin()"
    write(tmp_path, {"lab.rs": f"{WRONG_RUST}fn main() {{ {'; '.join(calls)}; }}"})
    subprocess.run(
        ["rustc", "--edition=2021", "--emit=metadata", "lab.rs"], cwd=tmp_path, check=True
    )


def loaded(folder, spec, files=REFERENCE):
    write(folder, {"lab.yaml": spec, **files})
    return load_spec(folder / "lab.yaml")


def test_starters_have_them(tmp_path):
    spec = loaded(tmp_path, SPEC)
    python, racket, rust = (
        starters_of(spec, name).popitem()[1].decode() for name in spec.languages
    )
    assert "    @staticmethod\n    def origin() -> Point:" in python
    assert "(define (point-flat? p)" in racket
    assert "impl Point {\n    fn origin() -> Point {" in rust
    assert "fn from(n: i32) -> Point {" in rust
    assert "__init__" not in python and "fn new" not in rust


@pytest.mark.parametrize(
    ("language", "file", "source"),
    [("python", "lab.py", PYTHON), ("rust", "lab.rs", RUST.replace("&self", "p: &Point"))],
)
def test_they_are_read_from_a_reference(tmp_path, language, file, source):
    spec = f"""
        title: T
        languages: [{language}]
        reference: reference
        interface: reference
        objectives:
          - {{id: a, examples: ["Point.origin() == Point(0, 0)", "Stack.from_vec([1]).pop() == 1"]}}
    """
    interface = loaded(tmp_path, spec, {f"reference/{file}": source}).interface
    assert set(interface.functions) == {"Point::origin", "Stack::from_vec"}
    assert (set(interface.records), set(interface.classes)) == ({"Point"}, {"Stack"})


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        ("Stack::from_vec(", "write `Stack.from_vec"),
        ("Stack.fromvec(", "a similar name is `from_vec`"),
        ("Stack(", "gives `Stack` no constructor"),
    ],
)
def test_a_slip_is_a_spec_error(tmp_path, slip, said):
    with pytest.raises(grader.SpecError, match=said):
        loaded(tmp_path, SPEC.replace("Stack.from_vec(", slip))


@pytest.mark.slow
def test_an_answer_that_does_not_fit_the_interface_is_a_spec_error(tmp_path):
    need(shutil.which("rustc"), "rustc")
    spec = f"""
    title: T
    languages: [rust]
    reference: reference
    interface: {INTERFACE}
    objectives: [{{id: a, examples: "Point.origin() == Point.from_(1, 2)"}}]
    """
    write(tmp_path, {"lab.yaml": spec, "reference/lab.rs": RUST})
    with pytest.raises(grader.SpecError, match="is given 2 arguments"):
        grader.verify(tmp_path / "lab.yaml")


TESTED = f"""
    title: Tested
    file: lab
    languages: [python, rust]
    reference: reference
    interface: {INTERFACE}
    objectives:
      - {{id: origin, student_tests: Point.origin}}
      - {{id: stack, student_tests: Stack}}
"""


@pytest.mark.slow
def test_students_own_tests_may_call_them(tmp_path):
    need(shutil.which("rustc"), "rustc")
    python = "assert Point.origin().x == 0\ns = Stack.from_vec([1, 2])\nassert s.pop() == 2\n"
    rust = """
        #[test] fn origin() { assert_eq!(Point::origin().x, 0); }
        #[test] fn pops() { let mut s = Stack::from_vec(vec![1, 2]); assert_eq!(s.pop(), Some(2)); }
    """
    programs = {
        "python": {"lab.py": PYTHON + python},
        "rust": {"lab.rs": RUST + rust},
        "weak": {"lab.rs": RUST + rust.replace(".x", ".y").replace("1, 2", "2")},
    }
    faults = {
        "reference/faults/off.py": "# Off.\n" + PYTHON.replace("cls(0", "cls(1"),
        "reference/faults/queue.py": "# A queue.\n" + PYTHON.replace("items.pop()", "items.pop(0)"),
    }
    results = grade(tmp_path, TESTED, programs, files=REFERENCE | faults)
    assert {id: lost(result) for id, result in results.items()} == {
        "python": set(),
        "rust": set(),
        "weak": {"origin", "stack"},
    }
