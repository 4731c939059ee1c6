"""One marker's desk: the class as it stands, kept up to date with the folder.

After an edit only the students whom it touches are worked out again, so that saving takes no
longer in a large class.
"""

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from pathlib import Path

from grader.classroom.graded_class import GradedClass
from grader.marks.edits import MARKS_FORMAT, Change, Edit, ItemSet, OnStudent, Split
from grader.marks.files import MarkFiles, is_same_marker
from grader.marks.ledger import CLASS, Ledger
from grader.marks.rubrics import Rubrics
from grader.model.errors import InputError
from grader.model.results import Result
from grader.reports.mistakes import MistakeGroup, mistake_groups
from grader.storage.formats import read_results
from grader.web.desk.work import Shares, objectives_by_eye, waiting_objectives


class Desk:
    """`order` has the hand-ins' ids, shuffled. The page knows each only by its `handles` entry.

    `waiting` has, for each student who is not finished, the objectives that wait for a marker.
    `mine_waiting` are the students among them who wait for this marker, and `unpublished` those
    whose marks are not yet in `grades.csv` and the reports.
    """

    def __init__(self, out: Path, marker: str) -> None:
        self.out = out
        self.marker = marker
        self._open()
        # One who comes back as Ann is still ann, and must not be her own rival.
        known = self.ledger.edit_counts()
        if marker not in known:
            self.marker = next((each for each in known if is_same_marker(each, marker)), marker)

    @property
    def rubrics(self) -> Rubrics:
        return self.graded.changes.rubrics

    @property
    def warnings(self) -> list[str]:
        return [*self._files.warnings, *self._class_warnings]

    def _open(self) -> None:
        stamp = self._results_stamp()
        stored = read_results(self.out)
        if not stored.submissions:
            raise InputError(f"{self.out}: nobody is in this class\n  help: grade it again")
        files = MarkFiles(self.out)
        ledger = Ledger(files.read_new()[0])
        self.graded = GradedClass(stored, ledger)
        self.ledger, self._files, self._stamp = ledger, files, stamp
        self.mission = stored.mission
        self.handles = {id: _handle(stored.mission.name, id) for id in self.graded.automatic}
        self.order = sorted(self.handles, key=self.handles.__getitem__)
        self.positions = {id: position for position, id in enumerate(self.order)}
        self._ids = {handle: id for id, handle in self.handles.items()}
        self._class_warnings = self._warnings_of_class()
        self._groups: list[MistakeGroup] | None = None
        self._update_everyone()

    def _warnings_of_class(self) -> list[str]:
        return self.graded.changes.warnings(self.graded.basis.edit_counts)

    def _results_stamp(self) -> tuple[int, int, int] | None:
        try:
            status = (self.out / "results.json").stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def refresh(self) -> None:
        """Take in a regrade, and what any marker has written."""
        edits, starts_over = self._files.read_new()
        if starts_over:
            self._stamp = (0, 0, 0)  # It stays so until the folder has opened without an error.
        changes = [change for edit in edits for change in self.ledger.add(edit)]
        if self._results_stamp() != self._stamp:
            self._open()
            return
        if self._class_warnings and any(edit.by != self.marker for edit in edits):
            self._class_warnings = self._warnings_of_class()  # A missing file may have come.
        if any(isinstance(change, ItemSet | Split) for change in changes):
            self._update_everyone()
        else:
            self._update({each.student for each in changes if isinstance(each, OnStudent)})

    def _update_everyone(self) -> None:
        self.graded.changes.update_rubrics()
        self.by_eye = objectives_by_eye(self.mission, self.graded.basis.rubrics, self.rubrics)
        splits = self.ledger.values(CLASS, Split)
        self.shares = Shares(splits[-1].change if splits else Split())
        self.mine = [id for id in self.order if self.objectives_of(self.marker, id)]
        self.rows: dict[str, list[Result]] = {}
        self.waiting: dict[str, list[str]] = {}
        self.mine_waiting: set[str] = set()
        self.unpublished: set[str] = set()
        self._update(self.order)

    def _update(self, ids: Iterable[str]) -> None:
        for id in ids:
            if id not in self.handles:
                continue
            self.rows[id] = rows = self.graded.rows_of(id)
            automatic = self.graded.automatic[id]
            waiting = waiting_objectives(automatic, rows, self.by_eye, self.ledger, self.rubrics)
            self.waiting.pop(id, None)
            self.mine_waiting.discard(id)
            self.unpublished.discard(id)
            if waiting:
                self.waiting[id] = waiting
            if not set(waiting).isdisjoint(self.objectives_of(self.marker, id)):
                self.mine_waiting.add(id)
            if rows != self.graded.stored_rows[id]:
                self.unpublished.add(id)

    def objectives_of(self, marker: str, student: str) -> list[str]:
        """Those of a student's that are a marker's share of the work."""
        return [each for each in self.by_eye if self.shares.gives(marker, student, each)]

    def save(self, summary: str, changes: Sequence[Change], *, undoes: str = "") -> None:
        """The desk learns of its own edit by reading it back, so it shows only what is on disk."""
        edit = Edit(
            format=MARKS_FORMAT,
            id=secrets.token_hex(8),
            by=self.marker,
            at=datetime.now(timezone.utc),
            summary=summary,
            changes=tuple(changes),
            undoes=undoes,
        )
        self._files.append(edit)
        self.refresh()

    def student(self, handle: str) -> Result:
        """A hand-in's automatic result."""
        if handle not in self._ids:
            raise InputError("That student is no longer in the class.")
        return self.graded.automatic[self._ids[handle]]

    def label(self, id: str, *, with_name: bool = False) -> str:
        if not with_name:
            return f"Student {self.positions[id] + 1}"
        result = self.graded.automatic[id]
        return f"{result.name} ({id})" if result.name else id

    def next_unmarked(self, after: str | None) -> str | None:
        """Round to the start, and last of all the student `after` whom it began."""
        if not self.mine_waiting:
            return None
        start = 0 if after is None else self.positions[after] + 1
        size = len(self.order)
        ahead = (self.order[(start + step) % size] for step in range(size))
        return next(id for id in ahead if id in self.mine_waiting)

    def neighbour(self, id: str, direction: int) -> str:
        """The next student of this marker's share, or of the class if they have none."""
        size = len(self.order)
        for step in range(1, size):
            other = self.order[(self.positions[id] + step * direction) % size]
            if not self.mine or self.objectives_of(self.marker, other):
                return other
        return id

    def mistake_groups(self) -> list[MistakeGroup]:
        """By the automatic results, so that a group does not melt away as it is given credit."""
        if self._groups is None:
            self._groups = mistake_groups(list(self.graded.automatic.values()))
        return self._groups


def _handle(assignment: str, id: str) -> str:
    """Sorting by it gives every marker the same order, and each assignment another."""
    return hashlib.sha256(f"{assignment}\n{id}".encode(errors="replace")).hexdigest()[:16]
