"""From an automatic result and what markers decided, to the marked result. All of it is pure."""

import hashlib
from collections.abc import Iterator, Sequence
from fractions import Fraction

from msgspec.structs import replace

from grader.marks.anchors import excerpt_at, follow, handed_in
from grader.marks.edits import Comment, Judgement, Settlement, TotalSet
from grader.marks.ledger import Ledger, Signed
from grader.marks.rubrics import Rubrics
from grader.model.results import (
    AppliedItem,
    Flag,
    Note,
    ObjectiveResult,
    Result,
    Score,
    as_score,
    exact,
    total,
)
from grader.model.rubric import Rubric
from grader.reports.states import state_of
from grader.reports.text import points, signed

_RESUBMITTED = Flag("marking", "The hand-in has changed since it was marked at the desk.")


def marked(result: Result, ledger: Ledger, rubrics: Rubrics) -> Result:
    """With the objectives' judgements and the comments. The total is the objectives' sum."""
    judgements = judgements_of(result.id, ledger)
    objectives, flags = [], []
    is_overridden = False
    for objective in result.objectives:
        standing = judgements.pop(objective.id, [])
        doubts = list(_doubts(objective, standing, rubrics))
        flags += doubts
        if any(flag.kind == "disagreement" for flag in doubts):
            objective = replace(objective, score=None, met=False)
        elif standing:
            judgement, rubric = agreed(standing), rubrics.of(objective.id)
            flags += _outdated(objective, judgement, rubric)
            # A score for an objective that only waited for one says nothing of our doubts.
            if judgement.score is not None and not rubric.is_manual:
                is_overridden = True
            objective = judged(objective, judgement, rubric)
        objectives.append(objective)
    for id, standing in judgements.items():
        if any(each.change.verdict != (frozenset(), 0, None) for each in standing):
            message = f"{id} was marked, but is no objective of this hand-in."
            flags.append(Flag("marking", f"{message} If it was renamed, give it that `id` again."))
    flags += _behind_opened_gates(objectives, rubrics, ledger, result.id)
    if _was_resubmitted(result, ledger):
        flags.append(_RESUBMITTED)
    score, _ = total(tuple(objectives))
    staff = replace(result.staff, overridden=is_overridden)
    result = replace(result, score=score, objectives=tuple(objectives), staff=staff)
    return flagged(with_comments(result, ledger), flags)


def judgements_of(student: str, ledger: Ledger) -> dict[str, list[Signed[Judgement]]]:
    standing = ledger.standing(student, Judgement).values()
    return {each[0].change.objective: each for each in standing}


def is_disputed(standing: Sequence[Signed[Judgement]]) -> bool:
    return len({each.change.verdict for each in standing}) > 1


def agreed(standing: Sequence[Signed[Judgement]]) -> Judgement:
    """Markers who gave the same verdict make one judgement, which is done if any of theirs is."""
    return replace(standing[-1].change, done=any(each.change.done for each in standing))


def judged(objective: ObjectiveResult, judgement: Judgement, rubric: Rubric) -> ObjectiveResult:
    if judgement.score is not None:
        reason = judgement.reason or "A marker set this score."
        return with_score(objective, _within(objective, exact(judgement.score)), reason)
    start = start_of(objective, rubric)
    if start is None or (rubric.is_manual and not judgement.done):
        return objective
    items = [
        AppliedItem(item.text, as_score(exact(item.points)))
        for item in rubric.items
        if item.id in judgement.items
    ]
    if judgement.credit:
        kind = "Partial credit" if judgement.credit > 0 else "A deduction"
        text = f"{kind}. {judgement.reason}".strip()
        items.append(AppliedItem(text, as_score(exact(judgement.credit))))
    score = _within(objective, start + sum(exact(item.points) for item in items))
    if score != objective.score:
        objective = with_score(objective, score, objective.comment)
    return replace(objective, items=tuple(items))


def start_of(objective: ObjectiveResult, rubric: Rubric) -> Fraction | None:
    """The score that items move. None where we failed, or a manual one is gated or has no file."""
    if not rubric.is_manual:
        return None if objective.score is None else exact(objective.score)
    if objective.score is not None or objective.failures:
        return None
    return exact(objective.max_score) if rubric.start == "full" else Fraction()


def with_score(objective: ObjectiveResult, score: Score, comment: str) -> ObjectiveResult:
    """An objective whose score a person set. If that is full, its failures are not held up."""
    met = exact(score) >= exact(objective.max_score)
    failures = tuple(f for f in objective.failures if not met and f.meaning.mark != "blank")
    return replace(
        objective,
        score=score,
        met=met,
        failures=failures,
        hidden_failed=0 if met else objective.hidden_failed,
        comment=comment,
        items=(),
    )


def _within(objective: ObjectiveResult, score: Fraction) -> Score:
    return as_score(min(max(score, Fraction()), exact(objective.max_score)))


