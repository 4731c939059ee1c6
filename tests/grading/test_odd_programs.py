"""Programs that work at home, and must get the same marks here."""

from importlib.util import find_spec

import pytest
from support import grade, lost, need, outcomes

SPEC = """
    title: Odd programs
    limits: {seconds: 0.3, memory_mb: 64}
    provided: [words.txt]
    objectives:
      - {id: first, examples: first() == 1}
      - {id: area, examples: "area(1) == approx(3.14, abs=0.01)"}
      - {id: total, examples: "total([1, 2]) == 3"}
"""
REST = "import math\ndef area(r): return math.pi * r * r\ndef total(items): return sum(items)\n"
FIRST = "def first(): return 1\n"
STUCK = "def stuck():\n    while True: pass\n"


def first(*body):
    return REST + "def first():\n" + "".join(f"    {line}\n" for line in (*body, "return 1"))


def beside(module, source):
    return {"lab.py": f"{REST}from {module} import first\n", f"{module}.py": source}


RIGHT = {
    "changes_a_library": first("math.pi = 3"),
    "changes_a_built_in": first("import builtins", "builtins.sum = len"),
    "empties_a_provided_file": first("open('words.txt', 'w')")
    + "def total(items): return len(open('words.txt').read())\n",
    "leaves_a_thread": first("import threading", "threading.Thread(target=stuck).start()")
    + STUCK
    + "def total(items): return __import__('threading').active_count() + 2\n",
    "holds_much_in_a_class": f"class Table:\n    cells = bytearray(40 << 20)\n{REST}{FIRST}"
    "def total(items): return sum(items) + Table.cells[0]\n",
    "helper_loops": beside("helper", "while True: pass\n" + FIRST),
    "helper_named_like_an_imported_library": beside("token", FIRST),
    "helper_named_like_a_library_asks": beside("queue", "input()\n" + FIRST),
    "stray_random": {"lab.py": f"# Not random.\n{REST}{FIRST}", "random.py": "input()\n"},
    "two_stuck_asserts": f"{REST}{STUCK}def one(): return 1\nONE = one()\n"
    "def first(): return ONE\nassert stuck()\nassert stuck()\nassert stuck()\n",
}
ENDINGS = {
    "in_a_thread": "import threading; threading.Timer(0.05, main).start()",
    "at_exit": "import atexit; atexit.register(main)",
    "by_fileinput": "import fileinput; print(int(next(fileinput.input())) + 1)",
    "in_an_unclosed_file": "out = open(1, 'w'); print(int(input()) + 1, file=out)",
    "from_the_first_stdin": "import sys; print(int(sys.__stdin__.readline()) + 1)",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return grade(tmp_path_factory.mktemp("odd"), SPEC, RIGHT, files={"words.txt": "a b"})


@pytest.mark.parametrize("id", RIGHT)
def test_it_meets_every_objective(results, id):
    assert lost(results[id]) == set()


def test_a_loop_in_another_file_is_placed_there(results):
    [warning] = results["helper_loops"]["warnings"]
    assert (warning["source"]["file"], warning["source"]["line"]) == ("helper.py", 1)


def test_each_run_of_a_program_starts_and_ends_as_at_home(tmp_path):
    spec = r"""
        title: Programs
        objectives:
          - id: adds
            examples: |
              program(stdin="1\n5\n") == "2\n"
              program(stdin="8\n") == "9\n"
    """
    main = "def main(): print(int(input()) + 1)\n"
    results = grade(tmp_path, spec, {id: main + ending for id, ending in ENDINGS.items()})
    assert {id: result["score"] for id, result in results.items()} == dict.fromkeys(ENDINGS, 1)


def test_a_file_named_like_a_library_can_still_import_it(tmp_path):
    spec = "{title: Dice, file: random, objectives: [{id: roll, examples: roll() == 1}]}"
    program = "import random\ninput()\ndef roll(): return random.randint(1, 1)\n"
    assert grade(tmp_path, spec, {"a": program}, file="random.py")["a"]["score"] == 1


@pytest.mark.parametrize(
    ("key", "program"),
    [
        ("provided: [kit]", "from kit.dice import roll\n"),
        ("packages: [numpy]", "import numpy\ndef roll(): return numpy.random.rand()\n"),
    ],
)
def test_what_a_package_draws_is_seeded(tmp_path, key, program):
    need("numpy" not in key or find_spec("numpy"), "NumPy")
    spec = f"title: Dice\nreference: right\n{key}\nobjectives: [{{id: roll, examples: roll()}}]"
    files = {"right/lab.py": program, "kit/dice.py": "from random import random as roll\n"}
    assert grade(tmp_path, spec, {"a": program}, files=files)["a"]["score"] == 1


def test_other_spellings_of_the_same_thing(tmp_path):
    spec = """
        title: Spellings
        objectives:
          - {id: one_slot, examples: "One(-1) == One(-1)"}
          - {id: private_slots, examples: "Two(1, 2) == Two(1, 2)"}
          - {id: generic, examples: "box() == Box(1)"}
          - {id: old_name, examples: "read() == raises(IOError)"}
          - {id: answer_first, examples: "[-1] == wrap(-1)"}
    """
    program = """
        from typing import Generic, TypeVar
        class One:
            __slots__ = "value"
            def __init__(self, value): self.value = value
        class Two(One):
            __slots__ = ("__other", "__weakref__")
            def __init__(self, value, other): self.value, self.__other = value, other
        class Box(Generic[TypeVar("T")]):
            def __init__(self, item): self.item = item
        def box(): return Box[int](1)
        def read(): raise IOError
        def wrap(item): return [item]
    """
    assert lost(grade(tmp_path, spec, {"a": program})["a"]) == set()


def test_an_integer_declared_in_a_tuple_is_still_one_when_picked_out(tmp_path):
    spec = """
        title: Pairs
        interface: "def pair() -> tuple[int, float]: ..."
        objectives:
          - {id: whole, examples: "pair()[0] == 1"}
          - {id: part, examples: "pair()[-1] == 2"}
    """
    result = grade(tmp_path, spec, {"a": "def pair(): return 1.0, 2.0\n"})["a"]
    assert outcomes(result) == {"whole": "wrong_value", "part": "met"}


def test_an_example_may_ask_for_an_abstract_method(tmp_path):
    spec = """
    title: Shapes
    file: lab
    objectives:
      - {id: abstract, examples: Shape().area() == raises(NotImplementedError)}
      - {id: any_error, examples: Shape().area() == raises()}
    """
    program = "class Shape:\n    def area(self): raise NotImplementedError('ask a subclass')"
    result = grade(tmp_path, spec, {"ada": program})["ada"]
    assert outcomes(result) == {"abstract": "met", "any_error": "not_started"}


@pytest.mark.parametrize("options", [(), ("--no-sandbox",)])
def test_a_file_may_have_the_name_of_a_module_that_the_worker_uses(tmp_path, options):
    spec = "title: Lab\nfile: lab\nobjectives: [{id: one, examples: one() == 1}]"
    programs = {
        name: {"lab.py": f"import {name}\none = lambda: {name}.ONE", f"{name}.py": "ONE = 1"}
        for name in ("json", "re")
    }
    programs["stray"] = {"lab.py": "import math\none = lambda: math.isqrt(1)", "math.py": ""}
    results = grade(tmp_path, spec, programs, *options)
    assert [results[name]["score"] for name in programs] == [1, 1, 1]
