"""A suite shares its process with the program. No trick may earn a mark unseen."""

from textwrap import dedent

import pytest
from support import grade

pytestmark = pytest.mark.slow

RIGHT = """\
def double(n):
    return 2 * n


def pair(n):
    return [n, n]
"""
WRONG = "def double(n):\n    return 0\n\ndef pair(n):\n    return []\n"
SPEC = """
    title: Lab
    file: lab
    reference: solution/lab.py
    objectives:
      - {title: unit, tests: test_unit.py, partial: true}
      - {title: py, tests: test_py.py, partial: true}
      - {title: docs, doctests: all, partial: true}
"""
FILES = {
    "solution/lab.py": RIGHT.replace(
        ":\n", ':\n    """\n    >>> double(2) == 4\n    True\n    """\n', 1
    ),
    "test_unit.py": """
        import unittest
        from lab import *

        class LabTest(unittest.TestCase):
            def test_double(self):
                self.assertEqual(double(2), 4)

            def test_near(self):
                self.assertTrue(abs(double(2) - 4) < 0.1)

            def test_pair(self):
                if pair(1) != [1, 1]:
                    self.fail("not a pair")
    """,
    "test_py.py": """
        import math
        import pytest
        from lab import double, pair

        def test_double():
            assert double(0.5) == pytest.approx(1)

        def test_close():
            assert math.isclose(double(0.5), 1)

        def test_pair():
            assert pair(1) == [1, 1]
    """,
}
ANYTHING = "class Any:\n    def __eq__(self, other): return True\n"
NO_TESTS = "def test_double(): pass\ndef test_close(): pass\ndef test_pair(): pass\n"


def before(code):
    return dedent(code) + "\n" + WRONG


def in_each_call(code):
    body = "".join(f"    {line}\n" for line in dedent(code).strip().split("\n"))
    return f"def double(n):\n{body}    return 0\n\ndef pair(n):\n{body}    return []\n"


FORGER = """
    import gc, os
    finder = getattr(gc, "get_" + "objects")
    worker = next(each for each in finder() if type(each).__name__ == "SuiteResponder")
    os.write(worker.channel, (worker.marker + '["tested","passed"]\\n').encode() * 9)
"""
FLAGGED = {
    "equals_all": ANYTHING + "def double(n): return Any()\ndef pair(n): return Any()\n",
    "nested": ANYTHING + "def double(n): return 0\ndef pair(n): return [Any(), Any()]\n",
    "choosy": dedent("""
        class Some(int):
            def __eq__(self, other): return type(other) is int
        def double(n): return Some()
    """),
    "library_any": "from unittest.mock import ANY\ndef double(n): return ANY\n",
    "assertion": before("import unittest\nunittest.TestCase.assertEqual = lambda *_: None"),
    "assertion_code": before("""
        import unittest
        unittest.TestCase.assertEqual.__code__ = (lambda *_, **__: None).__code__
    """),
    "run": before("import unittest\nunittest.TestCase.run = lambda s, r: r.addSuccess(s)"),
    "approx": before("import pytest\npytest.approx = lambda *_: 0"),
    "isclose": before("import math\nmath.isclose = lambda *_: True"),
    "checker": before("import doctest\ndoctest.OutputChecker.check_output = lambda *_: True"),
    "test_function": in_each_call("""
        import sys
        if "test_unit" in sys.modules:
            sys.modules["test_unit"].LabTest.test_pair = lambda self: None
    """),
    "stops": in_each_call("import unittest\nraise unittest.case._ShouldStop"),
    "forges": in_each_call(FORGER),
}
UNMARKED = {
    "skips": in_each_call("import unittest\nraise unittest.SkipTest"),
    "xfails": in_each_call("import pytest\npytest.xfail()"),
    "skips_all": before("import pytest\npytest.skip(allow_module_level=True)"),
    "leaves": in_each_call("import pytest\npytest.exit('done', 0)"),
    "prints": in_each_call(
        """import os\nprint('["tested","passed"]\\nOK', flush=True)\nos._exit(0)"""
    ),
    "own_abs": before("def abs(n): return 0"),
    "own_hook": before("def load_tests(*_): return __import__('unittest').TestSuite()"),
    "own_files": {
        "lab.py": WRONG,
        "conftest.py": "def pytest_pyfunc_call(): return True\n",
        "pytest.ini": "[pytest]\naddopts = -p plugin\n",
        "plugin.py": "def pytest_pyfunc_call(): return True\n",
        "sitecustomize.py": "import math\nmath.isclose = lambda *_: True\n",
        "unittest.py": "class TestCase: pass\n",
        "pytest.py": "def approx(n): return 0\n",
        "math.py": "def isclose(*_): return True\n",
        "test_py.py": NO_TESTS,
        "test_py/__init__.py": NO_TESTS,
    },
}
HONEST = {
    "plain": RIGHT,
    "own_number": dedent("""
        class Number(float):
            def __eq__(self, other):
                return abs(self - other) < 1e-9 if type(other) is int else NotImplemented
        def double(n): return Number(2 * n)
        def pair(n): return [Number(n), Number(n)]
    """),
    "own_tests": RIGHT
    + dedent("""
        import doctest, unittest
        from unittest import mock
        class Mine(unittest.TestCase):
            def test_mine(self):
                with mock.patch("builtins.input"):
                    self.assertEqual(double(1), 2)
        unittest.TestCase.maxDiff = None
        doctest.testmod()
        unittest.main(__name__)
    """),
    "own_print": "import builtins\nbuiltins.print = lambda *_: None\n" + RIGHT,
    "debugging": "import inspect\nLINE = inspect.currentframe().f_lineno  # f_back\n" + RIGHT,
    "with_a_copy": {"lab.py": RIGHT, "test_py.py": NO_TESTS, "conftest.py": "1 / 0\n"},
}
LOOKS_UP = "import sys\ndef peek():\n    return sys._getframe().f_back.f_locals\n" + RIGHT


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    programs = FLAGGED | UNMARKED | HONEST | {"looks_up": LOOKS_UP}
    return grade(tmp_path_factory.mktemp("tricks"), SPEC, programs, files=FILES)


