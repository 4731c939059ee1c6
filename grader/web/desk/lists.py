"""Lists of students, and what an action would do to each of them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from grader.classroom.adjustments import Recipient
from grader.marks.applying import judged, judgements_of
from grader.marks.edits import Comment, Judgement
from grader.model.errors import InputError
from grader.model.results import Result
from grader.model.text import clip
from grader.reports.text import points, safe
from grader.web.desk.actions import changes_of
from grader.web.desk.desk import Desk
from grader.web.desk.functions import FunctionText, functions_in
from grader.web.desk.judging import Sitting, only_adds
from grader.web.desk.requests import ListRequest, StudentAction, Target
from grader.web.desk.student_view import seen_edits

_TITLE_CHARACTERS = 90
_CODE_CHARACTERS = 3000
_BY_STATE = {
    "everyone": "Everyone",
    "mine": "My share",
    "waiting": "Still to be marked",
    "disputed": "Markers disagree",
    "flagged": "Flagged",
}


class _Member(Struct, frozen=True):
    """`file` and `line` are where a comment would go, and `code` is why they are in the list."""

    id: str
    file: str = ""
    line: int = 0
    code: str = ""


def catalogue(desk: Desk, shown: Result) -> list[dict[str, Any]]:
    """The lists to choose from. A list's `id` is its kind, and then what that kind needs."""
    choices = []

    def add(section: str, title: str, *id: str, **more: object) -> None:
        text = safe(clip(" ".join(title.split()), _TITLE_CHARACTERS))
        choices.append({"section": section, "title": text, "id": id, **more})

    for file, source in shown.staff.sources.items():
        for function in functions_in(source, shown.language):
            first, last = function.lines[0], function.lines[-1]
            section, title = "The same but for names and layout", f"The same {function.name}"
            add(section, title, "function", file, str(first), file=file, lines=(first, last))
    groups = sorted(desk.mistake_groups(), key=lambda group: shown.id not in group.members)
    for group in groups:
        section = "This student's mistakes" if shown.id in group.members else "Others' mistakes"
        title = f"{len(group.members)}: {group.title}"
        add(section, title, "mistake", group.id, objectives=group.objectives)
    for objective in desk.mission.objectives:
        for item in desk.rubrics.of(objective.id).items:
            add("Who has an item", f"{objective.id}: {item.text}", "item", objective.id, item.id)
    for comment in comment_library(desk):
        add("Who has a comment", comment["text"], "comment", comment["text"])
    for id, title in _BY_STATE.items():
        add("The class", title, id)
    return choices


def comment_library(desk: Desk) -> list[dict[str, Any]]:
    """Every marker's comments, the most used first."""
    uses = Counter(
        (each.change.text, each.change.private)
        for student in desk.ledger.students()
        for each in desk.ledger.values(student, Comment)
    )
    return [
        {"text": text, "private": private, "uses": number}
        for (text, private), number in uses.most_common()
    ]


def listing(desk: Desk, request: ListRequest, *, with_names: bool) -> list[dict[str, Any]]:
    rows = []
    for member in _members(desk, request):
        names = f"{desk.label(member.id)} {desk.label(member.id, with_name=True)}".casefold()
        if not all(word in names for word in request.search.casefold().split()):
            continue
        result = desk.graded.automatic[member.id]
        seen = frozenset(seen_edits(desk, member.id))
        target = Target(
            desk.handles[member.id], result.staff.digest, seen, member.file, member.line
        )
        row = {
            "target": target,
            "label": safe(desk.label(member.id, with_name=with_names)),
            "score": points(desk.rows[member.id][0].score),
            "code": safe(member.code),
        }
        if request.action:
            row |= _preview(Sitting(desk, result, target, many=True), request.action)
        rows.append(row)
    return rows


def _members(desk: Desk, request: ListRequest) -> Iterator[_Member]:
    match request.list:
        case ["function", file, first_line]:
            return _with_same_function(desk, request, file, first_line)
        case ["mistake", id]:
            groups = (group for group in desk.mistake_groups() if group.id == id)
            members = {member for group in groups for member in group.members}
            return (_Member(each) for each in desk.order if each in members)
        case _:
            return (_Member(each) for each in desk.order if _is_in(desk, each, request.list))


