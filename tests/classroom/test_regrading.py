"""Running `grade` again into the same folder."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest
from support import archie, by_id, grade, write

from grader.classroom.state import State
from grader.reports.student import student_page
from grader.storage.formats import read_results

SPEC = """
    title: Doubling
    file: lab
    objectives:
      - title: Small
        examples: |
          double(2) == 4
      - title: Large
        examples: |
          double(50) == 100
"""
RIGHT, SQUARES = "def double(n): return n + n", "def double(n): return n * n"


def again(folder, *options, status=0):
    paths = folder / "lab.yaml", folder / "class"
    return archie("grade", *paths, "--out", folder / "out", *options, status=status)


def outputs(folder):
    out = folder / "out"
    files = (path for path in out.rglob("*") if path.is_file() and ".archie" not in path.parts)
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def graded(tmp_path):
    grade(tmp_path, SPEC, {"ada": RIGHT, "bo": SQUARES, "cy": SQUARES})
    return tmp_path


@pytest.mark.slow
def test_only_what_changed_is_graded_and_moves_are_named(graded):
    before = outputs(graded)
    said = again(graded).stdout
    assert "(3 unchanged" in said and "No mark moved." in said
    assert outputs(graded) == before

    write(graded, {"class/bo/lab.py": RIGHT, "lab.yaml": "\n    hint: Add.\n" + SPEC})
    said = again(graded).stdout
    assert "(2 unchanged" in said and "1 mark moved:\n  bo: 1 -> 2\n" in said
    assert b"Add." in outputs(graded)["students/cy.html"]
    assert "unchanged" not in again(graded, "--afresh").stdout


def test_nothing_stale_survives_and_nothing_foreign_goes(graded):
    write(graded, {"out/notes.txt": "mine", "out/students/mine.html": "mine"})
    write(graded, {"lab.yaml": SPEC.replace("Large", "Odd").replace("50) == 100", "3) == 9")})
    (graded / "class/cy/lab.py").unlink()
    (graded / "class/cy").rmdir()
    said = again(graded).stdout
    assert "ada: 2 -> 1" in said and "cy: no longer in the class" in said
    files = outputs(graded)
    assert sorted(files) == [
        "bank.json", "grades.csv", "index.html", "notes.txt", "results.json",
        "students/ada.html", "students/bo.html", "students/mine.html",
    ]  # fmt: skip
    assert not any(b"double(50)" in data for data in files.values())
    assert json.loads(files["results.json"])["bank"] == json.loads(files["bank.json"])["hash"]


@pytest.mark.parametrize("name", ["index.html", "students/ada.html"])
def test_a_file_of_the_instructors_is_never_replaced(tmp_path, name):
    write(tmp_path, {"lab.yaml": SPEC, "class/ada/lab.py": RIGHT, f"out/{name}": "mine"})
    assert "in the way" in again(tmp_path, status=2).stderr
    assert outputs(tmp_path) == {name: b"mine"}


def test_reports_do_not_go_among_the_hand_ins(graded):
    done = archie("grade", "lab.yaml", "class", "--out", "class/reports", cwd=graded, status=2)
    assert "outside class" in done.stderr
    assert not (graded / "class/reports").exists()


@pytest.mark.slow
def test_two_runs_do_not_share_a_folder(graded):
    holder = State(graded / "out")
    assert "another run is writing here" in again(graded, status=2).stderr
    holder.close()
    again(graded)


def test_a_damaged_state_costs_only_a_regrade(graded):
    before = outputs(graded)
    (graded / "out/.archie/state.sqlite").write_bytes(b"not a database" * 100)
    assert "unchanged" not in again(graded).stdout
    assert outputs(graded) == before


@pytest.mark.slow
def test_a_failed_write_leaves_the_last_outputs_whole(graded):
    before = outputs(graded)
    write(graded, {"class/bo/lab.py": RIGHT})
    # Writing the class page fails as it would on a full disk, after every student's is drafted.
    script = """
import errno, sys
from grader import cli
from grader.reports import classroom
def full(results): raise OSError(errno.ENOSPC, "No space left on device")
classroom.class_page = full
cli.main()
"""
    command = [sys.executable, "-c", script, "grade", "lab.yaml", "class", "--out", "out"]
    done = subprocess.run(command, cwd=graded, capture_output=True, text=True)
    assert (
        done.returncode == 3 and "No space left" in done.stderr and "Traceback" not in done.stderr
    )
    assert outputs(graded) == before
    said = again(graded).stdout
    assert "(3 unchanged" in said and "bo: 1 -> 2" in said


@pytest.mark.slow
def test_a_class_killed_at_random_moments_ends_with_the_same_marks(tmp_path):
    programs = {f"s{n:02}": f"def double(n): return n * {n % 3} + {n % 2}" for n in range(40)}
    started = time.monotonic()
    unbroken = grade(tmp_path, SPEC, programs)
    whole_run = time.monotonic() - started
    command = [sys.executable, "-m", "grader", "grade", "lab.yaml", "class", "--out", "out"]
    moments = random.Random(0)
    for attempt in range(10):
        run = subprocess.Popen([*command, "--afresh"], cwd=tmp_path, stdout=subprocess.DEVNULL)
        time.sleep(moments.uniform(0.25, 1) * whole_run)
        os.kill(run.pid, signal.SIGKILL if attempt % 3 else signal.SIGINT)
        run.wait()
        files = outputs(tmp_path)
        assert by_id(json.loads(files["results.json"])) == unbroken
        assert all(data.rstrip().endswith(b"</html>") for n, data in files.items() if "html" in n)
        again(tmp_path)
        assert by_id(json.loads(outputs(tmp_path)["results.json"])) == unbroken


def test_each_page_is_its_own_students_though_their_results_are_alike(tmp_path):
    grade(tmp_path, SPEC, {"ada": SQUARES, "b&o": SQUARES, "cy": RIGHT})
    results = read_results(tmp_path / "out")
    for result in results.submissions:
        page = (tmp_path / f"out/students/{result.id}.html").read_text()
        assert page == student_page(results.mission, result.view(), is_final=True)
