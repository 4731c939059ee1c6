"""Reading the review keys and named lists of a spec."""

import pytest
from support import write

from grader.model.errors import SpecError
from grader.spec.load import load_spec

TOP = "title: Keys\nfile: lab\ninterface: |\n  def f(n: int) -> int: ...\n"


def load(folder, objective, top="", files=None):
    write(folder, {"lab.yaml": f"{TOP}{top}objectives:\n  - title: T\n    {objective}\n"})
    return load_spec(write(folder, files or {}) / "lab.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lists_build_on_one_another_across_files(tmp_path, encoding):
    course = "week1: len, range()\r\nweek2: [$week1, append]\r\n".encode(encoding)
    top = "languages: [python, racket]\nlists: [course.yaml, {mine: $week2 for}]\n"
    spec = load(tmp_path, "allow: {python: $mine min, racket: cond}", top, {"course.yaml": course})
    assert spec.objectives[0].review.allow == {
        "python": ("len", "range", "append", "for", "min"),
        "racket": ("cond",),
    }
    assert spec.warnings == ()


@pytest.mark.parametrize(
    "objective, language, warning",
    [
        ("forbid: len sortd", "python", "lab.yaml:8:17: I know no `sortd` in Python"),
        ("forbid: math.sqr", "python", "a similar name is `math.sqrt`"),
        ("allow: string-apend", "racket", "a similar name is `string-append`"),
        ("forbid: unsave", "rust", "a similar name is `unsafe`"),
        ("recipe: ff", "python", "neither the interface nor any example has `ff`"),
        ("uses: {f: [mni]}", "python", "neither the interface nor any example has `mni`"),
    ],
)
def test_a_misspelt_name_is_a_warning(tmp_path, objective, language, warning):
    [found] = load(tmp_path, objective, f"languages: [{language}]\n").warnings
    assert warning in str(found)


@pytest.mark.parametrize(
    "objective, top, error",
    [
        ("allow: $wek1", "lists: {week1: len}\n", "a similar list is `week1`"),
        ("allow: $a", "lists: {a: $b, b: len}\n", "no list `b` comes before"),
        ("allow: len", "lists: none.yaml\n", "there is no `none.yaml`"),
        ("level: beginer", "languages: [racket]\n", "a similar level is `beginner`"),
        ("level: beginner", "", "no language of this objective has levels"),
        ("level: beginner", "languages: [racket, python]\n", "checks nothing in Python"),
        ("forbid: []", "", "checks nothing in Python"),
        ("uses: [f]", "", "write `uses: {outer: [inner]}`"),
        ("recipe: []", "", "this list is empty"),
        ("recipe: f\n    recipe_style: htpd", "", "a similar style is `htdp`"),
        ("forbid: len\n    recipe_style: htdp", "", "add `recipe` to an objective"),
        ("forbid: len", "recipe_style: htdp\n", "add `recipe` to an objective"),
        ("faults: [a]", "", "add `student_tests`"),
        ("student_tests: f", "", "`student_tests` needs a reference"),
        ("student_tests: f\n    faults: of", "reference: r\n", "a similar fault is `off`"),
    ],
)
def test_a_bad_key_is_an_error_with_the_way_out(tmp_path, objective, top, error):
    with pytest.raises(SpecError) as caught:
        load(tmp_path, objective, top, {"r/lab.py": "def f(n): ...", "r/faults/off.py": "# Off"})
    assert error in str(caught.value)
