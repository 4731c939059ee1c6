"""`interface: reference`, and the functions that `explore` is offered."""

import shutil
from textwrap import dedent

import pytest

from grader.model.errors import SpecError
from grader.spec.load import load_spec
from grader.spec.reference_interface import stub_of
from tests.support import archie, grade, lost, need, write

PYTHON = '''
from dataclasses import dataclass
from typing import Callable, List, Optional

Grid = List[list[int]]
START = 1

@dataclass
class Point:
    x: int
    y: float

class Animal:
    def __init__(self, name: str):
        self._name = name.title()

    @property
    def name(self) -> str:
        return self._name

    def _secret(self) -> int:
        return 1

class Dog(Animal):
    def twin(self) -> "Dog":
        return Dog(self.name)

def secret_helper(n: int) -> int:
    """SECRET"""
    return n

def product(n: int, term: Callable[[int], int], start: int = START) -> int:
    assert 0 <= n < 8
    return start if n == 0 else term(n) * product(n - 1, term, start)

def corner(grid: Grid) -> Optional[Point]:
    if len(grid) > 3:
        raise ValueError
    return Point(len(grid), 0.5) if grid else None

def untyped(thing):
    return thing
'''
PYTHON_SPEC = """
title: T
reference: ref
interface: reference
constants: |
  def square(n):
      return n * n
objectives:
  - id: product
    hint: Do without a secret_helper.
    explore: product
    functions:
      - square
      - lambda n: n + 1
  - id: holes
    explore: product(3, term)
    functions: {term: [abs, square]}
  - id: corner
    explore: corner
  - id: others
    examples: |
      Dog("rex").twin() == Dog("Rex")
      untyped(1)
"""
RUST = """
pub struct Point { pub x: i32, pub y: f64 }
pub enum Light { Red, Green }
pub struct Counter { count: u32 }
impl Counter {
    pub fn new(from: u8) -> Self { Counter { count: from as u32 } }
    pub fn add(&mut self, n: u8) { self.count += self.widen(n); }
    pub fn total(&self) -> u32 { self.count }
    fn widen(&self, n: u8) -> u32 { n as u32 }
}
pub fn first(points: &[Point], light: Light) -> Result<Option<i32>, String> {
    match light {
        Light::Red => Err("stop".into()),
        Light::Green => Ok(points.first().map(|p| p.x)),
    }
}
"""
RACKET = """
#lang racket
(provide (contract-out [shout (-> string? (or/c string? #f))]))
(define-struct book (title open?) #:transparent)
;; A Book is a (make-book Str Bool)

;; (count-open books) counts the open books.
;; count-open: (listof Book) -> Nat
(define (count-open books) (length (filter book-open? books)))

;; Integer Integer -> Boolean
;; Whether a is the larger.
(define (larger? a b) (> a b))

(define/contract (twice n) (-> integer? integer?) (* 2 n))
(define (shout words) (string-upcase words))
"""


def stub_from(folder, language, file, source, names):
    spec = f"title: T\nlanguages: [{language}]\nreference: ref\ninterface: reference\n"
    spec += f"objectives:\n  - id: all\n    explore: {names}\n"
    write(folder, {"lab.yaml": spec, f"ref/{file}": source})
    return spec, stub_of(load_spec(folder / "lab.yaml").interface)


def test_python_annotations_give_only_what_the_spec_uses(tmp_path):
    write(tmp_path, {"lab.yaml": PYTHON_SPEC, "ref/lab.py": PYTHON})
    assert stub_of(load_spec(tmp_path / "lab.yaml").interface) == dedent("""\
        Grid = list[list[int]]
        class Point:
            x: int
            y: float
        class Dog:
            name: str
            def __init__(self, name: str): ...
            def twin(self) -> Dog: ...
        def product(n: int, term: Callable[[int], int], start: int = 1) -> int:
            requires(0 <= n < 8)
        def corner(grid: Grid) -> Point | None:
            raises(ValueError)
        def untyped(thing: Any) -> Any: ...
        """)


@pytest.mark.slow
def test_a_python_class_is_explored_with_the_offered_functions_and_so_is_a_kit(tmp_path):
    wrong = PYTHON.replace("term(n) *", "n *").replace("0.5", "1.5")
    programs = {"right": PYTHON, "wrong": wrong}
    results = grade(tmp_path, PYTHON_SPEC, programs, files={"ref/lab.py": PYTHON})
    assert lost(results["right"]) == set()
    assert lost(results["wrong"]) == {"product", "holes", "corner"}
    [failure] = results["wrong"]["objectives"]["holes"]["failures"][:1]
    assert failure["call"] == "def square(n):\n    return n * n\n\nproduct(3, square)"
    archie("kit", tmp_path / "lab.yaml", "--out", tmp_path / "kit", status=0)
    starter = (tmp_path / "kit/lab.py").read_text()
    assert "term: Callable[[int], int]" in starter and "secret" not in starter.lower()
    exec(starter, {"__name__": __name__})
    write(tmp_path / "kit", {"lab.py": PYTHON})
    archie("diagnose", cwd=tmp_path / "kit", status=0)


@pytest.mark.slow
def test_rust_signatures(tmp_path):
    spec, stub = stub_from(tmp_path, "rust", "lab.rs", RUST, "first Counter")
    assert stub == dedent("""\
        Light = Literal['Red', 'Green']
        class Point:
            x: i32
            y: float
        class Counter:
            def __init__(self, from_: u8): ...
            def add(self, n: u8) -> None: ...
            def total(self) -> u32: ...
        def first(points: list[Point], light: Light) -> i32 | None:
            raises(Exception)
        """)
    need(shutil.which("rustc"), "rustc")
    programs = {"right": RUST, "wrong": RUST.replace("points.first", "points.last")}
    results = grade(tmp_path, spec, programs, file="lab.rs")
    assert (lost(results["right"]), lost(results["wrong"])) == (set(), {"all"})


@pytest.mark.slow
def test_racket_contracts(tmp_path):
    spec, stub = stub_from(tmp_path, "racket", "lab.rkt", RACKET, "count-open larger? twice shout")
    assert stub == dedent("""\
        class Book:
            title: str
            is_open: bool
        def count_open(books: list[Book]) -> Nat: ...
        def is_larger(a: int, b: int) -> bool: ...
        def twice(n: int) -> int: ...
        def shout(words: str) -> str | None: ...
        """)
    need(shutil.which("racket"), "racket")
    programs = {"right": RACKET, "wrong": RACKET.replace("(> a b)", "(>= a b)")}
    results = grade(tmp_path, spec, programs, file="lab.rkt")
    assert (lost(results["right"]), lost(results["wrong"])) == (set(), {"all"})


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("reference: ref\n", "", "there is no reference to read the interface from"),
        ("- square", "- 3", "`3` is not a function"),
        ("- square", "- sqare", "`sqare` has no value"),
        ("title: T", "title: T\nlanguages: [python, racket]", "serves one language"),
    ],
)
def test_what_cannot_be_read_is_a_spec_error(tmp_path, old, new, words):
    write(tmp_path, {"lab.yaml": PYTHON_SPEC.replace(old, new), "ref/lab.py": PYTHON})
    with pytest.raises(SpecError, match=words):
        load_spec(tmp_path / "lab.yaml")
