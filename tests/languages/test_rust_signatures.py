"""`signatures`: rustc holds a function to the very signature that the spec demands."""

import json
import shutil
import subprocess

import pytest
from support import archie, grade, lost, need, write

import grader
from grader.spec.load import load_spec

INTERFACE = """
def total(items: list[int]) -> int: ...
def largest(items: list[int]) -> int: ...
def first(a: str, b: str) -> str: ...
def shown(item: int) -> str: ...
def evens(items: list[int]) -> list[int]: ...
def size(counts: dict[str, int]) -> usize: ...
def parse(text: str) -> int: raises(ValueError)
class Stack:
    @staticmethod
    def from_vec(items: list[int]) -> Stack: ...
    def peek(self) -> int | None: ...
"""
SIGNATURES = """
use std::fmt::Display;
enum ParseError { Empty } // SECRET
struct Stack<T> {
    items: Vec<T>, /* SECRET */
}
fn total(items: &[i64] /* SECRET */) -> i64 { SECRET }
fn largest<T: PartialOrd>(items: &[T]) -> &T;
fn first<'a>(a: &'a str, b: &str) -> &'a str;
fn shown<T: Display>(item: &T) -> String;
fn evens(items: &[i64]) -> impl Iterator<Item = i64> + '_;
fn size(counts: &HashMap<String, i64>) -> usize;
fn parse(text: &str) -> Result<i64, ParseError>;
impl<T> Stack<T> {
    fn from_vec(items: Vec<T>) -> Self;
    fn peek(&self) -> Option<&T>;
}
"""
EXAMPLES = {
    "total": "total([1, 2]) == 3",
    "largest": "largest([7]) == 7",
    "first": 'first("a", "b") == "a"',
    "shown": 'shown(4) == "4"',
    "evens": "evens([2]) == [2]",
    "size": 'size({"a": 1}) == 1',
    "parse": 'parse("4") == 4',
    "peek": "s = Stack.from_vec([1, 2]); s.peek() == 2",
}


def spec(signatures=SIGNATURES, **keys):
    objectives = [{"id": id, "examples": [example]} for id, example in EXAMPLES.items()]
    top = {"title": "T", "file": "lab", "languages": ["rust"], "interface": INTERFACE}
    return json.dumps({**top, "signatures": signatures, "objectives": objectives, **keys})


