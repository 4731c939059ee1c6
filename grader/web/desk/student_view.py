"""All that the page shows of one student, as data for JSON."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from grader.marks.anchors import follow, handed_in
from grader.marks.applying import (
    agreed,
    flag_key,
    in_words,
    is_disputed,
    judged,
    judgements_of,
    start_of,
)
from grader.marks.edits import Comment, Excusal, Extension, ItemSet, Judgement, OnStudent, TotalSet
from grader.marks.ledger import CLASS, Signed
from grader.model.results import ObjectiveResult, Result
from grader.model.rubric import Rubric
from grader.model.spec import for_language
from grader.reports.states import label_of, state_of
from grader.reports.terminal import failure_text
from grader.reports.text import points, safe, signed
from grader.web.desk.desk import Desk
from grader.web.desk.highlighting import Piece, highlighted
from grader.web.desk.suggestions import suggestions
from grader.web.desk.work import file_of

_SHOWN_FAILURES = 3
_SHORTEST_HIDDEN_NAME = 3


class _NameHider:
    """Students sign their files, and our notes quote the names of their folders."""

    def __init__(self, result: Result, *, is_on: bool) -> None:
        people = [result.staff.student, *result.staff.student.members]
        names = {result.id, *(id for each in people for id in each.ids.values())}
        names |= {part for each in people for part in re.split(r"[\s,]+", each.name)}
        long = sorted((name for name in names if len(name) >= _SHORTEST_HIDDEN_NAME), key=len)
        choices = "|".join(map(re.escape, reversed(long)))
        self._pattern = rf"(?i)(?<![^\W_])(?:{choices})(?![^\W_])" if is_on and long else None

    def __call__(self, text: str) -> str:
        return re.sub(self._pattern, "▒▒▒", text) if self._pattern else text

    def in_line(self, line: Sequence[Piece]) -> list[Piece]:
        return [(style, self(text) if style == "comment" else text) for style, text in line]


def student_view(desk: Desk, id: str, *, with_names: bool) -> dict[str, Any]:
    automatic, rows = desk.graded.automatic[id], desk.rows[id]
    hide = _NameHider(automatic, is_on=not with_names)
    flags = dict.fromkeys(flag for row in rows for flag in row.open_flags)
    notes = [note.message for note in (*automatic.notes, *automatic.warnings)]
    if len(rows) > 1:
        notes.append("Members of this group are adjusted alone, so their totals may differ.")
    item_edits = [each.edit.id for each in desk.ledger.values(CLASS, ItemSet)]
    return {
        "target": {
            "handle": desk.handles[id],
            "digest": automatic.staff.digest,
            "seen": [*seen_edits(desk, id), *item_edits],
        },
        "label": safe(desk.label(id, with_name=with_names)),
        "score": points(rows[0].score),
        "maximum": points(rows[0].max_score),
        "excused": rows[0].staff.excused,
        "notes": [hide(safe(text)) for text in (*notes, *rows[0].adjustments)],
        "flags": [
            {
                "key": flag_key(flag),
                "text": hide(safe(flag.message)),
                "can_settle": flag.kind != "disagreement",
            }
            for flag in flags
        ],
        "objectives": list(_objectives(desk, automatic, rows[0])),
        "files": list(_files(automatic, hide)),
        "comments": [_comment(each, automatic) for each in desk.ledger.values(id, Comment)],
        "suggestions": list(suggestions(desk, automatic)),
        "total": _last(desk, id, TotalSet),
        "excusal": _last(desk, id, Excusal),
        "extension": _last(desk, id, Extension),
    }


def _files(result: Result, hide: _NameHider) -> Iterator[dict[str, Any]]:
    for name, text in handed_in(result).items():
        if name in result.staff.sources:
            title, lines = name, list(map(hide.in_line, highlighted(text, result.language)))
        else:
            why = "not graded" if text else "empty, or not text"
            title, lines = f"{hide(name)} ({why})", highlighted(hide(text), "text")
        yield {"name": name, "title": safe(title), "lines": lines}


def seen_edits(desk: Desk, id: str) -> list[str]:
    return [edit.id for edit in desk.ledger.history(id)]


def _last(desk: Desk, id: str, kind: type[OnStudent]) -> OnStudent | None:
    values = desk.ledger.values(id, kind)
    return replace(values[-1].change, student="") if values else None


def _comment(signed_comment: Signed[Comment], result: Result) -> dict[str, Any]:
    comment, anchor = signed_comment.change, signed_comment.change.anchor
    line = follow(anchor, handed_in(result)) if anchor else None
    return {
        "id": comment.id,
        "text": safe(comment.text),
        "private": comment.private,
        "by": safe(signed_comment.edit.by),
        "file": anchor.file if anchor and line else "",
        "line": line or 0,
        "lost_line": safe(anchor.text.strip()) if anchor and not line else None,
    }


def _objectives(desk: Desk, automatic: Result, published: Result) -> Iterator[dict[str, Any]]:
    judgements = judgements_of(automatic.id, desk.ledger)
    tasks = {each.id: each.task for each in desk.mission.objectives}
    mine = desk.objectives_of(desk.marker, automatic.id)
    for objective, now in zip(automatic.objectives, published.objectives, strict=True):
        id, rubric = objective.id, desk.rubrics.of(objective.id)
        hidden = automatic.staff.hidden_failures.get(id, ())
        state = state_of(objective)
        _, word = label_of(state, objective.score)
        yield {
            "id": id,
            "title": safe(objective.title),
            "task": safe(for_language(tasks.get(id, {}), automatic.language, "")),
            "file": file_of(rubric, automatic),
            "score": points(now.score),
            "maximum": points(objective.max_score),
            "state": state,
            "word": word,
            "start": _start_in_words(objective, rubric),
            "by_eye": id in desk.by_eye,
            "mine": id in mine,
            "waiting": id in desk.waiting.get(automatic.id, ()),
            "failures": [failure_text(each) for each in objective.failures[:_SHOWN_FAILURES]],
            "hidden_failures": [failure_text(each) for each in hidden[:_SHOWN_FAILURES]],
            **_judgement(desk, objective, judgements.get(id, [])),
        }


def _start_in_words(objective: ObjectiveResult, rubric: Rubric) -> str:
    start = start_of(objective, rubric)
    if start is None:
        return "Items do not count here, as it is gated, absent or not graded."
    if rubric.is_manual:
        return f"Starts from {points(float(start))}, and is blank until it is done."
    return f"Items move my score of {points(float(start))}."


def _judgement(
    desk: Desk, objective: ObjectiveResult, standing: list[Signed[Judgement]]
) -> dict[str, Any]:
    """In a disagreement, the items that are shown as chosen are this marker's own."""
    rubric = desk.rubrics.of(objective.id)
    sides = standing if is_disputed(standing) else []
    shown = [each for each in sides if each.edit.by == desk.marker] if sides else standing
    judgement = agreed(shown) if shown else Judgement(student="", objective=objective.id)
    items = [
        {
            "id": item.id,
            "text": safe(item.text),
            "points": item.points,
            "shown": signed(item.points),
        }
        for item in rubric.items
    ]
    gone = set(judgement.items) - {item.id for item in rubric.items}
    items += [
        {"id": id, "text": f"{safe(id)} (gone)", "points": 0, "shown": "0"} for id in sorted(gone)
    ]
    return {
        "items": [item | {"on": item["id"] in judgement.items} for item in items],
        "done": judgement.done,
        "credit": judgement.credit,
        "set_score": judgement.score,
        "reason": safe(judgement.reason),
        "so_far": score_if_done(objective, judgement, rubric),
        "markers": [safe(each.edit.by) for each in standing],
        "sides": [
            {
                "edit": each.edit.id,
                "by": safe(each.edit.by),
                "words": safe(in_words(each.change, rubric)),
                "score": score_if_done(objective, each.change, rubric),
            }
            for each in sides
        ],
    }


def score_if_done(objective: ObjectiveResult, judgement: Judgement, rubric: Rubric) -> str:
    return points(judged(objective, replace(judgement, done=True), rubric).score)