def _doubts(
    objective: ObjectiveResult, standing: Sequence[Signed[Judgement]], rubrics: Rubrics
) -> Iterator[Flag]:
    if not standing:
        return
    rubric = rubrics.of(objective.id)
    if is_disputed(standing):
        sides = "; ".join(f"{each.edit.by}: {in_words(each.change, rubric)}" for each in standing)
        yield Flag("disagreement", f"Markers disagree on “{objective.title}”. {sides}.")
        return
    judgement = agreed(standing)
    if judgement.score is not None:
        return
    known = {item.id for item in rubric.items}
    for id in judgement.items:
        if id not in known:
            yield Flag("marking", f"The item {id} of {objective.id} is gone, so counts nothing.")
        if versions := rubrics.disputed.get((objective.id, id)):
            sides = "; ".join(f"{each.edit.by}: {signed(each.change.points)}" for each in versions)
            yield Flag("disagreement", f"Markers disagree on the item {id}'s points. {sides}.")
    if (judgement.items or judgement.credit) and start_of(objective, rubric) is None:
        message = f"The items on “{objective.title}” do not count, as it could not be marked."
        yield Flag("marking", f"{message} Set its score, if it has earned one.")


def _outdated(objective: ObjectiveResult, judgement: Judgement, rubric: Rubric) -> Iterator[Flag]:
    """Credit makes up for a failure, and may be paid twice once a regrade has forgiven that."""
    before, now = judgement.automatic_score, objective.score
    if rubric.is_manual or before is None or now is None or before == now:
        return
    has_reward = any(item.points > 0 and item.id in judgement.items for item in rubric.items)
    if has_reward or judgement.credit or judgement.score is not None:
        change = f"from {points(before)} to {points(now)}"
        yield Flag("marking", f"My score for “{objective.title}” went {change} after its marking.")


def _behind_opened_gates(
    objectives: Sequence[ObjectiveResult], rubrics: Rubrics, ledger: Ledger, student: str
) -> Iterator[Flag]:
    """The desk runs no program, so full marks for a gate earn nothing behind it."""
    unmet = {objective.id for objective in objectives if not objective.met}
    judgements = judgements_of(student, ledger)
    for objective in objectives:
        needs = rubrics.of(objective.id).needs
        if state_of(objective) != "gated" or not needs or not unmet.isdisjoint(needs):
            continue
        if all(each.change.score is None for each in judgements.get(objective.id, [])):
            message = f"“{objective.title}” still has 0, though what it needs now has full marks."
            yield Flag("marking", f"{message} Set its score, if it has earned one.")


def in_words(judgement: Judgement, rubric: Rubric) -> str:
    if judgement.score is not None:
        return f"a score of {points(judgement.score)}"
    texts = {item.id: f"{item.text} ({signed(item.points)})" for item in rubric.items}
    parts = [texts.get(id, id) for id in judgement.items]
    if judgement.credit:
        parts.append(f"partial credit ({signed(judgement.credit)})")
    return ", ".join(parts) or "no item"


def _was_resubmitted(result: Result, ledger: Ledger) -> bool:
    digests = [each.change.digest for each in ledger.values(result.id, Judgement)]
    digests += [each.change.digest for each in ledger.values(result.id, Comment)]
    digests += [each.change.digest for each in ledger.values(result.id, TotalSet)]
    return any(digest != result.staff.digest for digest in digests)


def with_comments(result: Result, ledger: Ledger) -> Result:
    """Private notes stop here. Advice that a marker took up is said once, as their comment."""
    comments = [each.change for each in ledger.values(result.id, Comment)]
    notes = list(dict.fromkeys(_note(each, result) for each in comments if not each.private))
    notes.sort(key=_reading_order)
    said = {_gist(note) for note in notes}
    advice = tuple(note for note in result.advice if _gist(note) not in said)
    return replace(result, comments=tuple(notes), advice=advice)


def _gist(note: Note) -> tuple[str, str]:
    return note.message, note.source.file if note.source else ""


def _note(comment: Comment, result: Result) -> Note:
    anchor, sources = comment.anchor, handed_in(result)
    if not anchor:
        return Note(comment.text)
    if line := follow(anchor, sources):
        return Note(comment.text, excerpt_at(sources, anchor.file, line))
    where = f"This was about a line of an earlier {anchor.file}: {anchor.text.strip()}"
    return Note(f"{comment.text}\n({where})")


def _reading_order(note: Note) -> tuple[str, int, int]:
    return (note.source.file, note.source.cell, note.source.line) if note.source else ("", 0, 0)


def flagged(result: Result, flags: Sequence[Flag]) -> Result:
    if not flags:
        return result
    return replace(result, staff=replace(result.staff, flags=(*result.staff.flags, *flags)))


def flag_key(flag: Flag) -> str:
    return hashlib.sha256(f"{flag.kind} {flag.message}".encode(errors="replace")).hexdigest()[:16]


def without_settled_flags(result: Result, student: str, ledger: Ledger) -> Result:
    """A disagreement ends only when a marker chooses a side."""
    settled = {
        each.change.flag
        for each in ledger.values(student, Settlement)
        if each.change.digest == result.staff.digest
    }
    flags = tuple(
        flag
        for flag in result.staff.flags
        if flag.kind == "disagreement" or flag_key(flag) not in settled
    )
    return replace(result, staff=replace(result.staff, flags=flags))
