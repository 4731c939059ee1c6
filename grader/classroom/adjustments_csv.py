"""Reading `adjustments.csv`. `docs/marking.md` describes its rows."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from pathlib import Path

from msgspec import Struct

from grader.classroom.adjustments import TOTAL, Adjustments, Override, Penalty, Recipient, Terms
from grader.classroom.dates import BadValue, read_length, read_moment, read_number, read_zone
from grader.classroom.staff_inputs import STAFF_INPUTS
from grader.intake.people import describe, loose_id
from grader.intake.tables import Row, Table, read_table
from grader.model.errors import InputError
from grader.model.results import AdjustmentCells, AssignmentText
from grader.model.submissions import Student
from grader.spec.fields import choose_from

_KINDS = ("zone", "due", "late", "grace", "extension", "submitted", "excused", "mark")
_ONE_STUDENTS = ("extension", "submitted", "excused")
_COLUMNS = ("id", "kind", "objective", "value", "comment")
EVERYONE = "*"


class _AdjustmentRow(Struct):
    table: Table
    row: Row
    cells: AdjustmentCells


def read_adjustments(
    paths: Sequence[Path], mission: AssignmentText, students: Mapping[str, Student]
) -> Adjustments:
    """The rows of all the files, as if they stood in one. Every bad row is named."""
    rows = [row for path in paths for row in _rows(path)]
    reader = _AdjustmentsReader(mission, students)
    errors: dict[int, BadValue] = {}
    for position, row in sorted(enumerate(rows), key=lambda pair: _reading_order(pair[1])):
        try:
            reader.read(row)
        except BadValue as error:
            errors[position] = error
    if errors:
        told = [rows[at].table.error(rows[at].row, *errors[at].args) for at in sorted(errors)]
        raise InputError("\n".join(map(str, told)))
    return reader.adjustments


def reread_adjustments(
    rows: Sequence[AdjustmentCells], mission: AssignmentText, students: Mapping[str, Student]
) -> Adjustments:
    """From the `rows` of adjustments that were read without error before."""
    reader = _AdjustmentsReader(mission, students)
    try:
        for cells in rows:
            reader.take(cells, reader.recipient(cells))
    except BadValue as error:
        help = "run `archie grade` again"
        raise InputError(f"a stored adjustment: {error.args[0]}\n  help: {help}") from None
    return reader.adjustments


def _rows(path: Path) -> Iterator[_AdjustmentRow]:
    table = read_table(path, lambda cells: {"id", "kind"} <= set(cells), ", ".join(_COLUMNS))
    columns = [table.column(title) for title in _COLUMNS]
    for row in table.rows:
        id, kind, objective, value, comment = ("" if at is None else row[at] for at in columns)
        yield _AdjustmentRow(
            table, row, AdjustmentCells(id, kind.lower(), objective, value, comment)
        )


def _reading_order(row: _AdjustmentRow) -> int:
    """A date needs the zone, and an extension needs the date, wherever their rows stand."""
    return {"zone": 0, "due": 1}.get(row.cells.kind, 2)


class _Recipients:
    """Whom each id means. A member's id means that member alone, and the group's means them all."""

    def __init__(self, students: Mapping[str, Student]) -> None:
        self._students = students
        self._by_id: dict[str, set[Recipient]] = defaultdict(set)
        for id, student in students.items():
            row = Recipient(id)
            members_ids = set()
            for position, member in enumerate(student.members):
                for kind, own in member.ids.items():
                    whom = row if kind == "group" else Recipient(id, position)
                    self._by_id[loose_id(own)].add(whom)
                    members_ids.add(own)
            # Canvas gives a group's hand-in the id of the member who made it.
            for own in {id, *student.ids.values()} - members_ids:
                self._by_id[loose_id(own)].add(row)

    def find(self, written: str) -> Recipient:
        if written in self._students:
            return Recipient(written)
        found = list(self._by_id.get(loose_id(written)) or self._members_called(written))
        if len(found) > 1:
            candidates = " or ".join(sorted(map(self.describe, found)))
            raise BadValue(f"`{written}` could be {candidates}", "use the id in grades.csv")
        if not found:
            help = "use an id from grades.csv; a --roster adds those who handed in nothing"
            raise BadValue(f"no student has the id `{written}`", help)
        return found[0]

    def describe(self, recipient: Recipient) -> str:
        if recipient.member is None:
            return recipient.id
        member = self._students[recipient.id].members[recipient.member]
        return f"{describe(member)} in {recipient.id}"

    def _members_called(self, name: str) -> Iterator[Recipient]:
        """A roster may list a group's members by name alone."""
        for id, student in self._students.items():
            for position, member in enumerate(student.members):
                if member.name.casefold() == name.casefold():
                    yield Recipient(id, position)


