"""Whose each hand-in is, among the people of a roster or a gradebook.

A hand-in is matched by an id, else by a group's name, else by a full name that only one row
has. Anything less is a doubt, which is reported and never resolved.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from grader.intake.groups import canvas_groups, is_moodle_team_name
from grader.intake.people import PUBLIC_IDS, SYSTEM_IDS, describe, loose_id, spoken
from grader.intake.tables import fold
from grader.model.submissions import Student

_Means: TypeAlias = Literal["id", "group", "name"]
_CANDIDATES_SHOWN = 4


class Matches(Struct):
    """Hand-ins and people are given by their positions.

    `doubts` says of a hand-in, or a member of it, why it has no row. `unsure` are the people
    whose hand-in one of those may be, and `strangers` the hand-ins that fit nobody.
    `by_name` and `by_group` are the hand-ins that a person's name or a group's placed.
    `unlisted_groups` are those that came under a group's name, whose members are not listed.
    """

    hand_in_of: dict[int, int] = {}
    doubts: list[str] = []
    unsure: set[int] = set()
    strangers: set[int] = set()
    by_name: list[int] = []
    by_group: set[int] = set()
    unlisted_groups: list[int] = []


class _Finding(Struct, frozen=True):
    people: set[int]
    is_sure: bool
    means: _Means = "id"


class _Contender(Struct, frozen=True, order=True):
    """A hand-in that fits a person. One that fits by name alone sorts last."""

    is_by_name: bool
    hand_in: int


def match(hand_ins: Sequence[tuple[str, Student]], people: Sequence[Student]) -> Matches:
    index = _Index(people)
    matches = Matches()
    contenders: dict[int, set[_Contender]] = defaultdict(set)
    for position, (id, student) in enumerate(hand_ins):
        for label, finding in index.find_owners(id, student):
            if not finding.people:
                matches.strangers.add(position)
                matches.doubts.append(f"{label}: no row has this student")
            elif not finding.is_sure:
                matches.unsure.update(finding.people)
                shown = sorted(finding.people)[:_CANDIDATES_SHOWN]
                candidates = " or ".join(describe(people[person]) for person in shown)
                matches.doubts.append(f"{label}: could be {candidates}")
            else:
                if finding.means == "group":
                    matches.by_group.add(position)
                for person in finding.people:
                    contenders[person].add(_Contender(finding.means == "name", position))
    for person, fitting in contenders.items():
        for loser in _settle(person, sorted(fitting), matches):
            rival = f"another hand-in also fits {describe(people[person])}"
            matches.doubts.append(f"{hand_ins[loser.hand_in][0]}: {rival}")
    owned = {
        position: (hand_ins[position][1], people[person])
        for person, position in matches.hand_in_of.items()
    }
    matches.unlisted_groups = canvas_groups(owned)
    return matches


def _settle(person: int, contenders: list[_Contender], matches: Matches) -> list[_Contender]:
    """Record whose hand-in is this person's, and give the others.

    An id settles it against a name, but nothing settles it between equals.
    """
    best, *others = contenders
    if others and others[0].is_by_name == best.is_by_name:
        matches.unsure.add(person)
        return contenders
    matches.hand_in_of[person] = best.hand_in
    if best.is_by_name:
        matches.by_name.append(best.hand_in)
    return others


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
                self.loose[kind, loose_id(id)].add(position)
            if group := fold(person.ids.get("group", "")):
                self.groups[group].add(position)
            # Canvas's downloads have the family name first.
            *given, family = spoken(person.name).split() or [""]
            for name in (spoken(person.name), person.name, family + "".join(given)):
                self.names[fold(name)].add(position)
        self.names.pop("", None)

    def find_owners(self, id: str, student: Student) -> list[tuple[str, _Finding]]:
        """What is found for each member, or else for the hand-in whole, with what to call it."""
        findings = [
            (f"{member.name or 'a member'} in {id}", self._find("", member))
            for member in student.members
        ]
        if any(finding.people for _, finding in findings):
            return findings
        return [(id, self._find(id, student))]

    def _find(self, id: str, student: Student) -> _Finding:
        ids = {k: v for k, v in student.ids.items() if k in (*SYSTEM_IDS, *PUBLIC_IDS)}
        label = student.ids.get("moodle_name") or student.name or id
        found = self._by_system_ids(ids, label)
        if not found:
            sought = list(ids.items())
            # Where no system numbered the hand-in, its id is one that a person chose.
            if student.ids.keys().isdisjoint((*SYSTEM_IDS, "gradescope")):
                sought.append(("", id))
            found = self._by_public_ids(sought)
        group = self._by_group(label, found) or self._by_group(id, found)
        if group:
            return group
        if found:
            return _Finding(found, is_sure=len(found) == 1)
        return self._by_name(label, ids)

    def _by_system_ids(self, ids: dict[str, str], label: str) -> set[int]:
        found = set()
        for kind in SYSTEM_IDS:
            for person in self.exact.get((kind, ids.get(kind, "")), ()):
                # Moodle numbers a team's folder by its group, which may be a participant's number.
                if kind != "moodle" or _could_be(self.people[person].name, label):
                    found.add(person)
        return found

    def _by_public_ids(self, ids: list[tuple[str, str]]) -> set[int]:
        """An id is sought among its own kind, or among all if the table has none of that kind."""
        keys: list[tuple[str, str]] = []
        for kind, id in ids:
            if id and kind not in SYSTEM_IDS:
                kinds = (kind,) if kind in self.kinds else PUBLIC_IDS
                keys += ((each, id) for each in kinds)
        exact = {p for kind, id in keys for p in self.exact.get((kind, id.casefold()), ())}
        return exact or {p for kind, id in keys for p in self.loose.get((kind, loose_id(id)), ())}

    def _by_group(self, name: str, found_by_id: set[int]) -> _Finding | None:
        members = self.exact.get(("group", name.casefold())) or self.groups.get(fold(name))
        if not members or not found_by_id <= members:
            return None
        # Without its punctuation, `Team 1.1` is `Team 11`.
        is_sure = len({group_key(self.people[member]) for member in members}) == 1
        if is_sure:
            members = self._whole_group(members)
        return _Finding(members, is_sure, "group")

    def _whole_group(self, members: set[int]) -> set[int]:
        """With those for whom the group's name was typed with other spacing."""
        name = group_key(self.people[min(members)])
        alike = self.groups.get(fold(name), members)
        return {person for person in alike if group_key(self.people[person]) == name}

    def _by_name(self, name: str, ids: dict[str, str]) -> _Finding:
        namesakes = self.names.get(fold(spoken(name)), set())
        # Whoever has an id of the same kind was sought by it already, and is someone else.
        possible = {p for p in namesakes if ids.keys().isdisjoint(self.people[p].ids)}
        numbers = [("", ids[kind]) for kind in SYSTEM_IDS if kind in ids]
        confirmed = possible & self._by_public_ids(numbers)
        if len(confirmed) == 1:
            return _Finding(confirmed, is_sure=True)
        return _Finding(namesakes, is_sure=bool(possible) and len(namesakes) == 1, means="name")


def group_key(person: Student) -> str:
    """The same for all the members of one group, and empty for whoever is in none."""
    return person.ids.get("group", "").casefold().replace(" ", "")


def _could_be(name: str, label: str) -> bool:
    """Whether a Moodle folder with this label may be that of the person with this name."""
    if sorted(fold(name)) == sorted(fold(label)):
        return True
    if is_moodle_team_name(label):
        return False
    words = {fold(word) for word in name.split()}
    return not name or not words.isdisjoint(map(fold, label.split()))
