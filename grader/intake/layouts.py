"""Telling from its names alone what kind of download a folder is, and whose each entry is."""

import os
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from msgspec.structs import replace

from grader.intake import systems
from grader.intake.entries import DOCUMENTS, TreeEntry, UnreadableZip, is_litter, printable
from grader.intake.names import NameMatch, name_match
from grader.intake.systems import OwnerClaim
from grader.model.errors import InputError
from grader.model.notebooks import NOTEBOOK
from grader.model.submissions import Student
from grader.storage.text import decode_text

_GRADESCOPE_INDEX = "submission_metadata.yml"
_INDEXES = {"gradescope": _GRADESCOPE_INDEX, "brightspace": "index.html"}
_WRAPPERS = 4
_LONGEST_NAME = 500
_RECEIPT_BYTES = 2**20


def recognise(root: TreeEntry, wanted: Collection[str]) -> tuple[str, list[OwnerClaim], list[str]]:
    """The system's name, the claims, and the names of the entries that are nobody's."""
    root, entries, strays = _unwrap(root, wanted)
    usable = []
    for entry in entries:
        # A link in the instructor's own folder is not the student's doing, so it earns no zero.
        if entry.kind == "link":
            strays.append(f"{entry.name} (a link, not followed)")
        elif "/" in entry.name or entry.name == "..":
            strays.append(f"{entry.name} ({entry.danger})")
        else:
            usable.append(entry)
    system, claims = _claims(root, usable, wanted)
    for entry, claim in zip(usable, claims, strict=True):
        if not claim and entry.name != _INDEXES.get(system):
            strays.append(entry.name)
    return system, [claim for claim in claims if claim], strays


def _unwrap(
    root: TreeEntry, wanted: Collection[str]
) -> tuple[TreeEntry, list[TreeEntry], list[str]]:
    """The folder that holds the class, its entries, and the names of what lay around it."""
    strays: list[str] = []
    entries = _contents(root)
    for _ in range(_WRAPPERS):
        folders = [entry for entry in entries if entry.kind == "folder"]
        others = [entry for entry in entries if entry.kind != "folder"]
        if len(folders) != 1 or _by_name(entries, wanted) or not _wraps(folders[0], root, wanted):
            break
        if any(_is_hand_in(other, wanted) or other.name == _GRADESCOPE_INDEX for other in others):
            break
        strays += (other.name for other in others)
        root, entries = folders[0], _contents(folders[0])
    return root, entries, strays


def _claims(
    root: TreeEntry, entries: list[TreeEntry], wanted: Collection[str]
) -> tuple[str, list[OwnerClaim | None]]:
    """The system's name, and for each entry whose it is."""
    if index := next((entry for entry in entries if entry.name == _GRADESCOPE_INDEX), None):
        from grader.intake.gradescope import claims_in

        return "gradescope", claims_in(index, entries)
    if named := _by_name(entries, wanted):
        system, claims = named
        if system == "autolab":
            return system, systems.with_whole_autolab_names(entries, claims, wanted)
        return system, _with_usernames(entries, claims) if system == "blackboard" else claims
    return _plain_layout(root, entries, wanted)


def _contents(folder: TreeEntry) -> list[TreeEntry]:
    return [entry for entry in folder.children() if not is_litter(entry)]


def _by_name(
    entries: list[TreeEntry], wanted: Collection[str]
) -> tuple[str, list[OwnerClaim | None]] | None:
    """The system that named at least half of the entries."""
    for system, claim in systems.BY_NAME.items():
        claims = [claim(e) if len(e.name) <= _LONGEST_NAME else None for e in entries]
        found = list(filter(None, claims))
        is_most = found and len(found) * 2 >= len(entries)
        if is_most and (system != "canvas" or _is_canvas(found, wanted)):
            return system, claims
    names = (entry.name[:_LONGEST_NAME] for entry in entries)
    undated = list(filter(systems.BRIGHTSPACE_IN_ANY_LANGUAGE.match, names))
    if len(undated) * 2 > len(entries):
        raise InputError(
            f"the date in {undated[0]!r} cannot be read, so the latest attempt is not known\n"
            "  help: set Brightspace's language to English, and download the files again"
        )
    return None


def _is_canvas(claims: list[OwnerClaim], wanted: Collection[str]) -> bool:
    """People write `lab_1_2031_ada.py` too, and taking `1` for a user would merge a class."""
    owners: dict[tuple[str, str], str] = {}
    if any(owners.setdefault(id, c.id) != c.id for c in claims for id in c.student.ids.items()):
        return False
    files = [(claim.key, claim.entry) for claim in claims if claim.entry]
    if len(files) < 2 or len({claim.student.name or claim.id for claim in claims}) > 1:
        return True
    is_distinct = len({(key, entry.name) for key, entry in files}) == len(files)
    return is_distinct and any(_is_wanted(entry, wanted) for _, entry in files)


def _is_hand_in(entry: TreeEntry, wanted: Collection[str]) -> bool:
    if entry.kind == "folder" or entry.suffix in (".zip", NOTEBOOK):
        return True
    if not wanted:
        return entry.suffix not in DOCUMENTS
    return any(name.endswith(entry.suffix or "/") for name in wanted)


def _is_wanted(entry: TreeEntry, wanted: Collection[str]) -> bool:
    return any(name_match(entry.name, name) <= NameMatch.COPY for name in wanted)


