"""Honest programs do the same under ARCHIE as under plain `python`, and notebooks as in IPython."""

import importlib.util
import json
import os
import random
import subprocess
import sys
from textwrap import dedent

import pytest
from support import need, write

from grader import languages, sandbox
from grader.model.cases import Call, RunProgram, Step
from grader.model.interface import Interface
from grader.model.observations import Returned
from grader.model.spec import Limits
from grader.run.program import Program
from grader.run.runner import Runner

PYTHON = languages.get("python")
LIMITS = Limits(seconds=5)
INPUT = "3\n4 5\nleft over\n"
RUN = (Step(RunProgram(), stdin=INPUT),)
CALL = (Step(Call("f", ()), stdin=INPUT),)
MAIN = '\nif __name__ == "__main__":\n    f()\n'
CHAIN = "".join(f"    elif n == {n}: return {n}\n" for n in range(1, 1500))

# Each defines `f`, which is called once by running the file, and once after importing it.
PROGRAMS = {
    "kept_readline": "import sys\ninput = sys.stdin.readline\ndef f(): print(input().strip())",
    "kept_buffer": "import sys\nread = sys.stdin.buffer.readline\ndef f(): print(read())",
    "kept_iterator": "from sys import stdin\nlines = iter(stdin)\ndef f(): print(next(lines))",
    "kept_stdout": "from sys import stdout\ndef f(): stdout.write(input())",
    "stdout_as_default": "import sys\ndef f(out=sys.stdout): print(input(), file=out)",
    "logging": """
        import logging, sys
        logging.basicConfig(stream=sys.stdout, level=logging.INFO)
        def f(): logging.info(input())
    """,
    "rewrapped_stdout": """
        import io, sys
        sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
        def f(): print("é", input())
    """,
    "detached_stdout": """
        import io, sys
        sys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding="utf-8")
        def f(): print("é", input())
    """,
    "descriptor_0": "def f():\n    with open(0) as file: print(file.read().split())",
    "listed_folder": "import os\ndef f(): print(input(), sorted(os.listdir()))",
    "deep_thread": """
        import functools, sys, threading
        sys.setrecursionlimit(10**6)
        @functools.lru_cache(None)
        def depth(n): return n and 1 + depth(n - 1)
        def f():
            thread = threading.Thread(target=lambda: print(depth(10000)))
            thread.start(); thread.join()
    """,
    "large_thread_stack": """
        import threading
        threading.stack_size(1 << 29)
        def f():
            for n in range(3):
                thread = threading.Thread(target=print, args=(n,))
                thread.start(); thread.join()
    """,
    "many_threads": """
        import threading
        def f():
            barrier = threading.Barrier(41)
            for _ in range(40): threading.Thread(target=barrier.wait, daemon=True).start()
            barrier.wait()
            print(len(bytearray(100_000_000)))
    """,
    "exact_recursion_limit": """
        import sys
        def depth(n): return n and 1 + depth(n - 1)
        def f():
            print(sys.getrecursionlimit(), depth(990))
            sys.setrecursionlimit(100)
            print(sys.getrecursionlimit(), depth(95))
            sys.setrecursionlimit(1000)
    """,
    "alarm_not_set": """
        import signal, time
        signal.signal(signal.SIGALRM, lambda *_: print("rang"))
        def f(): time.sleep(0.12); print(signal.alarm(0))
    """,
    "own_timer": """
        import signal, time
        def f():
            signal.signal(signal.SIGALRM, lambda *_: print("rang"))
            signal.setitimer(signal.ITIMER_REAL, 0.01)
            time.sleep(0.12)
    """,
    "long_chain": f"N = 1499\ndef g(n):\n    if n == 0: pass\n{CHAIN}def f(): print(g(N))",
    "long_sum": "ONE = 1\nTOTAL = 0" + " + ONE" * 1500 + "\ndef f(): print(TOTAL)",
    "docstring": '"""Mine."""\nx = 1\n"""A remark."""\ndef f(): print(__doc__)',
    "help": "def f(): help(len)",
    "pickled_class": """
        import pickle
        class Point: pass
        def f(): print(type(pickle.loads(pickle.dumps(Point()))).__name__)
    """,
    "latin_1_package": {
        "lab.py": "from lib.util import f",
        "lib/util.py": b'# coding: latin-1\ndef f(): print(len("\xe9"))',
    },
    "package_with_state": {
        "lab.py": "from lib import seen\ndef f(): seen.append(1); print(seen)",
        "lib/__init__.py": "from .inner import seen",
        "lib/inner.py": "seen = []",
    },
    "added_path": {
        "lab.py": "import sys\nsys.path.append('lib')\nfrom util import f",
        "lib/util.py": b'# coding: latin-1\ndef f(): print(len("\xe9"))',
    },
    "shadowed_library": {
        "lab.py": "import statistics\ndef f(): print(statistics.mine)",
        "statistics.py": "mine = 1",
    },
    "wrong_letter_case": {
        "lab.py": "def f():\n    try: import Helper\n    except ImportError: print('no')",
        "helper.py": "",
    },
}
# These are only run.
SCRIPTS = {
    "shared_constants": "a = 1000\nb = 1000\nprint(a is b)",
    "builtins_module": "print(__builtins__.sum([1, 2]), __name__)",
    "finaliser": "WORD = 'bye'\nclass A:\n    def __del__(self): print(WORD)\na = A()",
    "exit_function": "import atexit, sys\natexit.register(print, 'last')\nsys.exit(3)",
    "exit_with_text": "print('a')\nexit('0')",
    "closed_stdout": "import sys\nprint('a')\nsys.stdout.close()",
    "doctests": 'def g():\n    ">>> g()"\nimport doctest\nprint(doctest.testmod())',
    "late_thread": "import threading\nthreading.Timer(0.01, print, ['late']).start()",
}
NOTEBOOKS = {
    "display": ["def f(): display('a', [1])"],
    "imported_display": ["from IPython.display import display", "def f(): display(2)"],
    "timed_line": ["%time K = 2\nL = %time K + 1", "def f(): print(K, L)"],
    "timed_cell": ["%%time\nK = (7\n% 4)", "def f(): print(K, '''\n%time\n!ls''')"],
    "run": ["%run helper.py 5", "def f(): print(K, WHO)"],
    "written_file": ["%%writefile made.py\nK = 'it\\'s'", "import made\ndef f(): print(made.K)"],
    "await": ["import asyncio\nK = await asyncio.sleep(0, 5)", "def f(): print(K)"],
    "pasted": ["  K = 1\n  L = 2", ">>> def f():\n...     print(K, L)"],
    "magic_names": ["time = 2\ncd = time - 1\nls = [cd]", "def f(): print(ls, 1 != 2)"],
}
HELPER = "import sys\nK = sys.argv[1:]\nif __name__ == '__main__': WHO = 'main'\n"
# Top-level statements that make sense in any order after the first line.
OPENING = "import sys\nfrom sys import stdin, stdout\nitems, read = [], stdin.readline\n"
STATEMENTS = (
    "items.append(len(items))",
    "items = [item for item in items if item != {n}]",
    "class Box:\n    size = {n}\nitems.append(Box.size)",
    "def step(by={n}):\n    global items\n    items = items + [by]\nstep()",
    "'''Text {n}.'''",
    "count: int = {n}\nitems.append(sorted(__annotations__))",
    "for n in range({n}):\n    if n == 3: break\nelse:\n    items.append('all')",
    "try:\n    1 // {n}\nexcept ZeroDivisionError as error:\n    items.append(str(error))",
    "if (size := len(items)) > {n}: items.append(size); del size",
    "match items:\n    case [first, *_]: items.append(first)",
    "items.append('''\ndef not_code():\n''')",
    "items.append(__doc__)",
)
READS = ("input()", "read()", "next(stdin)", "sys.stdin.read()", "stdin.buffer.readline()")


