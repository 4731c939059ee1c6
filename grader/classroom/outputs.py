"""The files of a `--out` folder.

All are drafted first and moved into place last, so a run that fails leaves the last good ones
whole. If one cannot be moved, those before it are put back. Only a file that ARCHIE wrote is
ever replaced or removed.
"""

import os
import shutil
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from grader.classroom.state import FOLDER, State
from grader.model.errors import GraderFault, InputError
from grader.model.results import (
    RESULTS_FORMAT,
    AdjustmentCells,
    AssignmentText,
    Result,
    Results,
    Score,
)
from grader.reports import page_name
from grader.reports.grades import grades_csv
from grader.storage.formats import read_stored

if TYPE_CHECKING:
    from grader.reports.student import Pages

_CLASS_FILES = ("grades.csv", "bank.json", "index.html", "results.json")


class _EarlierStaff(msgspec.Struct):
    digest: str = ""


class EarlierResult(msgspec.Struct):
    """The little of a last run's result that the next needs."""

    id: str
    score: Score | None
    adjustments: tuple[str, ...] = ()
    staff: _EarlierStaff = msgspec.field(default_factory=_EarlierStaff)


class _EarlierBasis(msgspec.Struct):
    adjustments: tuple[AdjustmentCells, ...] = ()
    edit_counts: dict[str, int] = {}


class _EarlierResults(msgspec.Struct):
    archie: str
    submissions: list[EarlierResult]
    basis: _EarlierBasis | None = None

    @property
    def was_adjusted_by_files(self) -> bool:
        """The desk adjusts marks too, and its record is never in the hidden state."""
        is_adjusted = any(result.adjustments for result in self.submissions)
        return is_adjusted and (not self.basis or bool(self.basis.adjustments))


def _page(id: str) -> str:
    return f"students/{page_name(id)}"


class Outputs:
    def __init__(self, out: Path, state: State, mission: AssignmentText) -> None:
        self.out = out
        self.mission = mission
        self.state = state
        self.earlier: dict[str, EarlierResult] = {}
        self._ours = state.written()
        self.has_lost_state = not self._ours
        self.was_adjusted_by_files = False
        self.earlier_edit_counts: dict[str, int] = {}
        with suppress(InputError):
            found = read_stored(out / "results.json", _EarlierResults, RESULTS_FORMAT, "")
            self.earlier = {result.id: result for result in found.submissions}
            self.was_adjusted_by_files = found.was_adjusted_by_files
            self.earlier_edit_counts = found.basis.edit_counts if found.basis else {}
            # A folder that was copied without its hidden state is still ours.
            self._ours = self._ours or {*_CLASS_FILES, *map(_page, self.earlier)}
        for name in _CLASS_FILES:
            self._refuse_to_replace_foreign(name)
        self._drafts = out / FOLDER / "drafts"
        self._pages: list[str] = []
        self._backups = self._drafts / "replaced"
        self.close()
        (self._drafts / "students").mkdir(parents=True)
        self._backups.mkdir()

    def _refuse_to_replace_foreign(self, name: str) -> None:
        if name not in self._ours and os.path.lexists(path := os.path.join(self.out, name)):
            help = "move it away, or choose another --out"
            raise InputError(f"{path} is in the way, and I did not write it\n  help: {help}")

    def _draft(self, name: str, data: bytes) -> None:
        try:
            with open(os.path.join(self._drafts, name), "xb") as file:
                file.write(data)
        except FileExistsError:
            raise InputError(
                f"two students' pages would be {name}, as this disk ignores letter case\n"
                "  help: rename the hand-in of one of them"
            ) from None

    @cached_property
    def _student_pages(self) -> "Pages":
        # Importing the templates only now lets it overlap the start of the jobs.
        from grader.reports.student import Pages

        return Pages(self.mission)

    def add(self, result: Result) -> None:
        name = _page(result.id)
        self._refuse_to_replace_foreign(name)
        self._draft(name, self._student_pages.of(result.view()))
        self._pages.append(name)

    def publish(self, results: Results, bank_json: bytes) -> None:
        from grader.reports.classroom import class_page

        self._draft("bank.json", bank_json)
        self._draft("grades.csv", grades_csv(results))
        self._draft("index.html", class_page(results).encode())
        self._draft("results.json", msgspec.json.encode(results))
        names = [*self._pages, *_CLASS_FILES]
        self.state.set_written({*self._ours, *names})
        # Windows may refuse to move a folder while it scans the new files for viruses.
        if os.name == "posix" and not os.path.lexists(self.out / "students"):
            self._move_all_into_place(["students", *_CLASS_FILES])
        else:
            (self.out / "students").mkdir(exist_ok=True)
            (self._backups / "students").mkdir()
            self._move_all_into_place(names)
        kept = [name for name in self._ours.difference(names) if not self._remove_page(name)]
        self.state.set_written([*names, *kept])

    def _move_all_into_place(self, names: list[str]) -> None:
        for position, name in enumerate(names):
            try:
                if name in self._ours:
                    self._back_up(name)
                os.replace(os.path.join(self._drafts, name), os.path.join(self.out, name))
            except BaseException as error:
                self._put_back([each for each in names[: position + 1] if self._was_moved(each)])
                if not isinstance(error, PermissionError):
                    raise
                # Windows lets nobody replace a file that Excel has open.
                raise InputError(
                    f"{self.out / name}: I may not replace this, so I changed none of the outputs\n"
                    "  help: close the program that has it open, and run this again"
                ) from None

    def _was_moved(self, name: str) -> bool:
        return not (self._drafts / name).exists()

    def _back_up(self, name: str) -> None:
        """By a second name, so that the file is never missing from its place."""
        path, backup = os.path.join(self.out, name), os.path.join(self._backups, name)
        try:
            os.link(path, backup)
        except FileNotFoundError:
            return
        except OSError:  # Some disks have no links.
            if os.path.exists(path):
                shutil.copyfile(path, backup)

    def _put_back(self, names: list[str]) -> None:
        try:
            for name in names:
                if (self._backups / name).exists():
                    os.replace(self._backups / name, self.out / name)
                else:
                    os.replace(self.out / name, self._drafts / name)
        except OSError as error:
            raise GraderFault(
                f"{self.out} now holds some new outputs and some old: {error}\n"
                "  help: mend that, and run this again before you use any"
            ) from error

    def _remove_page(self, name: str) -> bool:
        """Whether it is gone. One that is open elsewhere waits for the next run."""
        try:
            if name == f"students/{os.path.basename(name)}":
                (self.out / name).unlink(missing_ok=True)
        except PermissionError:
            return False
        return True

    def close(self) -> None:
        shutil.rmtree(self._drafts, ignore_errors=True)
