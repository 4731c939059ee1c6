"""Nothing that staff gave is lost between runs, and nothing damaged is believed."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from support import ROOT, archie, write

import grader

SAMPLES = ROOT / "tests/samples"
HEADER = "id,kind,objective,value,comment\n"
RIGHT, WRONG = "def double(n): return n + n\n", "def double(n): return n\n"


@pytest.fixture
def course(tmp_path):
    for name in ("lab.yaml", "by-hand.csv"):
        shutil.copy(SAMPLES / "out-1" / name, tmp_path)
    files = {"class/ada/lab.py": RIGHT, "class/bo/lab.py": WRONG, "roster.csv": "id\nada\nbo\ncy\n"}
    return write(tmp_path, files)


def run(course, **options):
    results = grader.grade(course / "lab.yaml", course / "class", course / "out", jobs=1, **options)
    return {result.id: result.score for result in results.submissions}


def flagged(course):
    results = grader.read_results(str(course / "out"))
    return [result.id for result in results.submissions if result.staff.flags]


def outputs(course):
    files = (path for path in (course / "out").rglob("*") if ".archie" not in path.parts)
    return {path: path.read_bytes() for path in files if path.is_file()}


def lay_first_releases_folder(course):
    """As it wrote it, but for the pages' contents and the path of the adjustments."""
    write(
        course / "out", dict.fromkeys(("index.html", "students/ada.html", "students/bo.html"), "")
    )
    for name in ("results.json", "bank.json", "grades.csv"):
        shutil.copy(SAMPLES / "out-1" / name, course / "out")
    (course / "out/.archie").mkdir()
    dump = (SAMPLES / "out-1/state.sql").read_text().replace("/course", course.as_posix())
    with closing(sqlite3.connect(course / "out/.archie/state.sqlite")) as database:
        database.executescript(dump)


def test_a_folder_of_the_first_release_opens_whole(course):
    lay_first_releases_folder(course)
    assert (
        grader.export(str(course / "out"), "csv").data == (course / "out/grades.csv").read_bytes()
    )
    said = []
    assert run(course, say=said.append) == {"ada": 8, "bo": 3}
    assert "No mark moved." in said and flagged(course) == []
    shutil.rmtree(course / "out/.archie")
    assert run(write(course, {"class/bo/lab.py": RIGHT})) == {"ada": 8, "bo": 3}
    assert flagged(course) == ["bo"], "the override is still known to be for the older hand-in"


def test_adjustments_whose_only_record_is_lost_stop_the_run(course):
    lay_first_releases_folder(course)
    shutil.rmtree(course / "out/.archie")
    for _ in range(2):
        with pytest.raises(grader.InputError, match="give --adjustments again"):
            run(course)
    assert run(write(course, {"out/adjustments.csv": "id,kind\n"})) == {"ada": 8, "bo": 0}


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, lambda at: write(at, {"state.sqlite": "x" * 999})]
)
def test_the_roster_and_adjustments_outlive_the_hidden_state(course, damage):
    marks = run(course, roster=str(course / "roster.csv"), adjustments=str(course / "by-hand.csv"))
    assert marks == {"ada": 8, "bo": 3, "cy": 0}
    damage(course / "out/.archie")
    assert run(course) == marks


def test_the_stored_sample_is_read_after_the_course_has_moved(course):
    write(course, {"out/staff-inputs.json": (SAMPLES / "staff-inputs-1.json").read_bytes()})
    assert run(course) == {"ada": 8, "bo": 3, "cy": 0}
    (course / "by-hand.csv").rename(course / "moved.csv")
    with pytest.raises(grader.InputError, match=r"by-hand\.csv.* is gone"):
        run(course)
    assert (
        run(course, adjustments=course / "moved.csv") == run(course) == {"ada": 8, "bo": 3, "cy": 0}
    )


def test_every_file_of_adjustments_is_read_and_a_clash_is_an_error(course):
    zone = "*,zone,,UTC,\n"
    write(course, {"more.csv": f"{HEADER}{zone}ada,mark,,7,\n"})
    options = "--adjustments", "by-hand.csv", "--adjustments", "more.csv", "--roster", "roster.csv"
    archie("grade", "lab.yaml", "class", "--out", "out", *options, cwd=course, status=0)
    write(course, {"out/adjustments.csv": f"{HEADER}{zone}cy,excused,,,\n"})
    assert run(course) == {"ada": 7, "bo": 3, "cy": None}
    write(course, {"clash.csv": f"{HEADER}ada,mark,,6,\n"})
    with pytest.raises(grader.InputError, match=r"more\.csv: row 3: row 2 of .*clash\.csv has a"):
        run(course, adjustments=[course / "clash.csv"])
    assert run(course) == {"ada": 7, "bo": 3, "cy": None}, "a refused file is not remembered"


def test_a_kept_result_with_a_digit_changed_is_graded_again(course):
    marks = run(course)
    path = course / "out/.archie/state.sqlite"
    assert b'"id":"ada","score":8' in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b'"id":"ada","score":8', b'"id":"ada","score":3'))
    said = []
    assert run(course, say=said.append) == marks and "(1 unchanged" in said[0]


def test_a_kit_whose_bank_has_a_digit_changed_is_refused(tmp_path):
    kit = shutil.copytree(SAMPLES / "kit-1", tmp_path / "kit")
    bank = kit / ".archie/bank.json"
    data = bank.read_bytes()
    at = data.rindex(b"2")
    bank.write_bytes(data[:at] + b"3" + data[at + 1 :])
    with pytest.raises(grader.InputError, match=r"bank\.json: this has been changed"):
        grader.diagnose(kit / "assignment.yaml", kit)


@pytest.mark.parametrize("name", ["grades.csv", "results.json", "bo.html"])
def test_an_output_that_another_program_holds_open_changes_nothing(course, monkeypatch, name):
    run(course)
    before, replace = outputs(course), os.replace

    def replace_as_windows_would(source, target):
        if os.path.basename(target) == name:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_as_windows_would)
    write(course, {"class/ada/lab.py": WRONG, "class/abe/lab.py": RIGHT})
    with pytest.raises(grader.InputError, match=f"{name}: I may not replace this"):
        run(course)
    assert outputs(course) == before
    monkeypatch.undo()
    assert run(course) == {"abe": 8, "ada": 0, "bo": 0}


@pytest.mark.parametrize(
    ("header", "missing"),
    [("id,kind,objective,points", "value"), ("id,kind,part,value", "objective")],
)
def test_a_mark_under_another_title_is_not_dropped(course, header, missing):
    write(course, {"out/adjustments.csv": f"{header}\nbo,mark,doubles,3\n"})
    with pytest.raises(grader.InputError, match=f"row 2: no column is called `{missing}`"):
        run(course)
