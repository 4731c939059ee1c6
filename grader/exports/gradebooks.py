"""Marks for a gradebook: a new file made from the download's ids, or the instructor's, filled."""

import csv
import io
import math
from collections.abc import Callable
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from grader.exports import Export, GradebookOptions, moodle
from grader.exports.comments import check_takes_comments, comments_on
from grader.exports.marks import Mark, mark_text, note_listing
from grader.model.errors import InputError
from grader.model.results import Result, Results, exact
from grader.model.submissions import Student
from grader.reports.grades import as_text, grades_csv

_Rows = list[list[str]]
_NUMBERED = ("canvas", "moodle", "brightspace", "gradescope", "autolab")
"""The systems in whose downloads a submission's id is no username."""
_WAY_OUT = "fill the gradebook that you downloaded, with --gradebook, or grade with a --roster"
_TO_MARK_MEMBERS_ALONE = {
    "canvas": "in Canvas, first tick “Assign grades to each student individually”",
    "markus": "a MarkUs assignment keeps one mark for each group, so use a marks spreadsheet",
}


class _NewFile(Struct, frozen=True):
    """`row` gives a student's cells, or None if they have no id that the system takes."""

    head: _Rows
    row: Callable[[Student, str], list[str] | None]
    needs: str
    notes: tuple[str, ...] = ()


def write_gradebook(results: Results, system: str, options: GradebookOptions) -> Export:
    gradebook, column, out_of = options.path, options.column, options.out_of
    if options.comments:
        check_takes_comments(system, gradebook is not None)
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
        shown = " and ".join(mark_text(each) for each in sorted(maxima))
        notes.append(f"These marks are out of {shown}. Use --out-of to put them on one scale.")
    if results.unplaced:
        notes.append(note_listing("Not placed when grading, so check any 0", results.unplaced))
    alone = [mark.id for mark in marks if mark.student.member_of]
    if alone and system in _TO_MARK_MEMBERS_ALONE:
        heading = f"Marked apart from their group; {_TO_MARK_MEMBERS_ALONE[system]}"
        notes.append(note_listing(heading, alone))
    if not options.comments and any(map(_has_words_of_a_marker, results.submissions)):
        notes.append("Markers' comments are not in this file. They are in `--to reports`.")
    if gradebook:
        from grader.exports.filling import fill

        made = fill(results.mission, marks, maximum, system, gradebook, options)
    else:
        made = _new_gradebook(results, marks, system, column or results.mission.title, maximum)
    return Export(made.data, (*notes, *made.notes))


def _has_words_of_a_marker(result: Result) -> bool:
    return bool(result.comments) or any(objective.items for objective in result.objectives)


def _marks(results: Results, system: str, scale: Fraction | None) -> tuple[list[Mark], list[str]]:
    marks, blank, excused, above = [], [], [], []
    for result in results.submissions:
        text = _cell_text(result, system, scale)
        marks.append(Mark(result.id, result.staff.student, text, comments_on(result)))
        if result.staff.excused and not text:
            excused.append(result.id)
        elif not text:
            blank.append(result.id)
        elif system != "canvas" and exact(result.score or 0) > exact(result.max_score):
            above.append(result.id)
    lists = {
        "No mark yet, so nothing was written": blank,
        "Excused, so nothing was written; excuse them in the gradebook": excused,
        "Above the maximum, which the gradebook may refuse": above,
    }
    return marks, [note_listing(heading, ids) for heading, ids in lists.items() if ids]


def _cell_text(result: Result, system: str, scale: Fraction | None) -> str:
    if result.staff.excused:
        return "EX" if system == "canvas" else ""
    if result.score is None:
        return ""
    score, maximum = exact(result.score), exact(result.max_score)
    return mark_text(score * scale / maximum if scale and maximum else score)


def _new_gradebook(
    results: Results, marks: list[Mark], system: str, title: str, maximum: Fraction
) -> Export:
    marks, notes = _mark_for_each_row(results, marks, system)
    layout = _LAYOUTS[system](as_text(title), mark_text(maximum), [each.student for each in marks])
    rows, lacking = [], []
    for mark in marks:
        ids = {kind: as_text(id) for kind, id in mark.student.ids.items()}
        row = layout.row(Student(as_text(mark.student.name or mark.id), ids), mark.text)
        if row is None:
            lacking.append(mark.id)
        elif mark.text:  # A row with an empty mark would erase the one that is there.
            rows.append(row)
    if marks and len(lacking) == len(marks):
        teams = ", as these hand-ins look like teams'" if moodle.is_by_teams(results) else ""
        raise InputError(f"no student here has {layout.needs}{teams}\n  help: {_WAY_OUT}")
    notes += layout.notes
    if lacking:
        notes.append(note_listing(f"Left out, for lack of {layout.needs}; {_WAY_OUT}", lacking))
    buffer = io.StringIO()
    quoting = csv.QUOTE_ALL if system == "blackboard" else csv.QUOTE_MINIMAL
    csv.writer(buffer, quoting=quoting).writerows(layout.head + rows)  # type: ignore[arg-type]
    return Export(buffer.getvalue().encode(), tuple(notes))


