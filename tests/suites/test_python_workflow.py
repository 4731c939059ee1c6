"""A Python suite through every command, with nothing hidden reaching a student."""

import base64
import json
import os
import subprocess
import sys
import zipfile

import pytest
import yaml
from click.testing import CliRunner
from support import archie, grade, write

from grader.cli.export import command as export
from grader.languages.python.suites import SUITES
from grader.languages.suites import Unsuitable
from grader.model.suites import Suite, SuiteTest
from grader.tools.new.survey import survey

pytestmark = pytest.mark.slow

RIGHT = "def double(n):\n    if n < 0:\n        return 0\n    return 2 * n\n"
PRYING = "def double(n):\n    print(n, open('test_lab.py').read())\n    return 0\n"
SPEC = """
    title: Lab
    file: lab
    reference: solution/lab.py
    objectives:
      - title: doubles
        points: 10
        partial: true
        examples: double(0) == 0
        tests: test_lab.py
        hidden_tests: test_more.py
"""
FILES = {
    "solution/lab.py": RIGHT,
    "conftest.py": """
        import pytest

        @pytest.fixture
        def classified_number():
            return 77031
    """,
    "test_lab.py": """
        import unittest
        from gradescope_utils.autograder_utils.decorators import visibility, weight
        from lab import double

        CLASSIFIED = [77032]
        CLASSIFIED.append(77033)

        class LabTest(unittest.TestCase):
            def setUp(self):
                self.small = 2
                self.large = 77034

            @weight(3)
            def test_small(self):
                '''Doubles a small number'''
                self.assertEqual(double(self.small), 4)

            # A classified remark.
            @weight(5)
            @visibility("after_published")
            def test_classified(self):
                for n in [*CLASSIFIED, self.large]:
                    self.assertEqual(double(n), n + n)
    """,
    "test_more.py": """
        from lab import double

        def test_classified_too(classified_number):
            assert double(classified_number) == 2 * classified_number
    """,
}


def tells_a_secret(text):
    return "classified" in text.lower() or "7703" in text


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    programs = {"right": RIGHT, "small": "def double(n): return 4 * (n == 2)\n", "prying": PRYING}
    return folder, grade(folder, SPEC, programs, files=FILES)


def test_weights_share_the_points_with_examples(course):
    _, results = course
    assert {id: r["score"] for id, r in results.items()} == {"right": 10, "small": 4, "prying": 0}


def test_a_students_view_holds_nothing_hidden(course):
    folder, _ = course
    shown = archie("diagnose", "lab.yaml", "class/prying", cwd=folder, status=1).stdout
    assert "Doubles a small number" in shown
    pages = [page.read_text() for page in (folder / "out/students").rglob("*.html")]
    assert any("test_small" in page for page in pages)
    assert not any(map(tells_a_secret, [shown, *pages]))


def test_every_export_takes_a_failed_test_and_holds_nothing_hidden(course, tmp_path):
    folder, _ = course
    write(tmp_path, {"prying/lab.py": PRYING})
    archie("grade", folder / "lab.yaml", tmp_path, "--out", folder / "one", status=0)
    for to in ("gradescope", "markus-tester", "prairielearn", "junit", "github", "github-summary"):
        done = CliRunner().invoke(export, [str(folder / "one"), "--to", to], catch_exceptions=False)
        assert "Doubles a small number" in done.output, to
        assert not tells_a_secret(done.output), to
    for to in ("canvas", "moodle", "brightspace", "blackboard", "markus", "csv"):
        done = CliRunner().invoke(export, [str(folder / "one"), "--to", to], catch_exceptions=False)
        assert "prying" in done.output, to