class _AdjustmentsReader:
    def __init__(self, mission: AssignmentText, students: Mapping[str, Student]) -> None:
        self.adjustments = Adjustments()
        self._objectives = {objective.id.casefold(): objective for objective in mission.objectives}
        self._recipients = _Recipients(students)
        self._first_rows: dict[tuple[Recipient | None, str, str], _AdjustmentRow] = {}

    def read(self, row: _AdjustmentRow) -> None:
        kind = row.cells.kind
        if kind not in _KINDS:
            raise BadValue(f"unknown kind `{kind}`", choose_from(kind, _KINDS, "kind"))
        recipient = self.recipient(row.cells)
        if row.cells.objective and kind != "mark":
            raise BadValue(f"`{kind}` takes no objective", "leave that cell empty")
        if kind == "mark":
            self._refuse_misnamed_columns(row)
        if not self._is_repeat(row, recipient):
            self.take(row.cells, recipient)
            self.adjustments.rows.append(row.cells)

    def take(self, row: AdjustmentCells, recipient: Recipient | None) -> None:
        if recipient is None:
            self._set(self.adjustments.everyone, row)
            return
        self._set(self.adjustments.own.setdefault(recipient, Terms()), row)
        due = self.adjustments.terms_of(recipient).due or self.adjustments.everyone.due
        if row.kind == "extension" and not due:
            raise BadValue("there is no date to extend", "add a `due` row")

    def recipient(self, row: AdjustmentCells) -> Recipient | None:
        """None is the whole class."""
        # A blank id might be a slip, which must not change everyone's mark.
        if not row.id and row.kind in (*_ONE_STUDENTS, "mark"):
            raise BadValue("this row has no id", "give a student's id")
        recipient = None if row.id in ("", EVERYONE) else self._recipients.find(row.id)
        help = f"give `{EVERYONE}` only for the whole class"
        if recipient is None and row.kind in _ONE_STUDENTS:
            raise BadValue(f"`{row.kind}` is for one student", help)
        if recipient is not None and row.kind == "zone":
            raise BadValue("`zone` is for the whole class", help)
        return recipient

    def _refuse_misnamed_columns(self, row: _AdjustmentRow) -> None:
        """Under another title, a mark would be dropped, and an objective's taken for the total."""
        if row.table.column("value") is None:
            raise BadValue("no column is called `value`", "give the marks that title")
        if row.cells.objective or row.table.column("objective") is not None:
            return
        read = (row.cells.id, row.cells.value, row.cells.comment)
        for cell in row.row.cells:
            if cell not in read and cell.casefold() in self._objectives.keys() - {row.cells.kind}:
                help = f"give that title to the column that holds `{cell}`"
                raise BadValue("no column is called `objective`", help)

    def _is_repeat(self, row: _AdjustmentRow, recipient: Recipient | None) -> bool:
        """Two files may say the same, as each names the zone. Any other second row is a clash."""
        cells = row.cells
        key = recipient, cells.kind, cells.objective.casefold()
        first = self._first_rows.setdefault(key, row)
        if first is row:
            return False
        place, help = f"row {first.row.number}", "keep one of them"
        if first.table is not row.table:
            if (first.cells.value, first.cells.comment) == (cells.value, cells.comment):
                return True
            place += f" of {first.table.path}"
            help += f"; to stop using a file, take it out of {STAFF_INPUTS}"
        whom = self._recipients.describe(recipient) if recipient else EVERYONE
        raise BadValue(f"{place} has a `{cells.kind}` for {whom} too", help)

    def _set(self, terms: Terms, row: AdjustmentCells) -> None:
        zone = self.adjustments.zone
        match row.kind:
            case "zone":
                self.adjustments.zone = read_zone(row.value)
            case "due":
                terms.due = read_moment(row.value, zone, deadline=True)
            case "submitted":
                terms.submitted = read_moment(row.value, zone, deadline=False)
            case "extension":
                terms.extension = read_length(row.value)
            case "grace":
                terms.grace = read_length(row.value)
            case "late":
                terms.late = _penalty(row.value)
            case "excused":
                terms.excused = row.comment
            case "mark" if row.value:
                override = Override(read_number(row.value), row.comment)
                self._set_mark(terms, row.objective, override)
        is_comment_taken = row.kind == "excused" or (row.kind == "mark" and row.value)
        if row.comment and not is_comment_taken:
            terms.comments.append(row.comment)

    def _set_mark(self, terms: Terms, written: str, override: Override) -> None:
        objectives = self._objectives.values()
        if not written:
            id, most = TOTAL, math.fsum(each.points for each in objectives)
        elif objective := self._objectives.get(written.casefold()):
            id, most = objective.id, objective.points
        else:
            ids = [each.id for each in objectives]
            raise BadValue(f"unknown objective `{written}`", choose_from(written, ids, "objective"))
        if override.score > most + 1e-9:
            raise BadValue(f"{override.score:g} is more than the {most:g} there is", "lower it")
        terms.overrides[id] = override


def _penalty(text: str) -> Penalty:
    found = re.fullmatch(r"([\d.,]+) *%(?: *(?:per|a|an|each|/) *(.+))?", text.lower())
    period = read_length(found[2]) if found and found[2] else None
    if not found or read_number(found[1]) > 100 or period == timedelta():
        raise BadValue(f"`{text}` is not a late policy", "write `10% per day`, or `20%` for once")
    return Penalty(read_number(found[1]), period)
