"""One submission's result for a service that runs the grader and shows students what it says.

All of it is made from the student's view, so that what is hidden cannot get in.
"""

import json
from collections import Counter
from fractions import Fraction
from typing import Any

from grader.exports import Export
from grader.model.errors import InputError
from grader.model.results import ObjectiveResult, Results, Score, View, exact
from grader.reports.outline import Entry, Outline, outline
from grader.reports.terminal import comment_texts, failure_text, item_texts, note_text
from grader.reports.text import safe

_TEXT_BYTES = 400_000
"""Shared by all the objectives. PrairieLearn refuses a file over 1 MB."""
_BLANK = "The mark is blank, so the result has no score."
_ALL_BY_HAND = "Every objective is marked by hand, so the result has no score."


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
            test["max_score"] = _points_possible(objective)
            test["status"] = "passed" if objective.met else "failed"
        result["tests"].append(test)
    return _json([result])


def markus_tester(results: Results) -> Export:
    view = _only(results)
    plan = outline(view)
    # MarkUs sets a mark from any run that has a test, even an error out of 0.
    if _is_blank(view):
        return _json([], _BLANK, *_our_faults(view))
    tests = [
        {
            "name": name,
            "output": text,
            "status": _markus_status(entry.result),
            "time": None,
            "marks_earned": entry.result.score,
            "marks_total": _points_possible(entry.result),
        }
        for name, entry, text in _tests(plan)
        if entry.result.score is not None
    ]
    if not tests:
        return _json([], _ALL_BY_HAND)
    tests[0]["output"] = f"{_summary(view, plan)}\n\n{tests[0]['output']}".strip()
    if view.adjustments:
        return _json(tests, "MarkUs adds up objectives, without adjustments.")
    return _json(tests)


def _markus_status(objective: ObjectiveResult) -> str:
    if objective.met:
        return "pass"
    return "partial" if objective.score else "fail"


def _points_possible(objective: ObjectiveResult) -> Score:
    return 0 if objective.bonus else objective.max_score


def _our_faults(view: View) -> list[str]:
    failures = (failure for objective in view.objectives for failure in objective.failures)
    return list(dict.fromkeys(each.message for each in failures if each.meaning.mark == "blank"))


def prairielearn(results: Results) -> Export:
    view = _only(results)
    plan = outline(view)
    if _is_blank(view):  # This costs the student no attempt.
        return _json([{"gradable": False, "format_errors": [plan.voice]}], _BLANK)
    tests: list[dict[str, Any]] = [
        {
            "name": name,
            "points": entry.result.score,
            "max_points": _points_possible(entry.result),
            "output": text,
        }
        for name, entry, text in _tests(plan)
        if entry.result.score is not None
    ]
    if not tests:
        return _json([{"gradable": False, "format_errors": [_ALL_BY_HAND]}], _ALL_BY_HAND)
    if view.score is None:
        earned = sum((exact(test["points"]) for test in tests), Fraction())
    else:
        earned = exact(view.score)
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
    [result] = results.submissions
    # The service would add up the other objectives, and take that for the mark.
    if result.score is None and any(flag.kind == "disagreement" for flag in result.open_flags):
        raise InputError("markers disagree on this mark\n  help: take a side with `archie mark`")
    return result.view()


def _is_blank(view: View) -> bool:
    """Objectives that wait for a mark by hand are only left out: the service has its own rubric."""
    waiting = any(objective.score is None for objective in view.objectives)
    return view.faulted or (view.score is None and not waiting)


def _summary(view: View, plan: Outline) -> str:
    blocks = [f"ARCHIE: {plan.voice}"]
    blocks += [note_text("Note", note) for note in view.notes]
    blocks += [note_text("Warning", note) for note in view.warnings]
    blocks += map(failure_text, plan.common)
    blocks += comment_texts(view)
    blocks += [note_text("Advice (costs no marks)", note) for note in view.advice]
    blocks += [f"From staff: {safe(text)}" for text in view.adjustments]
    return _clipped("\n\n".join(blocks), _TEXT_BYTES // 10)


def _tests(plan: Outline) -> list[tuple[str, Entry, str]]:
    """Each objective under a name that no other has, with what there is to say of it."""
    titles = Counter(entry.result.title for entry in plan.entries)
    tests = []
    for entry in plan.entries:
        objective = entry.result
        name = objective.title
        if titles[name] > 1:
            name += f" ({objective.id})"
        if objective.bonus:
            name += " (bonus)"
        blocks = [*map(failure_text, entry.first), " ".join(entry.remarks), safe(objective.comment)]
        blocks += item_texts(objective)
        blocks += [f"Also: {failure_text(failure)}" for failure in entry.more]
        text = _clipped("\n\n".join(filter(None, blocks)), _TEXT_BYTES // len(plan.entries))
        tests.append((safe(name), entry, text))
    return tests


def _clipped(text: str, most_bytes: int) -> str:
    while len(json.dumps(text)) > most_bytes:
        text = text[: len(text) // 2] + "…"
    return text


def _json(objects: list[dict[str, Any]], *notes: str) -> Export:
    return Export("".join(json.dumps(each) + "\n" for each in objects).encode(), notes)
