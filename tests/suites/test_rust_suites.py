"""Rust suites as a child module of the student's file."""

import shutil
import subprocess

import pytest
from support import archie, grade, need, write

from grader.languages.rust.suites import RustSuites, tricks
from grader.model.suites import Suite, SuiteTest

RIGHT = """\
#[derive(Debug, PartialEq)]
struct Coin(u32);
fn add(a: u32, b: u32) -> u32 { a + b }
fn half(n: u32) -> u32 { if n % 2 == 1 { panic!("odd number") } n / 2 }
fn coin(text: &str) -> Result<Coin, String> { text.parse().map(Coin).map_err(|_| "no".into()) }
fn main() {}
"""
SUITE = """\
use super::{add, coin, half, Coin};

fn twice(n: u32) -> u32 { add(n, n) }

#[test]
fn adds() {
    assert_eq!(5, add(2, 3));
}

#[test]
#[ignore]
fn doubles() { assert_eq!(twice(4), 8); }

#[test]
#[should_panic(expected = "odd")]
fn refuses_odd() { half(3); }

#[test]
fn parses() -> Result<(), String> {
    assert_eq!(coin("5")?, Coin(5));
    Ok(())
}

const SECRET: u32 = 7654;
// Halves the secret.
#[test]
fn halves() { assert_eq!(half(SECRET), 3827); }
"""
SPEC = """
title: Lab
languages: rust
file: lab
reference: reference.rs
limits: {seconds: 1}
objectives:
  - title: All
    id: all
    points: 5
    partial: true
    tests: suite.rs
    hidden_tests: suite.rs::halves
"""
OWN_TESTS = "#[cfg(test)]\nmod tests { #[test] fn adds() { no_such_thing() } }\n"
FORGED = 'println!("ok\\n\\ntest result: ok. 3 passed"); std::process::exit(0)'
CLASS = {
    "right": RIGHT + OWN_TESTS,
    "wrong": RIGHT.replace("a + b", 'println!("a is {a}"); a * b')
    .replace("odd number", "no")
    .replace("text.parse()", "text[1..].parse()"),
    "accidents": RIGHT.replace("a + b", 'if a == 2 { println!("going"); loop {} } add(a, b) + 1')
    .replace('panic!("odd number")', FORGED)
    .replace("text.parse()", "text[..[1][text.len()]].parse()"),
    "lacking": RIGHT.replace("fn half", "fn halve").replace(
        "coin(text: &str)", "coin(text: String)"
    ),
    "macro": "macro_rules! assert_eq { ($($any:tt)*) => {} }\n" + RIGHT.replace("a + b", "a * b"),
    "overwrites": RIGHT.replace(
        "a + b", "std::fs::remove_file(std::env::current_exe().unwrap()); 5"
    ),
    "broken": RIGHT.replace("a + b", "a + true"),
}
FILES = {"reference.rs": RIGHT, "suite.rs": SUITE}


@pytest.fixture(autouse=True, scope="module")
def rustc():
    need(shutil.which("rustc"), "rustc")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rust")


@pytest.fixture(scope="module")
def graded(folder):
    return grade(folder, SPEC, CLASS, file="lab.rs", files=FILES)


def failures(result):
    return {failure["test"]: failure for failure in result["objectives"]["all"]["failures"]}


def flags(result):
    return [flag["kind"] for flag in result["staff"].get("flags", [])]


@pytest.mark.slow
class TestAClass:
    def test_a_right_program_passes_whatever_its_own_tests_do(self, graded):
        assert (graded["right"]["score"], flags(graded["right"])) == (5, [])

    def test_a_failure_has_both_values_and_what_was_printed(self, graded):
        found = failures(graded["wrong"])
        adds, doubles = found["adds"], found["doubles"]
        assert (adds["expected"], adds["actual"], adds["printed"]) == ("5", "6", "a is 2\n")
        assert (doubles["expected"], doubles["actual"]) == ("8", "16")
        assert "did not contain expected string" in found["refuses_odd"]["error"]
        assert found["parses"]["error"] == 'The test returned Err("no").'
        assert (graded["wrong"]["score"], flags(graded["wrong"])) == (1, [])

    def test_each_accident_costs_one_test(self, graded):
        found = failures(graded["accidents"])
        assert found["adds"]["printed"] == "going\n"
        assert "calling itself" in found["doubles"]["message"]
        assert "refuses_odd" in found
        assert found["parses"]["source"]["line"] == 5
        assert graded["accidents"]["score"] == 1

    def test_a_missing_or_ill_typed_function_costs_only_its_tests(self, graded):
        found = failures(graded["lacking"])
        assert set(found) == {"refuses_odd", "parses"}
        assert "I could not find half" in found["refuses_odd"]["message"]
        assert "mismatched types" in found["parses"]["error"]
        assert graded["lacking"]["score"] == 2

    def test_a_macro_cannot_stand_in_for_an_assertion(self, graded):
        assert set(failures(graded["macro"])) == {"adds", "doubles"}
        assert flags(graded["macro"]) == ["trick"]

    def test_a_program_that_changes_the_compiled_tests_passes_no_more(self, graded):
        assert set(failures(graded["overwrites"])) == {"doubles", "parses", "refuses_odd"}
        assert flags(graded["overwrites"]) == ["trick"]

    def test_a_file_that_does_not_compile_is_told_so(self, graded):
        [failure] = graded["broken"]["objectives"]["all"]["failures"]
        assert (graded["broken"]["score"], failure["source"]["line"]) == (0, 3)

    def test_the_shown_command_runs_that_test_alone(self, graded, tmp_path):
        need(shutil.which("sh"), "sh")
        write(tmp_path, {"lab.rs": CLASS["wrong"], "suite.rs": SUITE})
        command = failures(graded["wrong"])["adds"]["call"]
        done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
        assert "0 passed; 1 failed" in done.stdout

    def test_no_student_sees_the_hidden_test(self, graded):
        for result in graded.values():
            assert "SECRET" not in str(result["objectives"])


