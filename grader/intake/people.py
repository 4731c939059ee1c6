"""Who is on a roster or in a gradebook, and whose each hand-in is.

A hand-in is matched by an id, else by a group's name, else by a full name that only one row
has. Anything less is a doubt, which is reported and never resolved.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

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
_INTERNAL = ("canvas", "moodle", "brightspace")
PUBLIC = ("username", "student_id", "id", "email", "github")
_NO_ID = frozenset({"", "-", "–", "n/a", "none", "null"})


class Matches(Struct):
    """Hand-ins and people are given by their positions.

    `doubts` says of a hand-in, or a member of it, why it has no row. `unsure` are the people
    whose hand-in one of those may be. `by_name` are the hand-ins that only a name placed.
    """

    hand_in_of: dict[int, int] = {}
    doubts: list[str] = []
    unsure: set[int] = set()
    by_name: list[int] = []


def read_people(
    table: Table, columns: Mapping[str, int] | None = None
) -> list[tuple[Row, Student]]:
    """Each row that has an id or, if there is no column of ids, a name.

    `columns` overrides what the header says of where the kinds of id are.
    """
    found = {kind: table.column(*titles) for kind, titles in TITLES.items()}
    if None not in (table.column("section"), table.column("student", "lastname"), found["id"]):
        found["canvas"], found["id"] = found["id"], None
    ids_at = {kind: at for kind, at in found.items() if at is not None}
    if columns:
        ids_at = {k: at for k, at in ids_at.items() if at not in columns.values()} | dict(columns)
    first, last = table.column(*_FIRST_NAME), table.column(*_LAST_NAME)
    full = table.column(*_FULL_NAME)
    people = []
    seen: dict[tuple[str, str], Row] = {}
    for row in table.rows:
        if row.cells == table.header.cells:
            continue
        ids = {kind: id for kind, at in ids_at.items() if (id := _id(table, row, kind, at))}
        if first is not None and last is not None:
            name = ", ".join(filter(None, (row[last], row[first])))
        else:
            name = "" if full is None else row[full]
        is_filler = fold(name) in ("", "pointspossible")
        if is_filler and ids.keys() <= {"group"}:
            continue
        for kind, id in ids.items():
            earlier = seen.setdefault((kind, id.casefold()), row)
            if earlier is not row and kind != "group":
                message = f"{table.header[ids_at[kind]] or 'id'} {id!r} is in row {earlier.number}"
                raise table.error(row, f"{message} too", "keep one row for each student")
        people.append((row, Student(" ".join(name.split()), ids)))
    return people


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


def match(hand_ins: Sequence[tuple[str, Student]], people: Sequence[Student]) -> Matches:
    index = _Index(people)
    matches = Matches()
    claims: dict[int, list[tuple[bool, int]]] = defaultdict(list)
    for position, (id, student) in enumerate(hand_ins):
        members = [(f"{member.name or 'a member'} in {id}", member) for member in student.members]
        findings = [(label, index.find("", member)) for label, member in members]
        if not any(finding.people for _, finding in findings):
            findings = [(id, index.find(id, student))]
        for label, finding in findings:
            if not finding.people:
                matches.doubts.append(f"{label}: no row has this student")
            elif finding.sure:
                for person in finding.people:
                    claims[person].append((finding.by_name, position))
            else:
                matches.unsure.update(finding.people)
                shown = " or ".join(describe(people[p]) for p in sorted(finding.people)[:4])
                matches.doubts.append(f"{label}: could be {shown}")
    for person, claimed in claims.items():
        (by_name, winner), *losers = sorted(set(claimed))
        # An id settles it against a name, but nothing settles it between equals.
        if losers and losers[0][0] == by_name:
            matches.unsure.add(person)
            losers.insert(0, (by_name, winner))
        else:
            matches.hand_in_of[person] = winner
            matches.by_name += [winner] * by_name
        for _, loser in losers:
            rival = f"another hand-in also fits {describe(people[person])}"
            matches.doubts.append(f"{hand_ins[loser][0]}: {rival}")
    return matches


def describe(person: Student) -> str:
    id = next((person.ids[kind] for kind in (*PUBLIC, *_INTERNAL) if kind in person.ids), "")
    return f"{spoken(person.name)} ({id})" if id and person.name else id or person.name


class _Finding(Struct, frozen=True):
    people: set[int]
    sure: bool
    by_name: bool = False


class _Index:
    def __init__(self, people: Sequence[Student]) -> None:
        self.people = people
        self.kinds = {kind for person in people for kind in person.ids}
        self.exact: dict[tuple[str, str], set[int]] = defaultdict(set)
        self.loose: dict[tuple[str, str], set[int]] = defaultdict(set)
        self.groups: dict[str, set[int]] = defaultdict(set)
        self.names: dict[str, set[int]] = defaultdict(set)
        for position, person in enumerate(people):
            for kind, id in person.ids.items():
                self.exact[kind, id.casefold()].add(position)
                self.loose[kind, _unpadded(id)].add(position)
            if group := fold(person.ids.get("group", "")):
                self.groups[group].add(position)
            # Canvas's downloads have the family name first.
            *given, family = spoken(person.name).split() or [""]
            for name in (spoken(person.name), person.name, family + "".join(given)):
                self.names[fold(name)].add(position)
        self.names.pop("", None)

    def find(self, id: str, student: Student) -> _Finding:
        ids = {k: v for k, v in student.ids.items() if k in (*_INTERNAL, *PUBLIC)}
        label = student.ids.get("moodle_name") or student.name or id
        # Moodle numbers a team's folder by its group, which may be some participant's number.
        found = {
            person
            for kind in _INTERNAL
            for person in self.exact.get((kind, ids.get(kind, "")), ())
            if kind != "moodle" or _could_be(self.people[person].name, label)
        }
        # Where no system numbered the hand-in, its id is one that a person chose.
        named = [] if ids.keys() & _INTERNAL or "gradescope" in student.ids else [("", id)]
        found = found or self._by_public_ids([*ids.items(), *named])
        group = self.groups.get(fold(label)) or self.groups.get(fold(id))
        if group and found <= group:
            return _Finding(group, True)
        if found:
            return _Finding(found, len(found) == 1)

        namesakes = self.names.get(fold(spoken(label)), set())
        found = {p for p in namesakes if not ids.keys() & self.people[p].ids.keys()}
        numbers = [(kind, ids[kind]) for kind in _INTERNAL if kind in ids]
        if len(both := found & self._by_public_ids([("", n) for _, n in numbers])) == 1:
            return _Finding(both, True)
        if len(namesakes) > 1 and found:
            return _Finding(namesakes, False)
        return _Finding(found or namesakes, bool(found), by_name=True)

    def _by_public_ids(self, ids: list[tuple[str, str]]) -> set[int]:
        """An id is sought among its own kind, or among all if the table has none of that kind."""
        keys = [
            (other, id)
            for kind, id in ids
            if id and kind not in _INTERNAL
            for other in ((kind,) if kind in self.kinds else PUBLIC)
        ]
        exact = {p for kind, id in keys for p in self.exact.get((kind, id.casefold()), ())}
        return exact or {p for kind, id in keys for p in self.loose.get((kind, _unpadded(id)), ())}


def _unpadded(id: str) -> str:
    """Spreadsheets drop a number's leading zeros."""
    return id.lstrip("0") if id.isdecimal() else id.casefold()


def _could_be(name: str, label: str) -> bool:
    """Whether a name shares a word with a folder's label, or is the label written without gaps."""
    words = {fold(word) for word in name.split()}
    shares = not words.isdisjoint(map(fold, label.split()))
    return not name or shares or sorted(fold(name)) == sorted(fold(label))