def _mark_for_each_row(
    results: Results, marks: list[Mark], system: str
) -> tuple[list[Mark], list[str]]:
    """Each member of a group has a row, under the ids that may stand for that person."""
    # MarkUs's own downloads are by group, and so is the file that it takes back.
    is_by_group = system == "markus" and results.system in ("markus", "folders")
    is_by_teams = moodle.is_by_teams(results)
    found, notes = [], []
    for mark in marks:
        student, ids = mark.student, mark.student.ids
        if student.members and not (is_by_group and mark.id.startswith("group_")):
            found += [Mark(f"{m.name} in {mark.id}", m, mark.text) for m in student.members]
            continue
        if is_by_teams and "moodle_name" in ids:
            ids = {kind: id for kind, id in ids.items() if kind != "moodle"}
        if results.system not in _NUMBERED and ids.keys().isdisjoint(("username", "student_id")):
            ids = {"username": ids.get("github", mark.id)} | ids
            if not is_by_group:
                notes = ["The names of the hand-ins were taken as usernames."]
        found.append(Mark(mark.id, replace(student, ids=ids), mark.text))
    return found, notes


def _ids(student: Student, *kinds: str) -> list[str] | None:
    ids = [student.ids.get(kind, "") for kind in kinds]
    return ids if any(ids) else None


def _canvas(title: str, maximum: str, everyone: list[Student]) -> _NewFile:
    def row(student: Student, mark: str) -> list[str] | None:
        ids = _ids(student, "canvas", "student_id", "username")
        return ids and [student.name, *ids, "", mark]

    head = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]
    return _NewFile([head, ["Points Possible", "", "", "", "", maximum]], row, "an id for Canvas")


def _moodle(title: str, maximum: str, everyone: list[Student]) -> _NewFile:
    def participant(student: Student, mark: str) -> list[str] | None:
        ids = _ids(student, "moodle")
        return ids and [f"Participant {ids[0]}", student.name, mark, "-"]

    if any("moodle" in student.ids for student in everyone):
        note = (
            "Upload this as the assignment's grading worksheet. For teams, or a site that is not "
            "in English, fill the worksheet that you downloaded instead, with --gradebook."
        )
        notes = (note, moodle.REGRADE_NOTE)
        head = ["Identifier", "Full name", "Grade", "Last modified (grade)"]
        return _NewFile([head], participant, "a Moodle participant number", notes)

    # The gradebook's import maps one column to users, and one unknown user stops it all.
    titles = {"username": "Username", "student_id": "ID number", "email": "Email address"}
    kind = max(titles, key=lambda kind: sum(kind in student.ids for student in everyone))

    def user(student: Student, mark: str) -> list[str] | None:
        ids = _ids(student, kind)
        return ids and [*ids, student.name, mark]

    note = f"Import this into the course's gradebook, and map users by {titles[kind]}."
    return _NewFile([[titles[kind], "Full name", title]], user, "an id for Moodle", (note,))


def _brightspace(title: str, maximum: str, everyone: list[Student]) -> _NewFile:
    titles = {"student_id": "OrgDefinedId", "username": "Username"}
    kinds = [kind for kind in titles if any(kind in student.ids for student in everyone)]

    def row(student: Student, mark: str) -> list[str] | None:
        ids = _ids(student, *kinds)
        return ids and [*ids, mark, "#"]

    if "Points Grade" not in title:
        title += " Points Grade"
    head = [*(titles[kind] for kind in kinds), title, "End-of-Line Indicator"]
    return _NewFile([head], row, "an OrgDefinedId or a username")


def _by_username(student: Student, mark: str) -> list[str] | None:
    ids = _ids(student, "username")
    return ids and [*ids, mark]


def _blackboard(title: str, maximum: str, everyone: list[Student]) -> _NewFile:
    note = (
        "Blackboard will add this as a new text column. To mark the assignment's own column, "
        "fill the gradebook that you downloaded, with --gradebook."
    )
    has_column_id = "|" in title
    notes = () if has_column_id else (note,)
    return _NewFile([["Username", title]], _by_username, "a username", notes)


def _markus(title: str, maximum: str, everyone: list[Student]) -> _NewFile:
    return _NewFile([["Group name", title], ["", maximum]], _by_username, "a username")


_LAYOUTS = {
    "canvas": _canvas,
    "moodle": _moodle,
    "brightspace": _brightspace,
    "blackboard": _blackboard,
    "markus": _markus,
}
