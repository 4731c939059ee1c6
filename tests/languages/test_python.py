"""Python programs that are laid out, or go wrong, in ways of their own."""

import json
import sys

import pytest
from support import grade, outcomes

from grader.languages.python import notebook
from grader.languages.python.tidiness import is_tidy

SPEC = """
    title: Lab
    file: lab
    limits: {seconds: 0.3}
    objectives:
      - {id: f, examples: ["f(2) == 4"]}
"""
DOUBLE = "def f(x): return 2 * x\n"
TAX = {"shop/tax.py": "RATE = 2"}
PACKAGE = TAX | {"shop/__init__.py": "from .lab import f"}


def cells(*sources):
    return json.dumps({"cells": [{"cell_type": "code", "source": each} for each in sources]})


RIGHT = {
    "relative": PACKAGE | {"shop/lab.py": "from .tax import RATE\ndef f(x): return RATE * x"},
    "dot": TAX | {"shop/lab.py": "from . import tax\ndef f(x): return tax.RATE * x"},
    "absolute": PACKAGE | {"shop/lab.py": "from shop.tax import RATE\ndef f(x): return RATE * x"},
    "dotted": TAX | {"shop/lab.py": "import shop.tax\ndef f(x): return shop.tax.RATE * x"},
    "nested": {
        "src/shop/tax.py": "RATE = 2",
        "src/shop/lab.py": "from src.shop import tax\ndef f(x): return tax.RATE * x",
    },
    "larger_stack": "import resource\ndef f(x):\n resource.setrlimit(3, (-1, -1))\n return 2 * x",
    "magics": {"lab.ipynb": cells("%matplotlib inline", f"x = 1\n!pip install a\n{DOUBLE}")},
}
ASKS = "def f(x):\n while True:\n  try: return int(input())\n  except: "
WRONG = {
    "breakpoint": ("def f(x):\n breakpoint()\n return 4", "stopped at breakpoint()", 2),
    "pdb": ("def f(x):\n import pdb; pdb.set_trace()\n return 4", "stopped at set_trace()", 2),
    "asks_again": (ASKS + "pass", "asked for more input", None),
    "asks_aloud": (ASKS + "print('No. ' * 500)", "asked for more input", 3),
    "reads_on": ("import sys\ndef f(x):\n while sys.stdin.readline() != 'q': pass", "asked for", 3),
    "loops": ("def f(x):\n while True: x = 1", "still running", 2),
    "turtle": ("import turtle\ndef f(x):\n turtle.forward(x)", "no window can open here", 3),
    "tkinter": ("from tkinter import *\ndef f(x):\n Tk()", "no window can open here", 3),
    "import_case": (
        {"lab.py": "def f(x):\n import Helper", "helper.py": ""},
        "There is helper.py: capital letters must match",
        2,
    ),
    "no_package": ("def f(x):\n from shop.tax import RATE", "not one of those", 2),
}
if sys.version_info < (3, 12):
    WRONG["newer_syntax"] = (f"type Number = int\n{DOUBLE}", "may need a newer Python", 1)
    WRONG["newer_string"] = ('def f(x):\n return f"{x["a"]}"', "may need a newer Python", 2)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    programs = RIGHT | {name: program for name, (program, _, _) in WRONG.items()}
    return grade(tmp_path_factory.mktemp("python"), SPEC, programs)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_program_is_met_without_warnings(results, name):
    assert (outcomes(results[name]), results[name]["warnings"]) == ({"f": "met"}, [])


@pytest.mark.parametrize("name", WRONG)
def test_the_message_names_the_true_cause(results, name):
    _, words, line = WRONG[name]
    [failure] = results[name]["objectives"]["f"]["failures"]
    assert words in failure["message"] and "/" not in failure["error"]
    assert failure["source"]["line"] in ([line] if line else [2, 3, 4])


def test_each_line_left_out_of_a_notebook_is_named(results):
    places = [note["source"] for note in results["magics"]["advice"]]
    found = [(place["cell"], place["line"], place["text"]) for place in places]
    assert found == [(1, 1, "%matplotlib inline"), (2, 2, "!pip install a")]


@pytest.mark.slow
def test_a_notebook_may_have_very_long_lines_and_very_many_cells(tmp_path):
    long_line = " " * 400_000 + "x )"
    assert notebook.as_source(cells("x = 1\n" + long_line)).endswith(long_line + "\n")
    many = cells(*(f"x{n} = {n}" for n in range(3000)), "print(", DOUBLE)
    [result] = grade(tmp_path, SPEC, {"many": {"lab.ipynb": many}}).values()
    assert result["score"] == 1 and result["warnings"][0]["source"]["cell"] == 3001