def _wraps(
    folder: TreeEntry, parent: TreeEntry, wanted: Collection[str], depth: int = _WRAPPERS
) -> bool:
    """Whether the only folder holds the class, and is not the one student in it."""
    entries = _contents(folder)
    if _by_name(entries, wanted) or any(entry.name == _GRADESCOPE_INDEX for entry in entries):
        return True
    hand_ins = [entry for entry in entries if _is_hand_in(entry, wanted)]
    folders = [entry for entry in hand_ins if entry.kind == "folder"]
    if any(e.name == "src" or (_is_wanted(e, wanted) and len(folders) < 3) for e in entries):
        return False
    # A zip usually has a folder around it all, but a folder that someone points to does not.
    is_zip = parent.zipped and parent.name.lower().endswith(".zip")
    if len(hand_ins) > (1 if is_zip else 2) or parent.name == f"{folder.name}.zip":
        return True
    is_chain = depth > 0 and len(hand_ins) == len(folders) == 1
    return is_chain and _wraps(folders[0], folder, wanted, depth - 1)


def _plain_layout(
    root: TreeEntry, entries: list[TreeEntry], wanted: Collection[str]
) -> tuple[str, list[OwnerClaim | None]]:
    """A folder, a zip or a program for each student, under their id."""
    folders = [entry for entry in entries if entry.kind == "folder"]
    claims: list[OwnerClaim | None] = []
    for entry in entries:
        # Beside students' folders, a file with the assignment's own name is the instructor's.
        is_instructors = bool(folders) and entry.name in wanted
        is_students = _is_hand_in(entry, wanted) and not is_instructors
        claims.append(_plain_claim(*_owner(entry, wanted)) if is_students else None)
    keys = {claim.key for claim in claims if claim}
    for position, entry in enumerate(entries):
        stem = os.path.splitext(entry.raw_name)[0]
        if not claims[position] and stem in keys:
            claims[position] = _plain_claim(stem, entry)

    if any(re.fullmatch(r"group_[0-9]{4,}", folder.name) for folder in folders):
        return "markus", claims
    if _are_clones(folders):
        prefix = _repository_prefix(root, folders)
        return "git", [_with_login(claim, prefix) if claim else None for claim in claims]
    return "folders" if folders else "files", claims


def _plain_claim(raw_name: str, entry: TreeEntry) -> OwnerClaim:
    """Keyed by the name as it was found, since two names may be alike once they are tidied."""
    return OwnerClaim(raw_name, printable(raw_name), Student(), entry)


def _owner(entry: TreeEntry, wanted: Collection[str]) -> tuple[str, TreeEntry]:
    """A flat file's name is its student's, so it gets the name that the spec asks for."""
    if entry.kind == "folder":
        return entry.raw_name, entry
    stem = os.path.splitext(entry.raw_name)[0]
    names = [os.path.basename(name) for name in wanted if name.endswith(entry.suffix or "/")]
    if len(names) == 1:
        return stem, replace(entry, name=names[0])
    for name in names:
        if match := re.fullmatch(rf"(.+?)[-_ .]+{re.escape(name)}", entry.raw_name, re.IGNORECASE):
            return match[1], replace(entry, name=name)
    return stem, entry


def _are_clones(folders: list[TreeEntry]) -> bool:
    sample = folders[:5]
    clones = [each for each in sample if any(child.name == ".git" for child in each.children())]
    return len(clones) * 2 > len(sample)


def _repository_prefix(root: TreeEntry, folders: list[TreeEntry]) -> str:
    """What stands before each login, as `lab-1-` does in `lab-1-submissions/lab-1-ada`."""
    prefix = _shared_start([folder.name for folder in folders], "-")
    slug = root.name.removesuffix(".zip").removesuffix("submissions")
    return slug if slug.endswith("-") and prefix.startswith(slug) else prefix


def _with_login(claim: OwnerClaim, prefix: str) -> OwnerClaim:
    return replace(claim, student=Student(ids={"github": claim.id.removeprefix(prefix)}))


def _shared_start(names: list[str], separator: str) -> str:
    shared = os.path.commonprefix(names)  # noqa: RUF071 (these are not paths)
    return shared[: shared.rfind(separator) + 1]


def _with_usernames(
    entries: list[TreeEntry], claims: list[OwnerClaim | None]
) -> list[OwnerClaim | None]:
    """Blackboard joins title and username with `_`, which either may hold. Receipts tell."""
    people: dict[str, tuple[str, str]] = {}
    for entry, claim in zip(entries, claims, strict=True):
        if claim and not claim.entry and entry.open and entry.size_bytes() < _RECEIPT_BYTES:
            with suppress(UnreadableZip):
                line = decode_text(entry.read()).partition("\n")[0].strip()[:300]
                match = re.fullmatch(r"[^:]*: ?(.*) \((\S+)\)", line)
                if match and claim.key.endswith(f"_{match[2]}"):
                    people[claim.key] = match[1], match[2]
    titles = Counter(key.removesuffix(username) for key, (_, username) in people.items())
    owners = [claim.key for claim in claims if claim]
    title = titles.most_common(1)[0][0] if titles else _shared_start(owners, "_")

    def named(claim: OwnerClaim) -> OwnerClaim:
        name, username = people.get(claim.key, ("", claim.key.removeprefix(title) or claim.key))
        student = replace(claim.student, name=name, ids={"username": username})
        return replace(claim, id=username, student=student)

    return [named(claim) if claim else None for claim in claims]
