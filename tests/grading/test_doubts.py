"""Where a lost mark may be no mistake of the student's, staff hear of it."""

import shutil

import pytest
from support import ROOT, archie, grade, lost, need, write

import grader
from grader.judge.equality import Equality
from grader.model.cases import Equals

RIGHT, WRONG, STARTER = "def f(x): return 2 * x\n", "def f(x): return x\n", "def f(x): pass\n"
ELSEWHERE = (
    "lab.docx", "lab.pdf", "target/lab.py", "target/src/lab.py", "lab.py~", "photo.jpg", "Lab.java",
    "answers.txt", "lab.rkt",
)  # fmt: skip
NO_WORK = (
    "HOW-TO.md", "README.md", "assignment.yaml", "mission.html", "start-archie.py", "test_lab.py",
    "target/debug/build/x/out.rs", "env/pyvenv.cfg", "env/Lib/site-packages/six.py", "._lab.py",
)  # fmt: skip


def graded(folder, spec, students, files=None, **options):
    """The results by id, and what the command would have said."""
    write(folder, {"lab.yaml": f"title: Lab\n{spec}", **(files or {})})
    for id, own in students.items():
        write(folder / "class" / id, own if isinstance(own, dict) else {"lab.py": own})
    said = []
    paths = folder / "lab.yaml", folder / "class", folder / "out"
    results = grader.grade(*paths, jobs=1, say=said.append, **options)
    return {result.id: result for result in results.submissions}, "\n".join(said)


def flags_of(results):
    flagged = (result for result in results.values() if result.staff.flags)
    return {each.id: " ".join(flag.message for flag in each.staff.flags) for each in flagged}


def test_work_that_may_lie_in_a_file_that_was_not_graded_is_flagged(tmp_path):
    spec = 'provided: [util.py]\nstarter: starter\nobjectives: [{id: a, examples: "f(2) == 4"}]'
    students = {
        "mine.py": {"lab.py": STARTER, "mine.py": RIGHT, "scratch.py": "x = 1"},
        "work.rar": {"lab.py": STARTER, "work.rar": b"Rar!"},
        "work.zip": {"lab.py": STARTER, "work.zip": b"PK\3\4"},
        "util.py": {"lab.py": STARTER, "util.py": RIGHT},
        **{name: {"lab.py": STARTER, name: RIGHT} for name in ELSEWHERE},
        "Scripts/lab.py": {"lab.py": STARTER, "pyvenv.cfg": "", "Scripts/lab.py": RIGHT},
        "lab (1).py": {"lab.py": WRONG, "lab (1).py": RIGHT},
        "data.txt": {"lab.py": "def f(x): return open('data.txt')", "data.txt": b"2" * 9_000_000},
    }
    beyond_doubt = {
        "right": {"lab.py": RIGHT, "lab (1).py": WRONG, "work.rar": b"Rar!"},
        "wrong": {"lab.py": WRONG, "old/lab.py": RIGHT, "scratch.py": "x = 1"},
        "idle": {"lab.py": STARTER, "util.py": "K = 1\r\n"} | dict.fromkeys(NO_WORK, "x = 1"),
        "reports": {"lab.py": WRONG, "report.pdf": "x"},
        "relies": {"lab.py": "from util import f", "util.py": RIGHT},
    }
    named = {f"s{number}": file for number, file in enumerate(students)}
    everyone = {id: students[file] for id, file in named.items()} | beyond_doubt
    results, _ = graded(tmp_path, spec, everyone, {"util.py": "K = 1\n", "starter/lab.py": STARTER})
    flags = flags_of(results)
    assert flags.keys() == named.keys()
    assert all(file in flags[id] for id, file in named.items())
    assert [note.message for note in results["relies"].notes] == [
        "I used the course's own util.py, so changes there do not count."
    ]


