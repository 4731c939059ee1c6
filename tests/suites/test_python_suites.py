"""Python suites on their real frameworks: verdicts, accidents, and how a failure reads."""

import os
import re
import subprocess
import sys

import pytest
from support import archie, grade, write

pytestmark = pytest.mark.slow

RIGHT = """\
def add(a, b):
    return a + b


def half(n):
    if n % 2:
        raise ValueError("odd")
    return n // 2


def greet():
    print("Hello,", input("Name: "))
"""
SPEC = """
    title: Lab
    file: lab
    reference: solution/lab.py
    limits: {seconds: 0.3}
    objectives:
      - {title: unit, tests: test_unit.py, partial: true}
      - {title: py, tests: tests/test_py.py, partial: true}
"""
UNITTEST = """
    import sys
    import unittest
    from unittest import mock

    from lab import add, greet, half


    class AddTest(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            cls.pairs = [(0, 0), (2, 2), (1, 3)]

        def test_two_numbers(self):
            self.assertEqual(5, add(2, 3), "count on your fingers")

        def test_pairs(self):
            for a, b in self.pairs:
                with self.subTest(a=a):
                    self.assertEqual(add(a, b), a + b)


    class HalfTest(unittest.TestCase):
        def test_even(self):
            self.assertTrue(half(4) == 2)

        def test_odd(self):
            with self.assertRaises(Exception):
                half(3)

        @unittest.skip("next year")
        def test_later(self):
            self.fail()


    class GreetTest(unittest.TestCase):
        @mock.patch("builtins.input", return_value="Ada")
        def test_name(self, _):
            greet()
            self.assertIn("Hello, Ada", sys.stdout.getvalue())
"""
PYTEST = """
    import io

    import pytest
    from checking import is_near

    from lab import add, greet, half


    @pytest.mark.parametrize("a, b, total", [(2, 2, 4), (1, 3, 4)])
    def test_add(a, b, total):
        assert add(a, b) == total


    @pytest.mark.parametrize("function", [add, half])
    def test_exists(function):
        assert callable(function)


    class TestHalf:
        def test_even(self, even):
            is_near(half(even), 4)

        def test_odd(self):
            with pytest.raises(ValueError, match="odd"):
                half(3)


    def test_greet(monkeypatch, capsys, tmp_path):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.stdin", io.StringIO("Ada\\n"))
        greet()
        assert capsys.readouterr().out == "Name: Hello, Ada\\n"
"""
FILES = {
    "solution/lab.py": RIGHT,
    "test_unit.py": UNITTEST,
    "tests/test_py.py": PYTEST,
    "tests/conftest.py": "import pytest\n@pytest.fixture\ndef even():\n    return 8\n",
    "tests/checking.py": "def is_near(got, wanted):\n    assert abs(got - wanted) < 0.1\n",
}
USERS_OF_HALF = {"HalfTest::test_even", "HalfTest::test_odd"}
USERS_OF_HALF |= {"TestHalf::test_even", "TestHalf::test_odd"}


def in_half(line):
    return RIGHT.replace("    return n // 2", f"    {line}")


PROGRAMS = {
    "right": RIGHT,
    "multiplies": RIGHT.replace("return a + b", "print('adding')\n    return a * b"),
    "raises": in_half("return [][n]"),
    "lenient": RIGHT.replace('raise ValueError("odd")', "pass"),
    "loops": in_half("while True: pass"),
    "dies": in_half("import os; os._exit(0)"),
    "exits": in_half("exit()"),
    "interrupts": in_half("raise KeyboardInterrupt"),
    "stray": f"name = input()\nwhile True: pass\nexit()\n{RIGHT}",
    "misspelt": RIGHT.replace("def half", "def halff"),
    "broken": RIGHT + "def (",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return grade(tmp_path_factory.mktemp("suites"), SPEC, PROGRAMS, files=FILES)


def failures(result):
    return {f["test"]: f for o in result["objectives"].values() for f in o["failures"]}


@pytest.mark.parametrize("student", ["right", "multiplies", "raises", "lenient"])
def test_each_verdict_is_that_of_pytest_itself(results, student, tmp_path):
    write(tmp_path, FILES | {"lab.py": PROGRAMS[student]})
    command = [sys.executable, "-m", "pytest", "-q", "--capture=sys", "--tb=no", "-rf"]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    own = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True, env=environment)
    failed = set(re.findall(r"(?m)^(?:SUB)?FAILED.*?\.py::(\S+)", own.stdout))
    assert bool(failed) == (student != "right"), own.stdout
    assert set(failures(results[student])) == failed
    assert not results[student]["staff"].get("flags")


@pytest.mark.parametrize("student", ["loops", "dies", "exits", "interrupts"])
def test_an_accident_costs_one_test(results, student):
    assert set(failures(results[student])) == {"HalfTest::test_even", "TestHalf::test_even"}
    assert not results[student]["staff"].get("flags")


def test_stray_statements_cost_nothing(results):
    assert all(objective["met"] for objective in results["stray"]["objectives"].values())
    assert results["stray"]["warnings"]


