"""Only the student's code decides a mark: not hints, order, classmates, the host or a cache."""

import json
import random
import signal
import subprocess
import sys

import psutil
import pytest
from support import grade, write

import grader
from grader.feedback import cases as case_feedback
from grader.feedback.shrinking import Shrinker
from grader.run.channel import Channel
from grader.storage.cache import cache_folder

NAMES = ("sub", "look", "tag", "size")
OBJECTIVES = [
    "{id: sub, examples: ['sub(5, 3) == 2', 'sub(9, 1) == 8'], partial: true}",
    "{id: look, examples: 'look(3, 1) == 2', hidden: 'look(7, 2) == 5', limits: {memory_mb: 200}}",
    "{id: tag, examples: ['tag(4, 1) == 3', 'tag(6, 1) == 5'], needs: [sub]}",
    "{id: size, hidden: 'size(8, 2) == 6', needs: [look], limits: {seconds: 0.1}}",
    "{id: plain, forbid: [loop]}",
]
TOPS = ["", "", "", "table = bytes(100_000_000)", "import os; os._exit(1)", "input()"]
BODIES = [
    "return a - b",
    "return a - b",
    "return a - b",
    "return b - a",
    "seen.append(a); return a - b + len(seen) - 1",
    "return a - b + len(table[:0])",
    "import math; found, math.tau = math.tau, 0; return a - b if found else 0",
    "import os; found = os.path.exists('x'); open('x', 'w'); return a - b + found",
    "import os; os._exit(3)",
    "return [0] * 10**9",
    "raise ValueError(a)",
]


def spec_of(objectives):
    lines = "".join(f"  - {objective}\n" for objective in objectives)
    return f"title: Lab\nfile: lab\nlimits: {{memory_mb: 64}}\nobjectives:\n{lines}"


def graded(folder, spec, programs, **options):
    write(folder, {"lab.yaml": spec} | {f"class/{id}/lab.py": p for id, p in programs.items()})
    options = {"jobs": 1, **options}
    results = grader.grade(folder / "lab.yaml", folder / "class", folder / "out", **options)
    return {result.id: result for result in results.submissions}


def marks(results):
    return {id: {o.id: o.score for o in result.objectives} for id, result in results.items()}


def invented_program(random_source):
    functions = (f"def {name}(a, b):\n    {random_source.choice(BODIES)}\n" for name in NAMES)
    return "\n".join(["seen = []", random_source.choice(TOPS), *functions])


@pytest.fixture(scope="module")
def programs():
    return {f"s{seed:02}": invented_program(random.Random(seed)) for seed in range(20)}


@pytest.fixture(scope="module")
def usual_marks(tmp_path_factory, programs):
    found = marks(graded(tmp_path_factory.mktemp("usual"), spec_of(OBJECTIVES), programs))
    for id in NAMES:
        assert {0, 1} <= {own[id] for own in found.values()}, "the class is too alike to tell"
    return found


@pytest.mark.parametrize("seed", range(2))
def test_the_order_of_objectives_changes_no_mark(tmp_path, programs, usual_marks, seed):
    shuffled = random.Random(seed).sample(OBJECTIVES, len(OBJECTIVES))
    assert marks(graded(tmp_path, spec_of(shuffled), programs)) == usual_marks


def test_hints_and_replays_change_no_mark(tmp_path, programs, usual_marks, monkeypatch):
    monkeypatch.setattr(case_feedback, "hint_for", None)
    monkeypatch.setattr(Shrinker, "smallest", None)
    results = graded(tmp_path, spec_of(OBJECTIVES), programs)
    assert marks(results) == usual_marks
    flags = [flag for result in results.values() for flag in result.staff.flags]
    assert {flag.kind for flag in flags} == {"feedback"} and "Traceback" in flags[0].traceback


def test_jobs_change_no_mark(tmp_path, programs, usual_marks):
    assert marks(graded(tmp_path, spec_of(OBJECTIVES), programs, jobs=3)) == usual_marks


def test_classmates_change_no_mark(tmp_path, programs, usual_marks):
    some = random.Random(0).sample(sorted(programs), 12)
    renamed = {f"t{place:02}": programs[id] for place, id in enumerate(some)}
    found = marks(graded(tmp_path, spec_of(OBJECTIVES), renamed))
    assert list(found.values()) == [usual_marks[id] for id in some]


def test_a_file_with_a_librarys_name_is_found_however_many_came_before(tmp_path):
    spec = "title: Words\nobjectives: [{id: a, examples: 'count() == 1'}]"
    main = "from dataclasses import dataclass\nfrom tokenize import count\n"
    programs = {
        f"s{n}": {"lab.py": main, "tokenize.py": "def count(): return 1"} for n in range(10)
    }
    assert {result["score"] for result in grade(tmp_path, spec, programs).values()} == {1}


def test_what_one_call_writes_on_standard_error_is_not_charged_to_another(tmp_path):
    program = (
        "import sys\n"
        "def chatty(): return print('x' * 990_000) or 1\n"
        "def warns(): return sys.stderr.write('x' * 60_000 + '\\n') and 1\n"
    )
    spec = spec_of(["{id: both, examples: ['chatty() == 1', 'warns() == 1']}"])
    results = graded(tmp_path, spec, {f"s{n}": f"{program}# {n}" for n in range(12)}, jobs=2)
    assert [result.score for result in results.values()] == [1] * 12


BURN = """
import time
def burn(seconds):
    start = time.process_time()
    while time.process_time() - start < seconds: pass
"""


