"""Held replies change how long grading takes, and nothing else."""

import pytest
from support import grade, need, outcomes

from grader import sandbox
from grader.run.holding import Holding

SPEC = """
title: Three
file: lab
limits: {seconds: 0.3, memory_mb: 64}
objectives:
  - {id: before, examples: ["count() == 1", "count() == 2"]}
  - {id: middle, examples: ["count() == 1", "middle() == 0", "count() == 2"]}
  - {id: after, examples: ["count() == 1", "count() == 2"]}
"""
COUNTER = (
    "import sys\nimport time\nseen = []\ndef count():\n    seen.append(1)\n    return len(seen)\n"
)
MIDDLES = {
    "right": ("return 0", "met"),
    "wrong": ("return 1", "wrong_value"),
    "leaks": ("return count() - 2", "wrong_value"),
    "exits": ("sys.exit(3)", "raised"),
    "slow": ("return time.sleep(0.06) or 0", "met"),
    "loops": ("while True: pass", "timed_out"),
    "stuck_in_c": ("return 9**9**9", "timed_out"),
    "greedy": ("return [0] * 10**9", "out_of_memory"),
    "large": ("return list(range(10**5))", "wrong_value"),
    "writes": ("return sys.stdout.write('x') - 1", "met"),
    "warns": ("return sys.stderr.write('x') - 1", "met"),
    "floods": ("while True: sys.stdout.write('x' * 9999)", "too_much_output"),
    "floods_errors": ("while True: sys.stderr.write('x' * 9999)", "too_much_output"),
}
TOP_LINES = {"raises": "1 / 0", "asks": "input()", "fills": "[0] * 10**9", "spins": "while 1: pass"}


@pytest.fixture
def tries(monkeypatch):
    """Whether each held exchange counted. No run of misses puts an end to trying."""
    need(sandbox.strongest() != "limits", "a sandbox")
    noted = []
    monkeypatch.setattr(Holding, "note", lambda _, *, is_hit: noted.append(is_hit))
    return noted


def with_and_without(folder, spec, programs, monkeypatch, **options):
    """The results, once they are seen to be the same both ways. A loop is caught at any line."""
    held = grade(folder / "held", spec, programs, **options)
    monkeypatch.setattr(Holding, "is_worth_trying", False)
    plain = grade(folder / "plain", spec, programs, **options)
    for id in programs:
        if "too_much_output" in outcomes(held[id]).values():
            assert outcomes(held[id]) == outcomes(plain[id])
        else:
            assert held[id] == plain[id]
    return held


@pytest.mark.slow
def test_whatever_one_objective_does_costs_no_other(tmp_path, tries, monkeypatch):
    programs = {id: f"{COUNTER}def middle():\n    {body}\n" for id, (body, _) in MIDDLES.items()}
    programs |= {id: f"{programs['right']}{line}\n" for id, line in TOP_LINES.items()}
    results = with_and_without(tmp_path, SPEC, programs, monkeypatch)
    assert True in tries and False in tries
    for id, result in results.items():
        middle = MIDDLES[id][1] if id in MIDDLES else "met"
        assert outcomes(result) == {"before": "met", "middle": middle, "after": "met"}
        assert bool(result["warnings"]) == (id in TOP_LINES)
        assert not result["staff"].get("flags")


def test_explored_cases_meet_what_earlier_ones_left_though_a_worker_is_lost(
    tmp_path, tries, monkeypatch
):
    spec = """
title: Calls
file: lab
reference: ref.py
interface: "def same(n: int) -> int: ..."
objectives: [{id: same, explore: [same]}]
"""
    program = """import time
calls = []
def same(n):
    calls.append(n)
    if len(calls) == 45:
        time.sleep(0.06)
    return n + (len(calls) == LAST)
"""
    programs = {"right": program + "LAST = 0", "tires": program + "LAST = 50"}
    files = {"ref.py": "def same(n): return n"}
    results = with_and_without(tmp_path, spec, programs, monkeypatch, files=files)
    assert False in tries
    assert [outcomes(results[id])["same"] for id in programs] == ["met", "wrong_value"]


def test_a_batch_that_keeps_missing_is_no_longer_tried():
    holding = Holding()
    for _ in range(3):
        assert holding.is_worth_trying
        holding.note(is_hit=False)
    assert not holding.is_worth_trying
