"""What a roster adds to a download: names, ids, groups' members, and who handed in nothing."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.intake import people
from grader.intake.attempts import HandIn
from grader.intake.files import listing
from grader.intake.groups import are_moodle_teams, is_group_name
from grader.intake.matching import Matches, group_key, match
from grader.intake.tables import fold, read_table
from grader.model.errors import InputError
from grader.model.submissions import Student

_CANVAS_STAND_IN = "Test Student"


class Enrolment(Struct, frozen=True):
    """`doubts` name whom the roster could not place. `remarks` say what was taken from it."""

    hand_ins: list[HandIn]
    doubts: list[str]
    remarks: list[str]


class _Absences(Struct, frozen=True):
    """`unknown_groups` says which hand-ins may be of groups that the roster does not list."""

    handed_in_by_group: dict[str, set[int]]
    unknown_groups: str

    def doubt(self, person: Student, own_hand_in: int | None) -> str:
        """Why a teammate may have handed in for this person, if one may."""
        if self.handed_in_by_group.get(group_key(person), set()) - {own_hand_in}:
            return f"others in {person.ids['group']} handed in, and I cannot tell whose work counts"
        return self.unknown_groups


def enrol(hand_ins: list[HandIn], roster: Path) -> Enrolment:
    listed = _read_roster(roster)
    matches = match([(each.id, each.student) for each in hand_ins], listed)
    if not matches.hand_in_of and not matches.unsure:
        raise _of_another_class(roster, hand_ins)
    listed = [replace(person, name=people.spoken(person.name)) for person in listed]
    handed_in_by_group = _hand_ins_by_group(listed, matches)
    shared = _share_with_teammates(listed, matches, handed_in_by_group)
    owners: dict[int, list[Student]] = defaultdict(list)
    for person, position in sorted(matches.hand_in_of.items()):
        owners[position].append(listed[person])

    absences = _Absences(handed_in_by_group, _unknown_groups(hand_ins, matches))
    enrolled = []
    for position, hand_in in enumerate(hand_ins):
        if own := owners.get(position):
            joined = _joined(hand_in, own, is_group=position in matches.by_group)
            enrolled.append(replace(joined, doubt_if_absent=absences.doubt(own[0], position)))
        else:
            enrolled.append(hand_in)
    for absent in _absent(listed, matches):
        doubt = absences.doubt(absent, None)
        enrolled.append(HandIn(people.public_id(absent), absent, doubt_if_absent=doubt))

    doubts = [_misfit(hand_ins[at], owners[at][0]) for at in matches.unlisted_groups]
    return Enrolment(
        enrolled,
        doubts=[f"{doubt} ({roster.name})" for doubt in matches.doubts + doubts],
        remarks=[_sharing(hand_ins[at], owners[at]) for at in shared],
    )


def _of_another_class(roster: Path, hand_ins: list[HandIn]) -> InputError:
    examples = listing((each.id for each in hand_ins), 3)
    help = (
        f"check that it is this class's, and has a column with ids or names like {examples}; "
        "if those are groups, call that column Group"
    )
    return InputError(f"{roster}: no hand-in belongs to anyone here\n  help: {help}")


def _misfit(hand_in: HandIn, owner: Student) -> str:
    return (
        f"{hand_in.id}: the name does not fit {people.describe(owner)}, "
        "so it may be a group's; list the members in a Group column"
    )


def _sharing(hand_in: HandIn, members: list[Student]) -> str:
    return f"the hand-in {hand_in.id} counts for {listing(map(people.describe, members))}"


def _read_roster(path: Path) -> list[Student]:
    known = people.ID_TITLES | people.NAME_TITLES
    needs = "a column such as Name, Username, Student ID or Email"
    table = read_table(path, lambda titles: not known.isdisjoint(titles), needs)
    return [person for _, person in people.read_people(table)]


def _hand_ins_by_group(listed: list[Student], matches: Matches) -> dict[str, set[int]]:
    found: dict[str, set[int]] = defaultdict(set)
    for person, position in matches.hand_in_of.items():
        if group := group_key(listed[person]):
            found[group].add(position)
    return found


def _share_with_teammates(
    listed: list[Student], matches: Matches, handed_in_by_group: dict[str, set[int]]
) -> list[int]:
    """A group's only hand-in is every member's, whoever made it. Gives those that were shared."""
    with_several = [own for own in handed_in_by_group.values() if len(own) > 1]
    if len(with_several) * 2 > len(handed_in_by_group):
        return []  # Most hand in one by one, so these may be tutorial groups.
    in_doubt = {group_key(listed[person]) for person in matches.unsure}
    shared = set()
    for person, student in enumerate(listed):
        group = group_key(student)
        handed_in = handed_in_by_group.get(group, set())
        if person not in matches.hand_in_of and len(handed_in) == 1 and group not in in_doubt:
            (matches.hand_in_of[person],) = handed_in
            shared |= handed_in
    return sorted(shared)


def _unknown_groups(hand_ins: list[HandIn], matches: Matches) -> str:
    """Why anyone without a hand-in may be a member of a group that made one, if they may."""
    are_teams = are_moodle_teams([each.student for each in hand_ins])
    positions = matches.unlisted_groups + [
        position
        for position in sorted(matches.strangers)
        if are_teams or is_group_name(hand_ins[position].id)
    ]
    if not positions:
        return ""
    ids = listing((hand_ins[position].id for position in positions), 3)
    return f"no Group column of the roster says who worked on {ids}"


def _absent(listed: list[Student], matches: Matches) -> list[Student]:
    """Not those whose work may be among the doubts."""
    return [
        student
        for person, student in enumerate(listed)
        if person not in matches.hand_in_of
        and person not in matches.unsure
        and student.name != _CANVAS_STAND_IN
    ]


def _joined(hand_in: HandIn, owners: list[Student], *, is_group: bool) -> HandIn:
    student = hand_in.student
    # The number on a Moodle team's folder must not become the id of its only member.
    is_moodle_team = is_group and "moodle_name" in student.ids
    if is_moodle_team:
        student = replace(student, ids={"moodle_name": student.ids["moodle_name"]})
    if len(owners) == 1 and not student.members and not is_moodle_team:
        (owner,) = owners
        student = replace(student, name=owner.name or student.name, ids=owner.ids | student.ids)
        return replace(hand_in, student=student)
    if len(owners) < len(student.members):
        return hand_in
    name = ", ".join(owner.name for owner in owners if owner.name) or student.name
    student = replace(student, name=name, members=tuple(owners))
    return replace(hand_in, id=_group_id(hand_in.id, owners), student=student)


def _group_id(id: str, members: list[Student]) -> str:
    """A group's row never bears a member's id, which must stay free to mean that member alone."""
    for member in members:
        own_ids = [own for kind, own in member.ids.items() if kind != "group"]
        is_members = people.loose_id(id) in map(people.loose_id, own_ids)
        if is_members or fold(id) == fold(member.name):
            return member.ids.get("group", id)
    return id