@pytest.fixture(scope="module")
def runner():
    with Runner(sandbox.strongest()) as started:
        yield started


def files_of(program, ending=""):
    files = program if isinstance(program, dict) else {"lab.py": program}
    files = files | {"lab.py": dedent(files["lab.py"]) + ending}
    return {
        name: data if isinstance(data, bytes) else data.encode() for name, data in files.items()
    }


def under_python(folder, *arguments):
    environment = os.environ | {"PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=environment | {"IPYTHONDIR": str(folder / "settings")},
        input=INPUT,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    return done.stdout, done.returncode == 0


def under_archie(runner, files, order):
    """Each case gets a fresh load, as an objective does, in the same worker where that is safe."""
    cleaned = {name: PYTHON.clean(data) for name, data in files.items()}
    program = Program(PYTHON, cleaned, "lab.py", Interface())
    seen = [runner.run_cases(program, [steps], LIMITS)[0][0] for steps in order]
    return [(each.printed, isinstance(each.event, Returned)) for each in seen]


def compare(runner, folder, files):
    write(folder, files)
    run, call = under_python(folder, "lab.py"), under_python(folder, "-c", "import lab; lab.f()")
    assert run[0] and run[1] and call[1]
    assert under_archie(runner, files, [CALL, RUN, CALL, RUN]) == [call, run, call, run]


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_does_as_under_python(runner, tmp_path, name):
    compare(runner, tmp_path, files_of(PROGRAMS[name], MAIN))


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_ends_as_under_python(runner, tmp_path, name):
    files = files_of(SCRIPTS[name])
    expected = under_python(write(tmp_path, files), "lab.py")
    assert expected[0] and under_archie(runner, files, [RUN, RUN]) == [expected] * 2


@pytest.mark.parametrize("seed", range(12))
def test_a_random_program_does_as_under_python(runner, tmp_path, seed):
    chance = random.Random(seed)
    body = [each.format(n=chance.randrange(6)) for each in chance.choices(STATEMENTS, k=8)]
    function = f"def f(): print(items, {chance.choice(READS)}, file=stdout); items.clear()"
    compare(runner, tmp_path, files_of(OPENING + "\n".join([*body, function]), MAIN))


IN_IPYTHON = """
import contextlib, io, json, sys
from IPython.core.interactiveshell import InteractiveShell
shell, printed = InteractiveShell.instance(), {}
for name, cells in json.loads(sys.argv[1]).items():
    shell.reset()
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in cells:
            shell.run_cell(cell).raise_error()
    with contextlib.redirect_stdout(io.StringIO()) as output:
        shell.user_ns["f"]()
    printed[name] = output.getvalue()
print(json.dumps(printed))
"""


@pytest.mark.slow
def test_a_notebook_does_as_under_ipython(runner, tmp_path):
    need(importlib.util.find_spec("IPython"), "IPython")
    write(tmp_path, {"helper.py": HELPER})
    expected = json.loads(under_python(tmp_path, "-c", IN_IPYTHON, json.dumps(NOTEBOOKS))[0])
    found = {}
    for name, cells in NOTEBOOKS.items():
        notebook = json.dumps({"cells": [{"cell_type": "code", "source": each} for each in cells]})
        files = files_of({"lab.py": notebook, "helper.py": HELPER})
        [(found[name], _)] = under_archie(runner, files, [CALL])
    assert all(expected.values()) and found == expected