def test_an_objective_that_nobody_meets_is_named(tmp_path):
    spec = """objectives:
      - {id: value, examples: "f(2) == 4"}
      - {id: no_newline, examples: "g() == prints('Hi')"}
    """
    students = dict.fromkeys("abcde", RIGHT + "def g(): print('Hi')")
    _, said = graded(tmp_path, spec, students)
    assert "Nobody met `no_newline`. Check" in said


def test_a_regrade_remembers_the_language(tmp_path):
    spec = 'languages: [python, racket]\nobjectives: [{id: a, examples: "f(2) == 4"}]'
    students = {"ada": {"lab.py": RIGHT, "lab.rkt": "#lang racket\n(define (f x) x)"}}
    first, _ = graded(tmp_path, spec, students, language="python")
    again, said = graded(tmp_path, spec, students)
    assert first["ada"].score == again["ada"].score == 1
    assert "Grading only python, as an earlier run did" in said
    sample = ROOT / "tests/samples/staff-inputs-1-full.json"
    shutil.copy(sample, tmp_path / "out/staff-inputs.json")
    assert "Grading only python" in graded(tmp_path, spec, students)[1]


def test_moodle_teams_with_the_names_of_people_are_not_passed_over_in_silence(tmp_path):
    spec = 'objectives: [{id: a, examples: "f(2) == 4"}]'
    notes = {}
    for name in ("Night Owls", "Ada Quill & Bo Bell"):
        graded(tmp_path / name, spec, {f"{name}_7_assignsubmission_file": RIGHT})
        notes[name] = grader.export(tmp_path / name / "out", "reports").notes[0]
    assert notes["Night Owls"].startswith("If these hand-ins are teams', do not upload this")
    assert notes["Ada Quill & Bo Bell"].startswith("These hand-ins look like teams'")


def test_an_object_whose_fields_were_guessed_fails_with_a_flag(tmp_path):
    constructors = {
        "plain": "d, c): s.d = d; s.c = c",
        "wrong": "d, c): s.d = d; s.c = 1",
        "default": "d, c, unit='EUR'): s.d = d; s.c = c; s.unit = unit",
        "extra": "d, c): s.d = d; s.c = c; s.total = 100 * d + c",
        "fewer": "d, c): s.total = 100 * d + c",
        "renamed": "d, c): s.cents = c; s.dollars = d",
    }
    students = {
        id: f"class Money:\n    def __init__(s, {rest}\ndef f(x): return [Money(x, 0)]"
        for id, rest in constructors.items()
    }
    spec = 'objectives: [{id: a, examples: "f(2) == [Money(2, 0)]"}]'
    results, _ = graded(tmp_path, spec, students)
    assert [id for id, result in results.items() if result.score] == ["plain"]
    flags = flags_of(results)
    assert flags.keys() == {"default", "extra", "fewer", "renamed"}
    assert flags["extra"].startswith("`a` may be right: its Money has other fields")


def test_a_program_may_ask_for_its_users_name(tmp_path):
    spec = """objectives: [{id: a, examples: "f() == 'student'"}]"""
    results, _ = graded(tmp_path, spec, {"ada": "from getpass import getuser as f"})
    assert results["ada"].score == 1


@pytest.mark.slow
def test_a_students_test_of_a_variant_in_an_err_counts_with_a_flag(tmp_path):
    need(shutil.which("rustc"), "rustc")
    code = """
        #[derive(Debug, PartialEq)]
        pub enum Bad { Negative, TooBig(i64), Other(String) }
        pub fn f(x: i64) -> Result<i64, Bad> {
            if x < 0 { Err(Bad::Other("low".to_string())) } else { Ok(x) }
        }
    """
    spec = """languages: [rust]
reference: reference
interface: "def f(x: int) -> int: raises(ValueError)"
objectives: [{id: tests, student_tests: f}]
"""
    assertions = {
        "any_error": "assert!(f(-1).is_err())",
        "text": 'assert_eq!(f(-1), Err(Bad::Other("low".to_string())))',
        "number": "assert_eq!(f(-1), Err(Bad::TooBig(3)))",
        "bare": "assert_eq!(f(-1), Err(Bad::Negative))",
    }
    students = {
        id: {"lab.rs": f"{code}#[test] fn t() {{ {assertion}; }}"}
        for id, assertion in assertions.items()
    }
    files = {"reference/lab.rs": code, "reference/faults/lets.rs": code.replace("x < 0", "false")}
    results, _ = graded(tmp_path, spec, students, files)
    assert {result.score for result in results.values()} == {1}
    assert flags_of(results).keys() == {"text", "number", "bare"}


