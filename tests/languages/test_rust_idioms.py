"""Honest Rust that strays from the starter earns its marks, and its calls can be pasted."""

# ruff: noqa: E501
import re
import shutil
import subprocess

import pytest
from support import grade, lost, need, outcomes, write

from grader.languages.rust.conditions import is_compiled, is_only_for_tests

SPEC = """
    title: Idioms
    file: lab
    languages: [rust]
    interface: |
      Fruit = Literal["apple", "mango"]
      class Money:
          dollars: int
          cents: int
      class Stack:
          def __init__(self): ...
          def push(self, x: i32): ...
          def eq(self, other: Stack) -> bool: ...
          def next(self) -> i32 | None: ...
      def divide(a: i32, b: i32) -> i32: raises(ValueError)
      def deep(n: u32) -> u32: ...
      def price() -> Money: ...
      def play(): ...
      def fill(basket: dict[Fruit, u32]): ...
      def words(text: str) -> list[str]: raises(ValueError)
    objectives:
      - title: variant
        examples: divide(1, 0) == raises(ValueError, match="ByZero")
      - title: eq
        examples: a = Stack(); a.push(1); b = Stack(); a.eq(b) == False
      - title: next
        examples: a = Stack(); a.push(1); a.next() == 1
      - title: deep
        examples: deep(1000) == 1000
      - title: price
        examples: price() == Money(1, 50)
      - title: fill
        examples: |
          b = {"apple": 4}; fill(b); b["apple"] == 4
      - title: words
        examples: w = words("é b"); w == ["é", "b"]; w[0] == "é"; len(w[0]) == 1; w[0][0] == "é"; w[-1] == "b"
      - title: shown  # No program meets it, so that all of its steps are shown.
        examples: w = words("é b"); w == ["é", "b"]; w[0] == "é"; len(w[0]) == 1; w[0][0] == "é"; w[-1] == "c"
      - title: exit
        examples: play() == prints("You won")
      - title: any error
        examples: divide(1, 0) == raises()
"""
RIGHT = """\
use std::collections::HashMap;
#[derive(Hash, PartialEq, Eq)]
enum Fruit { Apple, Mango }
enum Trouble { ByZero, Other }
struct Money { dollars: i32, cents: i32 }
struct Stack { items: Vec<i32> }
impl Stack {
    fn new() -> Self { Stack { items: vec![] } }
    fn push(&mut self, x: i32) { self.items.push(x) }
}
impl PartialEq for Stack { fn eq(&self, other: &Stack) -> bool { self.items == other.items } }
impl Iterator for Stack { type Item = i32; fn next(&mut self) -> Option<Self::Item> { self.items.pop() } }
fn divide(a: i32, b: i32) -> Result<i32, Trouble> { if b == 0 { Err(Trouble::ByZero) } else { Ok(a / b) } }
fn deep(n: u32) -> u32 { n }
fn price() -> Money { Money { dollars: 1, cents: 50 } }
fn play() { print!("You won"); std::process::exit(0) }
fn fill(basket: &mut HashMap<Fruit, u32>) { basket.entry(Fruit::Apple).or_insert(5); }
fn words(text: &str) -> Result<Vec<String>, Trouble> { Ok(text.split(' ').map(String::from).collect()) }
"""
DEEP = "fn deep(n: u32) -> u32 { n }"
MONEY = "struct Money { dollars: i32, cents: i32 }"


def changed(*pairs, more=""):
    source = RIGHT
    for old, new in pairs:
        assert old in source
        source = source.replace(old, new)
    return source + more


def shown_as(trait, name, words):
    return f'impl std::fmt::{trait} for {name} {{ fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {{ write!(f, "{words}") }} }}\n'


def in_thread(stack_bytes):
    return f"fn deep(n: u32) -> u32 {{ std::thread::Builder::new().stack_size({stack_bytes}).spawn(move || n).unwrap().join().unwrap() }}"