# Every body is right, so only the signature can cost a mark.
RIGHT = {
    "as_asked": """
        use std::{collections::HashMap, fmt::Display};
        enum ParseError { Empty }
        struct Stack<T> { items: Vec<T> }
        fn total(items: &[i64]) -> i64 { items.iter().sum() }
        fn largest<T: PartialOrd>(items: &[T]) -> &T { &items[0] }
        fn first<'a>(a: &'a str, b: &str) -> &'a str { a }
        fn shown<T: Display>(item: &T) -> String { item.to_string() }
        fn evens(items: &[i64]) -> impl Iterator<Item = i64> + '_ { items.iter().copied() }
        fn size(counts: &HashMap<String, i64>) -> usize { counts.len() }
        fn parse(text: &str) -> Result<i64, ParseError> { Ok(4) }
        impl<T> Stack<T> {
            fn from_vec(items: Vec<T>) -> Self { Stack { items } }
            fn peek(&self) -> Option<&T> { self.items.last() }
        }
    """,
    "spelt_otherwise": """
        type Numbers<'n> = &'n [i64];
        type Result<T> = std::result::Result<T, errors::ParseError>;
        mod errors { pub struct ParseError; }
        pub fn total<'x>(mut xs: Numbers<'x>) -> i64 { xs.iter().sum() }
        fn largest<'a, Item>(xs: &'a [Item]) -> &'a Item where Item: PartialOrd { &xs[0] }
        fn first<'x, 'y>(one: &'x str, _: &'y str) -> &'x str { one }
        fn shown(item: &impl std::fmt::Display) -> String { item.to_string() }
        fn evens(xs: &[i64]) -> std::iter::Copied<std::slice::Iter<i64>> { xs.iter().copied() }
        fn size(map: &std::collections::HashMap<String, i64>) -> usize { map.len() }
        fn parse(text: &'_ str) -> Result<i64> { Ok(4) }
        mod stack {
            pub struct Stack<E>(Vec<E>);
            impl<E> Stack<E> { pub fn from_vec(v: Vec<E>) -> Stack<E> { Stack(v) } }
            pub trait Peek<E> { fn peek<'s>(self: &'s Self) -> Option<&'s E>; }
            impl<E> Peek<E> for Stack<E> {
                fn peek<'s>(self: &'s Self) -> Option<&'s E> { self.0.last() }
            }
        }
    """,
}
WRONG = {
    "owns": """
        use std::{collections::HashMap, fmt::Display};
        enum ParseError { Empty }
        struct Stack<T> { items: Vec<T> }
        fn total(items: Vec<i64>) -> i64 { items.iter().sum() }
        fn largest<T: PartialOrd + Copy>(items: &[T]) -> &T { &items[0] }
        fn first<'a>(a: &'a str, b: &'a str) -> &'a str { a }
        fn shown<T: Display>(item: T) -> String { item.to_string() }
        fn evens(items: &[i64]) -> Vec<i64> { items.to_vec() }
        fn size(counts: HashMap<String, i64>) -> usize { counts.len() }
        fn parse(text: &str) -> Result<i64, String> { Ok(4) }
        impl<T: Clone> Stack<T> {
            fn from_vec(items: Vec<T>) -> Self { Stack { items } }
            fn peek(&self) -> Option<&T> { self.items.last() }
        }
    """,
    "would_be_converted": """
        type HashMap<K, V> = std::collections::BTreeMap<K, V>;
        trait Display: ToString {}
        impl Display for i64 {}
        struct Stack<T> { items: Vec<T> }
        fn total(items: &Vec<i64>) -> i64 { items.iter().sum() }
        fn largest(items: &[i64]) -> &i64 { &items[0] }
        fn first(a: &str, b: &str) -> &'static String { Box::leak(Box::new(a.to_string())) }
        fn shown<T: Display>(item: &T) -> String { item.to_string() }
        fn evens(xs: &'static [i64]) -> impl Iterator<Item = i64> { xs.iter().copied() }
        fn size(counts: &HashMap<String, i64>) -> usize { counts.len() }
        fn parse(text: &str) -> i64 { 4 }
        impl<T> Stack<T> {
            fn from_vec(items: Vec<T>) -> Self { Stack { items } }
            fn peek(&mut self) -> Option<&T> { self.items.last() }
        }
    """,
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    need(shutil.which("rustc"), "rustc")
    one_slip = RIGHT["as_asked"].replace("total(items: &[i64])", "total(items: &mut [i64])")
    programs = RIGHT | WRONG | {"one_slip": one_slip}
    # A warning costs no mark, even in a module's own file.
    strict = {"lab.rs": RIGHT["as_asked"] + "mod more;", "more.rs": "#![deny(dead_code)] fn f() {}"}
    programs["as_asked"] = strict
    return grade(tmp_path_factory.mktemp("signatures"), spec(), programs, file="lab.rs")


@pytest.mark.slow
def test_a_signature_may_be_spelt_in_any_way_and_must_be_no_other(results):
    assert {id: lost(result) for id, result in results.items()} == {
        **{key: set() for key in RIGHT},
        **{key: set(EXAMPLES) for key in WRONG},
        "one_slip": {"total"},
    }


@pytest.mark.slow
def test_the_student_sees_both_signatures(results):
    def message(student, id):
        return results[student]["objectives"][id]["failures"][0]["message"]

    assert message("owns", "total") == (
        "The signature of total is part of the task, and yours is another. "
        "I need `fn total(items: &[i64]) -> i64`, and found `fn total(items: Vec<i64>) -> i64`."
    )
    assert "found `impl<T: Clone> Stack<T> { fn from_vec(" in message("owns", "peek")
    assert "-> usize /* " in message("would_be_converted", "size")


@pytest.mark.slow
def test_a_kit_has_the_signatures_and_nothing_beside_them(tmp_path):
    need(shutil.which("rustc"), "rustc")
    write(tmp_path, {"lab.yaml": spec()})
    archie("kit", tmp_path / "lab.yaml", "--out", tmp_path / "kit", status=0)
    files = [path for path in (tmp_path / "kit").rglob("*") if path.is_file()]
    assert not [path for path in files if b"SECRET" in path.read_bytes()]
    [starter] = [path for path in files if path.name == "lab.rs" and ".archie" not in path.parts]
    assert "fn largest<T: PartialOrd>(items: &[T]) -> &T {" in starter.read_text()
    subprocess.run(
        ["rustc", "--edition=2021", "--emit=metadata", starter], cwd=tmp_path, check=True
    )
    starter.write_text(RIGHT["as_asked"].replace("total(items: &[i64])", "total(items: Vec<i64>)"))
    said = archie("diagnose", cwd=starter.parent, status=1).stdout
    assert said.count("is part of the task") == 1


@pytest.mark.slow
def test_signatures_that_rustc_refuses_cost_no_student_a_mark(tmp_path):
    need(shutil.which("rustc"), "rustc")
    no_lifetime = spec("fn first(a: &str, b: &str) -> &str;")
    results = grade(tmp_path, no_lifetime, {"one": RIGHT["as_asked"]}, file="lab.rs", status=3)
    assert results["one"]["score"] is None
    assert "missing lifetime specifier" in json.dumps(results)


@pytest.mark.parametrize(
    ("signatures", "reason"),
    [
        ("fn total(items: &[i64]) -> i64", "does not parse"),
        ("fn totl(items: &[i64]) -> i64;", "has no function `totl`"),
        ("fn total(items: &str) -> i64;", "does not fit"),
        ("fn total(items: &[i64]) -> usise;", "I know no `usise`"),
        ("fn shown<T: Display>(item: &T) -> String;", "I know no `Display`"),
        ("use std::fmt::*;", "cannot follow this `use`"),
        ("use std::fmt::Debug;", "no function here"),
        ("const N: u8 = 1;", "does not belong"),
        ("unsafe fn total(items: &[i64]) -> i64;", "only a plain `fn`"),
        ("fn total(a: &[i64]) -> i64; fn total(a: &[i64]) -> i64;", "two signatures"),
        ("impl Peek for Stack { fn peek(&self) -> Option<i64>; }", "cannot demand a trait"),
        ("impl Stack { fn peek() -> Option<i64>; }", "does not fit"),
        ("impl<T> Stack<T> { fn peek(&self) -> Option<&T>; }", "needs the fields"),
        ("struct Stack<T>(T); impl<T> Stack<T> { fn peek(&self) -> Option<&T>; }", "no signature"),
    ],
)
def test_a_slip_in_them_is_a_spec_error(tmp_path, signatures, reason):
    write(tmp_path, {"lab.yaml": spec(signatures)})
    with pytest.raises(grader.SpecError, match=reason):
        load_spec(tmp_path / "lab.yaml")


def test_signatures_that_can_change_no_mark_are_told_of(tmp_path):
    write(tmp_path, {"lab.yaml": spec(languages=["python"])})
    with pytest.raises(grader.SpecError, match="only Rust has"):
        load_spec(tmp_path / "lab.yaml")
    write(tmp_path, {"lab.yaml": spec(objectives=[{"id": "a", "examples": [EXAMPLES["peek"]]}])})
    warnings = load_spec(tmp_path / "lab.yaml").warnings
    assert {each.message.split("`")[1] for each in warnings} == set(EXAMPLES) - {"peek"}
