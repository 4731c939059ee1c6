"""Writing marks into one column of a downloaded gradebook, and changing no other byte."""

import re
from fractions import Fraction
from pathlib import Path

from grader.exports import Export, GradebookOptions, moodle
from grader.exports.comments import write_comments
from grader.exports.marks import Mark, mark_text, note_listing
from grader.intake import people
from grader.intake.matching import Matches, match
from grader.intake.tables import Row, Table, fold, read_table
from grader.model.errors import InputError
from grader.model.results import AssignmentText
from grader.model.submissions import Student

_NUMBER = r"[0-9]+(?:[.,][0-9]+)?"
# How each system dresses a column's title, and where it puts the maximum.
_TITLES = {
    "canvas": r"(?P<title>.+) \([0-9]+\)",
    "moodle": r"[^:]+: (?P<title>.+) \([^()]+\)",
    "brightspace": rf"(?P<title>.+) Points Grade(?: <.*?(?:MaxPoints: ?(?P<max>{_NUMBER}).*)?>)?",
    "blackboard": rf"(?P<title>.+?)(?: \[[^\[\]0-9]*(?P<max>{_NUMBER})?[^\[\]]*\])? ?\|[0-9]+",
}
_HEADERS = {
    "canvas": ("Student, ID and Section", {"id", "sisuserid", "sisloginid"}),
    "moodle": ("Identifier, ID number, Username or Email address", people.ID_TITLES),
    "brightspace": ("OrgDefinedId or Username", {"orgdefinedid", "username"}),
    "blackboard": ("Username", {"username"}),
    "markus": ("Group name or User name first", {"groupname", "username"}),
    "csv": ("a column such as ID, Username or Name", people.ID_TITLES | people.NAME_TITLES),
}
_NO_MARK = frozenset({"", "-", "needs grading", "in progress", "n/a"})
_EXCUSED = frozenset({"ex", "excused", "exempt"})
_MARKUS_TOTALS = frozenset({"total", "totalmark"})


def fill(
    mission: AssignmentText,
    marks: list[Mark],
    maximum: Fraction,
    system: str,
    path: Path,
    options: GradebookOptions,
) -> Export:
    column = options.column
    table, id_columns = _read(path, system, column)
    maxima = _maxima_row(table, system)
    if maxima:
        table.rows.remove(maxima)
    listed = people.read_people(table, id_columns)
    rows = [row for row, _ in listed]
    at = _mark_column(table, system, rows, maxima, column, mission)
    worth = _column_maximum(table, system, rows, maxima, at)
    if worth is not None and mark_text(worth) != mark_text(maximum) and not options.out_of:
        theirs, ours = mark_text(worth), mark_text(maximum)
        raise InputError(
            f"{path}: {table.header[at]!r} is out of {theirs}, but these marks are out of {ours}\n"
            f"  help: add --out-of {theirs} to scale them, or --out-of {ours} to keep them"
        )

    matches = match([(mark.id, mark.student) for mark in marks], [p for _, p in listed])
    if marks and not matches.hand_in_of:
        help = "check that it is this class's, or grade with a --roster that has the ids of both"
        doubts = note_listing("no hand-in could be matched", matches.doubts[:5])
        raise InputError(f"{path}: {doubts}\n  help: {help}")
    notes = [f"Filled the column {table.header[at]!r}."]
    if system == "moodle" and "moodle" in id_columns:
        notes.append(moodle.REGRADE_NOTE)
    notes += _notes_on_matching(matches, marks)
    cells = [(rows[person], marks[hand_in]) for person, hand_in in matches.hand_in_of.items()]
    notes += _write_marks(table, at, cells)
    if options.comments:
        # A mark that is still blank may have comments that its marker has not finished.
        marked = [(row, mark) for row, mark in cells if mark.text]
        taken = {at, *id_columns.values(), *_columns_about_people(table)}
        notes += write_comments(table, system, options.comments, marked, taken)
    notes += _notes_on_untouched(matches, listed)
    return Export(table.encode(), tuple(notes))


def _columns_about_people(table: Table) -> list[int]:
    titles = people.ID_TITLES | people.NAME_TITLES
    return [at for at, title in enumerate(table.header.cells) if fold(title) in titles]


def _write_marks(table: Table, column: int, cells: list[tuple[Row, Mark]]) -> list[str]:
    """Gives notes on the cells that held something already."""
    decimal_sign = "," if _has_decimal_commas(table) else "."
    replaced, kept = [], []
    for row, mark in cells:
        old = row[column]
        if not mark.text or old == mark.text:
            continue
        if old.casefold() in _EXCUSED:
            kept.append(mark.id)
        elif _value(old) is None or _value(old) != _value(mark.text):
            if old.casefold() not in _NO_MARK:
                replaced.append(f"{mark.id}: {old} is now {mark.text}")
            table.put(row, column, mark.text.replace(".", decimal_sign))
    lists = {"Excused in the gradebook, and left so": kept, "Marks replaced": replaced}
    return [note_listing(heading, names) for heading, names in lists.items() if names]


def _notes_on_matching(matches: Matches, marks: list[Mark]) -> list[str]:
    notes = []
    if matches.by_name:
        notes.append(f"{len(matches.by_name)} matched by a full name that no other row has.")
    if matches.doubts:
        notes.append(note_listing("Not matched, so their marks were NOT written", matches.doubts))
    if matches.unlisted_groups:
        heading = (
            "The name does not fit the id, so these may be groups, of which I marked one member; "
            "grade with a --roster that has a Group column"
        )
        notes.append(note_listing(heading, [marks[each].id for each in matches.unlisted_groups]))
    return notes


