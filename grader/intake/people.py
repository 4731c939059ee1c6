"""Who is on a roster or in a gradebook."""

import re
from collections.abc import Mapping

from grader.intake.tables import Row, Table, fold
from grader.model.submissions import Student

TITLES = {
    "canvas": ("canvas id", "canvas user id"),
    "moodle": ("identifier", "moodle id"),
    "brightspace": ("brightspace id",),
    "username": ("username", "sis login id", "login id", "login", "netid", "user id", "user"),
    "student_id": (
        "student id", "sis user id", "orgdefinedid", "id number", "student number", "student no",
        "sid",
    ),
    "email": ("email", "email address"),
    "github": ("github", "github username", "github login"),
    "id": ("id", "submission"),
    "group": ("group", "group name", "team"),
}  # fmt: skip
"""The titles of the columns that hold each kind of id."""
_FULL_NAME = ("name", "full name", "student name", "student")
_FIRST_NAME = ("first name", "given name", "forename", "first")
_LAST_NAME = ("last name", "surname", "family name", "last")
ID_TITLES = frozenset(fold(t) for kind, ts in TITLES.items() for t in ts if kind != "group")
NAME_TITLES = frozenset(map(fold, (*_FULL_NAME, *_FIRST_NAME, *_LAST_NAME)))

# A system's own numbers are small, so they could equal anyone's id of another kind.
SYSTEM_IDS = ("canvas", "moodle", "brightspace")
PUBLIC_IDS = ("username", "student_id", "id", "email", "github")
_NO_ID = frozenset({"", "-", "–", "n/a", "none", "null"})


def read_people(
    table: Table, columns: Mapping[str, int] | None = None
) -> list[tuple[Row, Student]]:
    """Each row that has an id or, if there is no column of ids, a name.

    `columns` overrides what the header says of where the kinds of id are.
    """
    id_columns = _id_columns(table, columns or {})
    name_columns = _name_columns(table)
    people = []
    for row in table.rows:
        if row.cells == table.header.cells:
            continue
        ids = {kind: id for kind, at in id_columns.items() if (id := _id(table, row, kind, at))}
        name = ", ".join(row[column] for column in name_columns if row[column])
        is_nameless = fold(name) in ("", "pointspossible")
        if not is_nameless or ids.keys() - {"group"}:
            people.append((row, Student(" ".join(name.split()), ids)))
    _refuse_repeated_ids(table, id_columns, people)
    return people


def _id_columns(table: Table, given: Mapping[str, int]) -> dict[str, int]:
    found = {kind: table.column(*titles) for kind, titles in TITLES.items()}
    canvas_columns = table.column("section"), table.column("student", "lastname"), found["id"]
    if None not in canvas_columns:
        found["canvas"], found["id"] = found["id"], None
    by_title = {k: at for k, at in found.items() if at is not None and at not in given.values()}
    return by_title | dict(given)


def _name_columns(table: Table) -> list[int]:
    first, last = table.column(*_FIRST_NAME), table.column(*_LAST_NAME)
    if first is not None and last is not None:
        return [last, first]
    full = table.column(*_FULL_NAME)
    return [] if full is None else [full]


def _refuse_repeated_ids(
    table: Table, id_columns: dict[str, int], people: list[tuple[Row, Student]]
) -> None:
    seen: dict[tuple[str, str], Row] = {}
    for row, person in people:
        for kind, id in person.ids.items():
            earlier = seen.setdefault((kind, id.casefold()), row)
            if earlier is not row and kind != "group":
                title = table.header[id_columns[kind]] or "id"
                message = f"{title} {id!r} is in row {earlier.number} too"
                raise table.error(row, message, "keep one row for each student")


def _id(table: Table, row: Row, kind: str, column: int) -> str:
    id = row[column].lstrip("#'").strip()
    if re.fullmatch(r"[0-9][.,][0-9]+E\+[0-9]+", id):
        help = "download the file again, and import that column as text"
        raise table.error(row, f"a spreadsheet has rounded this id to {id}", help)
    if kind == "moodle" and (number := re.fullmatch(r"\D+([0-9]+)", id)):
        return number[1]
    return "" if id.casefold() in _NO_ID else re.sub(r"^([0-9]+)[.,]0$", r"\1", id)


def spoken(name: str) -> str:
    """`Quill, Ada` as `Ada Quill`."""
    last, _, first = name.partition(",")
    return f"{first.strip()} {last.strip()}".strip() if name.count(",") == 1 else name


def describe(person: Student) -> str:
    id = next((person.ids[kind] for kind in (*PUBLIC_IDS, *SYSTEM_IDS) if kind in person.ids), "")
    return f"{spoken(person.name)} ({id})" if id and person.name else id or person.name


def public_id(person: Student) -> str:
    """What to call the row of someone who has no hand-in of their own."""
    ids = [person.ids[kind] for kind in PUBLIC_IDS if kind in person.ids]
    return next(filter(None, (*ids, person.name, *person.ids.values())), "")


def loose_id(id: str) -> str:
    """Spreadsheets drop a number's leading zeros, and people mind no letter case."""
    return id.lstrip("0") if id.isdecimal() else id.casefold()
