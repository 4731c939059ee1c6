"""Choosing among the attempts of one student or group."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.intake.entries import TreeEntry
from grader.intake.files import listing, opened
from grader.intake.systems import OwnerClaim
from grader.model.submissions import Student


class HandIn(Struct, frozen=True):
    """One row of a class, whose files have not been read yet.

    If it proves to hold nothing, `doubt_if_absent` is why that may be no reason for a 0.
    """

    id: str
    student: Student
    entries: tuple[TreeEntry, ...] = ()
    notes: tuple[str, ...] = ()
    doubt_if_absent: str = ""


def latest_attempt(claims: list[OwnerClaim], program_suffixes: set[str] | None) -> HandIn:
    """The last attempt that has a program: a comment or a report sent later replaces nothing."""
    by_moment: dict[tuple[int, datetime | None], list[OwnerClaim]] = {}
    for claim in claims:
        by_moment.setdefault((claim.version, claim.student.submitted_at), []).append(claim)
    if len(by_moment) == 1:
        return _hand_in(claims, [])
    attempts = [by_moment[moment] for moment in sorted(by_moment, key=_order, reverse=True)]
    programs = [_programs(attempt, program_suffixes) for attempt in attempts]
    chosen = next((position for position, names in enumerate(programs) if names), 0)
    which = "the latest" if chosen == 0 else "the latest that holds a program"
    notes = [f"Of your {len(attempts)} attempts I graded {which}, {_when(attempts[chosen][0])}."]
    if dropped := set().union(*programs) - programs[chosen]:
        notes.append(f"Only an earlier attempt holds {listing(sorted(dropped))}.")
    return _hand_in(attempts[chosen], notes)


def _order(moment: tuple[int, datetime | None]) -> tuple[int, bool, datetime | None]:
    version, time = moment
    return version, time is not None, time


def _when(claim: OwnerClaim) -> str:
    time = claim.student.submitted_at
    return f"{time:%Y-%m-%d %H:%M}" if time else f"version {claim.version}"


def _programs(attempt: list[OwnerClaim], suffixes: set[str] | None) -> set[str]:
    return {
        entry.name
        for entry in opened(claim.entry for claim in attempt if claim.entry)
        if not suffixes or entry.kind != "file" or entry.suffix in suffixes
    }


def _hand_in(claims: list[OwnerClaim], notes: list[str]) -> HandIn:
    ids = {kind: id for claim in claims for kind, id in claim.student.ids.items()}
    name = next((claim.student.name for claim in claims if claim.student.name), "")
    student = replace(claims[0].student, name=name, ids=ids)
    entries = tuple(claim.entry for claim in claims if claim.entry)
    return HandIn(claims[0].id, student, entries, tuple(notes))
