"""A bad spec gets its place, its problem and the way out, and all its errors at once."""

import pytest
from support import archie, write

from grader.model.errors import SpecError
from grader.spec.load import load_spec

HEAD = "title: T\nfile: lab\n"
INTERFACE = """\
interface: |
  class Health:
      maximum: Nat
      current: Nat
      requires(current <= maximum)
  def f(n: Nat) -> int:
      requires(n < 100)
  def heal(health: Health) -> Health: ...
  def act(n: int): ...
"""


TWO = "languages: [python, racket]\n"


def one(example, interface=""):
    """A spec whose example is on line 6, at column 9, if it has no interface."""
    return f"{HEAD}objectives:\n  - title: A\n    examples:\n      - {example}\n{interface}"


def extra(line):
    """A spec with another key of an objective on line 7, at column 5."""
    return one("f(1) == 1") + f"    {line}\n"


BAD = [
    (extra("points:"), "7:5", "`points` is empty"),
    (extra("points: many"), "7:13", "write a number from 0"),
    (extra("points: -1"), "7:13", "write a number from 0"),
    (extra("points: nan"), "7:13", "write a number from 0"),
    (extra("pionts: 2"), "7:5", "a similar key is `points`"),
    (extra("title: B"), "7:5", "`title` is given twice"),
    (extra("partial: maybe"), "7:14", "`true` or `false`"),
    (extra("needs: [b]"), "7:13", "unknown id `b`"),
    (extra("needs: [a]"), "7:5", "need one another"),
    (extra("languages: [cobol]"), "7:17", "unknown language `cobol`"),
    (extra("limits: {second: 2}"), "7:14", "a similar key is `seconds`"),
    (extra("check: nowhere.py:ok"), "7:12", "there is no `nowhere.py`"),
    (extra("hint: Try step #2"), "7:11", "quote it: 'Try step #2'"),
    (extra("file: ../lab"), "7:11", "not a file's name"),
    (extra("manual: true"), "5:5", "marked by hand takes no `examples`"),
    (one("f(1) == 1") + "  - title: a\n    examples: f(2) == 2\n", "7:5", "has the id `a` too"),
    (one("f(1) == 1") + "provided: [words.txt]\n", "7:12", "there is no `words.txt`"),
    (one("f(1) == 1") + "reference: nowhere\n", "7:12", "there is no `nowhere`"),
    (one("f(1) == 1") + "format: 2\n", "7:9", "from 1 to 1"),
    (HEAD + "objectives:\n  - title: A\n", "4:5", "checks nothing"),
    (HEAD + "objectives: []\n", "3:13", "at least one"),
    (HEAD, "1:1", "`objectives` is missing"),
    ("- a\n- b\n", "1:1", "keys are expected"),
    (HEAD + "objectives:\n\t- title: A\n", "4:1", "not tabs"),
    (HEAD + "seed: !!python/object/apply:os.getcwd []\n", "3:7", "no YAML tag"),
    (one('f({"a": 1, "b": 2}) == 2'), "6:23", "must be quoted"),
    (one("f(1) == "), "6:16", "does not parse"),
    (one("f(x) == 1", TWO), "6:11", "`x` has no value"),
    (one("f(1) == true"), "6:17", "write `True`"),
    (one("|\n        x.pop() == 1", TWO), "7:9", "join steps with `;`"),
    (one("f(1) == 1\n        f(2) == 2"), "6:19", "open with `examples: |`"),
    (one("f(1) > 1", TWO), "6:9", "that is Python code"),
    (one("f([n for n in (1, 2)]) == 1", TWO), "6:11", "cannot hold `[n for n"),
    (one("__import__('os').getcwd() == 1", TWO), "6:9", "cannot hold"),
    (one("f(1).__class__ == 1", TWO), "6:9", "cannot hold"),
    (one("f(9 ** 9 ** 9) == 1"), "6:11", "too large"),
    (one("f([0] * 10 ** 9) == 1"), "6:11", "parts"),
    (one("f(1) == approx(1, delta=2)"), "6:27", "the options are `abs`, `rel`"),
    (one("f(1) == raises(match='(')"), "6:9", "not a regular expression"),
    (one("1 == 1"), "6:9", "checks nothing"),
    (one("x = f(1)"), "6:9", "checks nothing"),
    (one("(check-expect (f 1) 2"), "6:9", "never closed"),
    (one("(check-expect (f 1))"), "6:9", "cannot hold"),
    (one("(check-expect (f (lambda (x) x)) 1)"), "6:26", "not code"),
    (one("f(100) == 1", INTERFACE), "6:9", "breaks `requires(n < 100)`"),
    (one("n = 100; f(n) == 1", INTERFACE), "6:9", "breaks `requires(n < 100)`"),
    (one("heal(Health(1, 2)) == Health(2, 2)", INTERFACE), "6:9", "breaks `requires(current"),
    (one("f(-1) == 1", INTERFACE), "6:9", "not of the type `Nat`"),
    (one("f(1, 2) == 1", INTERFACE), "6:9", "is given 2 arguments"),
    (one("f(1) == 'one'", INTERFACE), "6:9", "the answer is wrong"),
    (one("haal(1) == 1", INTERFACE), "6:9", "a similar name is `heal`"),
    (one("act(1)", INTERFACE), "6:9", "checks nothing"),
    (one("f(1) == 1", INTERFACE.replace("n: Nat", "n: Natt")), "12:12", "a similar type is `Nat`"),
    (one("f(1) == 1", INTERFACE.replace("(n <", "(*n <")), "13:16", "this is no condition"),
    (one("f(1) == 1", INTERFACE.replace("(n <", "(m <")), "13:16", "`m` has no value"),
    (one("f(1) == 1", INTERFACE.replace(": ...", ": return 1", 1)), "14:39", "this is code"),
    (one("f(1) == 1", INTERFACE + "  A = B\n  B = A | int\n"), "17:3", "defined as itself"),
    (HEAD + "x: " + "[" * 500, "3:24", "nested over 20 deep"),
    (HEAD + "briefing: " + "a" * 2_000_000, "1:1", "over 1 MB"),
    (
        HEAD
        + "a0: &a0 [x, x]\n"
        + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
        "17:12",
        "too large once its aliases",
    ),
]