def test_an_answer_that_0_would_pass_for_is_warned_of_with_a_way_out_that_works(tmp_path):
    spec = """objectives:
      - {id: tiny, examples: "f(2) == 6.626e-34"}
      - {id: scaled, examples: "f(2) * 1e34 == 6.626"}
      - {id: within, examples: "f(2) == 6.626e-34", within: 1e-37}
      - {id: approx, examples: "f(2) == approx(6.626e-34, abs=1e-37)"}
    """
    students = {"right": "def f(x): return 6.626e-34", "zero": "def f(x): return 0"}
    results, said = graded(tmp_path, spec, students)
    assert said.count("0 would pass for this answer") == 1 and "lab.yaml:3:" in said
    assert [result.score for result in results.values()] == [4, 1]


@pytest.mark.parametrize(
    ("rule", "actual", "is_same"),
    [
        (Equals(1.0, within=1e-10), 1.0000000001, True),
        (Equals(1.0, within=1e-10), 1.0000000002, False),
        (Equals(1.0, relative=1e-11), 1.0000000002, False),
        (Equals(0.3, within=0), 0.1 + 0.2, False),
        (Equals(0.3, within=1e-18), 0.1 + 0.2, True),
        (Equals(1e20, within=0.01), 1.000000000001e20, True),
    ],
)
def test_a_tolerance_finer_than_the_usual_one_takes_its_place(rule, actual, is_same):
    assert Equality(rule).same(rule.value, actual) == is_same


def test_verify_warns_of_tiny_answers_from_a_reference(tmp_path):
    spec = """title: Lab\nreference: ref.py\nobjectives:
      - {id: tiny, examples: "f(2)"}
      - {id: rounding, examples: "f(2) * 1e17"}
      - {id: within, examples: "f(2)", within: 1e-37}
    """
    write(tmp_path, {"lab.yaml": spec, "ref.py": "def f(x): return 6.626e-34"})
    said = archie("verify", "lab.yaml", cwd=tmp_path, status=0).stdout
    assert said.count("0 would pass") == 1 and "lab.yaml:4:" in said


OWN_ERRORS = {
    "plain": "def f(x): raise ValueError\ndef g(x): raise TimeoutError",
    "own": "class ValueError(Exception): pass\nclass TimeoutError(Exception): pass\n"
    "def f(x): raise ValueError\ndef g(x): raise TimeoutError",
    "derived": "class ValueError(ValueError): pass\nclass Late(TimeoutError): pass\n"
    "def f(x): raise ValueError\ndef g(x): raise Late",
}
ERROR_SPEC = """objectives:
  - {id: pythons, examples: "f(2) == raises(ValueError)"}
  - {id: ours, examples: "g(2) == raises(TimeoutError)"}
"""


def test_a_namesake_of_a_built_in_error_counts_only_where_the_assignment_defines_it(tmp_path):
    spec = ERROR_SPEC + "  - {id: explored, explore: g}\nreference: ref.py\n"
    spec += 'interface: "def g(x: bool) -> int: raises(TimeoutError)"'
    reference = "class TimeoutError(Exception): pass\n" + OWN_ERRORS["plain"]
    results, _ = graded(
        tmp_path, spec.replace("g(2)", "g(True)"), OWN_ERRORS, {"ref.py": reference}
    )
    assert {id: each.score for id, each in results.items()} == {"derived": 3, "own": 2, "plain": 3}
    [failure] = results["own"].objectives[0].failures
    assert failure.message.startswith("f(2) should raise ValueError, but it raised lab.ValueError.")
    assert not flags_of(results)


