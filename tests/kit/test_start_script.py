"""The one script that students run. tests/portable runs it with nothing set up for it."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from support import grade, outcomes, write

import grader

pytestmark = pytest.mark.slow

SPEC = "{title: Lab, file: lab, objectives: [{title: doubles, examples: ['double(2) == 4']}]}"
RIGHT = "def double(n): return 2 * n"
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "PIP_COMPILE": "0"}
BORROWING = OFFLINE | {"PIP_NO_DEPS": "1", "PIP_IGNORE_INSTALLED": "1"}


@pytest.fixture
def kit(tmp_path):
    write(tmp_path, {"lab.yaml": SPEC})
    grader.make_kit(tmp_path / "lab.yaml", tmp_path / "my kit")
    return tmp_path / "my kit"


def borrow_packages(kit):
    """This spares downloading them."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], cwd=kit, check=True)
    [packages] = kit.glob(".venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))


def start(kit, *arguments, env=BORROWING):
    command = [sys.executable, kit / "start-archie.py", *arguments]
    return subprocess.run(command, cwd="/", env=os.environ | env, capture_output=True, text=True)


def test_it_sets_up_once_and_no_file_of_the_students_gets_in_its_way(kit):
    borrow_packages(kit)
    shadows = {f"{name}.py": "1 / 0" for name in ("signal", "random", "pip", "grader")}
    write(kit, {"lab.py": RIGHT, **shadows})
    first = start(kit, "diagnose")
    assert (first.returncode, "Setting up" in first.stderr) == (0, True), first.stderr
    moved = kit.rename(kit.with_name("moved"))
    write(moved, {"lab.py": "def double(n): return n"})
    second = start(moved, "diagnose")
    assert (second.returncode, second.stderr) == (1, "")
    assert "should return 4" in second.stdout


def test_an_install_that_failed_is_tried_again(kit):
    borrow_packages(kit)
    write(kit, {".archie/requirements.txt": "./.archie/absent-1-py3-none-any.whl"})
    for _ in range(2):
        done = start(kit, "diagnose")
        assert done.returncode == 2 and "help: this step needs a network" in done.stderr


def test_without_its_kit_it_says_to_unzip(kit):
    shutil.rmtree(kit / ".archie")
    done = start(kit)
    assert done.returncode == 2 and "unzip the whole kit" in done.stderr
    assert not (kit / ".venv").exists()


def test_handed_in_it_is_not_taken_for_the_students_work(kit, tmp_path):
    hand_in = {"mine.py": RIGHT, "start-archie.py": (kit / "start-archie.py").read_bytes()}
    results = grade(tmp_path, SPEC, {"with": hand_in, "without": {"mine.py": RIGHT}})
    assert outcomes(results["with"]) == outcomes(results["without"])
    assert "start-archie" not in str(results["with"])
