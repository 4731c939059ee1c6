"""A `check` or an `inputs`, with the files around it."""

import shutil
import sys

import msgspec
import pytest
from support import grade, write

from grader.model.spec import Spec
from grader.spec.hooks import load_hook
from grader.spec.identity import identity
from grader.spec.load import load_spec

SPEC = "title: T\nobjectives: [{id: f, check: hooks/check.py:ok, examples: f() == 1}]"
NEIGHBOURS = {
    "lab.yaml": SPEC,
    "hooks/check.py": """
        from pathlib import Path
        import helper
        def ok(arguments, actual, expected):
            from tools.late import LATE
            listed = (Path(__file__).parent / "../data/right.txt").read_text()
            return actual in (expected, helper.ALSO, LATE, int(listed))
    """,
    "hooks/helper.py": "ALSO = 2",
    "hooks/tools/late.py": "LATE = 3",
    "data/right.txt": "4",
}


def accepted(spec):
    check = load_hook(spec.objectives[0].check, spec.interface)
    return [n for n in range(10) if check((), n, 1)]


def test_a_hook_travels_with_its_neighbours(tmp_path):
    spec = load_spec(write(tmp_path / "course", NEIGHBOURS) / "lab.yaml")
    assert accepted(spec) == [1, 2, 3, 4]
    sent = msgspec.json.encode(spec)
    shutil.rmtree(tmp_path / "course")
    assert accepted(msgspec.json.decode(sent, type=Spec)) == [1, 2, 3, 4]


@pytest.mark.parametrize("file", ["hooks/helper.py", "hooks/tools/late.py", "data/right.txt"])
def test_a_changed_neighbour_changes_the_spec(tmp_path, file):
    before = load_spec(write(tmp_path, NEIGHBOURS) / "lab.yaml")
    name = identity(before)
    accepted(before)
    assert identity(load_spec(write(tmp_path, {"hooks/notes.md": ""}) / "lab.yaml")) == name
    after = load_spec(write(tmp_path, {file: NEIGHBOURS[file][:-1] + "9"}) / "lab.yaml")
    assert identity(after) != name
    assert 9 in accepted(after)


def test_a_file_that_the_source_does_not_name_still_regrades(tmp_path):
    check = f"""
        def ok(arguments, actual, expected):
            return actual == expected or open({str(tmp_path)!r} + "/" + str(actual)).read() == "yes"
    """
    programs = {"a": "def f(): return 2", "b": "def f(): return 2 + 0"}
    for verdict, score in (("no", 0), ("yes", 1), ("no", 0)):
        files = {"hooks/check.py": check, "2": verdict}
        results = grade(tmp_path, SPEC, programs, "--jobs", "2", files=files)
        assert [result["score"] for result in results.values()] == [score, score]


def test_a_changed_file_of_inputs_builds_the_bank_again(tmp_path):
    spec = """
        title: T
        reference: ref.py
        interface: "def f(n: int) -> int: ..."
        objectives: [{id: f, explore: f, inputs: draw.py:draw}]
    """
    draw = """
        import pathlib
        def draw(random): return {"n": int(pathlib.Path(__file__).with_name("n.txt").read_text())}
    """
    for number, score in (("1", 1), ("-1", 0)):
        files = {"ref.py": "def f(n): return n", "draw.py": draw, "n.txt": number}
        results = grade(tmp_path, spec, {"a": "def f(n): return abs(n)"}, files=files)
        assert results["a"]["score"] == score


def test_a_check_remembers_no_classmate_and_is_asked_once(tmp_path):
    files = {
        "hooks/memory.py": "seen = set()",
        "hooks/check.py": """
            from memory import seen
            def ok(arguments, actual, expected):
                is_new = actual not in seen
                seen.add(actual)
                if actual == 3 and is_new:
                    raise KeyError("only the first time")
                return is_new
        """,
    }
    programs = {"a": "def f(): return 2", "b": "def f(): return 1 + 1", "c": "def f(): return 3"}
    results = grade(tmp_path, SPEC, programs, "--jobs", "1", files=files)
    assert [result["score"] for result in results.values()] == [1, 1, 0]
    assert "only the first time" in results["c"]["staff"]["flags"][0]["message"]


def test_a_hook_that_extends_the_import_path_leaves_no_trace(tmp_path):
    files = {
        "lab.yaml": SPEC,
        "hooks/lib/tally.py": "calls = []",
        "hooks/check.py": """
            import os, sys
            sys.path.insert(0, os.path.join(os.path.dirname(__file__), "lib"))
            def ok(*_):
                from tally import calls
                calls.append(1)
                return len(calls)
        """,
    }
    spec, import_path = load_spec(write(tmp_path, files) / "lab.yaml"), sys.path.copy()
    check = load_hook(spec.objectives[0].check, spec.interface)
    assert [check(), check()] == [1, 2]
    check.forget()
    assert check() == 1
    assert sys.path == import_path
