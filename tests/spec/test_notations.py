"""Both notations give one tree, and YAML's quirks give what was meant."""

import runpy

import pytest
from msgspec.structs import astuple
from support import ROOT, write

from grader import languages
from grader.model.cases import Call, Constant, Equals, transform
from grader.model.values import Dict
from grader.spec.load import load_spec

INTERFACE = """\
interface: |
  class Chest:
      is_removed: bool
      gold_total: Nat
  def path_length(anything) -> Any: ...
  def is_open(chest: Chest) -> bool: ...
  def loot(pair: tuple[int, Symbol]) -> Chest | None: ...
  def find() -> Chest: ...
constants: |
  (define empty-chest (make-chest #true 0))
  chests = [empty_chest, Chest(False, 2 * 3)]
"""


def cases(tmp_path, examples, head=""):
    text = f"title: T\n{head}objectives:\n  - title: A\n    examples:{examples}\n"
    spec = load_spec(write(tmp_path, {"lab.yaml": text}) / "lab.yaml")
    return [example.case for example in spec.objectives[0].examples]


def meaning(case):
    def unspelt(part):
        return Call(part.name, part.arguments, part.keywords) if isinstance(part, Call) else part

    # Only `check-expect` says that its numbers are exact.
    expected = [Equals(*astuple(e)) if isinstance(e, Equals) else e for e in case.expectations]
    return [transform(step.expression, unspelt) for step in case.steps], tuple(expected)


@pytest.mark.parametrize(
    ("python", "racket"),
    [
        (
            "path_length([1, 2.5, 'a', True]) == []",
            '(check-expect (path-length (list 1 2.5 "a" #t)) empty)',
        ),
        (
            "path_length([1, [2]]) == [Symbol('a')]",
            "(check-expect (path-length '(1 (2))) (cons 'a '()))",
        ),
        ("path_length(2) == approx(1.41, abs=0.01)", "(check-within (path-length 2) 1.41 0.01)"),
        ("path_length(-1) == raises()", "(check-error (path-length -1))"),
        ("path_length(2 ** 10 - 1)", "(path-length (- (expt 2 10) 1))"),
        (
            "is_open(Chest(True, gold_total=0)) is False",
            "(check-expect (open? empty-chest) #false)",
        ),
        ("not is_open(empty_chest)", "(check-expect (open? (make-chest true 0)) false)"),
        ("loot((1, 'red')) is None", "(check-expect (loot (list 1 'red)) #false)"),
        (
            "path_length(chests) == 2",
            "(check-expect (path-length (list empty-chest (make-chest #f 6))) 2)",
        ),
    ],
)
def test_the_two_notations_mean_the_same(tmp_path, python, racket):
    listed = cases(tmp_path, f"\n      - {python}\n      - {racket}", INTERFACE)
    block = cases(tmp_path, f" |\n      {python}\n      {racket}", INTERFACE)
    assert listed == block
    assert meaning(listed[0]) == meaning(listed[1])


@pytest.mark.parametrize(
    ("example", "argument"),
    [('f({"a": 1}) == 2', Dict((("a", 1),))), ('f("a #b") == 2', "a #b"), ("f(1) == 2  # why", 1)],
)
def test_an_unquoted_example_is_read_as_meant(tmp_path, example, argument):
    [case] = cases(tmp_path, f"\n      - {example}")
    assert meaning(case) == ([Call("f", (Constant(argument),))], (Equals(2),))


def test_a_block_has_one_example_for_each_line_form_or_loop(tmp_path):
    block = """ |
      # A comment.
      f([1,
         2]) == 1; f(";") == 2
      ; Another.
      (check-expect (f 1)
                    1) (check-expect (f 2) 2)
      for n in range(3):
          x = f(n)
          x == 0
      s = S(); for _ in range(90): s.hit(1); s.left() == 10
    """
    assert [len(case.steps) for case in cases(tmp_path, block)] == [2, 1, 1, 6, 92]


def test_words_that_yaml_would_convert_stay_words(tmp_path):
    text = "title: No\nobjectives:\n  - {title: 1.10, id: 007, examples: f() == 1}\n"
    spec = load_spec(write(tmp_path, {"lab.yaml": text}) / "lab.yaml")
    assert (spec.title, spec.objectives[0].title, spec.objectives[0].id) == ("No", "1.10", "007")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spec_as_windows_saves_it(tmp_path, encoding):
    text = "title: Café\nobjectives:\n  - title: A\n    examples: |\n      f('é') == 1\n"
    clean = load_spec(write(tmp_path, {"lab.yaml": text}) / "lab.yaml")
    write(tmp_path, {"lab.yaml": text.replace("\n", "\r\n").encode(encoding)})
    assert load_spec(tmp_path / "lab.yaml") == clean


def test_the_shield_generator_takes_under_30_lines():
    path = ROOT / "tests/samples/spec-1.yaml"
    assert len(load_spec(path).objectives) == 5
    assert len(path.read_text().splitlines()) < 30


def test_a_python_starters_aliases_are_real_types(tmp_path):
    interface = INTERFACE.replace(
        "constants:", "  Loot = Nat | Chest\n  Heap = list[Heap] | Loot\nconstants:"
    )
    text = f"title: T\n{interface}objectives:\n  - {{title: A, examples: find()}}\n"
    spec = load_spec(write(tmp_path, {"lab.yaml": text}) / "lab.yaml")
    write(tmp_path, {"starter.py": languages.get("python").starter(spec.interface)})
    names = runpy.run_path(str(tmp_path / "starter.py"))
    assert isinstance(names["Chest"](True, 0), names["Loot"])
