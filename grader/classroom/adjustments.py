"""The instructor's changes to marks, and how they apply to a result."""

import math
from collections.abc import Callable
from datetime import datetime, timedelta, timezone, tzinfo
from fractions import Fraction

from msgspec import Struct, field
from msgspec.structs import replace

from grader.model.results import Flag, ObjectiveResult, Result, as_score, exact, total
from grader.reports.text import count, points


class Penalty(Struct, frozen=True):
    """A share of the maximum for each `period` begun, or once if there is no period."""

    percent: float
    period: timedelta | None


class Override(Struct, frozen=True):
    score: float
    comment: str


class Terms(Struct):
    """What holds for one student, or for the class. An override of the total is under ""."""

    due: datetime | None = None
    extension: timedelta | None = None
    grace: timedelta | None = None
    late: Penalty | None = None
    submitted: datetime | None = None
    excused: str | None = None
    overrides: dict[str, Override] = {}
    comments: list[str] = []


class Adjustments(Struct):
    zone: tzinfo | None = None
    everyone: Terms = field(default_factory=Terms)
    students: dict[str, Terms] = {}

    def apply(self, result: Result, was_for: Callable[[str], str]) -> Result:
        """`was_for` gives the digest of the hand-in for which an override was first written."""
        own = self.students.get(result.id, Terms())
        if own == Terms() == self.everyone:
            return result
        overrides = ({} if result.staff.absent else self.everyone.overrides) | own.overrides
        objectives = tuple(_overridden(o, overrides.get(o.id)) for o in result.objectives)
        score, max_score = total(objectives)
        notes = [
            f"“{old.title}” is marked {points(new.score)}"
            + (" by hand." if old.score is None else f" in place of {points(old.score)}.")
            for old, new in zip(result.objectives, objectives, strict=True)
            if old.id in overrides
        ]
        flags = [
            Flag(
                "adjustment", f"The hand-in has changed since {id or 'the total'} was set by hand."
            )
            for id, override in own.overrides.items()
            if was_for(repr((result.id, id, override.score, override.comment)))
            != result.staff.digest
        ]
        flags += [
            Flag("adjustment", f"{id} is set by hand, but does not apply to {result.language}.")
            for id in own.overrides.keys() - {"", *(o.id for o in objectives)}
        ]
        if own.excused is not None:
            score = None
            notes.append(f"You are excused from this assignment. {own.excused}".strip())
        elif whole := overrides.get(""):
            was = "" if score is None else f" in place of {points(score)}"
            score = as_score(exact(whole.score))
            notes.append(f"Your total is {points(score)}{was}. {whole.comment}".strip())
        elif share := self._lateness(result, own, notes, flags):
            lost = share * exact(max_score)
            score = None if score is None else as_score(max(exact(score) - lost, Fraction()))
            notes[-1] += f" That costs {points(as_score(lost))} of {points(max_score)}."
        staff = replace(
            result.staff, flags=(*result.staff.flags, *flags), excused=own.excused is not None
        )
        said = (*notes, *own.comments)
        return replace(result, score=score, objectives=objectives, adjustments=said, staff=staff)

    def _lateness(
        self, result: Result, own: Terms, notes: list[str], flags: list[Flag]
    ) -> Fraction:
        """The share of the maximum that lateness costs."""
        everyone, student = self.everyone, result.staff.student
        penalty, due = own.late or everyone.late, own.due or everyone.due
        extended = bool(own.due or own.extension)
        if due and own.extension:
            due += own.extension
        if due and extended:
            notes.append(f"Your deadline was moved to {due:%Y-%m-%d %H:%M %Z}".strip() + ".")
        submitted = own.submitted or student.submitted_at
        if due and submitted:
            # A download's time with no zone is in the course's. Only in UTC do days subtract truly.
            submitted = (
                submitted if submitted.tzinfo else submitted.replace(tzinfo=self.zone or due.tzinfo)
            )
            delay = submitted.astimezone(timezone.utc) - due.astimezone(timezone.utc)
            grace = everyone.grace if own.grace is None else own.grace
            if delay < timedelta(seconds=1) or delay <= (grace or timedelta()):
                return Fraction()
            notes.append(f"This was handed in {_length(delay)} late.")
            periods = math.ceil(delay / penalty.period) if penalty and penalty.period else 1
        elif student.late and penalty and (penalty.period or extended or everyone.grace):
            help = "so no penalty is taken until a `submitted` row gives the time"
            flags.append(Flag("adjustment", f"The download says late, but not how late, {help}."))
            return Fraction()
        elif student.late and penalty:
            notes.append("This was handed in late.")
            periods = 1
        else:
            return Fraction()
        return min(exact(penalty.percent) / 100 * periods, Fraction(1)) if penalty else Fraction()


def _overridden(objective: ObjectiveResult, override: Override | None) -> ObjectiveResult:
    if override is None:
        return objective
    met = exact(override.score) >= exact(objective.max_score)
    failures = tuple(f for f in objective.failures if not met and f.meaning.mark != "blank")
    return replace(
        objective,
        score=as_score(exact(override.score)),
        met=met,
        failures=failures,
        hidden_failed=0 if met else objective.hidden_failed,
        comment=override.comment,
    )


def _length(delay: timedelta) -> str:
    hours, minutes = divmod(math.ceil(delay / timedelta(minutes=1)), 60)
    parts = zip((*divmod(hours, 24), minutes), ("day", "hour", "minute"), strict=True)
    return " ".join(count(number, unit) for number, unit in parts if number)
