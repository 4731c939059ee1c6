"""An interface and examples in Rust's own words."""

import shutil

import pytest
from support import archie, grade, lost, need, write

pytestmark = pytest.mark.slow

NAMES = """
    title: Names
    file: lab
    languages: [python, rust]
    reference: reference
    interface: |
      def find(words: Vec[String], letter: char) -> Option[usize]: ...
      def shares(letters: HashSet[char]) -> HashMap[char, f64]: ...
    objectives:
      - title: find
        examples: find(["ab", "cé"], "é") == 1
        explore: find(words, letter)
      - title: shares
        examples: shares({"a", "b"})
"""
REFERENCE = {
    "reference/lab.py": """
        def find(words, letter):
            return next((n for n, word in enumerate(words) if letter in word), None)
        def shares(letters):
            return {letter: 1 / len(letters) for letter in letters}
    """
}
RIGHT = """
use std::collections::*;
fn find(words: &[String], letter: char) -> Option<usize> {
    words.iter().position(|word| word.contains(letter))
}
fn shares(letters: &HashSet<char>) -> HashMap<char, f64> {
    letters.iter().map(|&letter| (letter, 1.0 / letters.len() as f64)).collect()
}
"""


def test_rusts_names_of_types_are_graded_and_explored(tmp_path):
    need(shutil.which("rustc"), "rustc")
    programs = {"right": RIGHT, "last": RIGHT.replace("position", "rposition")}
    results = grade(tmp_path, NAMES, programs, file="lab.rs", files=REFERENCE)
    assert (lost(results["right"]), lost(results["last"])) == (set(), {"find"})


def test_a_char_is_one_character(tmp_path):
    write(tmp_path, {"lab.yaml": NAMES.replace('"é")', '"éé")'), **REFERENCE})
    assert "char" in archie("verify", tmp_path / "lab.yaml", status=2).stderr


RESULTS = """
    title: Results
    file: lab
    languages: [rust]
    interface: |
      def divide(a: i32, b: i32) -> i32: raises(ValueError)
    objectives:
      - {title: ok, examples: ["divide(4, 2) == Ok(2)"]}
      - {title: err, examples: ['divide(1, 0) == Err(Symbol("ByZero"))']}
      - {title: inner, examples: ['divide(divide(1, 0), 1) == Err(Symbol("ByZero"))']}
"""
DIVIDE = """
enum E { ByZero, Other }
fn divide(a: i32, b: i32) -> Result<i32, E> { if b == 0 { Err(E::ByZero) } else { Ok(a / b) } }
"""


def test_ok_and_err_are_just_that(tmp_path):
    need(shutil.which("rustc"), "rustc")
    programs = {
        "right": DIVIDE,
        "other": DIVIDE.replace("Err(E::ByZero)", "Err(E::Other)"),
        "holds_more": DIVIDE.replace("ByZero,", "ByZero(u8),").replace("ByZero)", "ByZero(1))"),
        "plain": 'fn divide(a: i32, b: i32) -> i32 { assert!(b != 0, "ByZero"); a / b }',
    }
    results = grade(tmp_path, RESULTS, programs, file="lab.rs")
    assert {student: lost(result) for student, result in results.items()} == {
        "right": {"inner"},
        "other": {"inner", "err"},
        "holds_more": {"inner", "err"},
        "plain": {"inner", "err", "ok"},
    }
    message = results["other"]["objectives"]["err"]["failures"][0]["message"]
    assert "divide(1, 0) should return Err(E::ByZero), but it returned Err(E::Other)" in message


def test_a_variant_that_holds_data_is_a_record(tmp_path):
    need(shutil.which("rustc"), "rustc")
    spec = """
    title: Results
    file: lab
    languages: [rust]
    interface: |
      @dataclass
      class TooBig:
          number: int
      def narrow(n: i32) -> i32: raises(ValueError)
    objectives:
      - {title: err, examples: ["narrow(300) == Err(TooBig(300))"]}
    """
    right = """
    enum E { TooBig(i32), Other { cause: std::fmt::Error } }
    fn narrow(n: i32) -> Result<i32, E> { Err(E::TooBig(n)) }
    """
    programs = {"right": right, "wrong": right.replace("TooBig(n)", "TooBig(n - 1)")}
    results = grade(tmp_path, spec, programs, file="lab.rs")
    assert lost(results["right"]) == set()
    message = results["wrong"]["objectives"]["err"]["failures"][0]["message"]
    assert "should return Err(E::TooBig(300)), but it returned Err(E::TooBig(299))" in message


def test_ok_and_err_are_refused_beside_another_language(tmp_path):
    write(tmp_path, {"lab.yaml": RESULTS.replace("[rust]", "[python, rust]")})
    assert "no `Ok` or `Err`" in archie("verify", tmp_path / "lab.yaml", status=2).stderr
