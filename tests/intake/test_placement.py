"""Which of a student's files is the one that the spec asks for."""

import random
from types import SimpleNamespace

import pytest
from made_downloads import RIGHT, WRONG

from grader.intake.placement import place
from grader.model.errors import InputError, Place
from grader.model.spec import Limits, Objective, Spec
from grader.model.submissions import Submission

STARTER = b"def double(n):\n    pass\n"
STARTERS = {"python": {"lab.py": STARTER}, "rust": {"lab.rs": b"fn double() {}\n"}}
RUST = b"fn double(n: i64) -> i64 { 2 * n }\n"
BOTH = ("python", "rust")


def placed(files, stems=("lab",), languages=("python",), provided=None, **options):
    usual = {"title": "", "place": Place(), "languages": languages, "limits": Limits()}
    objectives = tuple(Objective(id=stem, file=stem, **usual) for stem in stems)
    spec = Spec(
        path="lab.yaml", name="lab", title="", objectives=objectives, languages=languages,
        provided=provided or {},
    )  # fmt: skip
    return place(spec, Submission("ada", files), STARTERS, **options)


@pytest.mark.parametrize(
    "name",
    [
        "lab (1).py", "lab(2).py", "lab-1.py", "LAB.PY", "lab copy 2.py", "lab - Copy.py",
        "lab.py.txt", "lab.py.py", "ada_lab.py", "lab final.py", "answers.py", "lab/lab.py",
        "lab-123e4567-e89b-12d3-a456-426614174000.py", "work.zip/a/b/Lab.py", "tests/lab.py",
    ],
)  # fmt: skip
def test_an_odd_name_is_graded_with_a_note(name):
    solution = placed({name: RIGHT, "test_lab.py": WRONG, "lab_test.py": WRONG, "setup.py": WRONG})
    assert solution.files["lab.py"] == RIGHT and not solution.absent
    assert len(solution.notes) == 1 and name in solution.notes[0]


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        ("lab.py", "lab (1).py"),
        ("lab.py", "old/lab.py"),
        ("lab (1).py", "lab_draft.py"),
        ("src/lab.py", "lab_notes.py"),
    ],
)
def test_the_likelier_file_wins_and_the_other_is_named(winner, loser):
    solution = placed({loser: WRONG, winner: RIGHT})
    assert solution.files["lab.py"] == RIGHT
    assert solution.notes[-1] == f"I did not grade {loser}."


@pytest.mark.parametrize(
    "names",
    [
        ("lab (1).py", "lab (2).py"),
        ("one.py", "two.py"),
        ("v1/lab.py", "final/src/lab.py"),
        ("v1/lab.py", "v10/lab.py"),
        ("old/lab.py", "lab (1).py"),
    ],
)
def test_equal_candidates_are_named_unless_they_are_the_same(names):
    solution = placed(dict(zip(names, (RIGHT, WRONG), strict=True)))
    assert solution.ambiguous and not solution.files
    assert all(name in solution.absent["lab.py"] for name in names)
    copies = dict(zip(names, (RIGHT, RIGHT.replace(b"\n", b"\r\n")), strict=True))
    assert not placed(copies).absent


@pytest.mark.parametrize(
    "starter",
    [
        STARTER,
        b"\xef\xbb\xbf" + STARTER.replace(b"\n", b" \r\n"),
        STARTER.decode().encode("utf-16"),
    ],
)
def test_an_untouched_starter_gives_way(starter):
    assert placed({"lab.py": starter}).untouched == ("lab.py",)
    for name in ("lab (1).py", "mine/lab.py", "answers.py"):
        solution = placed({"lab.py": starter, name: RIGHT})
        assert (solution.files["lab.py"], solution.untouched) == (RIGHT, ())
    assert placed({"lab.py": starter, "lab.rs": RUST}, languages=BOTH).language == "rust"