def test_with_no_reference_a_namesake_of_a_built_in_error_fails_with_a_flag(tmp_path):
    files = {"starter/lab.py": "class TimeoutError(Exception): ..."}
    results, _ = graded(tmp_path, ERROR_SPEC + "starter: starter", OWN_ERRORS, files)
    assert [each.met for each in results["own"].objectives] == [False, True]
    assert flags_of(results).keys() == {"own"}


def test_with_a_reference_a_lent_name_is_the_librarys(tmp_path):
    spec = 'reference: ref.py\nobjectives: [{id: a, examples: "year(date(2020, 1, 2)) == 2020"}]'
    right = "def year(day): return day.year\n"
    students = {"helper": right + "def date(text): return text", "wrong": "def year(day): pass"}
    results, _ = graded(tmp_path, spec, students, {"ref.py": right})
    assert results["helper"].score == 1
    [failure] = results["wrong"].objectives[0].failures
    assert failure.call == "from datetime import date\nyear(date(2020, 1, 2))"


def test_an_answer_may_name_one_of_pythons_own_classes(tmp_path):
    spec = """
    title: Words
    file: lab
    objectives:
      - {id: counter, examples: ['tally("aba") == Counter("baa")', 'tally("") == Counter()']}
      - {id: nested, examples: '[tally([1, 1])] == [Counter({1: 2})]'}
      - {id: ordered, examples: 'pairs() == OrderedDict([("b", 2), ("a", 1)])'}
      - {id: named, examples: 'tally("a") == Counter(a=1)'}
      - {id: path, examples: 'home() == Path("a")'}
    """
    right = """
    from collections import Counter, OrderedDict
    from pathlib import Path
    tally = lambda items: Counter(items)
    pairs = lambda: OrderedDict(a=1, b=2)
    home = lambda: Path("a")
    """
    wrong = right.replace("Counter(items)", "Counter(set(items))").replace("b=2", "b=3")
    results = grade(tmp_path, spec, {"right": right, "wrong": wrong})
    assert lost(results["right"]) == {"named", "path"}
    assert lost(results["wrong"]) == {"counter", "nested", "ordered", "named", "path"}
    [failure] = results["wrong"]["objectives"]["ordered"]["failures"]
    assert failure["expected"] == "{'a': 1, 'b': 2}"
    for result in results.values():
        flagged = [flag["message"].split()[0] for flag in result["staff"]["flags"]]
        assert flagged == ["`named`", "`path`"]


def test_a_doubt_within_a_dict_does_not_depend_on_its_order(tmp_path):
    spec = """
    title: Cards
    file: lab
    objectives:
      - {id: hand, examples: 'hand() == {"b": Card("A"), "a": 1}'}
    """
    program = """
    class Card:
        def __init__(self, rank, is_up=False):
            self.rank, self.is_up = rank, is_up
    hand = lambda: {"a": 1, "b": Card("A")}
    """
    [flag] = grade(tmp_path, spec, {"ada": program})["ada"]["staff"]["flags"]
    assert "its Card has other fields" in flag["message"]


def test_staff_are_warned_of_a_module_that_students_would_have_to_define(tmp_path):
    spec = "title: Lab\nfile: lab\nobjectives: [{id: digit, examples: digit() in string.digits}]\n"
    write(tmp_path, {"class/ada.py": "digit = lambda: '1'"})
    for name, constants, score in (("bare", "", 0), ("mended", "constants: import string", 1)):
        write(tmp_path, {f"{name}.yaml": spec + constants})
        said = []
        paths = tmp_path / f"{name}.yaml", tmp_path / "class", tmp_path / name
        [result] = grader.grade(*paths, say=said.append).submissions
        assert result.score == score
        assert ("write `import string` under `constants`" in "".join(said)) == (score == 0)


