"""ARCHIE as it arrives: from a built wheel, and from a git URL."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from support import ROOT, archie

import grader

pytestmark = pytest.mark.slow


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_a_new_assignment_is_graded_outside_the_checkout(tmp_path, way):
    clone = tmp_path / "clone"
    shutil.copytree(ROOT / "grader", clone / "grader", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, clone)
    pip = sys.executable, "-m", "pip"
    if way == "wheel":
        run(*pip, "wheel", "--no-deps", ".", cwd=clone)
        [source] = clone.glob("*.whl")
    else:
        git = "git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
        for arguments in (["init"], ["add", "."], ["commit", "-m", "A copy"]):
            run(*git, *arguments, cwd=clone)
        source = f"git+{clone.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    run(*pip, "--python", "env/bin/python", "install", "--no-deps", source, cwd=tmp_path)
    shutil.rmtree(clone)
    # The dependencies are borrowed, which spares downloading them. A .pth's own .pth is not read.
    [packages] = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    command = tmp_path / "env/bin/archie"
    assert run(command, "--version", cwd=tmp_path) == f"archie {grader.__version__}\n"
    run(command, "new", "lab", cwd=tmp_path)
    run(command, "grade", "assignments/lab.yaml", "submissions/lab", cwd=tmp_path)
    rows = (tmp_path / "reports/lab/grades.csv").read_text().splitlines()[1:]
    assert [row.split(",")[:4] for row in rows] == [["s01", "", "2", "2"], ["s02", "", "1", "2"]]


def test_new_never_writes_over_a_file(tmp_path):
    archie("new", "lab", cwd=tmp_path, status=0)
    (tmp_path / "assignments/lab.yaml").write_text("mine")
    assert "there already" in archie("new", "lab", cwd=tmp_path, status=2).stderr
    assert (tmp_path / "assignments/lab.yaml").read_text() == "mine"
    archie("new", "../lab", cwd=tmp_path, status=2)