def _is_in(desk: Desk, student: str, list_id: tuple[str, ...]) -> bool:
    flags = [flag for row in desk.rows[student] for flag in row.open_flags]
    match list_id:
        case ["item", objective, item]:
            standing = judgements_of(student, desk.ledger).get(objective, [])
            return any(item in each.change.items for each in standing)
        case ["comment", text]:
            return any(each.change.text == text for each in desk.ledger.values(student, Comment))
        case ["mine"]:
            return bool(desk.objectives_of(desk.marker, student))
        case ["waiting"]:
            return student in desk.waiting
        case ["disputed"]:
            return any(flag.kind == "disagreement" for flag in flags)
        case ["flagged"]:
            return bool(flags)
        case ["everyone"]:
            return True
    raise InputError("There is no such list.")


def _with_same_function(
    desk: Desk, request: ListRequest, file: str, wanted_line: str
) -> Iterator[_Member]:
    shown = desk.student(request.shown)
    functions = functions_in(shown.staff.sources.get(file, ""), shown.language)
    model = next((each for each in functions if str(each.lines[0]) == wanted_line), None)
    if not model:
        raise InputError("That function is no longer in this hand-in.")
    first_line = model.lines[0]
    is_within = request.file == file and first_line <= request.line <= model.lines[-1]
    line = request.line if is_within else first_line
    later = sum(each.name == model.name and each.lines[0] > first_line for each in functions)
    for id in desk.order:
        result = desk.graded.automatic[id]
        source = result.staff.sources.get(file, "")
        if twin := _twin(model, later, functions_in(source, result.language)):
            code = "\n".join(source.split("\n")[twin.lines[0] - 1 : twin.lines[-1]])
            own_line = line if id == shown.id else twin.line_matching(line, model)
            yield _Member(id, file, own_line, clip(code, _CODE_CHARACTERS))


def _twin(
    model: FunctionText, later: int, functions: tuple[FunctionText, ...]
) -> FunctionText | None:
    """Where a student has a function of the model's name, no other can stand for it.

    A draft that was defined again is not the one that ran. So as many namesakes must follow the
    twin as the `later` ones that follow the model.
    """
    namesakes = [each for each in reversed(functions) if each.name == model.name]
    candidates = namesakes[later : later + 1] if namesakes else functions
    return next((each for each in candidates if each.shape == model.shape), None)


def _preview(sitting: Sitting, action: StudentAction) -> dict[str, Any]:
    """One whose change would overrule another marker is left out unless this marker asks."""
    try:
        changes = list(changes_of(sitting, action))
    except InputError as refusal:
        return {"effect": str(refusal), "can": False, "chosen": False}
    if not changes:
        return {"effect": "No change.", "can": False, "chosen": False}
    change = changes[0]
    if not isinstance(change, Judgement):
        place = f"at line {sitting.target.line}" if sitting.target.line else "on the whole hand-in"
        return {"effect": f"A comment {place}.", "can": True, "chosen": True}
    standing = judgements_of(change.student, sitting.desk.ledger).get(change.objective, [])
    overruled = [
        each.edit.by
        for each in standing
        if each.edit.by != sitting.desk.marker and not only_adds(each.change, change)
    ]
    cautions = [f"This overrules {' and '.join(overruled)}."] if overruled else []
    # An objective holds one credit, and a student may be in two groups of mistakes.
    if any(each.change.credit not in (0, change.credit) for each in standing):
        cautions.append("This replaces their earlier partial credit.")
    effect = " ".join([_effect_on_score(sitting, change), *cautions])
    return {"effect": effect, "can": True, "chosen": not cautions}


def _effect_on_score(sitting: Sitting, judgement: Judgement) -> str:
    desk, student, id = sitting.desk, judgement.student, judgement.objective
    now = next(each for each in desk.rows[student][0].objectives if each.id == id)
    adjustments = desk.graded.changes.adjustments
    if id in adjustments.with_overrides_of_class(sitting.result, Recipient(student)).overrides:
        return f"Stays {points(now.score)}, as a `mark` row wins over the desk."
    after = judged(sitting.objective(id), judgement, desk.rubrics.of(id))
    if after.score is None:
        return "Stays blank until it is called done."
    return f"{points(now.score)} → {points(after.score)}"