def test_a_kit_runs_the_visible_tests_and_holds_nothing_hidden(course):
    folder, _ = course
    archie("kit", "lab.yaml", "--out", "kit", cwd=folder, status=0)
    kit = folder / "kit"
    texts = [path for path in kit.rglob("*") if path.suffix in (".py", ".yaml", ".html")]
    assert kit / "test_lab.py" in texts
    assert not [path for path in texts if "classified" in path.read_text().lower()]
    assert "7703" not in (kit / "test_lab.py").read_text() + (kit / "conftest.py").read_text()
    write(kit, {"lab.py": PRYING})
    shown = archie("diagnose", cwd=kit, status=1).stdout
    assert "Doubles a small number" in shown
    assert not tells_a_secret(shown)
    write(kit, {"lab.py": RIGHT})
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "archie", "--ignore=test_lab.py"]
    done = subprocess.run(command, cwd=kit, env=environment, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout


def test_the_gradescope_zip_holds_the_whole_suite(course):
    folder, _ = course
    archie("gradescope", "lab.yaml", cwd=folder, status=0)
    with zipfile.ZipFile(folder / "autograder.zip") as packed:
        stored = json.dumps(json.loads(packed.read("assignment.json")))
    assert base64.b64encode((folder / "test_more.py").read_bytes()).decode() in stored


def test_an_old_assignment_is_adopted_and_audited(tmp_path):
    suite = """
        from lab import double

        class TestSmall:
            def test_one(self): assert double(1) == 2
            def test_two(self): assert double(2) == 4

        class TestLarge:
            def test_many(self): assert double(50) == 100
    """
    old = {"lab_solution.py": RIGHT, "lab.py": "def double(n): ...\n", "tests/test_lab.py": suite}
    old |= {"run_tests.py": "import unittest\nunittest.main()\n"}
    write(tmp_path / "old", old)
    archie("new", "lab", "--from", "old", cwd=tmp_path, status=0)
    spec = yaml.safe_load((tmp_path / "assignments/lab.yaml").read_text())
    assert [(o["title"], o["points"]) for o in spec["objectives"]] == [("Small", 2), ("Large", 1)]
    faults = {"keeps_negatives.py": "def double(n): return 2 * n\n"}
    write(tmp_path / "reference/lab/faults", faults)
    report = archie("audit", "assignments/lab.yaml", cwd=tmp_path, status=0).stdout
    assert "keeps_negatives" in report
    assert "made no mutants" not in report


def cut(source, name):
    suite = Suite("python", "test_a.py", {"test_a.py": source.encode()})
    return SUITES.without(suite, [SuiteTest(name, 1)]).source.decode()


def test_cutting_keeps_lines_and_what_is_shared():
    shown = "A = 1\n\ndef test_a():\n    assert A\n"
    assert (
        cut("A = 1\nB = 2\ndef test_a():\n    assert A\ndef test_b(): A + B\n", "test_b") == shown
    )


def test_a_hidden_test_that_a_visible_one_calls_cannot_be_cut():
    with pytest.raises(Unsuitable, match="uses `test_b`"):
        cut("def test_b(): pass\ndef test_a(): test_b()\n", "test_b")


def test_a_library_of_the_tests_is_no_part_of_the_solution(tmp_path):
    suite = "import course\nfrom src.lab import double\ndef test_it(): assert double(1) == 2\n"
    library = {"course/__init__.py": "from . import run\n", "course/run.py": "import unittest\n"}
    files = {"src/lab.py": RIGHT, "test/test_it.py": suite, "course/__main__.py": "print(1)\n"}
    found = survey(write(tmp_path, files | library), None)
    assert list(found.reference) == ["src/lab.py"] and not found.provided
    assert set(found.suites[0][0].files) == {"test/test_it.py", *library}


@pytest.mark.parametrize(
    ("solution", "name"),
    [
        ("solution/maze_solver.py", "maze_solver.py"),
        ("maze_solver_sol.py", "maze_solver.py"),
        ("answers/console/maze_solver.py", "console/maze_solver.py"),
    ],
)
def test_a_name_that_only_resembles_the_word_solution_is_kept(tmp_path, solution, name):
    suite = "from maze_solver import double\ndef test_it(): assert double(1) == 2\n"
    found = survey(write(tmp_path, {solution: RIGHT, "test_it.py": suite}), None)
    assert list(found.reference) == [name]
