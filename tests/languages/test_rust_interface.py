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