HONEST = {
    "plain": RIGHT,
    "display_derive_thread": changed(
        (DEEP, in_thread("1 << 30")),
        ("impl PartialEq for Stack {", "impl Stack { #[cfg(any())]"),
        ("struct Stack", "#[derive(PartialEq)] struct Stack"),
        more=shown_as("Display", "Trouble", "no") + shown_as("Debug", "Trouble", "no"),
    ),
    "conditions": changed(
        (
            DEEP,
            f'#[cfg(all(windows, unix))] fn deep(n: &str) {{}} #[cfg(not(feature = "x"))] {DEEP}',
        ),
        ("ByZero, Other", "ByZero, #[cfg(test)] Other"),
        (MONEY, "struct Money { cents: i32, #[cfg(test)] seen: bool, dollars: i32 }"),
    ),
    "further_field": changed(
        (MONEY, "struct Money { note: (), cents: i32, dollars: i32 }"), ("50 }", "50, note: () }")
    ),
    "modules": {
        "lab.rs": changed((DEEP, '#[path = "other.rs"] mod outer;')),
        "other.rs": "pub mod inner;",
        "inner.rs": f"pub {DEEP}",
    },
    "caught_panic": changed(
        (
            "Err(Trouble::ByZero)",
            'let _ = std::panic::catch_unwind(|| panic!("first")); panic!("ByZero")',
        )
    ),
}
WRONG = {
    "hides": changed(
        ("cents: 50", "cents: 51"),
        ("Err(Trouble::ByZero)", "Err(Trouble::Other)"),
        (DEEP, f"mod private {{ {DEEP} }}"),
        more=shown_as("Debug", "Money", "Money {{ dollars: 1, cents: 50 }}"),
    ),
    "exits": changed(("Err(Trouble::ByZero)", "std::process::exit(1)")),
    "recurs": changed(("Err(Trouble::ByZero)", "divide(a, b)")),
    "greedy": changed((DEEP, in_thread("1 << 40"))),
    "all_calls": changed(
        ("self.items == other.items", "true"),
        ("or_insert(5)", "and_modify(|n| *n = 5)"),
        ("cents: 50", "cents: 51"),
        (DEEP, "mod inner { pub fn deep(n: u32) -> u32 { 0 } }"),
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    need(shutil.which("rustc"), "rustc")
    return grade(tmp_path_factory.mktemp("idioms"), SPEC, HONEST | WRONG, file="lab.rs")


@pytest.mark.slow
@pytest.mark.parametrize("student", HONEST)
def test_an_honest_idiom_costs_nothing(results, student):
    objectives = results[student]["objectives"]
    assert {id: objectives[id]["failures"] for id in lost(results[student]) - {"shown"}} == {}


@pytest.mark.slow
def test_debug_hides_no_field_and_another_variant_does_not_match(results):
    assert lost(results["hides"]) == {"price", "variant", "deep", "shown"}


@pytest.mark.slow
def test_a_signature_that_reads_right_comes_with_rustcs_reason(results):
    assert "is private" in results["hides"]["objectives"]["deep"]["failures"][0]["message"]


@pytest.mark.slow
@pytest.mark.parametrize("student", ["exits", "recurs"])
def test_an_exit_or_a_stack_overflow_is_not_the_error_that_was_asked_for(results, student):
    assert lost(results[student]) == {"variant", "any_error", "shown"}


@pytest.mark.slow
def test_a_stack_that_memory_cannot_hold_is_called_that(results):
    assert outcomes(results["greedy"])["deep"] == "out_of_memory"


@pytest.mark.slow
def test_a_shown_call_compiles_inside_main(results, tmp_path):
    objectives = results["all_calls"]["objectives"]
    calls = {id: objectives[id]["failures"][0]["call"] for id in lost(results["all_calls"])}
    assert calls.keys() == {"eq", "deep", "price", "fill", "shown"}
    body = "".join(f"{{ {call}; }}\n" for call in calls.values())
    write(tmp_path, {"lab.rs": f"{WRONG['all_calls']}fn main() {{ {body} }}"})
    command = ["rustc", "--edition=2021", "-Awarnings", "--emit=metadata", "lab.rs"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_conditions_agree_with_rustcs_own():
    need(shutil.which("rustc"), "rustc")
    printed = subprocess.run(["rustc", "--print=cfg"], capture_output=True, text=True).stdout
    for option in printed.splitlines():
        assert is_compiled(f"#[cfg({option})]"), option
        if re.match("unix|windows|target_(os|family|arch)", option):
            assert not is_compiled(f"#[cfg(not({option}))]"), option


@pytest.mark.parametrize(
    ("attribute", "compiled", "only_for_tests"),
    [
        ("#[test]", False, True),
        ("#[cfg(all(test, debug_assertions))]", False, True),
        ("#[cfg(not(test))]", True, False),
        ('#[cfg(any(feature = "a(", target_os = "plan9",))]', False, False),
        ('#[cfg(not(target_feature = "unheard"))]', True, False),
        ("#[cfg(all(]", True, False),
        ("#[derive(Debug)]", True, False),
    ],
)
def test_conditions(attribute, compiled, only_for_tests):
    assert (is_compiled(attribute), is_only_for_tests(attribute)) == (compiled, only_for_tests)
