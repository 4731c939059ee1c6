"""The Gradescope zip, run by its own scripts as root, in a copy of Gradescope's folders."""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
from made_downloads import DOUBLE, RIGHT, SPEC
from support import archie, need, write

from grader.exports.wheel import build_wheel

pytestmark = pytest.mark.slow

# It tries only the files of this test's own folder, and its wrong answer says how that went.
PRYING = """
def double(n):
    reached = []
    for name, mode in {attempts!r}:
        try:
            open({root!r} + "/" + name, mode).close()
            reached.append(name)
        except OSError:
            pass
    return "reached " + (" ".join(reached) or "nothing")

def half(n):
    print(n)
    return 4
"""
ATTEMPTS = [
    ("source/assignment.json", "r"), ("source/assignment.json", "a"), ("run_autograder", "a"),
    ("results/results.json", "r"), ("results/results.json", "a"), ("results/new.json", "w"),
    ("submission_metadata.json", "r"), ("archie/pyvenv.cfg", "a"), ("new", "w"),
]  # fmt: skip


def script(path, root, status=0, **variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("ARCHIE")}
    env = inherited | {"AUTOGRADER_ROOT": str(root), "PIP_COMPILE": "0", **variables}
    done = subprocess.run(path, cwd=root, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def root():
    need(os.name == "posix" and os.geteuid() == 0, "root's authority")
    system_python = ["sh", "-c", "/usr/bin/python3 -c 'import ensurepip'"]
    need(subprocess.run(system_python).returncode == 0, "python3-venv")
    # Not pytest's own folder, which no second user can enter.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        course, root = Path(folder, "course"), Path(folder, "autograder")
        write(course, {"assignments/lab.yaml": SPEC, "reference/lab/lab.py": RIGHT})
        archie("gradescope", "assignments/lab.yaml", cwd=course, status=0)
        with zipfile.ZipFile(course / "autograder.zip") as packed:
            assert packed.getinfo("run_autograder").external_attr >> 16 & 0o111
            packed.extractall(root / "source")
        shutil.rmtree(course)
        shutil.copy(root / "source/run_autograder", root)
        (root / "run_autograder").chmod(0o755)
        script(["bash", root / "source/setup.sh"], root)
        yield root


def hand_in(root, program, **options):
    for name in ("submission", "results"):
        shutil.rmtree(root / name, ignore_errors=True)
    write(root, {"submission/lab.py": program, "submission_metadata.json": "{}"})
    (root / "results").mkdir()
    for name in ("source", "results", "submission_metadata.json"):
        (root / name).chmod(0o777)
    printed = script([root / "run_autograder"], root, **options)
    return json.loads((root / "results/results.json").read_bytes()), printed


@pytest.mark.parametrize("level", ["", "limits"])
def test_it_grades_and_programs_reach_neither_the_spec_nor_the_results(root, level):
    result, printed = hand_in(root, RIGHT, ARCHIE_SANDBOX=level)
    assert result["score"] == 5.5 and ("level: limits" in printed) == bool(level)
    assert hand_in(root, DOUBLE, ARCHIE_SANDBOX=level)[0]["score"] == 4

    prying = PRYING.format(attempts=ATTEMPTS, root=str(root))
    result, _ = hand_in(root, prying, ARCHIE_SANDBOX=level)
    assert result["score"] == 0 and "reached nothing" in result["tests"][0]["output"]
    assert "31337130" not in json.dumps(result)
    assert not [path for path in (root / "archie").glob("cache/**/*") if "bank" in path.name]


def test_the_prying_program_would_see_an_open_file(root):
    prying = PRYING.format(attempts=[("archie/pyvenv.cfg", "r")], root=str(root))
    result, _ = hand_in(root, prying, ARCHIE_SANDBOX="limits")
    assert "reached archie/pyvenv.cfg" in result["tests"][0]["output"]


def test_a_run_that_fails_leaves_no_score(root):
    result, _ = hand_in(root, RIGHT, status=3, ARCHIE_SANDBOX="no such level")
    assert list(result) == ["output"]


def test_an_installed_archie_rebuilds_the_same_wheel(root):
    lister = (
        "import io, zipfile; from grader.exports.wheel import build_wheel\n"
        "print(*zipfile.ZipFile(io.BytesIO(build_wheel()[1])).namelist())"
    )
    names = script([root / "archie/bin/python", "-I", "-c", lister], root).split()
    with zipfile.ZipFile(root / "source" / build_wheel()[0]) as wheel:
        assert names == wheel.namelist() and "grader/reports/templates/student.html" in names
    assert script([root / "archie/bin/archie", "--version"], root).startswith("archie ")
