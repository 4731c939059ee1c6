"""How each course system names the files in its bulk download."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.intake.entries import TreeEntry
from grader.model.submissions import Student


class OwnerClaim(Struct, frozen=True):
    """An entry at the top of a download, and whose it is.

    Claims with one `key` are one row, called `id`. `entry` has the student's own name for the
    file. It is a folder whose contents are meant, or None for a receipt. `version` counts
    attempts, where a system gives them no time.
    """

    key: str
    id: str
    student: Student
    entry: TreeEntry | None
    version: int = 0


_CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[A-Za-z0-9]{5})"
    r"|(?P<name>[^-. A-Z]*?)_(?:LATE_)?(?P<user>[0-9]+))"
    r"_(?:(?P<file>[0-9]+)_(?P<rest>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<n>[0-9]+)_assignsubmission_[a-z0-9]+(?:_(?P<rest>.*))?")
# Those who are in no group share a folder that has no number.
_MOODLE_DEFAULT_GROUP = re.compile(r"(?P<name>[^_]+)_assignsubmission_[a-z0-9]+(?:_(?P<rest>.*))?")
_EMAIL = r"(?P<email>[^@\s]+@[A-Za-z0-9.-]+)"
_VERSION = r"(?P<version>[0-9]{1,6})"
# Autolab puts the address before the last two parts of `<version>_<file>`, split at underscores.
# On older servers that name began with the address already.
_AUTOLAB_VERSION_FIRST = re.compile(rf"{_VERSION}_{_EMAIL}_(?P<rest>[^@_]+_[^@_]+)")
_AUTOLAB = (
    re.compile(rf"{_EMAIL}_{_VERSION}_(?P<start>(?:[^@_]+_)*)(?P=email)_(?P<rest>[^@]+)"),
    re.compile(rf"{_EMAIL}_(?:(?P=email)_)?{_VERSION}_(?P<rest>[^@]+)"),
    _AUTOLAB_VERSION_FIRST,
)
_HIGHEST_LIKELY_VERSION = 100
_BRIGHTSPACE = re.compile(
    r"(?P<user>[0-9]+)-[0-9]+ ?- (?P<name>.+?) ?- "
    r"(?P<date>[^\W\d]{3,9}\.? [0-9]{1,2}|[0-9]{1,2} [^\W\d]{3,9}\.?),? (?P<year>[0-9]{4}) "
    r"(?P<hour>[0-9]{1,2})[_.]?(?P<minute>[0-9]{2})(?:\s?(?P<half>[AP])\.?M\.?)?"
    r"(?: ?- (?P<rest>.+)|(?P<again> ?\([0-9]+\)))?",
    re.IGNORECASE,
)
BRIGHTSPACE_IN_ANY_LANGUAGE = re.compile(r"[0-9]+-[0-9]+ ?- .+- .*[0-9]{4}")
_BLACKBOARD = re.compile(
    r"(?P<owner>.+?_.+?)_attempt_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?P<rest>.+)|\.txt)"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def _renamed(entry: TreeEntry, name: str | None) -> TreeEntry:
    return replace(entry, name=name) if name and name.strip(".") else entry


def canvas(entry: TreeEntry) -> OwnerClaim | None:
    match = _CANVAS.fullmatch(entry.name)
    if not match or entry.kind == "folder":
        return None
    if match["anonymous"]:
        key = id = f"anon_{match['anonymous']}"
        ids = {"canvas_anonymous": match["anonymous"]}
    else:
        key, id, ids = match["user"], f"{match['name']}_{match['user']}", {"canvas": match["user"]}
    if match["file"]:
        ids["canvas_file"] = match["file"]
    late = "LATE_" in entry.name[: match.end("anonymous" if match["anonymous"] else "user")]
    student = Student(match["name"] or "", ids, late=late)
    return OwnerClaim(key, id, student, _renamed(entry, match["rest"]) if match["rest"] else None)


def moodle(entry: TreeEntry) -> OwnerClaim | None:
    if not (match := _MOODLE.fullmatch(entry.name)):
        return _moodle_default_group(entry)
    name, number = match["name"], match["n"]
    student = Student(name, {"moodle": number, "moodle_name": name})
    return OwnerClaim(number, f"{name}_{number}", student, _renamed(entry, match["rest"]))


def _moodle_default_group(entry: TreeEntry) -> OwnerClaim | None:
    if not (match := _MOODLE_DEFAULT_GROUP.fullmatch(entry.name)):
        return None
    name = match["name"]
    return OwnerClaim(
        name, name, Student(name, {"moodle_name": name}), _renamed(entry, match["rest"])
    )


def autolab(entry: TreeEntry) -> OwnerClaim | None:
    match = next(filter(None, (pattern.fullmatch(entry.name) for pattern in _AUTOLAB)), None)
    if not match or entry.kind == "folder":
        return None
    name = match.groupdict().get("start", "") + match["rest"]
    return _autolab_claim(entry, match["email"], name, match["version"])


def _autolab_claim(entry: TreeEntry, email: str, name: str, version: str) -> OwnerClaim:
    student = Student(ids={"email": email})
    return OwnerClaim(email, email, student, _renamed(entry, name), int(version))


def with_whole_autolab_names(
    entries: Sequence[TreeEntry], claims: list[OwnerClaim | None], wanted: Collection[str]
) -> list[OwnerClaim | None]:
    """In `3_lab_ada@x.edu_1_final.py`, only the whole class shows that `lab_` is the file's."""
    matches = [
        _AUTOLAB_VERSION_FIRST.fullmatch(entry.name) if claim else None
        for entry, claim in zip(entries, claims, strict=True)
    ]
    found = list(filter(None, matches))
    # All of a class's hand-ins have one name, which the instructor chose.
    if len(found) < len(list(filter(None, claims))) or len({each["rest"] for each in found}) != 1:
        return claims
    if min(int(each["version"]) for each in found) > _HIGHEST_LIKELY_VERSION:
        return claims  # These are addresses that begin with a student's number.
    start = _start_of_file_name({each["email"] for each in found}, found[0]["rest"], wanted)
    return [
        _autolab_claim(
            entry, match["email"].removeprefix(start), start + match["rest"], match["version"]
        )
        if match
        else None
        for entry, match in zip(entries, matches, strict=True)
    ]


