"""One pytest test for each objective of a kit, or of each reference of a spec.

pytest loads this in every project, so it imports the rest of ARCHIE only once it has found one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from grader.exports.ci import ObjectiveTest
    from grader.model.spec import Objective

# A kit's copy of a spec is the one with a `kit` key.
_KIT = re.compile(r"^kit:", re.MULTILINE)
_SPEC = re.compile(r"^objectives:", re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("archie")
    group.addoption("--archie", action="store_true", help="Verify the references of every spec.")
    group.addoption("--archie-language", metavar="NAME", help="Test only this language.")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix not in (".yaml", ".yml"):
        return None
    asked = parent.config.getoption("archie") or parent.session.isinitpath(file_path)
    has_kit_name = file_path.name == "assignment.yaml"
    if not (asked or has_kit_name):
        return None
    # Dropping the zero bytes is enough to find these words in UTF-16 too.
    text = file_path.read_bytes().replace(b"\0", b"").decode("ascii", "ignore")
    is_kit = has_kit_name and (file_path.with_name(".archie").is_dir() or _KIT.search(text))
    if is_kit or (asked and _SPEC.search(text)):
        return SpecFile.from_parent(parent, path=file_path)
    return None


class SpecFile(pytest.File):
    """Collecting runs nothing. The first test runs all the checks, just as `diagnose` would."""

    def collect(self) -> Iterator[pytest.Item]:
        from grader.grading.diagnostics import in_kit
        from grader.grading.kits import kit_spec
        from grader.model.errors import ArchieError
        from grader.spec.load import load_spec

        self.is_kit = in_kit(self.path)
        self.language: str | None = self.config.getoption("archie_language")
        try:
            spec = kit_spec(self.path) if self.is_kit else load_spec(self.path)
        except ArchieError as error:
            raise self.CollectError(str(error)) from None
        if self.is_kit:
            for objective in spec.objectives:
                yield self._item(objective.id, objective, "")
            return
        # With no reference, the tests still run, to fail with the reason.
        for language in list(spec.references) or [spec.languages[0]]:
            for objective in spec.objectives:
                if language in objective.languages and self.language in (None, language):
                    yield self._item(f"{objective.id}[{language}]", objective, language)

    def _item(self, name: str, objective: Objective, language: str) -> pytest.Item:
        return ObjectiveItem.from_parent(self, name=name, objective=objective, language=language)

    @cached_property
    def checks(self) -> dict[tuple[str, str], ObjectiveTest] | str:
        """By language and objective, or else why there are none."""
        from grader import api
        from grader.exports.ci import objective_tests, remarks_on
        from grader.model.errors import ArchieError

        try:
            if self.is_kit:
                [view] = api.diagnose(self.path, language=self.language).submissions
                views = {"": view}
            else:
                views = {v.language: v for d in api.verify(self.path) for v in d.submissions}
        except ArchieError as error:
            return str(error)
        self.remarks = {language: remarks_on(view) for language, view in views.items()}
        return {
            (key, c.entry.result.id): c
            for key, view in views.items()
            for c in objective_tests(view)
        }


class ObjectiveItem(pytest.Item):
    parent: SpecFile

    def __init__(self, *, objective: Objective, language: str, **others: Any) -> None:
        super().__init__(**others)
        self.objective = objective
        self.language = language

    def setup(self) -> None:
        """What is not the student's doing is an error here, and not a failure of the test."""
        from grader.reports.text import for_log, safe

        checks = self.parent.checks
        if isinstance(checks, str):
            pytest.fail(for_log(safe(checks)), pytrace=False)
        check = checks.get((self.language, self.objective.id))
        if check is None:
            pytest.skip("This objective is for another language.")
        self.check = check
        self.text = for_log(check.text)
        if check.verdict == "error":
            pytest.fail(self.text, pytrace=False)
        if check.verdict == "skipped" and check.entry.result.score is None:
            pytest.skip(for_log(check.message))
        if remarks := self.parent.remarks[self.language]:
            self.add_report_section("setup", "ARCHIE", for_log("\n\n".join(remarks)))

    def runtest(self) -> None:
        if self.check.verdict == "skipped" and self.parent.is_kit:
            pytest.xfail(f"Bonus: {self.text}")
        if self.check.verdict != "passed":
            pytest.fail(self.text, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.objective.place.line - 1, f"{self.name}: {self.objective.title}"
