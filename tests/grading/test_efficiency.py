"""`times_reference` fails a slow algorithm, and says when it was a near thing."""

import pytest
from support import write

import grader
from grader.checks import pace

SPEC = """
    title: Sorting
    reference: merge.py
    interface: |
      def sort(items: list[int]) -> list[int]: ...
    objectives:
      - id: sorts
        examples: sort([2, 1]) == [1, 2]
      - id: quickly
        limits: {times_reference: 10}
        explore: sort
        inputs: inputs.py:shuffled
"""
MERGE = """
import heapq
def sort(items):
    half = len(items) // 2
    return list(heapq.merge(sort(items[:half]), sort(items[half:]))) if half else items
"""
SELECTION = """
def sort(items):
    for i in range(len(items)):
        for j in range(i, len(items)):
            if items[j] < items[i]:
                items[i], items[j] = items[j], items[i]
    return items
"""
FILES = {
    "lab.yaml": SPEC,
    "merge.py": MERGE,
    "inputs.py": """
        def shuffled(random):
            size = random.choice([5, 5, 9_000])
            return {"items": random.sample(range(size), size)}
    """,
}


def graded(folder, programs, **files):
    write(folder, FILES | files | {f"class/{id}/lab.py": p for id, p in programs.items()})
    results = grader.grade(folder / "lab.yaml", folder / "class", folder / "out", jobs=1)
    return {result.id: result for result in results.submissions}


@pytest.mark.slow
def test_a_quadratic_sort_fails_where_n_log_n_is_asked_for(tmp_path):
    programs = {"merge": MERGE, "built_in": "sort = sorted", "selection": SELECTION}
    results = graded(tmp_path, programs)
    assert {id: r.score for id, r in results.items()} == {"merge": 2, "built_in": 2, "selection": 1}
    [failure] = results["selection"].objectives[1].failures
    assert failure.outcome == "timed_out"
    assert "over 10 times as long as my own solution" in failure.message
    assert not any(result.staff.flags for result in results.values())


@pytest.mark.slow
def test_a_pass_or_a_failure_near_the_limit_is_flagged(tmp_path, monkeypatch):
    monkeypatch.setattr(pace, "FLOOR_SECONDS", 0.6)
    burn = (
        "import time\ndef sort(items):\n    start = time.process_time()\n"
        "    while len(items) == 3 and time.process_time() - start < {}: pass\n"
        "    return sorted(items)\n"
    )
    spec = SPEC.replace("explore: sort", "examples: sort([3, 1, 2])").partition("        inputs")[0]
    programs = {"under": burn.format(0.56), "over": burn.format(0.8)}
    results = graded(tmp_path, programs, **{"lab.yaml": spec})
    assert (results["under"].score, results["over"].score) == (2, 1)
    for result in results.values():
        assert [flag.kind for flag in result.staff.flags] == ["near_limit"]


def test_a_kit_does_not_check_it(tmp_path):
    write(tmp_path, FILES | {"inputs.py": "def shuffled(random): return {'items': [2, 1]}"})
    notes = grader.make_kit(tmp_path / "lab.yaml", tmp_path / "kit")
    assert notes == ["Students cannot check these in the kit: quickly."]
    write(tmp_path, {"kit/lab.py": SELECTION})
    [view] = grader.diagnose(tmp_path / "kit").submissions
    assert [objective.not_checked for objective in view.objectives] == [False, True]


@pytest.mark.parametrize(
    "old, new, problem",
    [
        ("reference: merge.py", "languages: python", "needs a reference in Python"),
        ("title: Sorting", "title: Sorting\n    languages: python racket", "reference in Racket"),
        ("explore: sort\n        inputs: inputs.py:shuffled", "forbid: sorted", "has no example"),
    ],
)
def test_where_it_cannot_take_effect_it_is_refused(tmp_path, old, new, problem):
    write(tmp_path, FILES | {"lab.yaml": SPEC.replace(old, new)})
    with pytest.raises(grader.SpecError, match=problem):
        grader.verify(tmp_path / "lab.yaml")
