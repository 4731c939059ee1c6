"""How the marking stands: each marker's progress and means, and the history."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from grader.marks.applying import judged
from grader.marks.edits import Edit, ItemSet, Judgement
from grader.marks.ledger import in_time, owner_of
from grader.reports.text import points, safe
from grader.web.desk.actions import can_undo
from grader.web.desk.desk import Desk

_RECENT_EDITS = 200


def progress(desk: Desk) -> dict[str, Any]:
    """This goes with every student, so it only counts what the desk has ready."""
    return {
        "title": safe(desk.mission.title),
        "marker": desk.marker,
        "mine": len(desk.mine),
        "mine_left": len(desk.mine_waiting),
        "everyone": len(desk.order),
        "left": len(desk.waiting),
        "unpublished": len(desk.unpublished),
        "warnings": [safe(warning) for warning in desk.warnings],
    }


def team(desk: Desk) -> dict[str, Any]:
    scores = _scores_given(desk)
    markers = dict.fromkeys([*desk.shares.markers, *sorted({by for by, _ in scores})])
    objectives = [each for each in desk.mission.objectives if each.id in desk.by_eye]
    return {
        "by": desk.shares.by,
        "split_among": desk.shares.markers,
        "markers": [{"name": safe(name), **_share(desk, name)} for name in markers],
        "objectives": [
            {
                "id": objective.id,
                "title": safe(objective.title),
                "maximum": points(objective.points),
                "owner": _owner(desk, objective.id),
                "means": [_mean(scores.get((name, objective.id), [])) for name in markers],
            }
            for objective in objectives
        ],
    }


def _owner(desk: Desk, objective: str) -> str:
    if desk.shares.by == "student":
        return ""
    return next(
        (each for each in desk.shares.markers if desk.shares.gives(each, "", objective)), ""
    )


def _share(desk: Desk, marker: str) -> dict[str, int]:
    students = left = 0
    for id in desk.order:
        if objectives := desk.objectives_of(marker, id):
            students += 1
            if not set(objectives).isdisjoint(desk.waiting.get(id, ())):
                left += 1
    return {"students": students, "left": left}


def _scores_given(desk: Desk) -> dict[tuple[str, str], list[float]]:
    """By marker and objective. In a disagreement, each side counts for its own marker."""
    scores = defaultdict(list)
    for id, result in desk.graded.automatic.items():
        objectives = {objective.id: objective for objective in result.objectives}
        for each in desk.ledger.values(id, Judgement):
            judgement, objective = each.change, objectives.get(each.change.objective)
            if objective and (judgement.done or judgement.score is not None):
                score = judged(objective, judgement, desk.rubrics.of(objective.id)).score
                if score is not None:
                    scores[each.edit.by, objective.id].append(score)
    return scores


def _mean(scores: list[float]) -> dict[str, Any]:
    return {"mean": points(round(fmean(scores), 2) if scores else None), "count": len(scores)}


def history(desk: Desk, student: str | None) -> list[dict[str, Any]]:
    """The newest first. A student's includes the changes to items that they have had."""
    edits = list(desk.ledger.edits.values())
    if student is not None:
        own = desk.ledger.history(student)
        had = {
            (change.objective, item)
            for edit in own
            for change in edit.changes
            if isinstance(change, Judgement) and change.student == student
            for item in change.items
        }
        edits = own + [edit for edit in edits if _changes_an_item(edit, had)]
    newest = sorted((edit for edit in edits if not edit.undoes), key=in_time, reverse=True)
    return [_history_row(desk, edit) for edit in newest[:_RECENT_EDITS]]


def _changes_an_item(edit: Edit, items: set[tuple[str, str]]) -> bool:
    changes = (change for change in edit.changes if isinstance(change, ItemSet))
    return any((change.objective, change.id) in items for change in changes)


def _history_row(desk: Desk, edit: Edit) -> dict[str, Any]:
    students = {owner_of(change) for change in edit.changes}
    only = students.pop() if len(students) == 1 else None
    return {
        "id": edit.id,
        "at": edit.at,
        "by": safe(edit.by),
        "summary": safe(edit.summary),
        "student": desk.label(only) if only is not None and only in desk.handles else "",
        "is_undone": edit.id in desk.ledger.undone_by,
        "can_undo": can_undo(desk, edit),
    }