@pytest.mark.parametrize(
    ("more", "passing"),
    [
        ("", {"own", "dict"}),
        ("constants: from collections import Counter", {"dict"}),
        ("reference: ref.py", {"own"}),
        ('interface: "class Counter: count: int = 0\\ndef make() -> Counter: ..."', {"own"}),
    ],
)
def test_staff_are_warned_that_a_dict_passes_for_a_counter(tmp_path, more, passing):
    spec = 'objectives: [{id: a, examples: ["make() == Counter()", "[make()] == [Counter()]"]}]\n'
    students = {"own": "class Counter: pass\nmake = Counter", "dict": "make = dict"}
    reference = "class Counter:\n    def __init__(self): self.count = 0\nmake = Counter"
    if passing == {"own"}:
        students["own"] = reference
    results, said = graded(tmp_path, spec + more, students, {"ref.py": reference})
    assert {id for id, result in results.items() if result.score} == passing
    assert said.count("a plain dict would pass for this `Counter`") == (0 if more else 1)


def test_a_counter_that_no_dict_passes_for_is_not_warned_of(tmp_path):
    spec = 'objectives: [{id: a, examples: ["make() == Counter(0)", "make() == Counter(n=0)"]}]'
    results, said = graded(tmp_path, spec, {"dict": "make = dict"})
    assert results["dict"].score == 0 and "would pass" not in said


def test_an_answer_may_make_a_member_of_an_int_enum_by_its_value(tmp_path):
    spec = """objectives:
      - {id: alone, examples: "f(2) == Level(2)"}
      - {id: within, examples: "{f(1): {f(2), f(1)}} == {Level(1): {Level(1), Level(2)}}"}
    """
    levels = "import enum\nLevel = enum.IntEnum('Level', 'LOW HIGH')\n"
    students = {
        "right": levels + "f = Level",
        "wrong": levels + "f = lambda n: Level(3 - n)",
        "number": levels + "f = int",
        "other": levels + "f = enum.IntEnum('Size', 'LOW HIGH')",
    }
    results, _ = graded(tmp_path, spec, students)
    assert {id: each.score for id, each in results.items() if each.score} == {"right": 2}


def test_a_subclass_of_a_built_in_fails_with_a_flag_until_there_is_a_reference(tmp_path):
    spec = """objectives:
  - {id: list, examples: "f() == Stack([1, 2])"}
  - {id: dict, examples: "[g()] == [Bag(a=1)]"}
"""
    classes = "class Pile(list[int]): pass\nclass Stack(Pile): pass\nclass Bag(dict): pass\n"
    right = classes + "f = lambda: Stack([1, 2])\ng = lambda: Bag(a=1)"
    students = {
        "right": right,
        "wrong": classes + "f = lambda: Stack([1])\ng = lambda: None",
        "no_classes": "f = lambda: [1, 2]\ng = lambda: {'a': 1}",
    }
    results, _ = graded(tmp_path / "bare", spec, students)
    assert not any(result.score for result in results.values())
    [(id, flags)] = flags_of(results).items()
    assert id == "right" and "its Stack extends a built-in" in flags and "its Bag" in flags
    results, _ = graded(tmp_path, spec + "reference: ref.py", students, {"ref.py": right})
    assert results["right"].score == 2 and not flags_of(results)


