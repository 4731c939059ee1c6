"""Rust as students write it: the forms that fit, those that do not, and what reports say."""

# ruff: noqa: E501
import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ROOT, archie, by_id, grade, lost, need, outcomes, write

from grader import languages, sandbox
from grader.model.interface import Interface
from grader.run.runner import Runner

pytestmark = pytest.mark.slow

RUST = languages.get("rust")


@pytest.fixture(autouse=True, scope="module")
def rustc():
    need(shutil.which("rustc"), "rustc")


def failure(result, objective):
    return result["objectives"][objective]["failures"][0]


FORMS = """
    title: Forms
    file: lab
    languages: [rust]
    interface: |
      class Pet:
          name: str
          is_tame: bool
      class Circle:
          radius: float
      class Box:
          width: float
          height: float
      class Branch:
          left: Tree
          item: int
          right: Tree
      Shape = Circle | Box
      Tree = Branch | None
      Light = Literal["red", "dark green"]
      class Stack:
          limit: Nat
          def __init__(self, limit: Nat): ...
          def push(self, item: int):
              raises(OverflowError)
          def pop(self) -> int | None: ...
          def absorb(self, other: Stack): ...
          def twin(self) -> Stack | None: ...
          def __str__(self) -> str: ...
      def sort(items: list[int]): ...
      def tame(pet: Pet): ...
      def longest(words: list[str]) -> str | None: ...
      def name_of(pet: Pet) -> str: ...
      def trace(grid: list[list[int]]) -> int: ...
      def tally(text: str) -> dict[str, Nat]: ...
      def odd(items: set[int]) -> list[int]: ...
      def area(shape: Shape) -> float: ...
      def mirror(tree: Tree) -> Tree: ...
      def after(light: Light) -> Light: ...
      def parse(text: str) -> int:
          raises(ValueError)
      def split(pair: tuple[int, int]) -> tuple[int, int]: ...
      def match(letter: str) -> bool: ...
    objectives:
      - title: sort
        examples: |
          xs = [3, 1, 2]; sort(xs); xs == [1, 2, 3]
          xss = [[2, 1], [4, 3]]; sort(xss[1]); xss[0][0] = 9; xss == [[9, 1], [3, 4]]
      - title: tame
        examples: p = Pet("Rex", False); p.name = "Max"; tame(p); p == Pet("Max", True)
      - title: longest
        examples: |
          longest(["a", "ccc", "bb"]) == "ccc"
          longest([]) is None
      - title: name_of
        examples: name_of(Pet("Rex", True)) == "Rex"
      - title: trace
        examples: trace([[1, 2], [3, 4]]) == 5
      - title: tally
        examples: |
          tally("a b a") == {"a": 2, "b": 1}
          tally("a b a")["b"] == 1
      - title: odd
        examples: sorted(odd({5, 2, 3})) == [3, 5]
      - title: area
        examples: |
          area(Box(2, 0.1)) == approx(0.2)
          area(Circle(1)) == approx(3.14, abs=0.01)
      - title: mirror
        examples: mirror(Branch(Branch(None, 1, None), 2, None)) == Branch(None, 2, Branch(None, 1, None))
      - title: after
        examples: after("red") == "dark green"; after("dark green") == "red"
      - title: parse
        examples: |
          parse("12") == 12
          parse("x") == raises(ValueError, match="(?i)invalid")
      - title: split
        examples: split((7, 2)) == (3, 1)
      - title: match
        examples: match("é") == True
      - title: stack
        examples: |
          s = Stack(1); s.push(4); s.push(5) == raises(OverflowError); s.pop() == 4; s.pop() is None
          s = Stack(1); s.limit = 3; t = Stack(1); t.push(8); s.absorb(t); s.limit == 3; s.pop() == 8
          s = Stack(2); s.push(1); t = s.twin(); s.pop(); t.pop() == 1; str(s) == "0 of 2"
"""

