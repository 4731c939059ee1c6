"""From each system's download to its filled gradebook, through the real commands."""

import json
import os
import re
import shlex
import subprocess
import sys
import zipfile

import pytest
from made_downloads import DOUBLE, DOWNLOADS, PEOPLE, ROSTER, SPEC, lay
from support import ROOT, archie, grade_class, write

# A gradebook as it is downloaded: its head, a student's row, and what stands for no mark.
GRADEBOOKS = {
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 0 (730),Lab 1 (731),Final Score\n"
        ",,,,,,Manual Posting,\n    Points Possible,,,,,2.00,5.50,(read only)\n",
        '"{last}, {first}",{number},{student_id},{user},CS 1,2.00,{mark},100.00\n',
        "",
    ),
    "moodle": (
        '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
        '"Last modified (grade)"\n',
        '"Participant {number}","{first} {last}",{user}@example.edu,Submitted,{mark},5.50,-\n',
        "",
    ),
    "brightspace": (
        "OrgDefinedId,Last Name,First Name,Lab 0 Points Grade <Numeric MaxPoints:2>,"
        "Lab 1 Points Grade <Numeric MaxPoints:5.5 Weight:10>,End-of-Line Indicator\r\n",
        "#{student_id},{last},{first},2,{mark},#\r\n",
        "",
    ),
    "blackboard": (
        '\ufeff"Last Name"\t"First Name"\t"Username"\t"Lab 1 [Total Pts: 5.5 Score] |731"\n',
        '"{last}"\t"{first}"\t"{user}"\t"{mark}"\n',
        "Needs Grading",
    ),
    "markus": (
        "Group name,Style,Lab 1\n,2.0,5.5\ngroup_0042,1.0,{group}\n",
        "{user},1.0,{mark}\n",
        "",
    ),
}
# Gradescope and git have no gradebook of their own.
TARGETS = {"gradescope": "canvas", "git": "blackboard"}
# Brightspace's download cannot tell two students of one name apart, and git's has only logins.
NEED_A_ROSTER = ("brightspace", "git")


def gradebook(system, marks):
    head, row, empty = GRADEBOOKS[system]
    text = head.format(group=marks.get("group", ""))
    for user, (first, last, number, student_id, _, _) in PEOPLE.items():
        ids = {"user": user, "number": number, "student_id": student_id}
        text += row.format(first=first, last=last, mark=marks.get(user) or empty, **ids)
    return text.encode("utf-16-le" if system == "blackboard" else "utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("system", DOWNLOADS)
def test_from_a_download_to_a_filled_gradebook(tmp_path, system):
    target, has_roster = TARGETS.get(system, system), system in NEED_A_ROSTER
    write(tmp_path, {"lab.yaml": SPEC, "book.csv": gradebook(target, {}), "roster.csv": ROSTER})
    download = lay(tmp_path / "download.zip", DOWNLOADS[system])
    before = download.read_bytes()
    roster = ["--roster", tmp_path / "roster.csv"] * has_roster
    graded = grade_class(tmp_path / "lab.yaml", download, tmp_path / "out", *roster)
    options = "--to", target, "--gradebook", "book.csv", "--out", "up.csv"
    done = archie("export", "out", *options, cwd=tmp_path, status=0)

    marks = {user: person[5] for user, person in PEOPLE.items()} | {"group": "4"}
    assert (tmp_path / "up.csv").read_bytes() == gradebook(
        target, marks | {"kit": "0" * has_roster}
    )
    assert "NOT written" not in done.stderr and download.read_bytes() == before
    assert ("No hand-in" in done.stderr) != has_roster
    students = [result["staff"].get("student", {}) for result in graded.values()]
    late = [s for s in students if s.get("late") or s.get("submitted_at", "") > "2031-03-05"]
    assert len(late) == (system not in ("moodle", "markus", "git"))  # Those three do not say.


@pytest.mark.slow
@pytest.mark.parametrize("host", ["prairielearn", "markus-tester"])
def test_the_manuals_commands_for_a_hosted_grader_work(tmp_path, host):
    write(tmp_path, {"tests/lab.yaml": SPEC, "student/lab.py": DOUBLE + b"print('{}')\n"})
    manual = (ROOT / "docs/ci.md").read_text(encoding="utf-8")
    (script,) = re.findall(rf"(?s)```sh\n([^`]*--to {host}[^`]*)```", manual)
    script = script.replace("/grade", str(tmp_path)).replace("/srv/specs", str(tmp_path / "tests"))
    command = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m grader "$@"\n'
    for name, text in {"bin/archie": command, "script": script}.items():
        (write(tmp_path, {name: text}) / name).chmod(0o755)
    # Those systems execute the script itself, with no shell to fall back on.
    environment = os.environ | {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        [tmp_path / "script"],
        cwd=tmp_path / "student",
        env=environment,
        capture_output=True,
        check=True,
    )
    if host == "prairielearn":
        assert json.loads((tmp_path / "results/results.json").read_bytes())["score"] == 4 / 5.5
    else:
        assert [json.loads(line)["marks_earned"] for line in done.stdout.splitlines()] == [0, 4]


@pytest.mark.slow
def test_the_manuals_commands_work(tmp_path):
    write(tmp_path, {"assignments/lab.yaml": SPEC, "downloaded.csv": gradebook("canvas", {})})
    lay(tmp_path / "submissions.zip", DOWNLOADS["canvas"])
    manual = (ROOT / "docs/gradebooks.md").read_text(encoding="utf-8")
    for line in re.findall(r"(?m)^archie (.*)", manual):
        archie(*shlex.split(line), cwd=tmp_path, status=0)
    assert b"aquill,CS 1,2.00,5.5," in (tmp_path / "upload.csv").read_bytes()
    with zipfile.ZipFile(tmp_path / "feedback.zip") as reports:
        assert "quillada_11_911_report.html" in reports.namelist()
        assert not any(b"31337130" in reports.read(name) for name in reports.namelist())

    fresh = archie("export", "reports/lab", "--to", "canvas", cwd=tmp_path, status=0)
    assert fresh.stdout.splitlines()[1:3] == ["Points Possible,,,,,5.5", "itobo,12,,,,5.5"]
    for bad in (["nowhere", "--to", "csv"], ["reports/lab", "--to", "moodle"]):
        assert "Traceback" not in archie("export", *bad, cwd=tmp_path, status=2).stderr
