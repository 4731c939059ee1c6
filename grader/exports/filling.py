"""Writing marks into one column of a downloaded gradebook, and changing no other byte."""

import re
from fractions import Fraction
from pathlib import Path

from grader.exports import Export
from grader.exports.marks import Mark, named, number
from grader.intake import people
from grader.intake.matching import match
from grader.intake.tables import Row, Table, fold, read_table
from grader.model.errors import InputError
from grader.model.results import AssignmentText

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


def fill(
    mission: AssignmentText,
    marks: list[Mark],
    maximum: Fraction,
    system: str,
    path: Path,
    column: str | None,
    scaled: bool,
) -> Export:
    table, id_columns = _read(path, system, column)
    maxima = _maxima_row(table, system)
    if maxima:
        table.rows.remove(maxima)
    listed = people.read_people(table, id_columns)
    rows = [row for row, _ in listed]
    at = _column(table, system, rows, maxima, column, mission)
    worth = _worth(table, system, rows, maxima, at)
    if worth is not None and number(worth) != number(maximum) and not scaled:
        theirs, ours = number(worth), number(maximum)
        raise InputError(
            f"{path}: {table.header[at]!r} is out of {theirs}, but these marks are out of {ours}\n"
            f"  help: add --out-of {theirs} to scale them, or --out-of {ours} to keep them"
        )

    matches = match([(mark.id, mark.student) for mark in marks], [p for _, p in listed])
    if marks and not matches.hand_in_of:
        help = "check that it is this class's, or grade with a --roster that has the ids of both"
        doubts = named("no hand-in could be matched", matches.doubts[:5])
        raise InputError(f"{path}: {doubts}\n  help: {help}")
    comma = _has_decimal_commas(table)
    replaced, kept = [], []
    for position, hand_in in matches.hand_in_of.items():
        row, mark = rows[position], marks[hand_in]
        old = row[at]
        if not mark.text or old == mark.text:
            continue
        if old.casefold() in ("ex", "excused", "exempt"):
            kept.append(mark.id)
        elif _value(old) is None or _value(old) != _value(mark.text):
            if old.casefold() not in _NO_MARK:
                replaced.append(f"{mark.id}: {old} is now {mark.text}")
            table.put(row, at, mark.text.replace(".", ",") if comma else mark.text)
    untouched = [
        f"row {row.number}: {people.describe(person)}"
        for position, (row, person) in enumerate(listed)
        if position not in matches.hand_in_of
    ]
    lists = {
        "Not matched, so their marks were NOT written": matches.doubts,
        "Excused in the gradebook, and left so": kept,
        "Marks replaced": replaced,
        "No hand-in, so left as they were": untouched,
    }
    notes = [f"Filled the column {table.header[at]!r}."]
    if matches.by_name:
        notes.append(f"{len(matches.by_name)} matched by a full name that no other row has.")
    notes += (named(heading, names) for heading, names in lists.items() if names)
    return Export(table.encode(), tuple(notes))


def _read(path: Path, system: str, column: str | None) -> tuple[Table, dict[str, int]]:
    needs, known = _HEADERS[system]

    def is_header(titles: list[str]) -> bool:
        if system == "markus":  # Older spreadsheets have no title over the usernames.
            return titles[0] in ("", *known) and any(titles[1:])
        # A worksheet in another language is known only by the column that was asked for.
        asked = system == "moodle" and column is not None and fold(column) in titles
        return len(titles) > 1 and (asked or not set(titles).isdisjoint(known))

    table = read_table(path, is_header, f"{needs}, as in the gradebook that {system} gives")
    if system == "markus":
        return table, {"id": 0}
    if system == "canvas" and (at := table.column("id")) is not None:
        return table, {"canvas": at}
    if system == "moodle" and all(re.fullmatch(r"\D+\d+", row[0]) for row in table.rows):
        labels = {row[0].rstrip("0123456789") for row in table.rows}
        if len(labels) == 1 and fold(table.header[0]) not in people.ID_TITLES:
            return table, {"moodle": 0}
    return table, {}


def _maxima_row(table: Table, system: str) -> Row | None:
    if system == "markus":
        return next(iter(table.rows), None)
    return next((row for row in table.rows[:3] if fold(row[0]) == "pointspossible"), None)


def _column(
    table: Table,
    system: str,
    rows: list[Row],
    maxima: Row | None,
    asked: str | None,
    mission: AssignmentText,
) -> int:
    headers = table.header.cells
    titles = {
        at: match["title"] for at, header in enumerate(headers) if (match := _title(system, header))
    }
    if system == "markus" and maxima:
        titles = {at: h for at, h in enumerate(headers) if at and _value(maxima[at]) is not None}
        titles = {at: title for at, title in titles.items() if fold(title) != "total"}
    worksheet = system == "moodle" and table.column("identifier") is not None
    wanted = [asked] if asked else ["Grade"] if worksheet else [mission.title, mission.name]
    for name in wanted:
        exactly = [at for at, header in enumerate(headers) if name in (header, titles.get(at))]
        loosely = [
            at for at, h in enumerate(headers) if fold(name) in (fold(h), fold(titles.get(at, h)))
        ]
        found = exactly or (loosely if fold(name) else [])
        if len(found) == 1 and fold(headers[found[0]]) not in people.ID_TITLES | people.NAME_TITLES:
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


def _title(system: str, header: str) -> re.Match[str] | None:
    return re.fullmatch(_TITLES[system], header, re.IGNORECASE) if system in _TITLES else None


def _worth(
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
