"""Every key of a spec changes a mark, or else is refused or warned of.

A new key fails `test_every_key_has_a_row` until it is added to one of the tables here.
"""

import json
import shutil

import pytest
from support import need, write

import grader
from grader.spec import load, objectives

# These are only shown to people.
PROSE = {"title", "id", "dateline", "briefing", "debrief", "task", "hint"}
# These change a mark once a marker has judged, as tests/marks/test_applying.py shows.
AT_THE_DESK = {"rubric", "rubric_from"}

INTERFACE = """
def value(n: int) -> int: ...
def listed(n: int) -> list[int]: ...
def grow(items: list[int], n: int): ...
def show(n: int): ...
def odd(n: Literal[3, 5]) -> int: ...
def either(n: Literal[3, 4]) -> int: ...
def show_odd(n: Literal[3, 5]): ...
def show_either(n: Literal[3, 4]): ...
def refuse(n: int) -> int:
    raises(ValueError)
"""
# Each program differs only in `answer`, which the right one leaves as it is.
PROGRAM = """
def answer(n): return {answer}
def value(n):
    '''
    >>> "bytes" in answer.__code__.co_names
    False
    '''
    return answer(n)
def listed(n): return [answer(n)]
def grow(items, n): items.append(answer(n))
def show(n): print(answer(n))
def refuse(n):
    if answer(n) == n: raise ValueError
    return n
odd = either = value
show_odd = show_either = show
if __name__ == "__main__":
    show(given := int(input()))
    for name in __import__("sys").argv[1:]: open(name, "w").write(str(answer(given)))
"""
RIGHT = PROGRAM.format(answer="n")
STUDENTS = {
    "off_by_one": PROGRAM.format(answer="n if n % 2 else n + 1"),
    "floats": PROGRAM.format(answer="float(n)"),
    "greedy": PROGRAM.format(answer="n + bytes(30_000_000)[0]"),
}
FILES = {
    "ref/lab.py": RIGHT,
    "ref/other.py": RIGHT,
    "hooks.py": """
        def anything(arguments, actual, expected): return True
        def only_three(random): return {"n": 3}
    """,
}

# Each form with two examples, of which `off_by_one` passes only the first.
FORMS = {
    "equals": ("examples", "value(1) == 1", "value(2) == 2"),
    "bare": ("examples", "value(1)", "value(2)"),
    "another_call": ("examples", "value(1) == value(1)", "value(2) == value(2)"),
    "approx": ("examples", "value(1) == approx(1, abs=0.1)", "value(2) == approx(2, abs=0.1)"),
    "unordered": ("examples", "listed(1) == unordered([1])", "listed(2) == unordered([2])"),
    "variable": ("examples", "a = []; grow(a, 1); a == [1]", "a = []; grow(a, 2); a == [2]"),
    "raises": ("examples", "refuse(1) == raises()", "refuse(2) == raises()"),
    "prints": ("examples", r"show(1) == prints('1\n')", r"show(2) == prints('2\n')"),
    "program": ("examples", r"program(stdin='1') == '1\n'", "program(stdin='2')"),
    "contains": (
        "examples",
        "show(1) == prints(contains('1'))",
        "program(stdin='2') == contains('2')",
    ),
    "matches": ("examples", "str(value(1)) == matches('1')", "str(value(2)) == matches('2')"),
    "spaced": ("examples", "show(1) == prints(within=0.1)", "show(2) == prints(ignore_space=True)"),
    "dialogue": (
        "examples",
        "program() == dialogue(send('1'), expect('1'))",
        "program() == dialogue(send('2'), expect('2'))",
    ),
    "file_text": (
        "examples",
        "program(stdin='1', args=['f'], files={'f': ''}); file_text('f') == '1'",
        "program(stdin='2', args=['f']); file_text('f') == '2'",
    ),
    "check_expect": ("examples", "(check-expect (value 1) 1)", "(check-expect (value 2) 2)"),
    "hidden": ("hidden", "value(1) == 1", "value(2) == 2"),
    "explore": ("explore", "odd(n)", "either"),
    "explore_output": ("explore", "show_odd(n) == prints()", "show_either"),
}
# As with the docstring of `value`, only `greedy` fails it.
FRUGAL_TEST = "import lab\ndef test_it(): assert 'bytes' not in lab.answer.__code__.co_names"
# Keys of an objective, tried beside each form.
BESIDE_EACH_FORM = {
    "points": 2,
    "bonus": True,
    "partial": True,
    "manual": True,
    "needs": "never_met",
    "file": "other",
    "limits": {"memory_mb": 16},
    "within": 1,
    "numbers": "by_value",
    "check": "hooks.py:anything",
    "inputs": "hooks.py:only_three",
    "functions": "abs",
    "examples": ["value(7) == 7", "listed(1) == [2]"],
    "hidden": ["listed(1) == [2]"],
    "forbid": "print",
    "allow": "len",
    "level": "beginner",
    "uses": {"value": "sorted"},
    "recipe": "value",
    "recipe_style": "htdp",
    "tests": FRUGAL_TEST,
    "hidden_tests": FRUGAL_TEST,
    "doctests": "value",
}