@pytest.mark.parametrize(("text", "place", "words"), BAD, ids=[words for _, _, words in BAD])
def test_a_problem_has_its_place_and_a_way_out(tmp_path, text, place, words):
    path = write(tmp_path, {"lab.yaml": text.encode()}) / "lab.yaml"
    with pytest.raises(SpecError) as caught:
        load_spec(path)
    [problem] = caught.value.problems
    assert str(problem).startswith(f"{path}:{place}: ")
    assert words in str(problem) and problem.help


def test_all_errors_come_at_once_with_status_2(tmp_path):
    spec = """
        titel: T
        objectives:
          - title: A
            points: lots
            examples: |
              f(1) == 1
              f(2 2) == 1
              (check-expect (f y) 1)
    """
    done = archie("diagnose", "lab.yaml", cwd=write(tmp_path, {"lab.yaml": spec}), status=2)
    places = [line.split(": ")[0] for line in done.stderr.splitlines()[::2]]
    assert places == [f"lab.yaml:{place}" for place in ("1:1", "1:1", "4:13", "7:9", "8:24")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reference", "example", "words"),
    [
        (None, "f(1)", "there is no reference"),
        ("def f(n): return 1 // n", "f(0)", "raises(ZeroDivisionError)"),
        ("def f(n):\n    while True: pass", "f(0)", "still running"),
        ("def f(n): pass", "f(0)", "checks nothing"),
        ("def f(n): yield n", "f(0)", "`list(...)`"),
        ("def g(n): return n", "f(0)", "has no `f`"),
        ("def f(n: return n", "f(0)", "does not load"),
        ("import os\ndef f(n): return os.urandom(9)", "f(0)", "two answers"),
    ],
)
def test_a_reference_that_cannot_answer_is_a_spec_error(tmp_path, reference, example, words):
    spec = one(example) + "limits: {seconds: 0.2}\n" + "reference: ref.py\n" * bool(reference)
    write(tmp_path, {"lab.yaml": spec, "ref.py": reference or "", "lab.py": ""})
    said = archie("diagnose", "lab.yaml", "lab.py", cwd=tmp_path, status=2).stderr
    assert said.startswith("lab.yaml:") and words in said and "Traceback" not in said


@pytest.mark.parametrize("name", ["lab.py", "class.zip"])
def test_work_in_the_place_of_the_spec_is_not_called_bad_yaml(tmp_path, name):
    write(tmp_path, {"lab.py": "def f(n: int):\n    if n: return 1", "class.zip": b"PK\3\4"})
    said = archie("grade", name, "lab.yaml", cwd=tmp_path, status=2).stderr
    assert said.startswith(f"{name}: this is not a spec") and "YAML file first" in said


def test_the_spec_in_the_place_of_results_is_not_called_damaged(tmp_path):
    write(tmp_path, {"lab.yaml": one("f(1) == 1")})
    said = archie("export", "lab.yaml", "--to", "csv", cwd=tmp_path, status=2).stderr
    assert said.startswith("lab.yaml: this holds no results")


@pytest.mark.parametrize("body", ["return False", "return 1 / 0", "raise SystemExit(0)"])
def test_a_check_that_does_not_take_the_right_answer_is_a_spec_error(tmp_path, body):
    program, hook = "def f(n): return 1", f"def ok(arguments, actual, expected): {body}"
    spec = extra("check: hook.py:ok")
    write(tmp_path, {"lab.yaml": spec, "hook.py": hook, "lab.py": program})
    said = archie("diagnose", "lab.yaml", "lab.py", cwd=tmp_path, status=2).stderr
    assert said.startswith("lab.yaml:7:12: on f(1), `ok` ")