def test_a_missing_function_costs_only_its_tests_and_meets_no_raises(results):
    found = failures(results["misspelt"])
    assert set(found) == USERS_OF_HALF | {"test_exists[half]"}
    assert "I could not find half in lab.py" in found["HalfTest::test_odd"]["message"]


def test_a_file_that_does_not_compile_is_told_so(results):
    [failure] = results["broken"]["objectives"]["unit"]["failures"]
    assert "does not compile" in failure["message"]


def test_a_failure_reads_like_an_example(results):
    found = failures(results["multiplies"])
    failure = found["AddTest::test_two_numbers"]
    assert failure["message"] == "The test “two numbers” expected 5, but got 6."
    assert (failure["error"], failure["printed"]) == ("count on your fingers", "adding\n")
    assert failure["call"] == "python -m unittest -b test_unit.AddTest.test_two_numbers"
    assert failure["test_source"]["marked_line"] == 14
    assert found["AddTest::test_pairs"]["error"] == "In the case (a=1):"
    case = found["test_add[1-3-4]"]
    assert (case["expected"], case["actual"]) == ("4", "3")
    assert case["call"] == 'python -m pytest "tests/test_py.py::test_add[1-3-4]"'


def test_an_error_shows_the_students_line_and_no_framework(results):
    for failure in failures(results["raises"]).values():
        assert failure["error"] == "IndexError: list index out of range"
        assert (failure["source"]["file"], failure["source"]["line"]) == ("lab.py", 8)


def test_a_suite_that_imports_under_its_own_patches_has_its_runners_verdict(tmp_path):
    suite = """
        import importlib, sys, unittest
        from unittest.mock import patch

        class ScriptTest(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                with patch("builtins.input", return_value="1"):
                    cls.module = importlib.import_module("src.twice")

            def test_doubles(self):
                with patch("builtins.input", return_value="21"):
                    importlib.reload(self.module)
                self.assertEqual(sys.stdout.getvalue().split()[-1], "42")
    """
    spec = "title: T\nfile: src/twice\nobjectives:\n  - {title: t, tests: test/test_twice.py}\n"
    right = "print(int(input()) * 2)\n"
    programs = {"right": right, "wrong": "print(input() * 2)\n", "fails": f"1 / 0\n{right}"}
    files = {"test/test_twice.py": suite, "test/__init__.py": ""}
    found = grade(tmp_path, spec, programs, file="src/twice.py", files=files)
    assert [id for id, result in found.items() if not failures(result)] == ["right"]


def test_a_package_with_doctests_from_the_reference(tmp_path):
    cart = '''
        from shop.tax import RATE

        def total(prices):
            r"""Sum first, and only then add the tax.

            >>> total([10, 10])
            22.0
            >>> print("a\\nb")
            a
            b
            """
            return sum(prices) + sum(prices) * RATE
    '''
    spec = """
        title: Shop
        file: shop/cart
        reference: solution
        objectives:
          - {title: docs, doctests: all}
          - title: block
            tests: |
              from shop.cart import *
              def test_empty():
                  assert total([]) == 0
    """
    package = {"shop/cart.py": cart, "shop/tax.py": "RATE = 0.1\n", "shop/__init__.py": ""}
    own_docstring = cart.replace("22.0", "20").replace(" + sum(prices) * RATE", "")
    programs = {"right": package, "edited": package | {"shop/cart.py": own_docstring}}
    programs["empty"] = package | {"shop/cart.py": "x = 1\n"}
    files = {f"solution/{name}": text for name, text in package.items()}
    found = grade(tmp_path, spec, programs, files=files)
    assert not failures(found["right"])
    [failure] = failures(found["edited"]).values()
    assert failure["message"] == "The test “examples of total” expected 22.0, but got 20."
    assert failure["test_source"]["text"].startswith(">>> total([10, 10])")
    assert all("could not run" in f["message"] for f in failures(found["empty"]).values())


@pytest.mark.parametrize(
    ("suite", "status", "words"),
    [
        ("from lab import add\ndef test_it():\n    assert add(1, 1) == 3\n", 2, "test_lab.py:2"),
        ("def test_it(:\n", 2, "test_lab.py does not compile: line 1"),
        ("import pytest\n\n1 / 0\ndef test_it(): pass\n", 2, "test_lab.py:3"),
        ("def test_it(no_such_fixture): pass\n", 2, "no_such_fixture"),
        ("x = 1\n", 2, "I found no test"),
        ("import not_installed_here\ndef test_it(): pass\n", 3, "pip install not_installed_here"),
    ],
)
def test_a_bad_suite_stops_the_run_at_its_start(tmp_path, suite, status, words):
    spec = "title: T\nfile: lab\nreference: solution/lab.py\n"
    spec += "objectives:\n  - {title: t, tests: test_lab.py}\n"
    files = {"solution/lab.py": RIGHT, "class/a/lab.py": RIGHT}
    write(tmp_path, files | {"lab.yaml": spec, "test_lab.py": suite})
    done = archie("grade", "lab.yaml", "class", "--out", "out", cwd=tmp_path, status=status)
    assert words in done.stderr
    assert "Traceback" not in done.stderr
