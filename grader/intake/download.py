"""A class's hand-ins as one row for each student or group, whatever system they came from."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from grader.intake.attempts import HandIn, latest_attempt
from grader.intake.entries import UnreadableZip, on_disk
from grader.intake.files import listing, take
from grader.intake.layouts import recognise
from grader.intake.systems import OwnerClaim
from grader.model.errors import InputError
from grader.model.notebooks import NOTEBOOK
from grader.model.submissions import Submission
from grader.storage.log import Log

_log = Log(__name__)


class Download:
    """Files are read only as each submission is asked for.

    `unplaced` lists what is nobody's, and whom the roster could not place. `remarks` say whose
    hand-in counts for their group. `doubts_if_absent` says, by id, why to have handed in nothing
    may be no reason for a 0.
    """

    def __init__(
        self,
        system: str,
        hand_ins: list[HandIn],
        unplaced: Sequence[str],
        remarks: Sequence[str],
        stack: ExitStack,
    ) -> None:
        self.system = system
        self.unplaced = tuple(unplaced)
        self.remarks = tuple(remarks)
        self.students = {each.id: each.student for each in hand_ins}
        self.doubts_if_absent = {
            each.id: each.doubt_if_absent for each in hand_ins if each.doubt_if_absent
        }
        self._hand_ins = hand_ins
        self._stack = stack

    def __len__(self) -> int:
        return len(self._hand_ins)

    def __iter__(self) -> Iterator[Submission]:
        for hand_in in self._hand_ins:
            yield take(hand_in.id, hand_in.entries, hand_in.student, hand_in.notes)

    def __del__(self) -> None:
        self._stack.close()


def open_download(path: Path, *, wanted: Collection[str], roster: Path | None = None) -> Download:
    """`wanted` holds the spec's file names, with their suffixes. It is empty without a spec."""
    with ExitStack() as stack:
        system, claims, unplaced = _read_layout(path, wanted, stack)
        hand_ins = _hand_ins(claims, wanted)
        _log.info("%s holds %d hand-ins, laid out as %s", path, len(hand_ins), system)
        if not hand_ins:
            found = f", only {listing(unplaced)}" if unplaced else ""
            help = "give a folder or zip with a folder, a zip or a program for each student"
            raise InputError(f"{path}: there are no hand-ins here{found}\n  help: {help}")
        remarks: list[str] = []
        if roster:
            from grader.intake.roster import enrol

            enrolment = enrol(hand_ins, roster)
            hand_ins, remarks = enrolment.hand_ins, enrolment.remarks
            unplaced += enrolment.doubts
        return Download(system, _with_unique_ids(hand_ins), unplaced, remarks, stack.pop_all())


def _read_layout(
    path: Path, wanted: Collection[str], stack: ExitStack
) -> tuple[str, list[OwnerClaim], list[str]]:
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"{path}: there is no such folder or zip")
    root = on_disk(str(path), os.path.basename(os.path.abspath(path)), folder=path.is_dir())
    try:
        if root.kind == "file":
            from grader.intake.zips import open_zip

            root = open_zip(root, stack)
        return recognise(root, wanted)
    except UnreadableZip as reason:
        help = "give the folder or the zip that holds the whole class"
        raise InputError(f"{path}: it {reason}\n  help: {help}") from None
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from None


def _hand_ins(claims: list[OwnerClaim], wanted: Collection[str]) -> list[HandIn]:
    by_key: dict[str, list[OwnerClaim]] = {}
    for claim in claims:
        by_key.setdefault(claim.key, []).append(claim)
    suffixes = {NOTEBOOK, ".zip", *(os.path.splitext(name)[1] for name in wanted)}
    return [latest_attempt(own, suffixes if wanted else None) for own in by_key.values()]


def _with_unique_ids(hand_ins: list[HandIn]) -> list[HandIn]:
    """In the order of their ids. Of two with one id, the later gets a number."""
    ids = {hand_in.id for hand_in in hand_ins}
    unique: dict[str, HandIn] = {}
    numbers: dict[str, int] = {}
    for hand_in in hand_ins:
        id = hand_in.id
        while id in unique or (id != hand_in.id and id in ids):
            numbers[hand_in.id] = numbers.get(hand_in.id, 1) + 1
            id = f"{hand_in.id}-{numbers[hand_in.id]}"
        unique[id] = replace(hand_in, id=id)
    return [unique[id] for id in sorted(unique)]