def _notes_on_untouched(matches: Matches, listed: list[tuple[Row, Student]]) -> list[str]:
    untouched = [
        f"row {row.number}: {people.describe(person)}"
        for position, (row, person) in enumerate(listed)
        if position not in matches.hand_in_of
    ]
    return [note_listing("No hand-in, so left as they were", untouched)] if untouched else []


def _read(path: Path, system: str, column: str | None) -> tuple[Table, dict[str, int]]:
    needs, known = _HEADERS[system]

    def is_header(titles: list[str]) -> bool:
        if system == "markus":  # Older spreadsheets have no title over the usernames.
            return titles[0] in ("", *known) and any(titles[1:])
        # A worksheet in another language is known only by the column that was asked for.
        asked = system == "moodle" and column is not None and fold(column) in titles
        return len(titles) > 1 and (asked or not set(titles).isdisjoint(known))

    table = read_table(path, is_header, f"{needs}, as in the gradebook that {system} gives")
    return table, _id_columns(table, system)


def _id_columns(table: Table, system: str) -> dict[str, int]:
    """Where the system keeps the ids that its header's titles alone do not tell."""
    if system == "markus":
        # An assignment's summary has a row for each student, so a group's name repeats.
        is_summary = table.column("group name") == 0 and table.column("user name") is not None
        return {"group": 0} if is_summary else {"id": 0}
    if system == "canvas" and (at := table.column("id")) is not None:
        return {"canvas": at}
    if system == "moodle" and (at := table.column("identifier")) is not None:
        return {"moodle": at}
    if system == "moodle" and _has_participants_first(table):
        return {"moodle": 0}
    return {}


def _has_participants_first(table: Table) -> bool:
    """As a worksheet in any language has: one word, and then each person's number."""
    is_numbered = all(re.fullmatch(r"\D+\d+", row[0]) for row in table.rows)
    labels = {row[0].rstrip("0123456789") for row in table.rows}
    return is_numbered and len(labels) == 1 and fold(table.header[0]) not in people.ID_TITLES


def _maxima_row(table: Table, system: str) -> Row | None:
    if system == "markus":
        return next(iter(table.rows), None)
    return next((row for row in table.rows[:3] if fold(row[0]) == "pointspossible"), None)


def _mark_column(
    table: Table,
    system: str,
    rows: list[Row],
    maxima: Row | None,
    asked: str | None,
    mission: AssignmentText,
) -> int:
    headers = table.header.cells
    titles = _mark_titles(table, system, maxima)
    if asked:
        wanted = [asked]
    elif system == "moodle" and table.column("identifier") is not None:
        wanted = ["Grade"]
    else:
        wanted = [mission.title, mission.name]
    not_for_marks = people.ID_TITLES | people.NAME_TITLES
    if system == "markus":
        not_for_marks |= _MARKUS_TOTALS
    for name in wanted:
        found = _columns_called(name, headers, titles)
        if len(found) == 1 and fold(headers[found[0]]) not in not_for_marks:
            return found[0]
    # The only column there is can be meant too, as long as nothing in it would be lost.
    if len(titles) == 1 and not asked:
        (at,) = titles
        if all(row[at].casefold() in _NO_MARK | {"ex"} for row in rows):
            return at
    choices = "\n    ".join(headers[at] for at in titles or range(len(headers)) if headers[at])
    raise InputError(
        f"{table.path}: row {table.header.number}: there is not exactly one column for marks "
        f"called {wanted[0]!r}\n  help: choose one of these with --column\n    {choices}"
    )


def _mark_titles(table: Table, system: str, maxima: Row | None) -> dict[int, str]:
    """The columns that the system keeps marks in, each with its title undressed."""
    headers = dict(enumerate(table.header.cells))
    if system == "markus" and maxima:
        return {
            at: header
            for at, header in headers.items()
            if at > 0 and _value(maxima[at]) is not None and fold(header) not in _MARKUS_TOTALS
        }
    return {
        at: found["title"] for at, header in headers.items() if (found := _title(system, header))
    }


def _columns_called(name: str, headers: list[str], titles: dict[int, str]) -> list[int]:
    """Exactly, or else in any case, spacing and punctuation."""
    names = {at: (header, titles.get(at, header)) for at, header in enumerate(headers)}
    exactly = [at for at, own in names.items() if name in own]
    if exactly or not fold(name):
        return exactly
    return [at for at, own in names.items() if fold(name) in map(fold, own)]


def _title(system: str, header: str) -> re.Match[str] | None:
    return re.fullmatch(_TITLES[system], header, re.IGNORECASE) if system in _TITLES else None


def _column_maximum(
    table: Table, system: str, rows: list[Row], maxima: Row | None, at: int
) -> Fraction | None:
    """What the gradebook says that the column is out of, if it says."""
    if maxima:
        return _value(maxima[at])
    if rows and (column := table.column("maximum grade")) is not None:
        return _value(rows[0][column])
    match = _title(system, table.header[at])
    return _value(match.groupdict().get("max") or "") if match else None


def _value(text: str) -> Fraction | None:
    is_number = len(text) < 30 and re.fullmatch(_NUMBER, text)
    return Fraction(text.replace(",", ".")) if is_number else None


def _has_decimal_commas(table: Table) -> bool:
    """By the numbers that are there, and with none, by the separator."""
    cells = (cell for row in table.lines for cell in row.cells)
    signs = [m[1] for cell in cells if (m := re.fullmatch(r"[0-9]+([.,])[0-9]{1,2}", cell))]
    return signs.count(",") > signs.count(".") if signs else table.separator == ";"
