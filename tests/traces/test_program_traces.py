"""Traces of whole programs, of code, and of work that uses provided files."""

import json

import pytest
from support import grade, lost

pytestmark = pytest.mark.slow

SPEC = """
    title: Till
    file: lab
    provided: [given.py]
    objectives:
      - {id: secret, hidden: "apply(lambda n: n + 987654, 1) == 0"}
      - {id: code, examples: "apply(lambda n: n + 1, 2) == 3"}
      - {id: provided, examples: "guess(3) == False"}
      - id: waiting
        file: till
        examples: program() == dialogue(send("25"), expect("Due 25"), waits())
      - id: ending
        file: till
        examples: program() == dialogue(send("500"), expect("Bye"))
      - id: files
        file: note
        examples: program(args=["log"]); file_text("log") == "y"
      - {id: untouched, examples: "has_log() == False"}
"""
GIVEN = """
    class Lock:
        def __init__(self):
            self.tries, self._code, self.__spare = 0, 31337, 31337
"""
PROGRAM = {
    "lab.py": """
        import os, given, other
        class Safe(given.Lock):
            def __init__(self):
                super().__init__()
                self._own, self.__mine = 1, 2
        def guess(n):
            safe = Safe()
        def apply(f, n):
            return other.twice(f(n))
        def has_log():
            return os.path.exists("log")
    """,
    "other.py": "def twice(n):\n    return 2 * n\n",
    "till.py": "due = 50\nwhile due < 200:\n    due += int(input())\n    print('Due', due)\n",
    "note.py": """
        import os, sys
        was_there = os.path.exists(sys.argv[1])
        with open(sys.argv[1], "a") as log:
            log.write("x")
    """,
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("program_traces")
    return grade(folder, SPEC, {"ada": PROGRAM}, files={"given.py": GIVEN})["ada"]


def trace_of(result, id):
    return result["objectives"][id]["failures"][0]["trace"]


def test_a_dialogue_is_traced_to_where_it_ends_or_waits(result):
    waiting, ending = trace_of(result, "waiting"), trace_of(result, "ending")
    assert [step["line"] for step in waiting] == [1, 2, 3, 4, 2, 3]
    assert [step["line"] for step in ending] == [1, 2, 3, 4, 2]
    assert (waiting[2]["changed"], waiting[3]["printed"]) == ({"due": "75"}, "Due 75\n")
    assert not any(step.get("note") for step in waiting + ending)


def test_a_run_with_files_is_traced_in_a_folder_of_its_own(result):
    assert trace_of(result, "files")[1]["changed"] == {"was_there": "False"}
    assert "untouched" not in lost(result)


def test_code_is_followed_into_other_files_of_the_students(result):
    trace = trace_of(result, "code")
    assert [step.get("file", "") for step in trace if step["kind"] == "call"] == ["", "other.py"]
    assert "987654" not in json.dumps(trace)


def test_a_provided_class_keeps_its_private_fields(result):
    trace = json.dumps(trace_of(result, "provided"))
    assert "Safe(tries=0, _own=1, _Safe__mine=2)" in trace and "31337" not in trace
