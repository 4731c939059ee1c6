"""Telling a group's hand-in from a person's, where the download does not say which it is."""

import re
from collections.abc import Mapping, Sequence

from grader.intake.tables import fold
from grader.model.submissions import Student

_GROUP_WORD = re.compile(
    r"(?<![^\W\d_])(groupe?|grp|gruppe|grupo|groep|team|[eé]quipe|equipo|pair)(?![^\W\d_])",
    re.IGNORECASE,
)
_JOINED_NAMES = re.compile(r"[&+]| and ")


def is_group_name(name: str) -> bool:
    """`Team Red`, `group_0042`."""
    return _GROUP_WORD.search(name) is not None


def is_moodle_team_name(label: str) -> bool:
    """Moodle names a person's folder by their full name, which has no digit and no `and`."""
    has_digit = any(character.isdigit() for character in label)
    return has_digit or is_group_name(label) or _JOINED_NAMES.search(label) is not None


def are_moodle_teams(students: Sequence[Student]) -> bool:
    """Whether the numbers of this download are groups'. It holds only teams, or only people."""
    folders = [student for student in students if "moodle_name" in student.ids]
    if any(student.members or "moodle" not in student.ids for student in folders):
        return True
    labels = [student.ids["moodle_name"] for student in folders if not _is_on_roster(student)]
    like_teams = [label for label in labels if is_moodle_team_name(label) or _is_one_word(label)]
    return len(like_teams) * 2 >= len(folders) > 0


def may_be_moodle_teams(students: Sequence[Student]) -> bool:
    """Whether only their names say that these folders are people's, as no roster confirms it."""
    folders = [student for student in students if "moodle_name" in student.ids]
    return bool(folders) and not any(map(_is_on_roster, folders))


def _is_on_roster(student: Student) -> bool:
    return not student.ids.keys() <= {"moodle", "moodle_name"}


def _is_one_word(label: str) -> bool:
    """A full name in Latin letters has two words. Blind marking calls everyone `Participant`."""
    return label.isascii() and len(label.split()) == 1 and label != "Participant"


def canvas_groups(owned: Mapping[int, tuple[Student, Student]]) -> list[int]:
    """Of hand-ins, each with the person whose id it bears: those of groups that are not listed.

    Canvas gives a group's files under the group's name and the id of one member.
    """
    names = {
        position: (fold(hand_in.name), _words(owner.name))
        for position, (hand_in, owner) in owned.items()
        if "canvas_file" in hand_in.ids and not hand_in.members and "group" not in owner.ids
    }
    names = {position: pair for position, pair in names.items() if all(pair)}
    inexact = [position for position, (name, words) in names.items() if _without(words, name)]
    if len(inexact) * 2 >= len(names):
        return inexact
    # Where most names fit, one that fits in part is a nickname or a middle name.
    return [
        position
        for position, (name, words) in names.items()
        if not any(word in name for word in words if len(word) > 1) and position in inexact
    ]


def _words(name: str) -> list[str]:
    """The longest first, so that `Li` is not taken out of `Lily`."""
    return sorted(filter(None, map(fold, re.split(r"[\s,-]+", name))), key=len, reverse=True)


def _without(words: list[str], text: str) -> str:
    for word in words:
        text = text.replace(word, "")
    return text
