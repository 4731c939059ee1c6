"""Doing what the page asks. Each action is saved as one edit, or refused whole."""

import re
import secrets
from collections.abc import Iterator
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.adjustments import Recipient
from grader.marks import edits
from grader.marks.anchors import anchor_at, handed_in
from grader.marks.edits import Change, Comment, Edit, ItemSet, OnStudent, Split
from grader.marks.files import check_marker_name
from grader.marks.ledger import CLASS, owner_of
from grader.model.errors import InputError
from grader.reports.text import count, points
from grader.web.desk import requests as asks
from grader.web.desk.desk import Desk
from grader.web.desk.judging import Sitting, judge
from grader.web.desk.suggestions import suggestions
from grader.web.desk.summaries import summary_of
from grader.web.desk.work import dealt

_Ruled = TypeVar("_Ruled", edits.TotalSet, edits.Excusal, edits.Extension, edits.Settlement)
_LISTED_STUDENTS = 10


class Receipt(Struct, frozen=True):
    """`student` is the id of one whom the page should turn to."""

    message: str
    student: str | None = None


def act(desk: Desk, request: asks.ActionRequest) -> Receipt:
    action = request.action
    changes: list[Change]
    match action:
        case asks.Undo():
            return _undo(desk, action)
        case asks.DefineItem():
            seen = {id for target in request.targets for id in target.seen}
            changes = [_item(desk, action, seen)]
        case asks.SplitWork():
            changes = [_split(desk, action)]
        case _:
            sittings = [sitting_of(desk, target, request.many) for target in request.targets]
            changes = [change for each in sittings for change in changes_of(each, action)]
    if not changes:
        return Receipt("Nothing needed changing.")
    summary = summary_of(desk, action)
    if request.many:
        summary += f", for {count(len(set(map(owner_of, changes))), 'student')}"
    desk.save(summary, changes)
    return Receipt(f"Saved: {summary}")


def sitting_of(desk: Desk, target: asks.Target, many: bool) -> Sitting:
    result = desk.student(target.handle)
    if result.staff.digest != target.digest:
        raise InputError(f"{desk.label(result.id)}'s hand-in has changed. Look at it again.")
    return Sitting(desk, result, target, many)


def changes_of(sitting: Sitting, action: asks.StudentAction) -> Iterator[Change]:
    match action:
        case asks.WriteComment():
            yield from _comment(sitting, action)
        case asks.RemoveComment():
            comment, replaces = _seen_comment(sitting, action.id)
            yield replace(comment, replaces=replaces, removed=True)
        case asks.AcceptAdvice():
            yield from _accepted(sitting, action)
        case asks.SetTotal() | asks.Excuse() | asks.Extend() | asks.SettleFlag():
            yield _ruling(sitting, action)
        case _:
            yield from judge(sitting, action)


def _seen_comment(sitting: Sitting, id: str) -> tuple[Comment, tuple[str, ...]]:
    seen = sitting.seen(("comment", id))
    if not seen or not isinstance(comment := seen[-1].change, Comment):
        raise InputError("That comment has changed since you saw it. Look again.")
    return comment, tuple(each.edit.id for each in seen)


def _comment(sitting: Sitting, action: asks.WriteComment) -> Iterator[Comment]:
    result, target, text = sitting.result, sitting.target, action.text.strip()
    if not text:
        raise InputError("The comment is empty.")
    if action.id:
        old, replaces = _seen_comment(sitting, action.id)
        yield replace(old, text=text, private=action.private, replaces=replaces, removed=False)
        return
    anchor = None
    if target.line:
        sources = handed_in(result)
        lines = sources[target.file].split("\n") if target.file in sources else []
        if not 0 < target.line <= len(lines):
            raise InputError(f"There is no line {target.line} in {target.file}.")
        anchor = anchor_at(sources, target.file, target.line)
    earlier = (each.change for each in sitting.desk.ledger.values(result.id, Comment))
    if (text, anchor, action.private) in ((c.text, c.anchor, c.private) for c in earlier):
        return
    yield Comment(
        student=result.id,
        digest=target.digest,
        id=secrets.token_hex(6),
        text=text,
        anchor=anchor,
        private=action.private,
    )


def _accepted(sitting: Sitting, action: asks.AcceptAdvice) -> Iterator[Change]:
    """The advice becomes a comment at its line, and chooses the item that it stands for."""
    for each in suggestions(sitting.desk, sitting.result):
        if each.index == action.index:
            at_its_line = replace(sitting.target, file=each.file, line=each.line)
            yield from _comment(replace(sitting, target=at_its_line), asks.WriteComment(each.text))
            if each.item:
                yield from judge(sitting, asks.ChooseItem(each.objective, each.item.id, on=True))


