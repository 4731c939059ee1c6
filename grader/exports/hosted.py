"""One submission's result for a service that runs the grader and shows students what it says.

All of it is made from the student's view, so that what is hidden cannot get in.
"""

import json
from collections import Counter
from typing import Any

from grader.exports import Export
from grader.model.errors import InputError
from grader.model.results import Results, View, exact
from grader.reports.outline import Entry, Outline, outline
from grader.reports.terminal import failure_text, note_text
from grader.reports.text import safe

_TEXT_BYTES = 400_000
"""Shared by all the objectives. PrairieLearn refuses a file over 1 MB."""
_BLANK = "The mark is blank, so the result has no score."


def gradescope(results: Results) -> Export:
    view = _only(results)
    plan = outline(view)
    result: dict[str, Any] = {"output": _summary(view, plan), "output_format": "text"}
    if _is_blank(view):  # Gradescope lists a result with no score as a failed run.
        return _json([result], _BLANK)
    if view.score is not None:
        result["score"] = view.score
    result |= {"visibility": "visible", "stdout_visibility": "hidden", "tests": []}
    for name, entry, text in _tests(plan):
        objective = entry.result
        test: dict[str, Any] = {"name": name, "output": text}
        if objective.score is not None:
            test["score"] = objective.score
            test["max_score"] = 0 if objective.bonus else objective.max_score
            test["status"] = "passed" if objective.met else "failed"
        result["tests"].append(test)
    return _json([result])


def markus_tester(results: Results) -> Export:
    view = _only(results)
    plan = outline(view)
    # MarkUs adds up the tests, so these two have nothing to earn and nothing to lose.
    heading = {"name": "ARCHIE", "output": _summary(view, plan), "time": None}
    heading |= {"marks_earned": 0, "marks_total": 0}  # type: ignore[dict-item]
    if _is_blank(view):
        return _json([heading | {"status": "error"}], _BLANK)
    tests: list[dict[str, Any]] = []
    for name, entry, text in _tests(plan):
        objective = entry.result
        if objective.score is not None:
            status = "pass" if objective.met else "partial" if objective.score else "fail"
            total = 0 if objective.bonus else objective.max_score
            test = {"name": name, "output": text, "status": status, "time": None}
            tests.append(test | {"marks_earned": objective.score, "marks_total": total})
    if not tests:
        return _json([heading | {"status": "pass"}])
    tests[0]["output"] = f"{heading['output']}\n\n{tests[0]['output']}".strip()
    return _json(
        tests, *["MarkUs adds up objectives, without adjustments."] * bool(view.adjustments)
    )


def prairielearn(results: Results) -> Export:
    view = _only(results)
    plan = outline(view)
    if _is_blank(view):  # This costs the student no attempt.
        return _json([{"gradable": False, "format_errors": [plan.voice]}], _BLANK)
    tests: list[dict[str, Any]] = [
        {
            "name": name,
            "points": entry.result.score,
            "max_points": 0 if entry.result.bonus else entry.result.max_score,
            "output": text,
        }
        for name, entry, text in _tests(plan)
        if entry.result.score is not None
    ]
    earned = sum(exact(test["points"]) for test in tests)
    earned = earned if view.score is None else exact(view.score)
    possible = sum(exact(test["max_points"]) for test in tests)
    score = min(float(earned / possible), 1.0) if possible else float(view.all_met)
    summary = _summary(view, plan)
    return _json([{"gradable": True, "score": score, "output": summary, "tests": tests}])


def _only(results: Results) -> View:
    if len(results.submissions) != 1:
        raise InputError(
            f"this format holds one submission, and these results have {len(results.submissions)}\n"
            "  help: export the file that `archie diagnose --json` prints, or a gradebook"
        )
    return results.submissions[0].view()


def _is_blank(view: View) -> bool:
    """Objectives that wait for a mark by hand are only left out: the service has its own rubric."""
    waiting = any(objective.score is None for objective in view.objectives)
    return view.faulted or (view.score is None and not waiting)


def _summary(view: View, plan: Outline) -> str:
    blocks = [f"ARCHIE: {plan.voice}"]
    blocks += [note_text("Note", note) for note in view.notes]
    blocks += [note_text("Warning", note) for note in view.warnings]
    blocks += map(failure_text, plan.common)
    blocks += [note_text("Advice (costs no marks)", note) for note in view.advice]
    blocks += [f"From staff: {safe(text)}" for text in view.adjustments]
    return _clipped("\n\n".join(blocks), _TEXT_BYTES // 10)


def _tests(plan: Outline) -> list[tuple[str, Entry, str]]:
    """Each objective under a name that no other has, with what there is to say of it."""
    titles = Counter(entry.result.title for entry in plan.entries)
    tests = []
    for entry in plan.entries:
        objective = entry.result
        name = objective.title + f" ({objective.id})" * (titles[objective.title] > 1)
        blocks = [*map(failure_text, entry.first), " ".join(entry.remarks), safe(objective.comment)]
        blocks += [f"Also: {failure_text(failure)}" for failure in entry.more]
        text = _clipped("\n\n".join(filter(None, blocks)), _TEXT_BYTES // len(plan.entries))
        tests.append((safe(name) + " (bonus)" * objective.bonus, entry, text))
    return tests


def _clipped(text: str, most_bytes: int) -> str:
    while len(json.dumps(text)) > most_bytes:
        text = text[: len(text) // 2] + "…"
    return text


def _json(objects: list[dict[str, Any]], *notes: str) -> Export:
    return Export("".join(json.dumps(each) + "\n" for each in objects).encode(), notes)
