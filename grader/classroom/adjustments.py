"""The instructor's changes to marks, and how they apply to a result."""

import math
from datetime import datetime, timedelta, timezone, tzinfo
from fractions import Fraction

from msgspec import Struct, field
from msgspec.structs import replace

from grader.marks.applying import with_score
from grader.model.results import (
    AdjustmentCells,
    Flag,
    ObjectiveResult,
    Result,
    as_score,
    exact,
    total,
)
from grader.model.submissions import Student
from grader.reports.text import count, points

TOTAL = ""
"""In place of an objective's id, for an override of the total."""
_HOW_LATE_IS_UNKNOWN = (
    "The download says late, but not how late, "
    "so no penalty is taken until a `submitted` row gives the time."
)


class Penalty(Struct, frozen=True):
    """A share of the maximum for each `period` begun, or once if there is no period."""

    percent: float
    period: timedelta | None

    def share(self, delay: timedelta) -> Fraction:
        periods = math.ceil(delay / self.period) if self.period else 1
        return min(exact(self.percent) / 100 * periods, Fraction(1))


class Override(Struct, frozen=True):
    score: float
    comment: str


class Terms(Struct):
    """What holds for one student, or for the class. Overrides are by objective, or `TOTAL`."""

    due: datetime | None = None
    extension: timedelta | None = None
    grace: timedelta | None = None
    late: Penalty | None = None
    submitted: datetime | None = None
    excused: str | None = None
    overrides: dict[str, Override] = {}
    comments: list[str] = []

    def over(self, wider: "Terms") -> "Terms":
        """These terms, and the wider ones wherever these say nothing."""
        names = ("due", "extension", "grace", "late", "submitted", "excused")
        own = {name: value for name in names if (value := getattr(self, name)) is not None}
        overrides, comments = wider.overrides | self.overrides, wider.comments + self.comments
        return replace(wider, **own, overrides=overrides, comments=comments)


class Recipient(Struct, frozen=True):
    """A row of the class, or one member of it, by their position in the group."""

    id: str
    member: int | None = None


class _Lateness(Struct):
    """`share` of the maximum is lost."""

    share: Fraction = Fraction()
    notes: list[str] = []
    flags: list[Flag] = []


class Adjustments(Struct):
    zone: tzinfo | None = None
    everyone: Terms = field(default_factory=Terms)
    own: dict[Recipient, Terms] = {}
    rows: list[AdjustmentCells] = []
    """What all this was read from, in an order in which it can be read again."""

    def members(self) -> list[Recipient]:
        """The members of groups who have terms of their own."""
        return [
            recipient
            for recipient, terms in self.own.items()
            if recipient.member is not None and terms != Terms()
        ]

    def terms_of(self, recipient: Recipient) -> Terms:
        """A member's own terms lie over their group's. The class's are not among them."""
        terms = self.own.get(recipient, Terms())
        if recipient.member is None:
            return terms
        return terms.over(self.terms_of(Recipient(recipient.id)))

    def with_overrides_of_class(self, result: Result, recipient: Recipient) -> Terms:
        """A student's own terms, and the class's overrides unless they handed in nothing."""
        own = self.terms_of(recipient)
        if result.staff.absent:
            return own
        return replace(own, overrides=self.everyone.overrides | own.overrides)

    def apply(self, result: Result, recipient: Recipient, desk: Terms) -> Result:
        """The terms from the `desk` hold wherever the adjustments say nothing."""
        own = self.terms_of(recipient).over(desk)
        if own == Terms() == self.everyone:
            return result
        overrides = desk.overrides | self.with_overrides_of_class(result, recipient).overrides
        objectives = tuple(_overridden(o, overrides.get(o.id)) for o in result.objectives)
        score, max_score = total(objectives)
        notes = [
            _override_note(before, after)
            for before, after in zip(result.objectives, objectives, strict=True)
            if before.id in overrides
        ]
        flags = _unusable_overrides(own, result)
        if own.excused is not None:
            score = None
            notes.append(f"You are excused from this assignment. {own.excused}".strip())
        elif whole := overrides.get(TOTAL):
            was = "" if score is None else f" in place of {points(score)}"
            score = as_score(exact(whole.score))
            notes.append(f"Your total is {points(score)}{was}. {whole.comment}".strip())
        else:
            lateness = self._lateness(result.staff.student, own)
            notes += lateness.notes
            flags += lateness.flags
            if lateness.share:
                lost = lateness.share * exact(max_score)
                score = None if score is None else as_score(max(exact(score) - lost, Fraction()))
                notes[-1] += f" That costs {points(as_score(lost))} of {points(max_score)}."
        staff = replace(
            result.staff,
            flags=(*result.staff.flags, *flags),
            excused=own.excused is not None,
            overridden=result.staff.overridden or _replaces_our_mark(own, result),
        )
        said = (*notes, *own.comments)
        return replace(result, score=score, objectives=objectives, adjustments=said, staff=staff)

    def _lateness(self, student: Student, own: Terms) -> _Lateness:
        terms = own.over(self.everyone)
        lateness = _Lateness()
        due, penalty = terms.due, terms.late
        is_extended = bool(own.due or own.extension)
        if due and is_extended:
            due += terms.extension or timedelta()
            lateness.notes.append(
                f"Your deadline was moved to {due:%Y-%m-%d %H:%M %Z}".strip() + "."
            )
        submitted = terms.submitted or student.submitted_at
        if due and submitted:
            delay = self._delay(submitted, due)
            if delay >= timedelta(seconds=1) and delay > (terms.grace or timedelta()):
                lateness.notes.append(f"This was handed in {_length(delay)} late.")
                lateness.share = penalty.share(delay) if penalty else Fraction()
        elif student.late and penalty:
            if penalty.period or is_extended or terms.grace:
                lateness.flags.append(Flag("adjustment", _HOW_LATE_IS_UNKNOWN))
            else:
                lateness.notes.append("This was handed in late.")
                lateness.share = penalty.share(timedelta())
        return lateness

    def _delay(self, submitted: datetime, due: datetime) -> timedelta:
        """A download's time with no zone is in the course's. Only in UTC do days subtract truly."""
        if not submitted.tzinfo:
            submitted = submitted.replace(tzinfo=self.zone or due.tzinfo)
        return submitted.astimezone(timezone.utc) - due.astimezone(timezone.utc)


def _replaces_our_mark(own: Terms, result: Result) -> bool:
    """A mark for an objective that only waited for one says nothing of our doubts."""
    ours = {each.id for each in result.objectives if each.score is not None or each.failures}
    return not own.overrides.keys().isdisjoint({TOTAL, *ours})


def _override_note(before: ObjectiveResult, after: ObjectiveResult) -> str:
    how = "by hand" if before.score is None else f"in place of {points(before.score)}"
    return f"“{before.title}” is marked {points(after.score)} {how}."


def _unusable_overrides(own: Terms, result: Result) -> list[Flag]:
    usable = {TOTAL, *(objective.id for objective in result.objectives)}
    return [
        Flag("adjustment", f"{id} is set by hand, but does not apply to {result.language}.")
        for id in own.overrides
        if id not in usable
    ]


def _overridden(objective: ObjectiveResult, override: Override | None) -> ObjectiveResult:
    if override is None:
        return objective
    return with_score(objective, as_score(exact(override.score)), override.comment)


def _length(delay: timedelta) -> str:
    hours, minutes = divmod(math.ceil(delay / timedelta(minutes=1)), 60)
    days, hours = divmod(hours, 24)
    parts = {"day": days, "hour": hours, "minute": minutes}
    return " ".join(count(number, unit) for unit, number in parts.items() if number)