def _start_of_file_name(addresses: set[str], end: str, wanted: Collection[str]) -> str:
    """What stands before every address: the start of a wanted name, or else all that they share."""
    for name in map(os.path.basename, wanted):
        start = name.removesuffix(end)
        if name.endswith(end) and all(address.startswith(start) for address in addresses):
            return start
    if len(addresses) < 2:
        return ""
    shared = os.path.commonprefix(sorted(addresses))  # noqa: RUF071 (these are not paths)
    return shared[: shared.rfind("_") + 1]


def brightspace(entry: TreeEntry) -> OwnerClaim | None:
    if not (match := _BRIGHTSPACE.fullmatch(entry.name)):
        return None
    day, month = sorted(match["date"].lower().split())
    hour = int(match["hour"])
    if match["half"]:
        hour %= 12
        if match["half"].upper() == "P":
            hour += 12
    try:
        number = _MONTHS.index(month[:3]) + 1
        time = datetime(int(match["year"]), number, int(day), hour, int(match["minute"]))
    except ValueError:
        return None
    name, ids = match["name"].strip(), {"brightspace": match["user"]}
    # A username has a digit or a dot inside it, or stands before a dash of its own.
    if both := re.fullmatch(r"(\S+) - (.+)|([a-z0-9._-]*[0-9._][a-z0-9]+|[a-z]+[0-9]) (.+)", name):
        ids["username"], name = both[1] or both[3], both[2] or both[4]
    student = Student(name, ids, time)
    return OwnerClaim(
        match["user"], f"{name}_{match['user']}", student, _renamed(entry, match["rest"])
    )


def blackboard(entry: TreeEntry) -> OwnerClaim | None:
    """The id still has the assignment's title before it: only the whole class shows its end."""
    if not (match := _BLACKBOARD.fullmatch(entry.name)):
        return None
    try:
        time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    own = _renamed(entry, match["rest"]) if match["rest"] else None
    return OwnerClaim(match["owner"], match["owner"], Student(submitted_at=time), own)


BY_NAME: dict[str, Callable[[TreeEntry], OwnerClaim | None]] = {
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
    "autolab": autolab,
    "canvas": canvas,
}