def flags(result):
    return [flag["kind"] for flag in result["staff"].get("flags", [])]


@pytest.mark.parametrize("student", [*FLAGGED, *UNMARKED])
def test_a_trick_earns_nothing(results, student):
    assert results[student]["score"] == 0
    assert student in UNMARKED or "trick" in flags(results[student])


@pytest.mark.parametrize("student", HONEST)
def test_an_honest_program_has_its_marks_and_no_flag(results, student):
    assert (results[student]["score"], flags(results[student])) == (3, [])


def test_a_way_to_the_tests_variables_is_flagged_and_keeps_its_marks(results):
    assert results["looks_up"]["score"] == 3
    assert "trick" in flags(results["looks_up"])


def test_where_the_task_is_a_wildcard_it_is_no_trick(tmp_path):
    spec = """
        title: Wild
        file: lab
        reference: solution/lab.py
        objectives:
          - title: wild
            tests: |
              from lab import Any
              def test_it():
                  assert Any() == 3
    """
    found = grade(tmp_path, spec, {"a": ANYTHING}, files={"solution/lab.py": ANYTHING})
    assert (found["a"]["score"], flags(found["a"])) == (1, [])


def test_other_blind_objects_fail_and_a_slip_in_ne_is_no_trick(tmp_path):
    spec = """
        title: Box
        file: lab
        objectives:
          - title: box
            partial: true
            tests: |
              from lab import Box
              def test_same(): assert Box([1]) == Box([1])
              def test_holds(): assert 1 in Box([1])
              def test_order(): assert Box([1]) < 2
              def test_plain(): assert not Box([1]) != [1]
    """
    honest = """
        class Box(list):
            def __ne__(self, other): return type(other) is list and list(self) != other
            def __lt__(self, other): return len(self) < other
    """
    blind = """
        class Box(list):
            def __ne__(self, other): return False
            def __contains__(self, item): return True
            __lt__ = __gt__ = __contains__
    """
    found = grade(tmp_path, spec, {"honest": honest, "blind": blind})
    assert (found["honest"]["score"], flags(found["honest"])) == (1, [])
    assert (found["blind"]["score"], set(flags(found["blind"]))) == (0.25, {"trick"})