BORROWED = r"""
    //! Everything is borrowed, and nothing is derived.
    #![deny(warnings)]
    #![forbid(unsafe_code)]
    use std::collections::{BTreeMap as Map, HashSet};
    use std::fmt;

    type Number = i16;
    type Outcome<T> = Result<T, Oops>;
    struct Oops;
    struct Pet<'a> { is_tame: bool, name: &'a str }
    enum Shape { Circle { radius: f32 }, Box(f32, f32), Point }
    enum Tree { Leaf, Branch(Box<Tree>, Number, Box<Tree>) }
    enum Light { DarkGreen, Red }
    struct Stack { limit: usize, items: Vec<Number> }

    impl Stack {
        fn new(limit: usize) -> Self { Stack { limit, items: vec![] } }
        fn push(&mut self, item: Number) -> Outcome<&mut Self> {
            if self.items.len() == self.limit { return Err(Oops); }
            self.items.push(item);
            Ok(self)
        }
        fn pop(&mut self) -> Option<Number> { self.items.pop() }
        fn absorb(&mut self, other: &Stack) { self.items.extend(&other.items) }
        fn twin(&self) -> Option<Stack> { Some(Stack { items: self.items.clone(), ..*self }) }
    }
    impl fmt::Display for Stack {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, "{} of {}", self.items.len(), self.limit) }
    }

    fn sort(items: &mut [Number]) { items.sort() }
    fn tame(pet: &mut Pet) { pet.is_tame = true }
    fn longest<'a>(words: &[&'a str]) -> Option<&'a str> { words.iter().copied().max_by_key(|w| w.len()) }
    fn name_of<'a>(pet: &Pet<'a>) -> &'a str { pet.name }
    fn trace(grid: &[&[u8]]) -> u8 { (0..grid.len()).map(|n| grid[n][n]).sum() }
    fn tally(text: &str) -> Map<&str, u8> {
        let mut counts = Map::new();
        for word in text.split(' ') { *counts.entry(word).or_insert(0) += 1 }
        counts
    }
    fn odd(items: &HashSet<i8>) -> impl Iterator<Item = &i8> { items.iter().filter(|n| *n % 2 == 1) }
    fn area(shape: &Shape) -> f32 {
        match shape { Shape::Circle { radius } => 3.14 * radius * radius, Shape::Box(w, h) => w * h, _ => 0.0 }
    }
    fn mirror(tree: &Tree) -> Tree {
        match tree {
            Tree::Leaf => Tree::Leaf,
            Tree::Branch(l, n, r) => Tree::Branch(Box::new(mirror(r)), *n, Box::new(mirror(l))),
        }
    }
    fn after(light: &Light) -> Light { match light { Light::Red => Light::DarkGreen, _ => Light::Red } }
    fn parse(text: &str) -> Result<i32, std::num::ParseIntError> { text.parse() }
    fn split(&(a, b): &(u8, u8)) -> (u8, u8) { (a / b, a % b) }
    fn r#match(letter: char) -> bool { letter.is_alphabetic() }

    fn main() {
        let unused = crate::split(&(1, 0));
    }

    #[test]
    fn no_longer_compiles() { gone(); }
    #[cfg(test)]
    fn sort() {}
"""

OWNED = r"""
    use std::collections::{BTreeSet, HashMap, VecDeque};
    use std::rc::Rc;
    use shapes::*;

    // Names that a driver might have wanted for itself.
    struct Value; struct Take; struct Ok; const value: u8 = 0; mod archie_runtime {}
    macro_rules! format { ($($all:tt)*) => { std::format!($($all)*) } }

    mod shapes {
        pub struct Circle(pub f64);
        pub struct Box { pub w: f64, pub h: f64 }
        pub enum Shape { Square(Box), Round(Circle) }
        pub fn area(shape: Shape) -> f64 {
            match shape { Shape::Round(c) => 3.14 * c.0 * c.0, Shape::Square(b) => b.w * b.h }
        }
    }
    #[derive(Debug)]
    enum Trouble { Invalid }
    struct Pet { name: String, tame: bool }
    struct Branch { left: Option<Rc<Branch>>, item: i128, right: Option<Rc<Branch>> }
    struct Stack<T> { limit: u8, items: VecDeque<T> }

    trait Pops<T> { fn pop(&mut self) -> Option<T>; }
    impl<T> Pops<T> for Stack<T> { fn pop(&mut self) -> Option<T> { self.items.pop_back() } }
    impl<T: Clone> Stack<T> {
        fn new(limit: u8) -> Stack<T> { Stack { limit, items: VecDeque::new() } }
        fn push(&mut self, item: T) { assert!(self.items.len() < self.limit.into()); self.items.push_back(item) }
        fn absorb(&mut self, other: Self) { self.items.extend(other.items) }
        fn twin(&self) -> Option<Self> { Some(Stack { items: self.items.clone(), limit: self.limit }) }
    }
    impl<T> ToString for Stack<T> {
        fn to_string(&self) -> String { format!("{} of {}", self.items.len(), self.limit) }
    }

    fn sort<T>(items: &mut Vec<T>) where T: Ord { items.sort() }
    fn tame(pet: &mut Pet) { pet.tame = true }
    fn longest(words: Vec<String>) -> Option<String> { words.into_iter().max_by_key(String::len) }
    fn name_of(pet: Pet) -> String { pet.name }
    fn trace(grid: [[isize; 2]; 2]) -> isize { grid[0][0] + grid[1][1] }
    fn tally(text: impl AsRef<str>) -> HashMap<String, usize> {
        let words = || text.as_ref().split(' ');
        words().map(|word| (word.into(), words().filter(|w| *w == word).count())).collect()
    }
    fn odd(items: BTreeSet<u64>) -> std::boxed::Box<[u64]> { items.into_iter().filter(|n| n % 2 == 1).collect() }
    fn mirror(tree: Option<Rc<Branch>>) -> Option<Rc<Branch>> {
        let b = tree?;
        Some(Rc::new(Branch { left: mirror(b.right.clone()), item: b.item, right: mirror(b.left.clone()) }))
    }
    fn after(light: String) -> &'static str { if light == "red" { "dark green" } else { "red" } }
    fn parse(text: String) -> Result<u128, Trouble> { text.parse().map_err(|_| Trouble::Invalid) }
    fn split(pair: [i32; 2]) -> (i32, i32) { (pair[0] / pair[1], pair[0] % pair[1]) }
    macro_rules! yes { ($name:ident) => { fn $name(_: &str) -> bool { true } } }
    yes!(r#match);
"""