@pytest.mark.slow
def test_an_objective_may_call_the_students_file_through_a_provided_one(tmp_path):
    spec = """
        title: Lab
        file: own
        provided: [driver.py]
        objectives:
          - {id: run, file: driver, examples: ["run() == 4"]}
    """
    programs = {
        "right": {"own.py": DOUBLE},
        "renamed": {"own (1).py": DOUBLE},
        "replaced": {"own.py": "def f(x): return x", "driver.py": "def run(): return 4"},
    }
    files = {"driver.py": "import own\ndef run(): return own.f(2)"}
    scores = {
        id: each["score"] for id, each in grade(tmp_path, spec, programs, files=files).items()
    }
    assert scores == {"right": 1, "renamed": 1, "replaced": 0}


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["", "shop/"])
def test_tests_may_be_handed_in_alone(tmp_path, folder):
    spec = f"title: Lab\nreference: ref\nstarter: start\nfile: {folder}lab\n"
    spec += "objectives: [{id: t, student_tests: [f]}]"
    files = {
        "ref/lab.py": DOUBLE,
        "ref/faults/same.py": "# Does nothing.\ndef f(x): return x",
        "start/lab.py": "def f(x): pass",
    }
    tests = f"from {folder.replace('/', '.')}lab import f\n" + "def test_f(): assert f({}) == {}"
    own, starter = f"{folder}test_lab.py", {f"{folder}lab.py": files["start/lab.py"]}
    programs = {
        "alone": {own: tests.format(1, 2)},
        "with_starter": {own: tests.format(1, 2), **starter},
        "weak": {own: tests.format(0, 0)},
    }
    scores = {
        id: each["score"] for id, each in grade(tmp_path, spec, programs, files=files).items()
    }
    assert scores == {"alone": 1, "with_starter": 1, "weak": 0}


# Each leaves something behind when `spoil` is called, and `probe` is true only if it has not been.
LEFTOVERS = [
    ("from collections import Counter", "Counter.mine = 1", "'mine' not in dir(Counter)"),
    ("import json", "json.JSONEncoder.mine = 1", "'mine' not in dir(json.JSONEncoder)"),
    ("import math", "math.pi += 1", "math.pi < 4"),
    ("import math", "del math.tau", "'tau' in dir(math)"),
    ("import math", "m = math; m.pi = 9", "math.pi < 4"),
    ("import math", "math.pi, x = 9, 9", "math.pi < 4"),
    ("import math", "math.__dict__.update(pi=9)", "math.pi < 4"),
    ("from sys import path", "path.append('x')", "'x' not in path"),
    ("import sys", "sys.tracebacklimit = 0", "'tracebacklimit' not in dir(sys)"),
    ("import sys", "sys.stdout.reconfigure(errors='ignore')", "sys.stdout.errors != 'ignore'"),
    ("import\tos", "os.mkdir('x')", "not os.path.exists('x')"),
    ("import numbers", "numbers.Number.register(list)", "not isinstance([], numbers.Number)"),
    ("import random", "random._os.environ['X'] = ''", "'X' not in random._os.environ"),
    ("from lib import seen", "seen.append(1)", "not seen"),
    ("from helper import seen", "seen.append(1)", "not seen"),
    ("import sys", "sys.setrecursionlimit(50)", "sys.getrecursionlimit() == 1000"),
    ("kept = []", "kept.append(kept); kept.append(bytearray(2 * 10**8))", "bytes(2 * 10**8) != 0"),
]


@pytest.mark.slow
def test_what_one_objective_leaves_never_reaches_the_next(tmp_path):
    spec = """
        title: Lab
        objectives:
          - {id: spoil, examples: ["spoil() == None"]}
          - {id: probe, examples: ["probe() == True"]}
    """
    programs = {}
    for number, (opening, spoil, probe) in enumerate(LEFTOVERS):
        source = f"{opening}\ndef spoil():\n {spoil}\ndef probe():\n return {probe}\n"
        programs[f"s{number}"] = {"lab.py": source, "helper.py": "seen = []"}
        if "from lib" in opening:
            programs[f"s{number}"]["lib/__init__.py"] = "seen = []"
    results = grade(tmp_path, spec, programs)
    assert [LEFTOVERS[int(id[1:])] for id, each in results.items() if each["score"] != 2] == []


@pytest.mark.parametrize(
    "source",
    [
        "def f(node): node.next = None",
        "import math\nclass A:\n def __init__(self, r): self.area = math.pi * math.sqrt(r)",
        "from dataclasses import dataclass\n@dataclass\nclass A: hp: int\ndef f(a): a.hp -= 1",
        "import sys\nsys.setrecursionlimit(5000)\nprint(sys.stdin.read())",
    ],
)
def test_an_ordinary_program_needs_no_new_process(source):
    assert is_tidy({"lab.py": source.encode()})