def test_choosing_a_language():
    assert placed({"src/main.rs": RUST}, languages=BOTH).files == {"lab.rs": RUST}
    assert placed({"lab.rs": RUST, "plot.py": RIGHT}, languages=BOTH).language == "rust"
    both = {"lab.py": RIGHT, "lab.rs": RUST}
    solution = placed(both, languages=BOTH)
    assert solution.ambiguous and "lab.py and lab.rs" in solution.absent["lab.py"]
    assert placed(both, languages=BOTH, language="rust").files["lab.rs"] == RUST
    with pytest.raises(InputError, match="choose python"):
        placed(both, language="rust")


def test_what_is_absent_says_why():
    assert placed({}, languages=BOTH).absent == {
        "lab.py": "I was looking for lab.py or lab.rs, but no program was handed in."
    }
    solution = placed({"lab.rs": RUST, "test_lab.py": RIGHT})
    assert (
        solution.absent["lab.py"] == "I could not find lab.py. I did find lab.rs and test_lab.py."
    )
    assert not solution.ambiguous


def test_helpers_and_data_lie_beside_it_and_provided_files_over_them():
    files = {
        "w/lab.py": b"import tools\n", "w/tools-1.py": RIGHT.decode().encode("utf-16"),
        "w/data/a.bin": b"\xff\r\n", "w/Words.txt": b"mine", "w/given.py": b"mine",
        "w/words.txt/x": b"", "elsewhere/b.txt": b"",
    }  # fmt: skip
    provided = {"words.txt": b"ours", "given.py": b"ours = 1\n"}
    assert placed(files, provided=provided).files == provided | {
        "lab.py": b"import tools\n", "tools.py": RIGHT, "tools-1.py": RIGHT,
        "data/a.bin": b"\xff\r\n",
    }  # fmt: skip


def test_a_copy_of_a_provided_file_is_no_candidate():
    provided = {"lab_tools.py": b"ours = 1\n"}
    files = {"lab_tools (1).py": b"edited = 1\n", "renamed.py": b"ours = 1\r\n", "mine.py": RIGHT}
    assert placed(files, provided=provided).files["lab.py"] == RIGHT


def test_several_wanted_files():
    stems = ("q1", "q2", "q10")
    solution = placed({"Q1.py": b"1", "ada_q_10.py": b"10", "second.py": b"2"}, stems)
    assert solution.files == {"q1.py": b"1", "q2.py": b"2", "q10.py": b"10"}
    solution = placed({"q1.py": b"import tools", "q10.py": b"10", "tools.py": b"t"}, stems)
    assert list(solution.absent) == ["q2.py"] and "tools.py" in solution.files
    solution = placed({"q1.py": b"1", "rest.py": b"2"}, stems)
    assert list(solution.absent) == ["q2.py", "q10.py"] and solution.ambiguous


def test_the_order_of_files_decides_nothing():
    names = ["lab.py", "LAB.py", "lab-1.py", "a/lab.py", "b/lab.py", "x.py", "my_lab.py", "lab.rs"]
    random_source = random.Random(2)
    for _ in range(300):
        files = {
            n: random_source.choice((RIGHT, WRONG, STARTER, b""))
            for n in random_source.sample(names, 3)
        }
        one, other = (
            placed(dict(f), languages=BOTH) for f in (files.items(), reversed(files.items()))
        )
        assert (one.language, one.absent.keys()) == (other.language, other.absent.keys())
        assert one.files.get("lab.py") == other.files.get("lab.py")


def test_a_name_that_windows_refuses_is_left_out_there_with_a_note(monkeypatch):
    files = {
        "lab.py": RIGHT,
        "why?.txt": b"",
        "aux/a.txt": b"",
        "end./a": b"",
        "auxiliary.txt": b"",
    }
    assert placed(files).files.keys() == files.keys()
    monkeypatch.setattr("grader.intake.names.sys", SimpleNamespace(platform="win32"))
    solution = placed(files)
    assert solution.files.keys() == {"lab.py", "auxiliary.txt"}
    assert solution.notes == (
        "Windows allows no such name, so I left out aux/a.txt, end./a and why?.txt.",
    )