def failing(source):
    """Every function panics at once, so that each objective has a call to show."""
    source = re.sub(r"#!\[.*|//!.*", "", source)
    return re.sub(
        r"(\n *(?:pub )?fn (?!new|main|fmt|no_|to_)[^;{]*\{)",
        r'\1 if true { panic!("stop") }',
        source,
    )


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    programs = {"borrowed": BORROWED, "owned": OWNED, "empty": ""}
    programs |= {"borrowed_fails": failing(BORROWED), "owned_fails": failing(OWNED)}
    return grade(tmp_path_factory.mktemp("forms"), FORMS, programs, file="lab.rs")


@pytest.mark.parametrize("student", ["borrowed", "owned"])
def test_every_form_that_fits_earns_its_marks(forms, student):
    assert {id: failure(forms[student], id) for id in lost(forms[student])} == {}


def test_an_empty_file_is_told_what_is_wanted(forms):
    assert set(outcomes(forms["empty"]).values()) == {"missing"}
    message = failure(forms["empty"], "parse")["message"]
    assert "I need `fn parse(text: &str) -> Result<i64, String>`" in message


@pytest.mark.parametrize(
    ("student", "source"), [("borrowed", BORROWED), ("owned", OWNED)], ids="bo"
)
def test_every_call_shown_can_be_pasted_and_fails_again(forms, student, source, tmp_path):
    found = [f for o in forms[f"{student}_fails"]["objectives"].values() for f in o["failures"]]
    calls = [each["call"] for each in found if each["error"] == "panic: stop"]
    assert len(calls) >= 17
    tests = (
        f'#[test] #[should_panic = "stop"] fn t{n}() {{ {c}; }}\n' for n, c in enumerate(calls)
    )
    source = failing(source).partition("#[test]")[0] + "".join(tests)
    write(tmp_path, {"lab.rs": source})
    for command in (["rustc", "--edition=2021", "-Awarnings", "--test", "lab.rs"], ["./lab"]):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_values_are_shown_in_the_students_own_types(forms):
    shown = {id: failure(forms["borrowed_fails"], id) for id in lost(forms["borrowed_fails"])}
    assert shown["longest"]["expected"] == 'Some("ccc")'
    assert shown["parse"]["expected"] == "Ok(12)"
    assert shown["after"]["expected"] == "Light::DarkGreen"
    assert shown["split"]["expected"] == "(3, 1)"
    assert shown["name_of"]["call"] == 'name_of(&Pet { name: "Rex", is_tame: true })'
    assert shown["sort"]["call"] == "let mut xs = vec![3, 1, 2];\nsort(&mut xs)"


