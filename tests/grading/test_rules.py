"""The rules that no accident may break, and the feedback that must not hide a fault."""

import json
import subprocess
import sys

import pytest
from support import archie, grade, outcomes, write

SPEC = """
    title: Rules
    limits: {seconds: 0.3, memory_mb: 64}
    objectives:
      - id: first
        examples: |
          first(1) == [1]
          first(2) == [2]
          first(3) == [3]
      - id: second
        examples: |
          second("# #") == "# #"
        hidden: |
          second("secret-4711") == "secret-4711"
"""
FIRST, SECOND = "def first(n):\n    return [n]\n", "def second(text):\n    return text\n"


def first(*body):
    return "def first(n):\n" + "".join(f"    {line}\n" for line in body) + SECOND


def second(*body):
    return FIRST + "def second(text):\n" + "".join(f"    {line}\n" for line in body)


ACCIDENTS = {
    "loops": (first("while True: pass"), "timed_out"),
    "swallows": (
        first("while True:", "    try: sum(range(999))", "    except BaseException: pass"),
        "timed_out",
    ),
    "grows": (first("items = []", "while True: items.append([0] * 1000)"), "out_of_memory"),
    "prints": (first("while True: print('flood')"), "too_much_output"),
    "recurses": (first("return first(n)"), "raised"),
    "leaves": (first("import os", "os._exit(0)"), "crashed"),
    "closes": (first("import sys", "sys.stdout.close()"), "wrong_value"),
    "misspelt": (FIRST.replace("first", "frist") + SECOND, "missing"),
    "default": (
        "def first(n, seen=[]):\n    seen.append(n)\n    return seen\n" + SECOND,
        "wrong_value",
    ),
    "global": (
        "on = []\n" + first("on.append(n)", "return [0] if on[-1:] == [3] and 1 in on else [n]"),
        "wrong_value",
    ),
}
TOP_LEVEL = {
    "input": "name = input('Name? ')",
    "exit": "exit()",
    "hard_exit": "__import__('os')._exit(0)",
    "assertion": "assert first(1) == [2]",
    "import": "import nosuchmodule",
    "unlisted": "import click",
    "loop": "while True: pass",
    "flood": "while True: print('flood')",
    "memory": "big = [0] * 10 ** 9",
}
LEAKS = {
    "prints_it": second("print(text)", "return text[:3]"),
    "raises_it": second("if len(text) > 3: raise ValueError(text)", "return text"),
    "keeps_it": "import os\nif os.path.exists('k'): raise ValueError(open('k').read())\n"
    + second("if len(text) > 3: open('k', 'w').write(text)", "return text[:3]"),
}
OTHERS = {
    "right": FIRST + SECOND,
    "syntax": FIRST + "def second(text)\n    return text\n",
    "spaces": second("return text + ' '"),
    "markup": second(
        "import sys", "sys.stdout.buffer.write(b'\\0\\xff\\x1b[2J')", "return '<b>x</b>'"
    ),
    "many_loops": FIRST + "def spin():\n    while True: pass\n" + "spin()\n" * 20 + SECOND,
    "def_in_a_string": FIRST
    + 'def second(text):\n    """\ndef first(n): 0\n    """\n    return text',
    "helper": {"lab.py": "from tools import *\n" + FIRST, "tools.py": "input()\n" + SECOND},
    "spec_copy": {"lab.py": "", "lab.yaml": "title: T\nobjectives: [{title: A, examples: 1 == 1}]"},
    "empty": {},
}
CLEAN = f"{FIRST}# Café\n{SECOND}"
SAVED = {
    name: CLEAN.replace("\n", "\r\n").encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rules")


@pytest.fixture(scope="module")
def results(folder):
    programs = {id: source for id, (source, _) in ACCIDENTS.items()} | LEAKS | OTHERS | SAVED
    programs |= {f"top_{id}": f"{FIRST}{line}\n{SECOND}" for id, line in TOP_LEVEL.items()}
    return grade(folder, SPEC, programs)


def failures(results, student, objective):
    return results[student]["objectives"][objective]["failures"]


@pytest.mark.parametrize("id", ACCIDENTS)
def test_an_accident_costs_only_what_it_touches(results, id):
    assert outcomes(results[id]) == {"first": ACCIDENTS[id][1], "second": "met"}


@pytest.mark.parametrize("id", TOP_LEVEL)
def test_a_top_level_accident_is_one_warning_with_its_line(results, id):
    result = results[f"top_{id}"]
    [warning] = result["warnings"]
    assert result["score"] == 2
    assert (warning["source"]["line"], warning["source"]["text"]) == (3, TOP_LEVEL[id])


@pytest.mark.parametrize("id", ["many_loops", "def_in_a_string", "helper", *SAVED])
def test_the_definitions_count(results, id):
    assert results[id]["score"] == 2


def test_a_timeout_names_its_call_limit_and_line_and_is_waited_out_once(results):
    [failure] = failures(results, "loops", "first")
    assert failure["call"] == "first(1)" and "0.3 seconds" in failure["message"]
    assert failure["source"]["line"] == 2


def test_a_file_that_does_not_compile_is_told_of_once(results, folder):
    assert outcomes(results["syntax"]) == dict.fromkeys(["first", "second"], "does_not_load")
    said = archie("diagnose", folder / "lab.yaml", folder / "class/syntax", status=1).stdout
    assert said.count("def second(text)") == 1 and "line 3" in said


def test_nothing_is_earned_without_a_program(results):
    assert results["empty"]["score"] == results["spec_copy"]["score"] == 0
    assert "no program was handed in" in failures(results, "empty", "first")[0]["message"]


def test_a_near_miss_is_named(results):
    [failure] = failures(results, "misspelt", "first")
    assert "I did find frist" in failure["message"]


def test_endless_recursion_takes_a_few_lines(results):
    failure = failures(results, "recurses", "first")[0]
    trace = failure.pop("trace")
    assert "calling itself" in failure["message"] and len(json.dumps(failure)) < 1000
    assert 0 < len(trace) < 10


@pytest.mark.parametrize(
    ("id", "call"), [("default", "first(1)\nfirst(2)"), ("global", "first(1)\nfirst(3)")]
)
def test_a_failure_that_needs_an_earlier_call_shows_it_and_can_be_pasted(results, folder, id, call):
    failure = failures(results, id, "first")[0]
    assert failure["call"] == call
    *before, last = call.split("\n")
    script = "\n".join(["from lab import *", *before, f"print({last})"])
    pasted = subprocess.check_output(
        [sys.executable, "-B", "-c", script], cwd=folder / "class" / id
    )
    assert pasted.decode().strip() == failure["actual"] != failure["expected"]


@pytest.mark.parametrize("id", LEAKS)
def test_hidden_stays_hidden(results, folder, id):
    assert results[id]["objectives"]["second"]["hidden_failed"] == 1
    assert "secret-4711" in json.dumps(results[id]["staff"]["hidden_failures"])
    paths = folder / "lab.yaml", folder / "class" / id
    views = [archie("diagnose", *paths, *flags, status=1).stdout for flags in ([], ["--json"])]
    for view in (*views, (folder / f"out/students/{id}.html").read_text()):
        assert "4711" not in view and "secret" not in view
    assert "staff" not in json.loads(views[1])["submissions"][0]


def test_a_programs_text_stays_text(results, folder):
    [failure] = failures(results, "markup", "second")
    assert failure["printed"] == "\0\ufffd\x1b[2J"
    page = (folder / "out/students/markup.html").read_text()
    said = archie("diagnose", folder / "lab.yaml", folder / "class/markup", status=1).stdout
    assert "<b>x" not in page and not {"\0", "\x1b"} & {*page, *said}
    assert failures(results, "spaces", "second")[0]["actual"] == "'# # '"


@pytest.mark.slow
def test_one_wrong_item_among_very_many_is_shown_briefly(tmp_path):
    spec = "title: T\nobjectives:\n  - {id: a, examples: ['f() == list(range(1000000))']}"
    programs = {
        "right": "def f(): return list(range(10 ** 6))",
        "one_off": "def f(): return [-1 if n == 654321 else n for n in range(10 ** 6)]",
        "pairs": "def f(): return [(0, 0)] * 10 ** 6",
    }
    results = grade(tmp_path, spec, programs)
    assert [outcomes(results[id])["a"] for id in programs] == ["met", "wrong_value", "wrong_value"]
    [failure] = failures(results, "one_off", "a")
    assert "654320, -1, 654322" in failure["actual"] and "index 654,321" in failure["message"]
    assert len(json.dumps(failure)) < 1000


def test_under_partial_a_timeout_costs_only_its_example(tmp_path):
    spec = SPEC.replace("- id: first", "- id: first\n        partial: true\n        points: 3")
    [result] = grade(tmp_path, spec, {"ada": first("while n == 2: pass", "return [n]")}).values()
    assert result["objectives"]["first"]["score"] == 2 and "flags" not in result["staff"]


def test_the_same_code_gets_the_same_result(tmp_path):
    program = "import random\n" + first(
        "return [random.random(), list({'a', 'b', 'c', 'd'}), hash('a')]"
    )
    one, other = grade(tmp_path, SPEC, {"one": program, "other": program}).values()
    assert one["objectives"] == other["objectives"]
    assert len({failure["actual"] for failure in one["objectives"]["first"]["failures"]}) == 1


@pytest.mark.slow
def test_a_pass_close_to_the_limit_is_flagged(tmp_path):
    spec = "title: T\nobjectives:\n  - {id: a, examples: ['f() == 1'], limits: {seconds: 2}}"
    slow = "import time\ndef f():\n    while time.process_time() < 1.85: pass\n    return 1"
    [result] = grade(tmp_path, spec, {"slow": slow}).values()
    assert result["score"] == 1 and result["staff"]["flags"][0]["kind"] == "near_limit"


def test_a_package_that_is_not_installed_stops_the_run_at_its_start(tmp_path):
    write(
        tmp_path, {"lab.yaml": "\n    packages: [nosuchpackage]" + SPEC, "class/ada/lab.py": CLEAN}
    )
    done = archie("grade", "lab.yaml", "class", cwd=tmp_path, status=3)
    assert "pip install nosuchpackage" in done.stderr and not (tmp_path / "reports").exists()


def test_our_own_bug_leaves_one_mark_blank_and_fails_the_command(tmp_path):
    write(tmp_path, {"lab.yaml": SPEC, "class/ada/lab.py": CLEAN, "class/bo/lab.py": first("pass")})
    script = "from grader import cli\nfrom grader.feedback import messages as failures\n"
    script += "failures.Describer.failure = None\ncli.main()"
    command = [sys.executable, "-c", script, "grade", "lab.yaml", "class", "--jobs", "1"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 3
    ada, bo = json.loads((tmp_path / "reports/lab/results.json").read_bytes())["submissions"]
    assert (ada["score"], bo["score"]) == (2, None)
    assert {o["failures"][0]["outcome"] for o in bo["objectives"]} == {"grader_fault"}
    assert "bo,,,2,," in (tmp_path / "reports/lab/grades.csv").read_text()


@pytest.mark.slow
def test_a_python_that_cannot_signal_by_descriptor_still_stops_a_loop(tmp_path):
    programs = {"class/ada/lab.py": first("while True: pass"), "class/bo/lab.py": CLEAN}
    write(tmp_path, {"lab.yaml": SPEC, **programs})
    script = "import signal\nvars(signal).pop('pidfd_send_signal', None)\n"
    script += "from grader import cli\ncli.main()"
    command = [sys.executable, "-c", script, "grade", "lab.yaml", "class", "--jobs", "1"]
    subprocess.run(command, cwd=tmp_path, check=True)
    results = json.loads((tmp_path / "reports/lab/results.json").read_bytes())["submissions"]
    assert [result["score"] for result in results] == [1, 2]