def lab(objective_list, **keys):
    top = {"title": "T", "reference": "ref", "interface": INTERFACE}
    return json.dumps({**top, "objectives": objective_list, **keys}, indent=1)


NEVER_MET = {"id": "never_met", "forbid": "print"}


def fate_on_loading(folder, objective):
    write(folder, {"lab.yaml": lab([NEVER_MET, objective])})
    try:
        warnings = load.load_spec(folder / "lab.yaml").warnings
    except grader.SpecError:
        return "refused"
    return "warned" if any(problem.kind == "idle_key" for problem in warnings) else "accepted"


@pytest.mark.slow
def test_each_key_beside_each_form_changes_a_mark_unless_the_instructor_is_told(tmp_path):
    write(tmp_path, FILES | {f"class/{id}/lab.py": source for id, source in STUDENTS.items()})
    graded, fates = [NEVER_MET], {}
    for form, (holder, *examples) in FORMS.items():
        graded.append({"id": form, holder: examples})
        for key, value in BESIDE_EACH_FORM.items():
            objective = {"id": f"{form}.{key}", holder: examples, key: value}
            fate = fate_on_loading(tmp_path, objective)
            if fate != "refused":
                graded.append(objective)
                fates[form, key] = fate
    write(tmp_path, {"lab.yaml": lab(graded)})
    results = grader.grade(tmp_path / "lab.yaml", tmp_path / "class", tmp_path / "out", jobs=1)
    marks = {}
    for result in results.submissions:
        for each in result.objectives:
            marks.setdefault(each.id, []).append((each.score, each.bonus))

    changed = {(form, key) for form, key in fates if marks[f"{form}.{key}"] != marks[form]}
    assert changed == {pair for pair, fate in fates.items() if fate == "accepted"}
    assert {key for _, key in changed} == BESIDE_EACH_FORM.keys() - {
        "manual",
        "level",
        "functions",
        "recipe_style",
    }


TESTED = RIGHT + "def test_value(): assert value(1) == 1\n"
OTHER_FILES = {
    "ref/faults/zero/lab.py": "# It gives 0.\n" + PROGRAM.format(answer="0"),
    "ref/faults/late/lab.py": "# It is wrong on even numbers.\n" + STUDENTS["off_by_one"],
    "other_ref.py": STUDENTS["off_by_one"],
    "helper.py": "",
    "begun/lab.py": RIGHT,
}
DOCUMENTED = '''
def value(number: int) -> int:
    """Give the same back."""
    return number
assert value(1) == 1 and value(3) == 3
assert value(2) == 2
'''
ONE = {"id": "one", "examples": ["value(2)"]}
# Keys that act on more than the examples beside them: the student, and the spec before and after.
ON_THEIR_OWN = {
    "objectives": (RIGHT, lab([ONE]), lab([ONE, {**ONE, "id": "two"}])),
    "explore": (
        STUDENTS["off_by_one"],
        lab([{"id": "one", "examples": ["value(1)"]}]),
        lab([{"id": "one", "examples": ["value(1)"], "explore": "value"}]),
    ),
    "student_tests": (RIGHT, lab([ONE]), lab([{**ONE, "student_tests": "value"}])),
    "faults": (
        TESTED,
        lab([{**ONE, "student_tests": "value"}]),
        lab([{**ONE, "student_tests": "value", "faults": "zero"}]),
    ),
    "languages": (
        RIGHT,
        lab([ONE, {"id": "two", "examples": "value(1) == 1"}]),
        lab(
            [ONE, {"id": "two", "examples": "value(1) == 1", "languages": "racket"}],
            languages="python racket",
        ),
    ),
    "file": (RIGHT, lab([ONE]), lab([ONE, {**ONE, "id": "two", "file": "lab"}], file="other")),
    "reference": (RIGHT, lab([ONE]), lab([ONE], reference="other_ref.py")),
    "limits": (STUDENTS["greedy"], lab([ONE]), lab([ONE], limits={"memory_mb": 16})),
    "interface": (STUDENTS["floats"], lab([ONE]), lab([ONE], interface="pass")),
    "constants": (
        STUDENTS["off_by_one"],
        lab([{"id": "one", "examples": ["value(n)"]}], constants="n = 1"),
        lab([{"id": "one", "examples": ["value(n)"]}], constants="n = 2"),
    ),
    "lists": (
        RIGHT,
        lab([{**ONE, "forbid": "$banned"}], lists={"banned": "sorted"}),
        lab([{**ONE, "forbid": "$banned"}], lists={"banned": "print"}),
    ),
    "provided": (
        PROGRAM.format(answer="__import__('helper') and n"),
        lab([ONE]),
        lab([ONE], provided="helper.py"),
    ),
    "packages": (
        PROGRAM.format(answer="__import__('yaml') and n"),
        lab([ONE]),
        lab([ONE], packages="pyyaml"),
    ),
    "recipe_style": (
        DOCUMENTED,
        lab([{**ONE, "recipe": "value"}]),
        lab([{**ONE, "recipe": "value"}], recipe_style="htdp"),
    ),
    "starter": (RIGHT, lab([ONE]), lab([ONE], starter="begun")),
}