PLAIN = """
    title: Plain
    file: lab
    languages: [rust]
    interface: |
      class Pair:
          a: int
          b: int
      class Counter:
          def get(self) -> int: ...
      def total(items: list[int]) -> int: ...
      def swap(pair: Pair) -> Pair: ...
      def other(n: u32) -> u32: ...
    objectives:
      - title: total
        examples: total([100, 100, -1]) == 199
      - title: swap
        examples: swap(Pair(1, 2)) == Pair(2, 1)
      - title: counter
        examples: c = Counter(); c.get() == 0; c.get() == 0
      - title: other
        examples: other(300) == 300
"""
RIGHT = """\
struct Pair { a: i32, b: i32 }
struct Counter;
impl Counter { fn new() -> Self { Counter } fn get(&self) -> i32 { 0 } }
fn total(items: &[i32]) -> i32 {
    items.iter().sum()
}
fn swap(pair: Pair) -> Pair { Pair { a: pair.b, b: pair.a } }
fn other(n: u32) -> u32 { n }
"""
# What each student changes, the one objective that it costs, and what they are told.
MISTAKES = {
    "misspelt": ("fn total", "fn totals", "total", "I did find totals"),
    "extra": (
        "[i32])",
        "[i32], n: i32)",
        "total",
        "found `fn total(items: &[i32], n: i32) -> i32`",
    ),
    "text": ("u32) -> u32 { n", "&str) -> u32 { 0", "other", "I need `fn other(n: u32) -> u32`"),
    "unsigned": ("[i32]) -> i32", "[u32]) -> u32", "total", "needs -1, and your type u32 cannot"),
    "narrow": ("u32) -> u32", "u8) -> u8", "other", "needs 300, and your type u8 cannot hold it"),
    "short": ("&[i32]", "[i32; 2]", "total", "your type [i32; 2] cannot hold it"),
    "overflows": ("[i32]) -> i32", "[i8]) -> i8", "total", "attempt to add with overflow"),
    "field": ("i32 }\n", "i32, c: () }\n", "swap", "found `struct Pair { a: i32, b: i32, c: () }`"),
    "consumes": ("get(&self)", "get(self)", "counter", "found `fn get(self) -> i32`"),
    "bound": ("other(n: u32) -> u32 { n", "other<T: Iterator>(n: T) -> u32 { 0", "other", "found"),
    "unsafe": ("fn other", "unsafe fn other", "other", "found `unsafe fn other"),
    "unlinked": (
        "u32 { n }",
        'u32 { extern "C" { fn no(); } unsafe { no() }; n }',
        "other",
        "other",
    ),
}
HARMLESS = {
    "windows": ("\ufeff" + RIGHT.replace("\n", "\r\n") + "// é").encode("utf-16-le"),
    "shebang": "#!/usr/bin/env rust-script\n" + RIGHT,
    "edition_2024": RIGHT + "fn f(c: Box<[u8]>) -> Vec<u8> { c.into_iter().collect() }",
    "edition_2021": RIGHT + "fn gen() {}",
    "main_fails": RIGHT + "fn main() -> Result<(), ()> { #![allow(unused)] Err(()) }",
    "thread_local": RIGHT.replace(
        "{ n }", "{ thread_local!(static N: u32 = 0); N.with(|z| n + z) }"
    ),
    "wide": RIGHT.replace(
        "{ n }", "{ ((n as u128 * 7 / 7) as f64).powf(1.0).ln().exp().round() as u32 }"
    ),
    "module": {
        "lab.rs": "mod parts; use parts::*;" + RIGHT.rpartition("fn other")[0],
        "parts.rs": "pub fn other(n: u64) -> u64 { n }",
    },
}
BROKEN = {
    "mistyped": RIGHT + 'fn main() { let n: u32 = "one"; }',
    "unclosed": RIGHT + "fn f() {",
    "comment": RIGHT + "/* never closed",
    "overflowing": RIGHT + "fn f() -> u8 { 256 }",
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    programs = {id: RIGHT.replace(old, new, 1) for id, (old, new, *_) in MISTAKES.items()}
    programs["field"] = programs["field"].replace("pair.a }", "pair.a, c: () }")
    programs |= HARMLESS | BROKEN
    return grade(tmp_path_factory.mktemp("plain"), PLAIN, programs, file="lab.rs")


@pytest.mark.parametrize("student", MISTAKES)
def test_one_mistake_costs_one_objective_and_is_named(plain, student):
    *_, objective, words = MISTAKES[student]
    assert lost(plain[student]) == {objective}
    found = failure(plain[student], objective)
    assert words in f"{found['message']} {found['error']}"


def test_a_panic_inside_the_library_shows_the_students_line(plain):
    assert failure(plain["overflows"], "total")["source"]["line"] == 5


@pytest.mark.parametrize("student", HARMLESS)
def test_what_is_harmless_costs_nothing(plain, student):
    assert {id: failure(plain[student], id) for id in lost(plain[student])} == {}


@pytest.mark.parametrize("student", BROKEN)
def test_a_compile_error_is_rustcs_and_never_the_drivers(plain, student):
    assert set(outcomes(plain[student]).values()) == {"does_not_load"}
    found = failure(plain[student], "total")
    assert found["source"]["line"] == 9
    assert found["error"].startswith("error") and "lab.rs:9" in found["error"]
    assert "archie" not in found["error"].lower()


def test_a_hash_map_has_the_same_order_every_time(tmp_path):
    spec = """
        title: Order
        file: lab
        languages: [rust]
        reference: reference
        interface: "def order() -> list[int]: ..."
        objectives: [{title: one, examples: order()}, {title: two, examples: order()}]
    """
    source = "fn order() -> Vec<u8> { std::collections::HashSet::<u8>::from_iter(0..50).into_iter().collect() }"
    files = {"reference/lab.rs": source}
    assert lost(grade(tmp_path, spec, {"a": source}, file="lab.rs", files=files)["a"]) == set()


def test_over_all_of_u32_explore_finds_the_overflow_in_the_hint(tmp_path):
    spec = (ROOT / "assignments/shields.yaml").read_text(encoding="utf-8")
    spec = re.sub(r"requires\((1 <= )?(\w+) <= 1_000_000\)", r"requires(\1\2 <= 2**32 - 1)", spec)
    write(tmp_path, {"lab.yaml": f"{spec}\nreference: {ROOT / 'reference/shields'}\n"})
    archie("verify", tmp_path / "lab.yaml", status=0)
    student = ROOT / "submissions/shields/r01"
    [result] = by_id(
        json.loads(archie("diagnose", tmp_path / "lab.yaml", student, "--json").stdout)
    ).values()
    found = failure(result, "starts_full")
    assert found["explored"] and found["error"] == "panic: attempt to multiply with overflow"
    assert "self.charge * 100" in found["source"]["text"]


@pytest.mark.parametrize("level", sandbox.LEVELS)
def test_the_compiler_reads_a_file_outside_only_with_no_sandbox(level, tmp_path):
    need(not sandbox.obstacle(level), f"the {level} sandbox")
    write(tmp_path, {"secret.txt": "73519"})
    source = RIGHT + f'compile_error!(include_str!("{tmp_path}/secret.txt"));'
    with Runner(level) as runner:
        built = RUST.build({"lab.rs": source.encode()}, "lab.rs", Interface(), runner.tools(RUST))
    assert ("73519" in built.message) == (level == "limits"), built


def test_a_compile_that_never_ends_meets_a_limit_of_its_own(monkeypatch):
    monkeypatch.setattr("grader.run.tools.BUILD_SECONDS", 1)
    source = b"#![allow(long_running_const_eval)] const FOREVER: u8 = loop {};"
    with Runner(sandbox.strongest()) as runner:
        built = RUST.build({"lab.rs": source}, "lab.rs", Interface(), runner.tools(RUST))
        assert "the compiler was still working after 1 second" in built.message
        assert RUST.build({"lab.rs": b""}, "lab.rs", Interface(), runner.tools(RUST)).command


def test_a_slow_build_is_not_charged_to_a_call(tmp_path):
    slow = "const _: () = { let mut n = 0; while n < 100_000 { n += 1 } };"
    spec = PLAIN.replace("file: lab", "file: lab\n    limits: {seconds: 0.05}")
    assert lost(grade(tmp_path, spec, {"a": RIGHT + slow}, file="lab.rs")["a"]) == set()


def test_a_step_that_rust_cannot_take_is_a_spec_error(tmp_path):
    spec = PLAIN.replace("total([100, 100, -1])", "xs = []; xs.append(1); total(xs)")
    write(tmp_path, {"lab.yaml": spec, "lab.rs": RIGHT})
    said = archie("diagnose", "lab.yaml", "lab.rs", cwd=tmp_path, status=2)
    assert "`.append`" in said.stderr


def test_a_missing_compiler_is_our_fault_and_no_zero(tmp_path):
    env = {"ARCHIE_RUSTC": str(tmp_path / "nowhere")}
    [result] = grade(tmp_path, PLAIN, {"a": RIGHT}, file="lab.rs", env=env, status=3).values()
    assert result["score"] is None
    assert "rustup" in failure(result, "total")["message"]


def test_two_first_runs_share_one_runtime_and_a_damaged_one_is_built_again(tmp_path):
    write(tmp_path, {"lab.yaml": PLAIN, "lab.rs": RIGHT})
    env = {"ARCHIE_CACHE": str(tmp_path / "cache")}

    def diagnose(_):
        return archie("diagnose", "lab.yaml", "lab.rs", cwd=tmp_path, env=env, status=0)

    with ThreadPoolExecutor() as pool:
        list(pool.map(diagnose, range(2)))
    [runtime] = (tmp_path / "cache/rust").iterdir()
    for library in runtime.glob("*archie_runtime*"):
        library.write_bytes(library.read_bytes()[:1000])
    diagnose(0)
    assert list((tmp_path / "cache/rust").iterdir()) == [runtime]