def _ruling(sitting: Sitting, action: asks.Ruling) -> Change:
    student = sitting.result.id
    match action:
        case asks.SetTotal(score=score):
            most = sum(objective.max_score for objective in sitting.result.objectives)
            if score is not None and not 0 <= score <= most + 1e-9:
                raise InputError(f"A total is from 0 to {points(most)}.")
            whole = edits.TotalSet(student=student, score=score or 0, reason=action.reason)
            return _in_place(sitting, whole, removed=score is None)
        case asks.Excuse():
            excusal = edits.Excusal(student=student, reason=action.reason)
            return _in_place(sitting, excusal, removed=not action.on)
        case asks.Extend(hours=None):
            return _in_place(sitting, edits.Extension(student=student), removed=True)
        case asks.Extend(hours=hours):
            adjustments = sitting.desk.graded.changes.adjustments
            if not (adjustments.terms_of(Recipient(student)).due or adjustments.everyone.due):
                raise InputError("There is no date to extend. Give the adjustments a `due` row.")
            extension = edits.Extension(student=student, hours=hours or 0, reason=action.reason)
            return _in_place(sitting, extension, removed=False)
        case asks.SettleFlag():
            settlement = edits.Settlement(student=student, flag=action.flag)
            return _in_place(sitting, settlement, removed=False)


def _in_place(sitting: Sitting, change: _Ruled, *, removed: bool) -> _Ruled:
    replaces = tuple(each.edit.id for each in sitting.seen(change.slot))
    return replace(change, digest=sitting.target.digest, replaces=replaces, removed=removed)


def _item(desk: Desk, action: asks.DefineItem, seen: set[str]) -> ItemSet:
    """A version that another marker wrote after the page was drawn stands beside this one."""
    text = action.text.strip()
    if not text:
        raise InputError("An item needs words for the student to read.")
    if all(objective.id != action.objective for objective in desk.mission.objectives):
        raise InputError("That objective is no longer in the assignment.")
    # The random part keeps apart two markers' new items, and any that the spec may gain.
    words = re.findall(r"[^\W_]+", text.lower())[:3]
    id = action.id or "_".join([*words, secrets.token_hex(3)])
    item = ItemSet(objective=action.objective, id=id, text=text, points=action.points)
    versions = desk.ledger.latest(
        CLASS, item.slot, lambda edit: edit.id in seen or edit.by == desk.marker
    )
    replaces = tuple(each.edit.id for each in versions)
    return replace(item, replaces=replaces)


def _split(desk: Desk, action: asks.SplitWork) -> Split:
    markers = list(dict.fromkeys([*action.markers, *action.owners.values()]))
    for marker in markers:
        check_marker_name(marker)
    if action.by == "student":
        shares = dealt(desk.order, markers)
    else:
        shares = dealt([id for id in desk.by_eye if id not in action.owners], markers)
        for id, marker in action.owners.items():
            shares[marker] += (id,)
    replaces = tuple(each.edit.id for each in desk.ledger.latest(CLASS, Split().slot))
    return Split(by=action.by, shares=shares, replaces=replaces)


def can_undo(desk: Desk, edit: Edit) -> bool:
    return edit.by == desk.marker and not edit.undoes and edit.id not in desk.ledger.undone_by


def _undo(desk: Desk, action: asks.Undo) -> Receipt:
    own = [edit for edit in desk.ledger.edits.values() if can_undo(desk, edit)]
    chosen = [edit for edit in own if action.edit in ("", edit.id)]
    if not chosen:
        return Receipt("You have nothing to undo.")
    edit = chosen[-1]  # By its place in the file, since a clock may have been put back.
    built_on = [change for change in edit.changes if not _still_stands(desk, edit, change)]
    if edit.changes and len(built_on) == len(edit.changes) and action.edit:
        raise InputError("Later edits have built on all of that one. Change it afresh instead.")
    desk.save(f"undid “{edit.summary}”", [], undoes=edit.id)
    message = f"Undone: {edit.summary}."
    if built_on:
        message += f" What was edited since stays as it is: {_listed(desk, built_on)}."
    students = {change.student for change in edit.changes if isinstance(change, OnStudent)}
    present = students & desk.handles.keys()
    return Receipt(message, present.pop() if len(present) == 1 else None)


def _still_stands(desk: Desk, edit: Edit, change: Change) -> bool:
    return any(each.edit is edit for each in desk.ledger.latest(owner_of(change), change.slot))


def _listed(desk: Desk, changes: list[Change]) -> str:
    owners = dict.fromkeys(map(owner_of, changes))
    labels = [desk.label(id) for id in owners if id is not None and id in desk.handles]
    if len(labels) > _LISTED_STUDENTS:
        labels[_LISTED_STUDENTS:] = [f"and {len(labels) - _LISTED_STUDENTS} more"]
    return ", ".join(labels) or "the rubric or the split"
