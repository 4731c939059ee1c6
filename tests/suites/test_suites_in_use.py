"""Suites with no reference, on other machines, and against programs that only look like tricks."""

import zipfile

import pytest
from support import archie, grade, write

pytestmark = pytest.mark.slow

RIGHT = "def double(n):\n    return 2 * n\n"
TEST = "from lab import double\ndef test_small():\n    assert double(1) == 2\n"
SPEC = """\
title: Lab
file: lab
objectives:
  - {title: doubles, points: 2, partial: true, tests: test_lab.py}
"""


def test_with_no_reference_a_test_that_is_always_skipped_costs_nothing(tmp_path):
    suite = """
        import unittest
        import lab
        class Doubles(unittest.TestCase):
            def test_small(self): self.assertEqual(lab.double(1), 2)
            @unittest.skip("not this year")
            def test_old(self): self.fail()
            @unittest.skipUnless(hasattr(lab, "halve"), "not written")
            def test_halve(self): self.assertEqual(lab.halve(2), 1)
    """
    programs = {"whole": RIGHT + "def halve(n): return n // 2\n", "half": RIGHT}
    results = grade(tmp_path, SPEC, programs, files={"test_lab.py": suite})
    assert {id: result["score"] for id, result in results.items()} == {"whole": 2, "half": 1}


SKIPS = """
    import os, sys, unittest
    import pytest
    import lab
    def test_small(): assert lab.double(1) == 2
    @pytest.mark.skipif(sys.version_info > (3,), reason="old")
    def test_by_a_condition(): assert lab.double(1) == 0
    def test_at_its_end():
        assert lab.double(1) == 2
        pytest.skip("not finished")
    @pytest.mark.slow
    def test_by_a_hook(): assert lab.double(1) == 0
    @pytest.fixture
    def server():
        if "SERVER" not in os.environ: pytest.skip("no server")
    def test_by_a_fixture(server): assert lab.double(1) == 0
    @pytest.mark.parametrize("n", [pytest.param(0, marks=pytest.mark.skip)])
    def test_by_a_case(n): assert lab.double(1) == n
    class TestMarked:
        pytestmark = [pytest.mark.xfail]
        def test_it(self): assert lab.double(1) == 0
    class Unready(unittest.TestCase):
        def setUp(self): self.skipTest("not this year")
        def test_it(self): self.fail()
    def test_if_written():
        if not hasattr(lab, "halve"): pytest.skip("not written")
    def test_if_it_works():
        try: assert lab.halve(2) == 1
        except BaseException: pytest.skip("mend halve first")
    def test_if_listed():
        if "halve" not in dir(lab): pytest.skip("not written")
"""
SKIPPING_HOOK = """
    import pytest
    def pytest_collection_modifyitems(items):
        for item in items:
            if "slow" in item.keywords: item.add_marker(pytest.mark.skip)
"""


def test_with_no_reference_only_a_skip_that_turns_on_the_program_costs_a_mark(tmp_path):
    programs = {"whole": RIGHT + "def halve(n): return n // 2\n", "half": RIGHT}
    files = {"test_lab.py": SKIPS, "conftest.py": SKIPPING_HOOK}
    results = grade(tmp_path, SPEC, programs, files=files)
    assert {id: result["score"] for id, result in results.items()} == {"whole": 2, "half": 0.5}


MARKED_CASES = """
    import pytest
    import lab
    from lab import *
    @pytest.mark.parametrize("n, m", [
        (1, 2),
        pytest.param(2, 5, marks=pytest.mark.xfail),
        pytest.param(3, 7, marks=[pytest.mark.xfail(reason="open", strict=True)]),
        pytest.param(4, 9, marks=pytest.mark.skip),
        pytest.param(5, 10, marks=pytest.mark.xfail(not hasattr(lab, "double"), reason="absent")),
    ])
    def test_double(n, m): assert double(n) == m
"""


def test_with_no_reference_a_case_that_is_marked_to_fail_costs_nothing(tmp_path):
    programs = {"whole": RIGHT, "half": "def double(n): return 2"}
    results = grade(tmp_path, SPEC, programs, files={"test_lab.py": MARKED_CASES})
    assert {id: result["score"] for id, result in results.items()} == {"whole": 2, "half": 1}


def test_a_marked_case_that_the_reference_passes_is_in_the_bank_as_any_other(tmp_path):
    files = {"test_lab.py": MARKED_CASES.replace("(2, 5,", "(2, 4,"), "ref.py": RIGHT}
    grade(tmp_path, SPEC + "reference: ref.py", {"whole": RIGHT}, files=files)
    bank = (tmp_path / "out/bank.json").read_text()
    assert '"name":"test_double[2-4]"' in bank and "set_aside" not in bank


def test_with_no_reference_a_package_that_one_test_lacks_stops_the_run(tmp_path):
    files = {"test_lab.py": TEST + "    import not_installed\n", "class/ada/lab.py": RIGHT}
    write(tmp_path, {"lab.yaml": SPEC, **files})
    told = archie("grade", "lab.yaml", "class", "--out", "out", cwd=tmp_path, status=3).stderr
    assert "`not_installed`, which is not installed" in told


def test_other_machines_install_what_their_suites_import(tmp_path):
    spec = SPEC + "  - {title: more, hidden_tests: test_more.py}\n"
    files = {"test_lab.py": "import yaml\n" + TEST, "test_more.py": "import click\n" + TEST}
    write(tmp_path, {"lab.yaml": spec, **files})
    archie("gradescope", "lab.yaml", cwd=tmp_path, status=0)
    with zipfile.ZipFile(tmp_path / "autograder.zip") as packed:
        assert packed.read("requirements.txt").split() == [b"PyYAML", b"click"]
    archie("kit", "lab.yaml", "--out", "kit", cwd=tmp_path, status=0)
    assert (tmp_path / "kit/.archie/requirements.txt").read_text().split()[1:] == ["PyYAML"]


def test_a_kit_does_not_pass_what_it_checks_only_in_another_language(tmp_path):
    spec = """
        title: Lab
        file: lab
        languages: [python, rust]
        objectives:
          - title: doubles
            hidden_tests: {python: test_lab.py}
            tests: {rust: "#[test] fn small() { assert_eq!(double(1), 2); }"}
    """
    write(tmp_path, {"lab.yaml": spec, "test_lab.py": TEST})
    archie("kit", "lab.yaml", "--out", "kit", cwd=tmp_path, status=0)
    write(tmp_path / "kit", {"lab.py": "def double(n): return 0\n"})
    shown = archie("diagnose", "lab.py", cwd=tmp_path / "kit").stdout
    assert "doubles" in shown
    assert "Met: doubles" not in shown


def test_a_loose_equality_and_a_method_named_as_the_collectors_are_no_tricks(tmp_path):
    suite = "from lab import Room\ndef test_same(): assert Room(1) == Room(1)\n"
    room = "class Room:\n    def __init__(self, size): self.size = size\n"
    equality = room + "    def __eq__(self, other): return "
    programs = {
        "loose": equality + "not isinstance(other, Room) or self.size == other.size\n",
        "game": equality + "self.size == other.size\ndef look(room): room.get_objects()\n",
        "blind": equality + "True\n",
        "searching": equality + "self.size == other.size\nimport gc\ngc.get_objects()\n",
    }
    results = grade(tmp_path, SPEC, programs, files={"test_lab.py": suite})
    flagged = {id for id, result in results.items() if result["staff"].get("flags")}
    assert flagged == {"blind", "searching"}
