"""A graded `--out` folder, with its marks as they stand now. It runs no program.

`results.json` holds all that this needs but the marks, so nothing outside the folder is read.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from grader.classroom.adjustments import Adjustments
from grader.classroom.staff_changes import StaffChanges
from grader.marks.applying import flagged, with_comments, without_settled_flags
from grader.marks.edits import Excusal, Extension, Judgement, TotalSet
from grader.marks.files import MARKS_FOLDER, MarkFiles
from grader.marks.ledger import Ledger
from grader.model.errors import GraderFault, InputError
from grader.model.results import Flag, MarkingBasis, Result, Results
from grader.model.rubric import Rubric
from grader.storage.formats import read_results

_WAITS_FOR_A_REGRADE = (
    "An older ARCHIE adjusted this mark and did not record how, "
    "so the desk's marks count only after the next `archie grade`."
)


class GradedClass:
    """`automatic` has each hand-in's result as it was graded, and `stored_rows` as last written."""

    def __init__(self, stored: Results, ledger: Ledger) -> None:
        self.stored = stored
        self.ledger = ledger
        self.basis = stored.basis or MarkingBasis(rubrics=_rubrics_of_first_release(stored))
        self.stored_rows: dict[str, list[Result]] = {}
        for row in stored.submissions:
            self.stored_rows.setdefault(row.staff.student.member_of or row.id, []).append(row)
        self.automatic = {id: rows[0] for id, rows in self.stored_rows.items()}
        self.automatic |= {result.id: result for result in self.basis.automatic}
        students = {id: result.staff.student for id, result in self.automatic.items()}
        adjustments = Adjustments()
        if self.basis.adjustments:
            from grader.classroom.adjustments_csv import reread_adjustments

            adjustments = reread_adjustments(self.basis.adjustments, stored.mission, students)
        self.changes = StaffChanges(
            adjustments,
            students,
            self.basis.doubts_if_absent,
            override_digests=dict(self.basis.override_digests),
            earlier_digests={},
            ledger=ledger,
            specified_rubrics=self.basis.rubrics,
        )

    def rows_of(self, id: str) -> list[Result]:
        """What would be published for one hand-in."""
        result = self.automatic[id]
        if self.stored.basis or not result.adjustments:
            return self.changes.apply(result)
        flags = [Flag("marking", _WAITS_FOR_A_REGRADE)] if self._waits_for_a_regrade(id) else []
        settled = without_settled_flags(result, id, self.ledger)
        return [flagged(with_comments(settled, self.ledger), flags)]

    def _waits_for_a_regrade(self, id: str) -> bool:
        if self.stored.basis or not self.automatic[id].adjustments:
            return False
        kinds = (Judgement, TotalSet, Excusal, Extension)
        return any(self.ledger.standing(id, kind) for kind in kinds)

    def results(self) -> Results:
        rows = {id: self.rows_of(id) for id in self.automatic}
        altered = tuple(result for id, result in self.automatic.items() if rows[id] != [result])
        return replace(
            self.stored,
            submissions=tuple(row for each in rows.values() for row in each),
            basis=replace(self.basis, automatic=altered, edit_counts=self.ledger.edit_counts()),
        )

    def warnings(self) -> list[str]:
        found = self.changes.warnings(self.basis.edit_counts)
        if waiting := [id for id in self.automatic if self._waits_for_a_regrade(id)]:
            found.append(f"{', '.join(waiting)}: {_WAITS_FOR_A_REGRADE}")
        return found


def _rubrics_of_first_release(results: Results) -> dict[str, Rubric]:
    """It had no rubrics, and did not record which objectives were manual. Only those wait."""
    objectives = (each for result in results.submissions for each in result.objectives)
    waiting = {each.id for each in objectives if each.score is None and not each.failures}
    return dict.fromkeys(waiting, Rubric(start="zero"))


def current_results(folder: Path) -> tuple[Results, list[str]]:
    """The stored results under the desk's work since, and warnings to read first."""
    stored = read_results(folder)
    out = folder.parent if folder.is_file() else folder
    is_another_file = folder.is_file() and folder.name != "results.json"
    if is_another_file or not (out / MARKS_FOLDER).is_dir():
        return stored, []
    files = MarkFiles(out)
    graded = GradedClass(stored, Ledger(files.read_new()[0]))
    return graded.results(), [*files.warnings, *graded.warnings()]


def publish(out: Path) -> None:
    """Write the marks and reports again, with the desk's work in them."""
    from grader.classroom.outputs import Outputs
    from grader.classroom.state import State

    try:
        # The state is the lock, so only once it is held can no run replace what is read.
        with closing(State(out)) as state:
            stored = read_results(out)
            if not stored.basis and any(each.adjustments for each in stored.submissions):
                help = "run `archie grade` once more; the desk's marks will be in its reports"
                raise InputError(f"an older ARCHIE adjusted these marks\n  help: {help}")
            results = GradedClass(stored, Ledger(MarkFiles(out).read_new()[0])).results()
            with closing(Outputs(out, state, results.mission)) as outputs:
                for result in results.submissions:
                    outputs.add(result)
                outputs.publish(results, (out / "bank.json").read_bytes())
    except (OSError, sqlite3.Error) as error:
        raise GraderFault(f"I could not write to {out}: {error}") from error
