"""What there is to mark, and whose share it is."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from grader.marks.applying import agreed, is_disputed, judgements_of, start_of
from grader.marks.edits import Split
from grader.marks.files import is_same_marker
from grader.marks.ledger import Ledger
from grader.marks.rubrics import Rubrics
from grader.model.results import AssignmentText, ObjectiveResult, Result
from grader.model.rubric import Rubric
from grader.reports.states import state_of


class Shares:
    """Until the work is split, all of it is everyone's."""

    def __init__(self, split: Split) -> None:
        self.by = split.by
        self.markers = list(split.shares)
        self._owners = {id: marker for marker, ids in split.shares.items() for id in ids}

    def gives(self, marker: str, student: str, objective: str) -> bool:
        if not self.markers:
            return True
        id = student if self.by == "student" else objective
        return is_same_marker(self._owner(id), marker)

    def _owner(self, id: str) -> str:
        """One who joins after the split is dealt to somebody, and moves nobody else."""
        if id in self._owners:
            return self._owners[id]
        return self.markers[zlib.crc32(id.encode(errors="replace")) % len(self.markers)]


def dealt(ids: Sequence[str], markers: Sequence[str]) -> dict[str, tuple[str, ...]]:
    return {marker: tuple(ids[turn :: len(markers)]) for turn, marker in enumerate(markers)}


def objectives_by_eye(
    mission: AssignmentText, specified: Mapping[str, Rubric], current: Rubrics
) -> list[str]:
    """Those for which the spec expects a marker. If there are none, those given an item since."""
    ids = [objective.id for objective in mission.objectives]
    expected = [id for id in ids if id in specified and _is_for_a_marker(specified[id])]
    return expected or [id for id in ids if current.of(id).items] or ids


def _is_for_a_marker(rubric: Rubric) -> bool:
    return rubric.is_manual or bool(rubric.items)


def waiting_objectives(
    automatic: Result,
    rows: Sequence[Result],
    by_eye: Sequence[str],
    ledger: Ledger,
    rubrics: Rubrics,
) -> list[str]:
    """`rows` are what would be published of this hand-in."""
    counted = [row for row in rows if not row.staff.excused]
    if not counted:
        return []
    blank = {each.id for row in counted for each in row.objectives if each.score is None}
    judgements = judgements_of(automatic.id, ledger)
    waiting = []
    for objective in automatic.objectives:
        rubric, standing = rubrics.of(objective.id), judgements.get(objective.id, [])
        if objective.id not in by_eye:
            continue
        if is_disputed(standing):
            waits = objective.id in blank
        elif rubric.is_manual:
            waits = objective.id in blank and start_of(objective, rubric) is not None
        else:
            is_done = bool(standing) and agreed(standing).done
            waits = not is_done and _has_work_to_read(objective, rubric, automatic)
        if waits:
            waiting.append(objective.id)
    return waiting


def _has_work_to_read(objective: ObjectiveResult, rubric: Rubric, result: Result) -> bool:
    if state_of(objective) not in ("met", "failed"):
        return False
    return bool(file_of(rubric, result) or (result.staff.sources and objective.met))


def file_of(rubric: Rubric, result: Result) -> str | None:
    """The student's file for an objective. Results of the first release do not say which it is."""
    for name in result.staff.sources:
        if rubric.file in ("", str(PurePosixPath(name).with_suffix(""))):
            return name
    return None