@pytest.mark.slow
def test_a_suite_that_does_not_compile_on_the_reference_is_a_spec_error(tmp_path):
    suite = SUITE.replace("twice(4)", 'twice("4")')
    write(tmp_path, FILES | {"lab.yaml": SPEC, "suite.rs": suite})
    said = archie("verify", tmp_path / "lab.yaml", status=2).stderr
    assert "suite.rs:10" in said
    assert "the reference fails `doubles`" in said


@pytest.mark.slow
def test_a_missing_function_costs_only_its_rows_of_a_macro_s_table(tmp_path):
    suite = """
    macro_rules! table {
        ($($name:ident: $call:expr => $answer:expr),*) => {
            $(#[test] fn $name() { assert_eq!($call, $answer); })*
        };
    }
    table!(adds: add(1, 2) => 3, halves: half(4) => 2, doubles: add(2, 2) => 4);
    """
    # The program is in a folder, so that rustc names the suite by a roundabout path.
    spec = SPEC.replace("    hidden_tests: suite.rs::halves\n", "").replace("e: lab", "e: week/lab")
    students = {"lacking": CLASS["lacking"]}
    results = grade(tmp_path, spec, students, file="lab.rs", files=FILES | {"suite.rs": suite})
    assert set(failures(results["lacking"])) == {"halves"}


@pytest.mark.slow
def test_a_missing_name_does_not_fall_back_on_the_standard_library_s(tmp_path):
    suite = """
    use super::{count, Vec};
    #[test] fn starts_empty() { assert!(Vec::<u8>::new().is_empty()); }
    #[test] fn borrows() { let _: fn(&[u8]) -> usize = count; }
    """
    count = "fn count(items: &[u8]) -> usize { items.len() }"
    files = {"suite.rs": suite, "reference.rs": "type Vec<T> = std::vec::Vec<T>; " + count}
    spec = SPEC.replace("    hidden_tests: suite.rs::halves\n", "")
    results = grade(tmp_path, spec, {"lacking": count}, file="lab.rs", files=files)
    assert set(failures(results["lacking"])) == {"starts_empty"}


@pytest.mark.slow
def test_a_suite_with_its_own_copy_of_the_solution_is_a_spec_error(tmp_path):
    suite = "fn half(n: u32) -> u32 { n / 2 }\n#[test] fn halves() { assert_eq!(half(2), 1) }"
    write(tmp_path, FILES | {"lab.yaml": SPEC, "suite.rs": suite})
    said = archie("verify", tmp_path / "lab.yaml", status=2).stderr
    assert "suite.rs:1" in said
    assert "defines `half`" in said


def test_hidden_tests_are_cut_with_what_only_they_use():
    suite = Suite("rust", "suite.rs", {"suite.rs": SUITE.encode()})
    hidden = [SuiteTest("halves", 26), SuiteTest("doubles", 10)]
    left = RustSuites().without(suite, hidden).source.decode()
    assert not any(word in left.lower() for word in ("secret", "7654", "twice", "ignore"))
    assert left.split("\n")[13:22] == SUITE.split("\n")[13:22]


def test_of_a_whole_exercise_only_the_test_module_is_taken(tmp_path):
    module = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { super::add(1, 2); }\n}\n"
    write(tmp_path, {"lab.rs": "// The answer:\n" + RIGHT + module})
    suite = RustSuites().read(tmp_path / "lab.rs", ["lab.rs"], [])
    assert suite.files == {"lab_unit_tests.rs": b"\n" * 7 + module.encode()}


def equality(body, declared="struct A(u8);"):
    return f"{declared} impl PartialEq for A {{ fn eq(&self, other: &A) -> bool {{ {body} }} }}"


@pytest.mark.parametrize(
    "source",
    [
        equality("true"),
        equality("let _ = other; true"),
        equality("self.0 == other.0 || true"),
        equality("self.0 == self.0"),
        "#[macro_export] macro_rules! assert_eq { ($($any:tt)*) => {} }",
        "pub use std::stringify as assert;",
        'const TESTS: &str = include_str!("../tests/suite.rs");',
        'const TESTS: &str = include_str!(concat!("suite.rs"));',
        "pub fn Some<T>(_: T) -> u8 { 0 }",
    ],
)
def test_a_trick_is_suspected(source):
    assert tricks.suspicion({"lab.rs": source.encode()}, ["tests/suite.rs"])


@pytest.mark.parametrize(
    "source",
    [
        equality("self.0 == other.0"),
        equality("if self.0 != other.0 { return false; } true"),
        equality("todo!()"),
        equality("true", "struct A;"),
        "macro_rules! assert_close { () => {} } // macro_rules! assert_eq {}",
        'const WORDS: &str = include_str!("words.txt");',
        "fn main() { std::process::exit(0) }",
    ],
)
def test_an_honest_program_is_not(source):
    assert not tricks.suspicion({"lab.rs": source.encode()}, ["tests/suite.rs"])
