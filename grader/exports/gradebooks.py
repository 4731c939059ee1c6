"""Marks for a gradebook: a new file made from the download's ids, or the instructor's, filled."""

import csv
import io
import math
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.exports import Export
from grader.exports.marks import Mark, named, number
from grader.model.errors import InputError
from grader.model.results import Results, exact
from grader.model.submissions import Student
from grader.reports.grades import as_text, grades_csv

_Rows = list[list[str]]
_NUMBERED = ("canvas", "moodle", "brightspace", "gradescope")
"""The systems in whose downloads a submission's id is no username."""


class _Layout(Struct, frozen=True):
    """`row` gives a student's cells, or None if they have no id that the system takes."""

    head: _Rows
    row: Callable[[Student, str], list[str] | None]
    needs: str
    note: str = ""


def write_gradebook(
    results: Results, system: str, gradebook: Path | None, column: str | None, out_of: float | None
) -> Export:
    if out_of is not None and not (math.isfinite(out_of) and out_of > 0):
        raise InputError(f"--out-of is {out_of:g}, and must be above 0")
    if system == "csv" and not gradebook:
        if column or out_of:
            raise InputError("with --to csv, --column and --out-of need a --gradebook to fill")
        return Export(grades_csv(results))

    maxima = {exact(result.max_score) for result in results.submissions}
    maximum = exact(out_of) if out_of else max(maxima, default=Fraction())
    marks, notes = _marks(results, system, maximum if out_of else None)
    if len(maxima) > 1 and not out_of:
        shown = " and ".join(number(each) for each in sorted(maxima))
        notes.append(f"These marks are out of {shown}. Use --out-of to put them on one scale.")
    if results.unplaced:
        notes.append(named("Not placed when grading, so check any 0", results.unplaced))
    if gradebook:
        from grader.exports.filling import fill

        made = fill(results.mission, marks, maximum, system, gradebook, column, bool(out_of))
    else:
        made = _new(results, marks, system, column or results.mission.title, maximum)
    return Export(made.data, (*notes, *made.notes))


def _marks(results: Results, system: str, scale: Fraction | None) -> tuple[list[Mark], list[str]]:
    marks, blank, excused, above = [], [], [], []
    for result in results.submissions:
        text = ""
        if result.staff.excused and system == "canvas":
            text = "EX"
        elif result.staff.excused:
            excused.append(result.id)
        elif result.score is None:
            blank.append(result.id)
        else:
            score, maximum = exact(result.score), exact(result.max_score)
            text = number(score * scale / maximum if scale and maximum else score)
            above += [result.id] * (score > maximum)
        marks.append(Mark(result.id, result.staff.student, text))
    lists = {
        "No mark yet, so nothing was written": blank,
        "Excused, so nothing was written; excuse them in the gradebook": excused,
        "Above the maximum, which the gradebook may refuse": above * (system != "canvas"),
    }
    return marks, [named(heading, ids) for heading, ids in lists.items() if ids]


def _new(results: Results, marks: list[Mark], system: str, title: str, maximum: Fraction) -> Export:
    # MarkUs's own downloads are by group, and so is the file that it takes back.
    by_group = system == "markus" and results.system in ("markus", "folders")
    people: list[tuple[str, Student, str]] = []
    notes: list[str] = []
    for mark in marks:
        if mark.student.members and not (by_group and mark.id.startswith("group_")):
            people += ((f"{m.name} in {mark.id}", m, mark.text) for m in mark.student.members)
        else:
            ids = mark.student.ids
            if results.system not in _NUMBERED and not ids.keys() & {"username", "student_id"}:
                ids = {"username": ids.get("github", mark.id)} | ids
                notes = ["The names of the hand-ins were taken as usernames."] * (not by_group)
            people.append((mark.id, replace(mark.student, ids=ids), mark.text))
    everyone = [student for _, student, _ in people]
    layout = _LAYOUTS[system](as_text(title), number(maximum), everyone)
    rows, lacking = [], []
    # A row with an empty mark would erase the one that is there, so there is no such row.
    for label, student, text in people:
        ids = {kind: as_text(id) for kind, id in student.ids.items()}
        row = layout.row(Student(as_text(student.name or label), ids), text)
        if row is None:
            lacking.append(label)
        elif text:
            rows.append(row)
    way_out = "fill the gradebook that you downloaded, with --gradebook, or grade with a --roster"
    if people and len(lacking) == len(people):
        raise InputError(f"no student here has {layout.needs}\n  help: {way_out}")
    notes += [layout.note] if layout.note else []
    if lacking:
        notes.append(named(f"Left out, for lack of {layout.needs}; {way_out}", lacking))
    buffer = io.StringIO()
    quoting = csv.QUOTE_ALL if system == "blackboard" else csv.QUOTE_MINIMAL
    csv.writer(buffer, quoting=quoting).writerows(layout.head + rows)  # type: ignore[arg-type]
    return Export(buffer.getvalue().encode(), tuple(notes))


