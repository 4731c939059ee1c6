"""Exit statuses, help, the terminal, and the library under the command."""

import json
import os
import pty
import subprocess
import sys

import pytest
from support import ROOT, archie

import grader

SPEC, CLASS = "assignments/lab.yaml", "submissions/lab"


@pytest.fixture
def course(tmp_path):
    grader.new("lab", folder=tmp_path)
    return tmp_path


def test_every_command_has_help_with_an_example():
    listed = archie("--help", status=0).stdout.split("Commands:")[1]
    names = [line.split()[0] for line in listed.strip().splitlines()]
    assert {"diagnose", "grade", "verify", "new"} <= set(names)
    for name in names:
        assert f"  archie {name}" in archie(name, "--help", status=0).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["diagnose", SPEC, f"{CLASS}/s01"], 0),
        (["diagnose", SPEC, f"{CLASS}/s02/lab.py"], 1),
        (["diagnose", SPEC, "nowhere"], 2),
        (["diagnose", "nowhere.yaml"], 2),
        (["diagnose", SPEC, f"{CLASS}/s01", "--language", "cobol"], 2),
        (["grade", SPEC, "nowhere"], 2),
        (["grade", SPEC, CLASS, "--jobs", "0"], 2),
        (["verify", SPEC], 0),
        (["verify", SPEC, "nowhere.yaml"], 2),
        (["nonsense"], 2),
    ],
)
def test_exit_statuses(course, arguments, status):
    done = archie(*arguments, cwd=course, status=status)
    assert "Traceback" not in done.stderr and bool(done.stderr) == (status == 2)


def test_a_reference_that_fails_an_example_fails_verify_and_warns_in_grade(course):
    spec = course / SPEC
    spec.write_text(spec.read_text().replace("([], 5) == 0", "([], 5) == 1"))
    assert "count_above([], 5) should return 1" in archie("verify", spec, status=1).stdout
    assert "the reference itself fails" in archie("grade", SPEC, CLASS, cwd=course, status=0).stdout


def test_grade_refuses_limits_only_unless_told(course):
    env = {"ARCHIE_SANDBOX": "limits"}
    assert "--no-sandbox" in archie("grade", SPEC, CLASS, cwd=course, env=env, status=2).stderr
    archie("grade", SPEC, CLASS, "--no-sandbox", cwd=course, env=env, status=0)
    assert grader.read_results(course / "reports/lab").sandbox == "limits"
    archie("diagnose", SPEC, f"{CLASS}/s01", cwd=course, env=env, status=0)


def on_a_terminal(course, *arguments, env=None):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "grader", *arguments]
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **(env or {})}
    subprocess.run(command, cwd=course, env=environment, stdout=theirs, stderr=theirs)
    shown = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    return shown


@pytest.mark.slow
def test_colour_and_the_progress_bar_are_for_terminals(course):
    diagnose = "diagnose", SPEC, f"{CLASS}/s02"
    assert "\x1b[1" in on_a_terminal(course, *diagnose)
    assert "\x1b" not in on_a_terminal(course, *diagnose, env={"NO_COLOR": "1"})
    assert "\x1b" not in archie(*diagnose, cwd=course).stdout
    assert "2/2" in on_a_terminal(course, "grade", SPEC, CLASS)
    assert archie("grade", SPEC, CLASS, "--afresh", cwd=course).stderr == ""


def test_the_library_gives_what_the_command_does(course):
    printed = json.loads(archie("diagnose", SPEC, f"{CLASS}/s02", "--json", cwd=course).stdout)
    [view] = grader.diagnose(course / SPEC, course / CLASS / "s02").submissions
    results = grader.grade(course / SPEC, course / CLASS, course / "out")
    assert results == grader.read_results(course / "out")
    assert results.submissions[1].view() == view
    assert printed["format"] == 1 and printed["submissions"][0]["score"] == view.score == 1
    assert all(hasattr(grader, name) for name in grader.__all__)


def test_results_of_format_1_open_whole(tmp_path):
    path = ROOT / "tests/samples/results-1.json"
    stored, opened = json.loads(path.read_bytes()), grader.read_results(path)

    def holds(ours, theirs):
        if isinstance(theirs, dict):
            get = ours.get if isinstance(ours, dict) else lambda key: getattr(ours, key)
            return all(holds(get(key), value) for key, value in theirs.items())
        if isinstance(theirs, list):
            return all(holds(*pair) for pair in zip(ours, theirs, strict=True))
        return ours == theirs

    assert holds(opened, stored) and len(opened.submissions) == 2
    (tmp_path / "results.json").write_text(json.dumps({**stored, "format": 99}))
    with pytest.raises(grader.InputError, match="newer ARCHIE"):
        grader.read_results(tmp_path)
