"""The files of a `--out` folder.

All are drafted first and moved into place last, so a run that fails leaves the last good ones
whole. Only a file that ARCHIE wrote is ever replaced or removed.
"""

import os
import shutil
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from grader.classroom.state import FOLDER, State
from grader.model.bank import Bank
from grader.model.errors import InputError
from grader.model.results import RESULTS_FORMAT, AssignmentText, Result, Results, Score
from grader.reports import page_name
from grader.reports.grades import grades_csv
from grader.storage.formats import read_stored

if TYPE_CHECKING:
    from grader.reports.student import Pages

_CLASS_FILES = ("bank.json", "grades.csv", "index.html", "results.json")


class _Staff(msgspec.Struct):
    digest: str = ""


class Earlier(msgspec.Struct):
    """The little of a last run's result that the next needs."""

    id: str
    score: Score | None
    staff: _Staff = msgspec.field(default_factory=_Staff)


class _EarlierResults(msgspec.Struct):
    archie: str
    submissions: list[Earlier]


def _page(id: str) -> str:
    return f"students/{page_name(id)}"


class Outputs:
    def __init__(self, out: Path, state: State, mission: AssignmentText) -> None:
        self.out = out
        self.mission = mission
        self.state = state
        self.earlier: dict[str, Earlier] = {}
        self._ours = state.written()
        with suppress(InputError):
            found = read_stored(out / "results.json", _EarlierResults, RESULTS_FORMAT, "")
            self.earlier = {result.id: result for result in found.submissions}
            # A folder that was copied without its hidden state is still ours.
            self._ours = self._ours or {*_CLASS_FILES, *map(_page, self.earlier)}
        for name in _CLASS_FILES:
            self._claim(name)
        self._drafts = out / FOLDER / "drafts"
        self._pages: list[str] = []
        self.discard()
        (self._drafts / "students").mkdir(parents=True)

    def _claim(self, name: str) -> None:
        if name not in self._ours and os.path.lexists(path := os.path.join(self.out, name)):
            help = "move it away, or choose another --out"
            raise InputError(f"{path} is in the way, and I did not write it\n  help: {help}")

    def _draft(self, name: str, data: bytes) -> None:
        with open(os.path.join(self._drafts, name), "wb") as file:
            file.write(data)

    @cached_property
    def _student_pages(self) -> "Pages":
        # Importing the templates only now lets it overlap the start of the jobs.
        from grader.reports.student import Pages

        return Pages(self.mission)

    def add(self, result: Result) -> None:
        self._claim(name := _page(result.id))
        self._draft(name, self._student_pages.of(result.view()))
        self._pages.append(name)

    def publish(self, results: Results, bank: Bank) -> None:
        from grader.reports.classroom import class_page

        self._draft("bank.json", msgspec.json.encode(bank))
        self._draft("grades.csv", grades_csv(results))
        self._draft("index.html", class_page(results).encode())
        self._draft("results.json", msgspec.json.encode(results))
        names = [*self._pages, *_CLASS_FILES]
        self.state.set_written({*self._ours, *names})
        (self.out / "students").mkdir(exist_ok=True)
        for name in names:
            os.replace(os.path.join(self._drafts, name), os.path.join(self.out, name))
        for name in self._ours.difference(names):
            if name == f"students/{os.path.basename(name)}":
                (self.out / name).unlink(missing_ok=True)
        self.state.set_written(names)

    def discard(self) -> None:
        shutil.rmtree(self._drafts, ignore_errors=True)