def test_an_object_whose_constructor_may_change_its_arguments_fails_with_a_flag(tmp_path):
    keeps = "def __init__(s, n, d): s.n, s.d = n, d"
    changing = {
        "divides": "def __init__(s, n, d): s.n = n // gcd(n, d); s.d = d // gcd(n, d)",
        "rebinds": "def __init__(s, n, d): g = gcd(n, d); n //= g; d //= g; s.n, s.d = n, d",
        "calls": keeps + "; s.reduce()\n    def reduce(s): pass",
        "setter": keeps + "\n    d = property()\n    @d.setter\n    def d(s, d): s._d = abs(d)",
    }
    plain = {
        "keeps": keeps,
        "checks": "def __init__(s, n, d):\n      if not d: raise OSError\n      s.n = n; s.d = d",
    }
    students = {
        id: f"from math import gcd\nclass Rational:\n    {body}\nhalf = lambda: Rational(1, 2)"
        for id, body in (changing | plain).items()
    }
    spec = 'objectives: [{id: a, examples: "half() == Rational(2, 4)"}]'
    results, _ = graded(tmp_path, spec, students)
    assert not any(result.score for result in results.values())
    flags = flags_of(results)
    assert flags.keys() == changing.keys()
    assert all("may change its arguments" in flag for flag in flags.values())


def test_a_number_made_by_keywords_fails_with_a_flag_until_it_is_imported(tmp_path):
    spec = """objectives:
  - {id: both, examples: "f() == Fraction(denominator=2, numerator=1)"}
  - {id: one, examples: "f() == Fraction(1, denominator=2)"}
"""
    right = "from fractions import Fraction\nf = lambda: Fraction(1, 2)"
    students = {"right": right, "wrong": right.replace("1, 2", "2, 1")}
    results, _ = graded(tmp_path / "bare", spec, students)
    [(id, flags)] = flags_of(results).items()
    assert id == "right" and flags.count("I took the answer's Fraction") == 2
    results, _ = graded(tmp_path, spec + "constants: from fractions import Fraction", students)
    assert [result.score for result in results.values()] == [2, 0]


@pytest.mark.parametrize(
    ("name", "example"), [("pi", "f(pi / 2) == 1"), ("e", "f([e]) == 1"), ("inf", "f(1) < inf")]
)
def test_staff_are_warned_of_a_number_that_students_would_have_to_define(tmp_path, name, example):
    spec = f'objectives: [{{id: a, examples: "{example}"}}]\n'
    students, line = {"ada": "f = lambda x: 1"}, f"from math import {name}"
    results, said = graded(tmp_path / "bare", spec, students)
    assert results["ada"].score == 0 and f"write `{line}` under `constants`" in said
    results, said = graded(tmp_path, f"{spec}constants: {line}", students)
    assert results["ada"].score == 1 and "must define" not in said


def test_a_namesake_of_an_imported_error_fails_with_a_flag(tmp_path):
    spec = """constants: |
  from queue import Empty, Empty as Nothing
objectives:
  - {id: plain, examples: "f() == raises(Empty)"}
  - {id: renamed, examples: "f() == raises(Nothing)"}
"""
    own = "class Empty(Exception): pass\ndef f(): raise Empty"
    students = {
        "library": "import queue\ndef f(): queue.Queue().get_nowait()",
        "derived": "import queue\n" + own.replace("Exception", "queue.Empty"),
        "own": own,
        "other": "import queue\ndef f(): raise queue.Full",
    }
    results, _ = graded(tmp_path / "bare", spec, students)
    scores = {id: result.score for id, result in results.items()}
    assert scores == {"library": 2, "derived": 2, "own": 0, "other": 0}
    [(id, flags)] = flags_of(results).items()
    assert id == "own" and "it raised its own Empty, not Python's" in flags
    [failure] = results["own"].objectives[0].failures
    assert failure.message.startswith("f() should raise queue.Empty, but it raised Empty.")
    starter = {"starter/lab.py": "class Empty(Exception): ..."}
    results, _ = graded(tmp_path, spec + "starter: starter", students, starter)
    assert results["own"].score == results["library"].score == 2
    results, _ = graded(tmp_path / "module", spec + "file: queue", {"own": {"queue.py": own}})
    assert results["own"].score == 2