def _ids(student: Student, *kinds: str) -> list[str] | None:
    ids = [student.ids.get(kind, "") for kind in kinds]
    return ids if any(ids) else None


def _canvas(title: str, maximum: str, everyone: list[Student]) -> _Layout:
    def row(student: Student, mark: str) -> list[str] | None:
        ids = _ids(student, "canvas", "student_id", "username")
        return ids and [student.name, *ids, "", mark]

    head = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]
    return _Layout([head, ["Points Possible", "", "", "", "", maximum]], row, "an id for Canvas")


def _moodle(title: str, maximum: str, everyone: list[Student]) -> _Layout:
    def participant(student: Student, mark: str) -> list[str] | None:
        ids = _ids(student, "moodle")
        return ids and [f"Participant {ids[0]}", student.name, mark, "-"]

    if any("moodle" in student.ids for student in everyone):
        note = (
            "Upload this as the assignment's grading worksheet. For teams, or a site that is not "
            "in English, fill the worksheet that you downloaded instead, with --gradebook."
        )
        head = ["Identifier", "Full name", "Grade", "Last modified (grade)"]
        return _Layout([head], participant, "a Moodle participant number", note)

    # The gradebook's import maps one column to users, and one unknown user stops it all.
    titles = {"username": "Username", "student_id": "ID number", "email": "Email address"}
    kind = max(titles, key=lambda kind: sum(kind in student.ids for student in everyone))

    def user(student: Student, mark: str) -> list[str] | None:
        ids = _ids(student, kind)
        return ids and [*ids, student.name, mark]

    note = f"Import this into the course's gradebook, and map users by {titles[kind]}."
    return _Layout([[titles[kind], "Full name", title]], user, "an id for Moodle", note)


def _brightspace(title: str, maximum: str, everyone: list[Student]) -> _Layout:
    titles = {"student_id": "OrgDefinedId", "username": "Username"}
    kinds = [kind for kind in titles if any(kind in student.ids for student in everyone)]

    def row(student: Student, mark: str) -> list[str] | None:
        ids = _ids(student, *kinds)
        return ids and [*ids, mark, "#"]

    title += "" if "Points Grade" in title else " Points Grade"
    head = [*(titles[kind] for kind in kinds), title, "End-of-Line Indicator"]
    return _Layout([head], row, "an OrgDefinedId or a username")


def _by_username(student: Student, mark: str) -> list[str] | None:
    ids = _ids(student, "username")
    return ids and [*ids, mark]


def _blackboard(title: str, maximum: str, everyone: list[Student]) -> _Layout:
    note = (
        "Blackboard will add this as a new text column. To mark the assignment's own column, "
        "fill the gradebook that you downloaded, with --gradebook."
    )
    return _Layout([["Username", title]], _by_username, "a username", note * ("|" not in title))


def _markus(title: str, maximum: str, everyone: list[Student]) -> _Layout:
    return _Layout([["Group name", title], ["", maximum]], _by_username, "a username")


_LAYOUTS = {
    "canvas": _canvas,
    "moodle": _moodle,
    "brightspace": _brightspace,
    "blackboard": _blackboard,
    "markus": _markus,
}