@pytest.mark.slow
def test_a_form_too_slow_for_one_objective_still_loads_for_another(tmp_path):
    program = BURN + "table = burn(1.3) or [9]\ndef sub(a, b): return a + b\nlook = table.copy\n"
    objectives = [
        "{id: sub, examples: ['sub(5, 3) == 2', 'sub(9, 1) == 8']}",
        "{id: table, examples: 'look() == [9]', limits: {seconds: 10}}",
    ]
    found = marks(graded(tmp_path, spec_of(objectives), {"ada": program}))
    assert found == {"ada": {"sub": 0, "table": 1}}


@pytest.mark.slow
def test_forging_the_workers_word_that_a_call_is_over_buys_no_time(tmp_path):
    program = BURN + (
        "import gc, os\n"
        "def f():\n"
        "    marker = next(o.marker for o in gc.get_objects() if hasattr(type(o), 'reply'))\n"
        "    os.write(1, f'{marker}[\"sending\"]\\n'.encode())\n"
        "    return burn(0.5) or 1\n"
    )
    spec = spec_of(["{id: f, examples: 'f() == 1', limits: {seconds: 0.2}}"])
    [objective] = graded(tmp_path, spec, {"cheat": program})["cheat"].objectives
    assert [failure.outcome for failure in objective.failures] == ["timed_out"]


@pytest.fixture
def interrupt(monkeypatch):
    """Send a signal to our newest worker, the first few times that it prints NOW."""

    def arrange(number, times):
        receive, struck = Channel._receive, []

        def receive_and_strike(channel, call):
            if b"NOW" in channel._buffer and channel not in struck and len(struck) < times:
                struck.append(channel)
                ours = psutil.Process().children(recursive=True)
                max(ours, key=lambda p: (p.create_time(), p.pid)).send_signal(number)
            return receive(channel, call)

        monkeypatch.setattr(Channel, "_receive", receive_and_strike)
        return struck

    return arrange


PAUSE = "import time\ndef pause():\n    print('NOW', flush=True)\n    time.sleep(0.3)\n"
COUNTER = "seen = []\ndef count():\n    seen.append(1)\n    {}\n    return len(seen)\n"
COUNTS = spec_of(["{id: it, examples: ['count() == 1', 'count() == 2'], limits: {seconds: 0.1}}"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "number, program",
    [
        (signal.SIGKILL, PAUSE + COUNTER.format("if len(seen) == 1: pause()")),
        (signal.SIGTERM, PAUSE + COUNTER.format("if len(seen) == 2: pause()")),
        (signal.SIGSTOP, PAUSE + COUNTER.format("pause()")),
        (signal.SIGKILL, PAUSE + COUNTER.format("pass").replace("[]", "pause() or []")),
    ],
    ids=["first call", "after state was built", "stopped", "while loading"],
)
def test_a_signal_from_outside_costs_nothing(tmp_path, interrupt, number, program):
    struck = interrupt(number, times=1)
    result = graded(tmp_path, COUNTS, {"ada": program})["ada"]
    assert len(struck) == 1
    assert (result.score, result.warnings, result.staff.flags) == (1, (), ())


def test_a_mark_after_two_kills_is_flagged_and_not_kept(tmp_path, interrupt):
    programs = {"ada": PAUSE + COUNTER.format("if len(seen) == 1: pause()")}
    interrupt(signal.SIGKILL, times=2)
    result = graded(tmp_path, COUNTS, programs)["ada"]
    assert result.score == 0 and [flag.kind for flag in result.staff.flags] == ["unsteady"]
    assert graded(tmp_path, COUNTS, programs)["ada"].score == 1


def test_a_cached_bank_with_one_digit_changed_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCHIE_CACHE", str(tmp_path / "cache"))
    spec, programs = spec_of(["{id: f, examples: 'f() == 4242'}"]), {"ada": "f = lambda: 4242"}
    assert graded(tmp_path, spec, programs)["ada"].score == 1
    [bank] = (cache_folder() / "banks").glob("*.json")
    bank.write_bytes(bank.read_bytes().replace(b'"equals",4242', b'"equals",4243'))
    assert b"4243" in bank.read_bytes()
    assert graded(tmp_path, spec, programs, afresh=True)["ada"].score == 1


def test_a_check_that_raises_is_flagged_with_its_exception(tmp_path):
    write(tmp_path, {"check.py": "def ok(given, got, want):\n    return got == want or summ(got)"})
    spec = spec_of(["{id: pair, check: 'check.py:ok', examples: 'pair(4) == [1, 3]'}"])
    [flag] = graded(tmp_path, spec, {"ada": "pair = lambda n: [2, 2]"})["ada"].staff.flags
    assert flag.kind == "check" and "NameError: name 'summ'" in flag.message
    assert 'check.py", line 2' in flag.traceback


def test_our_own_bug_keeps_its_traceback_for_staff_alone(tmp_path):
    write(tmp_path, {"lab.yaml": COUNTS, "class/ada/lab.py": COUNTER.format("pass")})
    script = "from grader import cli\nfrom grader.checks import cases\n"
    script += "cases.CaseCheck.run = lambda *_: {}['oops']\ncli.main()"
    command = [sys.executable, "-c", script, "grade", "lab.yaml", "class", "--verbose"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 3
    assert "grading ada" in done.stderr and "Traceback" in done.stderr
    [result] = json.loads((tmp_path / "reports/lab/results.json").read_bytes())["submissions"]
    [flag] = result["staff"]["flags"]
    assert "evidence.py" in flag["traceback"] and flag["message"] == "KeyError: 'oops'"
    assert "oops" not in (tmp_path / "reports/lab/students/ada.html").read_text()
