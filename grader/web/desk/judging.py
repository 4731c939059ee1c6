"""From a marker's action on an objective to their new judgement.

A marker builds on what they saw. Their judgement replaces their own earlier one, and another's
only if that is unfinished and they merely add to it. Otherwise both stand, as a disagreement,
until someone takes a side.
"""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from grader.marks.applying import agreed, is_disputed, start_of
from grader.marks.edits import Change, Edit, Judgement, Slot
from grader.marks.ledger import Signed
from grader.model.errors import InputError
from grader.model.results import ObjectiveResult, Result
from grader.reports.text import points
from grader.web.desk.desk import Desk
from grader.web.desk.requests import (
    CallDone,
    ChooseItem,
    GiveCredit,
    Judging,
    SetScore,
    TakeSide,
    Target,
)


class Sitting(Struct, frozen=True):
    """A marker before one student. With `many`, they chose this one from a list."""

    desk: Desk
    result: Result
    target: Target
    many: bool = False

    def seen(self, slot: Slot) -> list[Signed[Change]]:
        """What stands in a slot, but for what another marker wrote after the page was drawn."""
        latest = self.desk.ledger.latest(self.result.id, slot)
        return [each for each in latest if self.knows(each.edit)]

    def as_drawn(self, slot: Slot) -> list[Signed[Change]]:
        """What the page showed in a slot, even if another marker has replaced it since."""
        return self.desk.ledger.latest(self.result.id, slot, self.knows)

    def knows(self, edit: Edit) -> bool:
        return edit.id in self.target.seen or edit.by == self.desk.marker

    def objective(self, id: str) -> ObjectiveResult:
        for objective in self.result.objectives:
            if objective.id == id:
                return objective
        raise InputError("This objective is not set in this student's language.")


def judge(sitting: Sitting, action: Judging) -> Iterator[Judgement]:
    """Gives nothing where the action would change nothing."""
    for id in action.objectives if isinstance(action, CallDone) else [action.objective]:
        blank = Judgement(student=sitting.result.id, objective=id)
        seen = sitting.as_drawn(blank.slot)
        standing = [
            Signed(each.change, each.edit)
            for each in seen
            if isinstance(each.change, Judgement) and not each.change.removed
        ]
        if isinstance(action, TakeSide):
            before, after = None, _side(standing, action)
        else:
            before = _basis(sitting, standing) or _as_of_now(blank, sitting)
            after = _acted_on(before, action, sitting)
        # One who marks from a list has not read a new hand-in, so its flag must stay.
        if not sitting.many:
            after = _as_of_now(after, sitting)
        if after == before:
            continue
        overrules = sitting.many or isinstance(action, TakeSide) or _reopens(action)
        rivals = set() if overrules else _rivals(sitting, standing, after)
        is_empty = after.verdict == blank.verdict and not after.done
        yield replace(
            after,
            replaces=tuple(each.edit.id for each in seen if each.edit.id not in rivals),
            removed=is_empty and not rivals,
        )


def _as_of_now(judgement: Judgement, sitting: Sitting) -> Judgement:
    score = sitting.objective(judgement.objective).score
    return replace(judgement, digest=sitting.target.digest, automatic_score=score)


def _reopens(action: Judging) -> bool:
    return isinstance(action, CallDone) and not action.on


def _side(standing: list[Signed[Judgement]], action: TakeSide) -> Judgement:
    for each in standing:
        if each.edit.id == action.edit:
            return each.change
    raise InputError("That judgement has changed since you saw it. Look again.")


def _basis(sitting: Sitting, standing: list[Signed[Judgement]]) -> Judgement | None:
    if not is_disputed(standing):
        return agreed(standing) if standing else None
    own = [each for each in standing if each.edit.by == sitting.desk.marker]
    if sitting.many or not own:
        raise InputError("Markers disagree here. Take a side first.")
    return own[-1].change


def _acted_on(
    judgement: Judgement, action: ChooseItem | GiveCredit | SetScore | CallDone, sitting: Sitting
) -> Judgement:
    objective = sitting.objective(judgement.objective)
    rubric = sitting.desk.rubrics.of(objective.id)
    match action:
        case CallDone(on=True) if start_of(objective, rubric) is None:
            # Or a regrade that opened its gate would give it a mark that nobody had thought about.
            return judgement
        case CallDone():
            return replace(judgement, done=action.on)
        case SetScore(score=None):
            # The reason for a score that is cleared must not be read as that for a credit.
            reason = judgement.reason if judgement.score is None else ""
            return replace(judgement, score=None, reason=reason)
        case SetScore(score=score):
            if score is not None and not 0 <= score <= objective.max_score:
                raise InputError(f"A score here is from 0 to {points(objective.max_score)}.")
            return replace(judgement, score=score, reason=action.reason)
        case GiveCredit():
            _check_items_count(judgement, objective, sitting)
            done = judgement.done or action.also_done
            return replace(judgement, credit=action.points, reason=action.reason, done=done)
        case ChooseItem():
            items = set(judgement.items) - {action.item}
            if action.on:
                _check_items_count(judgement, objective, sitting)
                if all(item.id != action.item for item in rubric.items):
                    raise InputError("That item is no longer in the rubric.")
                items.add(action.item)
            done = judgement.done or action.also_done
            return replace(judgement, items=tuple(sorted(items)), done=done)


def _check_items_count(judgement: Judgement, objective: ObjectiveResult, sitting: Sitting) -> None:
    if judgement.score is not None:
        raise InputError("This score is set by hand, so nothing would move it. Clear that first.")
    if start_of(objective, sitting.desk.rubrics.of(objective.id)) is None:
        raise InputError("This is gated, absent or not graded, so only setting its score counts.")


def _rivals(sitting: Sitting, standing: list[Signed[Judgement]], new: Judgement) -> set[str]:
    """The edits of other markers that the new judgement must stand beside."""
    return {
        each.edit.id
        for each in standing
        if each.edit.by != sitting.desk.marker
        and each.change.digest == new.digest
        and not only_adds(each.change, new)
    }


def only_adds(old: Judgement, new: Judgement) -> bool:
    """Whether `old` is unfinished, and `new` contradicts nothing in it."""
    return (
        not old.done
        and set(old.items) <= set(new.items)
        and old.credit in (0, new.credit)
        and old.score in (None, new.score)
    )