@pytest.mark.slow
@pytest.mark.parametrize("key", ON_THEIR_OWN)
def test_each_other_key_changes_a_mark(tmp_path, key):
    program, *specs = ON_THEIR_OWN[key]
    marks = []
    for spec in specs:
        write(tmp_path, FILES | OTHER_FILES | {"lab.yaml": spec, "work/lab.py": program})
        [view] = grader.diagnose(tmp_path / "lab.yaml", tmp_path / "work").submissions
        marks.append((view.score, view.max_score))
    assert marks[0] != marks[1]


@pytest.mark.parametrize(
    ("keys", "idle"),
    [
        ({"examples": "value(1)", "partial": True}, ["partial"]),
        ({"examples": "value(1)", "check": "hooks.py:anything", "within": 1}, ["within"]),
        ({"manual": True, "within": 1, "limits": {"seconds": 2}}, ["limits", "within"]),
        ({"examples": ["a = [1]; grow(a, 1); a", "show(1) == prints()"], "within": 1}, []),
    ],
)
def test_keys_that_are_idle_because_of_others(tmp_path, keys, idle):
    write(tmp_path, FILES | {"lab.yaml": lab([{"id": "one", **keys}])})
    warnings = load.load_spec(tmp_path / "lab.yaml").warnings
    assert sorted(problem.message.split("`")[1] for problem in warnings) == idle


def test_seed_draws_other_cases_or_is_warned_of(tmp_path):
    write(tmp_path, FILES | {"lab.yaml": lab([ONE], seed=1)})
    assert [each.kind for each in load.load_spec(tmp_path / "lab.yaml").warnings] == ["idle_key"]
    banks = set()
    for seed in (0, 1):
        write(tmp_path, {"lab.yaml": lab([{"id": "one", "explore": "value"}], seed=seed)})
        banks.add(grader.verify(tmp_path / "lab.yaml")[0].bank)
    assert len(banks) == 2


@pytest.mark.slow
def test_signatures_change_a_mark_in_rust(tmp_path):
    need(shutil.which("rustc"), "rustc")
    rust = {"languages": "rust", "reference": "work"}
    write(tmp_path, {"work/lab.rs": "fn value(n: i64) -> i64 { n }"})
    write(tmp_path, {"narrow/lab.rs": "fn value(n: i32) -> i32 { n }"})
    scores = []
    for keys in ({}, {"signatures": "fn value(n: i64) -> i64;"}):
        write(tmp_path, {"lab.yaml": lab([ONE], **rust, **keys)})
        [view] = grader.diagnose(tmp_path / "lab.yaml", tmp_path / "narrow").submissions
        scores.append(view.score)
    assert scores == [1, 0]


def test_a_later_format_is_refused(tmp_path):
    write(tmp_path, FILES | {"lab.yaml": lab([ONE], format=load.SPEC_FORMAT + 1)})
    with pytest.raises(grader.SpecError, match="will not do here"):
        load.load_spec(tmp_path / "lab.yaml")


def test_every_key_has_a_row():
    assert set(objectives.KEYS) <= {*PROSE, *BESIDE_EACH_FORM, *ON_THEIR_OWN, *AT_THE_DESK}
    assert set(load.KEYS) <= {*PROSE, *ON_THEIR_OWN, "seed", "format", "signatures"}
