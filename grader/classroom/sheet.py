"""Reading `adjustments.csv`. `docs/adjustments.md` describes its rows."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

from grader.classroom.adjustments import Adjustments, Override, Penalty, Terms
from grader.classroom.dates import BadValue, read_length, read_moment, read_number, read_zone
from grader.intake.tables import Row, read_table
from grader.model.errors import InputError
from grader.model.spec import Spec
from grader.model.submissions import Student
from grader.spec.fields import choose_from

_KINDS = ("zone", "due", "late", "grace", "extension", "submitted", "excused", "mark")
_ONE_STUDENTS = ("extension", "submitted", "excused")
_COLUMNS = ("id", "kind", "objective", "value", "comment")
EVERYONE = "*"


def read_adjustments(path: Path, spec: Spec, students: Mapping[str, Student]) -> Adjustments:
    table = read_table(path, lambda cells: {"id", "kind"} <= set(cells), ", ".join(_COLUMNS))
    columns = [table.column(title) for title in _COLUMNS]
    reader = _Reader(spec, students)
    errors: dict[int, InputError] = {}

    def cells(row: Row) -> list[str]:
        return ["" if column is None else row[column] for column in columns]

    # The zone is needed to read a date, wherever its row stands.
    for row in sorted(table.rows, key=lambda row: cells(row)[1].lower() != "zone"):
        try:
            reader.read(row.number, *cells(row))
        except BadValue as bad:
            errors[row.number] = table.error(row, *bad.args)
    found = reader.adjustments
    for (id, kind, _), number in reader.rows.items():
        terms = found.students.get(id, found.everyone)
        if kind == "extension" and not (terms.due or found.everyone.due):
            row = next(row for row in table.rows if row.number == number)
            errors[number] = table.error(row, "there is no date to extend", "add a `due` row")
    if errors:
        raise InputError("\n".join(str(errors[number]) for number in sorted(errors)))
    return found


class _Reader:
    def __init__(self, spec: Spec, students: Mapping[str, Student]) -> None:
        self.adjustments = Adjustments()
        self.objectives = {objective.id.casefold(): objective for objective in spec.objectives}
        self.rows: dict[tuple[str, str, str], int] = {}
        self.students = students
        self.known: dict[str, set[str]] = defaultdict(set)
        for id, student in students.items():
            for person in (student, *student.members):
                for key in (id, *person.ids.values()):
                    self.known[_loose(key)].add(id)

    def student(self, written: str) -> str:
        found = [written] if written in self.students else sorted(self.known[_loose(written)])
        if len(found) > 1:
            raise BadValue(f"`{written}` could be {' or '.join(found)}", "use the id in grades.csv")
        if not found:
            help = "use an id from grades.csv; a --roster adds those who handed in nothing"
            raise BadValue(f"no student has the id `{written}`", help)
        return found[0]

    def read(
        self, number: int, id: str, kind: str, objective: str, value: str, comment: str
    ) -> None:
        kind = kind.lower()
        if kind not in _KINDS:
            raise BadValue(f"unknown kind `{kind}`", choose_from(kind, _KINDS, "kind"))
        # A blank id might be a slip, which must not change everyone's mark.
        if not id and kind in (*_ONE_STUDENTS, "mark"):
            raise BadValue("this row has no id", "give a student's id")
        id = EVERYONE if id in ("", EVERYONE) else self.student(id)
        if (id == EVERYONE and kind in _ONE_STUDENTS) or (id != EVERYONE and kind == "zone"):
            whom = "the whole class" if kind == "zone" else "one student"
            raise BadValue(f"`{kind}` is for {whom}", f"give `{EVERYONE}` only for the whole class")
        if objective and kind != "mark":
            raise BadValue(f"`{kind}` takes no objective", "leave that cell empty")
        first = self.rows.setdefault((id, kind, objective.casefold()), number)
        if first != number:
            raise BadValue(f"row {first} has a `{kind}` for {id} too", "keep one of them")
        found = self.adjustments
        terms = found.everyone if id == EVERYONE else found.students.setdefault(id, Terms())
        match kind:
            case "zone":
                found.zone = read_zone(value)
            case "due":
                terms.due = read_moment(value, found.zone, deadline=True)
            case "submitted":
                terms.submitted = read_moment(value, found.zone, deadline=False)
            case "extension":
                terms.extension = read_length(value)
            case "grace":
                terms.grace = read_length(value)
            case "late":
                terms.late = _penalty(value)
            case "excused":
                terms.excused = comment
            case "mark" if value:
                self.mark(terms, objective, Override(read_number(value), comment))
        if comment and kind not in ("excused", "mark"):
            terms.comments.append(comment)

    def mark(self, terms: Terms, written: str, override: Override) -> None:
        objective = self.objectives.get(written.casefold())
        if written and objective is None:
            ids = [each.id for each in self.objectives.values()]
            raise BadValue(f"unknown objective `{written}`", choose_from(written, ids, "objective"))
        most = (
            objective.points if objective else math.fsum(o.points for o in self.objectives.values())
        )
        if override.score > most + 1e-9:
            raise BadValue(f"{override.score:g} is more than the {most:g} there is", "lower it")
        terms.overrides[objective.id if objective else ""] = override


def _loose(id: str) -> str:
    """Spreadsheets drop the leading zeros of a number."""
    return id.lstrip("0") if id.isdigit() else id.casefold()


def _penalty(text: str) -> Penalty:
    found = re.fullmatch(r"([\d.,]+) *%(?: *(?:per|a|an|each|/) *(.+))?", text.lower())
    period = read_length(found[2]) if found and found[2] else None
    if not found or read_number(found[1]) > 100 or period == timedelta():
        raise BadValue(f"`{text}` is not a late policy", "write `10% per day`, or `20%` for once")
    return Penalty(read_number(found[1]), period)
