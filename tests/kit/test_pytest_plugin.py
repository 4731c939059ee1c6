"""The real pytest, in a kit, over specs, and in a project that knows nothing of ARCHIE."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support import archie, write

import grader

SPEC = """
    title: Lab
    objectives:
      - title: Doubles
        examples: [double(2) == 4]
      - title: Halves
        examples: [half(4) == 2]
      - title: Secret
        hidden: [double(3) == 6]
      - title: Triples
        bonus: true
        examples: [triple(1) == 3]
"""
RIGHT = "def double(n): return n * 2\ndef half(n): return n // 2\n"


def run_pytest(folder, *arguments, status, **environment):
    """With ARCHIE's plugin alone, since the others that are installed are slow to load."""
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "archie", "--junitxml=out.xml", *arguments],
        cwd=folder,
        env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **environment},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == status, done.stdout + done.stderr
    cases = ElementTree.parse(folder / "out.xml").iter("testcase")
    return {case.get("name"): case[0].tag if len(case) else "passed" for case in cases}, done.stdout


@pytest.fixture
def kit(tmp_path):
    grader.make_kit(write(tmp_path, {"lab.yaml": SPEC}) / "lab.yaml", tmp_path / "kit")
    return tmp_path / "kit"


@pytest.mark.slow
def test_a_kit_has_a_test_for_each_objective_with_the_verdict_of_diagnose(kit):
    write(kit, {"lab.py": RIGHT.replace("n // 2", "'##[error]x'")})
    archie("diagnose", cwd=kit, status=1)
    found, output = run_pytest(kit, status=1, GITHUB_ACTIONS="true")
    skipped = {"secret": "skipped", "triples": "skipped"}
    assert found == {"doubles": "passed", "halves": "failure"} | skipped
    assert "half(4) should return 2" in output and "##[" not in output and ".py:" not in output

    write(kit, {"lab.py": RIGHT})
    assert run_pytest(kit, "--lf", status=0)[0] == {"halves": "passed"}
    assert run_pytest(kit, "-k", "doubles", status=0)[0] == {"doubles": "passed"}
    # As an editor's panel asks for them.
    found, _ = run_pytest(kit, "assignment.yaml::halves", "assignment.yaml::triples", status=0)
    assert found == {"halves": "passed", "triples": "skipped"}
    archie("diagnose", cwd=kit, status=0)


@pytest.mark.slow
def test_trouble_with_the_kit_is_an_error_in_a_few_words(kit):
    found, output = run_pytest(kit, "--archie-language", "rust", status=1)
    assert set(found.values()) == {"error"} and "not set in rust" in output
    write(kit, {"assignment.yaml": "title: Mine"})
    _, output = run_pytest(kit, status=2)
    assert "changed since the kit was made" in output and ".py" not in output


@pytest.mark.slow
def test_an_instructor_verifies_references(tmp_path):
    files = {"assignments/lab.yaml": SPEC, "assignments/bare.yaml": SPEC, "other.yaml": "a: 1"}
    write(tmp_path, files | {"reference/lab/lab.py": RIGHT.replace("n * 2", "n + 2")})
    found, output = run_pytest(tmp_path, "assignments/lab.yaml", status=1)
    failed = {"secret[python]": "failure", "triples[python]": "failure"}
    assert found == {"doubles[python]": "passed", "halves[python]": "passed"} | failed
    assert "double(3) should return 6" in output
    _, output = run_pytest(tmp_path, "--archie", status=1)
    assert "2 failed, 2 passed, 4 errors" in output and "no reference to verify" in output


def test_elsewhere_it_collects_nothing_and_imports_nothing_heavy(tmp_path):
    test = """
        import sys
        def test_light():
            ours = {name for name in sys.modules if name.startswith("grader")}
            assert ours == {"grader", "grader.version", "grader.pytest_plugin"}
            assert not {"yaml", "msgspec", "click", "jinja2"} & sys.modules.keys()
    """
    write(tmp_path, {"test_it.py": test, "assignment.yaml": SPEC, "ci.yml": b"\xff: ["})
    assert run_pytest(tmp_path, status=0)[0] == {"test_light": "passed"}
