"""A fourth language is one folder, and the core needs no word of it."""

from pathlib import Path

import pytest
from support import write

import grader
from grader import languages

TOY = Path(__file__).with_name("toy")
SPEC = """
    title: Arithmetic
    languages: [postfix]
    reference: right.post
    interface: |
      def double(a: int) -> int: ...
      def gap(a: int, b: int) -> int: ...
    objectives:
      - id: double
        examples: double(2) == 4
        explore: double
      - id: gap
        examples: gap(5, 3)
        hidden: gap(1, 9)
"""
RIGHT = "double: a 2 *\ngap: a b -\n"


@pytest.fixture(autouse=True)
def toy_language(monkeypatch):
    monkeypatch.setattr(languages, "__path__", [*languages.__path__, str(TOY)])
    languages.names.cache_clear()
    yield
    languages.names.cache_clear()


@pytest.mark.slow
def test_it_grades_a_class(tmp_path):
    programs = {
        "right": RIGHT,
        "squares": RIGHT.replace("a 2 *", "a a *"),
        "swaps": RIGHT.replace("a b -", "b a -"),
        "divides": RIGHT.replace("a 2 *", "a 0 /"),
        "misspells": RIGHT.replace("double", "dubble"),
    }
    hand_ins = {f"class/{id}/lab.post": source for id, source in programs.items()}
    write(tmp_path, {"lab.yaml": SPEC, "right.post": RIGHT, **hand_ins})
    results = grader.grade(tmp_path / "lab.yaml", tmp_path / "class", tmp_path / "out", jobs=1)
    said = {
        result.id: [o.failures[0].message for o in result.objectives if o.failures]
        for result in results.submissions
    }
    assert said == {
        "right": [],
        "squares": ["1 double should leave 2, but it left 1."],
        "swaps": ["5 3 gap should leave 2, but it left -2."],
        "divides": ["2 double should leave 4, but it stopped with an error."],
        "misspells": [
            "I could not find double in lab.post. I did find dubble: the name must match exactly."
        ],
    }
    assert sorted(result.score for result in results.submissions) == [1, 1, 1, 1, 2]
    assert "1 double" in (tmp_path / "out/students/squares.html").read_text()


def test_a_rule_is_refused_in_a_language_that_cannot_be_read(tmp_path):
    write(tmp_path, {"lab.yaml": SPEC + "        forbid: [loop]\n", "right.post": RIGHT})
    with pytest.raises(grader.SpecError, match="cannot read Postfix source"):
        grader.verify(tmp_path / "lab.yaml")


def test_a_spec_is_kept_out_of_every_toolchains_folder(tmp_path):
    write(tmp_path, {"lab.yaml": SPEC, "right.post": RIGHT, "class/ada/lab.post": RIGHT})
    with pytest.raises(grader.InputError, match="students' programs could read this"):
        grader.grade(tmp_path / "lab.yaml", tmp_path / "class", TOY / "postfix/out")
