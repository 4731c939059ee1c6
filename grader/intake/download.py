"""A class's hand-ins as one row for each student or group, whatever system they came from."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.intake.entries import Entry, Unreadable, on_disk
from grader.intake.files import listing, opened, take
from grader.intake.layouts import recognise
from grader.intake.systems import Claim
from grader.model.errors import InputError
from grader.model.notebooks import NOTEBOOK
from grader.model.submissions import Student, Submission


class _Row(Struct, frozen=True):
    id: str
    student: Student
    entries: tuple[Entry, ...] = ()
    notes: tuple[str, ...] = ()


class Download:
    """Files are read only as each submission is asked for.

    `unplaced` lists what is nobody's, and whom the roster could not place.
    """

    def __init__(
        self, system: str, rows: list[_Row], unplaced: list[str], stack: ExitStack
    ) -> None:
        self.system = system
        self.unplaced = tuple(unplaced)
        self.students = {row.id: row.student for row in rows}
        self._rows = rows
        self._stack = stack

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Submission]:
        for row in self._rows:
            yield take(row.id, row.entries, row.student, row.notes)

    def __del__(self) -> None:
        self._stack.close()


def open_download(path: Path, *, wanted: Collection[str], roster: Path | None = None) -> Download:
    """`wanted` holds the spec's file names, with their suffixes. It is empty without a spec."""
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"{path}: there is no such folder or zip")
    root = on_disk(str(path), os.path.basename(os.path.abspath(path)), folder=path.is_dir())
    with ExitStack() as stack:
        try:
            if root.kind == "file":
                from grader.intake.zips import open_zip

                root = open_zip(root, stack)
            system, claims, unplaced = recognise(root, wanted)
        except Unreadable as reason:
            help = "give the folder or the zip that holds the whole class"
            raise InputError(f"{path}: it {reason}\n  help: {help}") from None
        except OSError as error:
            raise InputError(f"{error.filename or path}: {error.strerror}") from None
        by_key: dict[str, list[Claim]] = {}
        for claim in claims:
            by_key.setdefault(claim.key, []).append(claim)
        suffixes = {NOTEBOOK, ".zip", *(os.path.splitext(name)[1] for name in wanted)}
        rows = [_latest(claims, suffixes if wanted else None) for claims in by_key.values()]
        if not rows:
            found = f", only {listing(unplaced)}" if unplaced else ""
            help = "give a folder or zip with a folder, a zip or a program for each student"
            raise InputError(f"{path}: there are no hand-ins here{found}\n  help: {help}")
        if roster:
            rows = _enrol(rows, roster, unplaced)
        return Download(system, _unique(rows), unplaced, stack.pop_all())


def _latest(claims: list[Claim], suffixes: set[str] | None) -> _Row:
    """The last attempt that has a program: a comment or a report sent later replaces nothing."""
    attempts: dict[datetime | None, list[Claim]] = {}
    for claim in claims:
        attempts.setdefault(claim.student.submitted_at, []).append(claim)
    notes = []
    if len(attempts) > 1:

        def programs(time: datetime | None) -> set[str]:
            return {
                entry.name
                for entry in opened(claim.entry for claim in attempts[time] if claim.entry)
                if not suffixes or entry.kind != "file" or entry.suffix in suffixes
            }

        times = sorted(filter(None, attempts), reverse=True)
        time = next(filter(programs, times), times[0])
        claims = attempts[time]
        which = "the latest" if time == times[0] else "the latest that holds a program"
        notes.append(f"Of your {len(attempts)} attempts I graded {which}, {time:%Y-%m-%d %H:%M}.")
        if dropped := set().union(*map(programs, times)) - programs(time):
            notes.append(f"Only an earlier attempt holds {listing(sorted(dropped))}.")
    ids = {kind: id for claim in claims for kind, id in claim.student.ids.items()}
    name = max((claim.student.name for claim in claims), key=bool)
    student = replace(claims[0].student, name=name, ids=ids)
    return _Row(claims[0].id, student, tuple(c.entry for c in claims if c.entry), tuple(notes))


def _enrol(rows: list[_Row], roster: Path, unplaced: list[str]) -> list[_Row]:
    """Give rows the roster's names and ids, and add one for each student who handed in nothing."""
    from grader.intake import people
    from grader.intake.tables import read_table

    known = people.ID_TITLES | people.NAME_TITLES
    needs = "a column such as Name, Username, Student ID or Email"
    table = read_table(roster, lambda titles: not known.isdisjoint(titles), needs)
    listed = [person for _, person in people.read_people(table)]
    matches = people.match([(row.id, row.student) for row in rows], listed)
    if not matches.hand_in_of and not matches.unsure:
        examples = listing((row.id for row in rows), 3)
        help = f"check that it is this class's, and has a column with ids or names like {examples}"
        raise InputError(f"{roster}: no hand-in belongs to anyone here\n  help: {help}")
    unplaced += (f"{doubt} ({roster.name})" for doubt in matches.doubts)

    owners: dict[int, list[Student]] = {}
    absent = []
    for position, person in enumerate(listed):
        person = replace(person, name=people.spoken(person.name))
        if position in matches.hand_in_of:
            owners.setdefault(matches.hand_in_of[position], []).append(person)
        # No 0 for someone whose work may be among the doubts, nor for Canvas's stand-in student.
        elif position not in matches.unsure and person.name != "Test Student":
            id = next((person.ids[k] for k in people.PUBLIC if k in person.ids), person.name)
            absent.append(_Row(id or next(iter(person.ids.values())), person))
    return [
        replace(row, student=_joined(row.student, owners.get(position, [])))
        for position, row in enumerate(rows)
    ] + absent


def _joined(student: Student, listed: list[Student]) -> Student:
    if len(listed) == 1 and not student.members:
        return replace(
            student, name=listed[0].name or student.name, ids=listed[0].ids | student.ids
        )
    if not listed or len(listed) < len(student.members):
        return student
    name = ", ".join(filter(None, (person.name for person in listed))) or student.name
    return replace(student, name=name, members=tuple(listed))


def _unique(rows: list[_Row]) -> list[_Row]:
    """In the order of their ids. Of two rows with one id, the later gets a number."""
    ids = {row.id for row in rows}
    unique: dict[str, _Row] = {}
    numbers: dict[str, int] = {}
    for row in rows:
        id = row.id
        while id in unique or (id != row.id and id in ids):
            numbers[row.id] = numbers.get(row.id, 1) + 1
            id = f"{row.id}-{numbers[row.id]}"
        unique[id] = replace(row, id=id)
    return [unique[id] for id in sorted(unique)]
