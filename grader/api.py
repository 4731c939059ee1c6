"""The library under the `archie` command. Each function imports only what it needs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from grader.exports import Export
    from grader.model.audit import Audit
    from grader.model.results import Diagnosis, Results
    from grader.tools.similarity.compare import Comparison

Location: TypeAlias = "str | os.PathLike[str]"


def diagnose(
    spec: Location | None = None, path: Location | None = None, *, language: str | None = None
) -> Diagnosis:
    """Grade one submission (a folder, a file or a zip), and give its student's view.

    Inside a kit, it needs no argument. In Jupyter, the result displays as the report.
    """
    from grader.grading.diagnostics import Diagnostics, locate
    from grader.reports.display import displayed

    spec, path = locate(Path(spec) if spec else None, Path(path) if path else None)
    with Diagnostics(spec) as diagnostics:
        return displayed(diagnostics.diagnose(path, language))


def make_kit(spec: Location, out: Location, *, web: bool = False) -> list[str]:
    """Write what students get, and give notes for staff to read.

    It is a folder or a `.zip`, or with `web` a static site.
    """
    if web:
        from grader.web.browser.site import write_site

        return write_site(Path(spec), Path(out))
    from grader.tools.kit.build import write_kit

    return write_kit(Path(spec), Path(out))


def verify(spec: Location) -> list[Diagnosis]:
    """Grade each of a spec's references, with its hidden failures shown."""
    from grader.grading.diagnostics import Diagnostics

    with Diagnostics(Path(spec)) as diagnostics:
        return diagnostics.verify()


def audit_spec(spec: Location, *, sample: int = 0) -> Audit:
    """Find which wrong programs keep full marks. Give `sample` explored cases of each objective."""
    from grader.tools.audit.auditing import audit

    return audit(Path(spec), sample)


def grade(
    spec: Location,
    submissions: Location,
    out: Location | None = None,
    *,
    jobs: int | None = None,
    language: str | None = None,
    roster: Location | None = None,
    adjustments: Location | Iterable[Location] | None = None,
    scheduler: str | None = None,
    afresh: bool = False,
    no_sandbox: bool = False,
    progress: Callable[[int, int], None] | None = None,
    say: Callable[[str], None] | None = None,
) -> Results:
    """Grade a class, and write its marks and reports into `out` (default `reports/<spec name>`).

    `adjustments` is one file or several. `progress` is given the number graded and the size of
    the class. `say` is given what the command would print.
    """
    from grader.classroom.head_start import HeadStart

    with ExitStack() as at_the_end:
        head_start = HeadStart(1 if scheduler or no_sandbox else jobs)
        at_the_end.callback(head_start.close)
        from grader.classroom.grade_class import Options, grade_class

        options = Options(
            out=Path(out or Path("reports", Path(spec).stem)),
            jobs=jobs,
            language=language,
            roster=Path(roster) if roster else None,
            adjustments=_paths(adjustments),
            scheduler=scheduler,
            afresh=afresh,
            no_sandbox=no_sandbox,
            head_start=head_start,
            at_the_end=at_the_end,
            progress=progress or (lambda *_: None),
            say=say or (lambda _: None),
        )
        return grade_class(Path(spec), Path(submissions), options)


def _paths(given: Location | Iterable[Location] | None) -> tuple[Path, ...]:
    if not given:
        return ()
    if isinstance(given, str | os.PathLike):
        return (Path(given),)
    return tuple(map(Path, given))


def export(
    folder: Location,
    to: str,
    *,
    gradebook: Location | None = None,
    column: str | None = None,
    out_of: float | None = None,
    comments: str | None = None,
) -> Export:
    """The results in `folder` in another system's format: its `data`, and `notes` to read first."""
    from grader import exports
    from grader.classroom.graded_class import current_results

    results, warnings = current_results(Path(folder))
    book = Path(gradebook) if gradebook else None
    made = exports.export(
        results, to, gradebook=book, column=column, out_of=out_of, comments=comments
    )
    return exports.Export(made.data, (*(f"warning: {each}" for each in warnings), *made.notes))


def gradescope(spec: Location) -> bytes:
    """The zip to upload to Gradescope as a spec's autograder."""
    from grader.exports.autograder import autograder_zip

    return autograder_zip(Path(spec))


def new(
    name: str,
    *,
    language: str | None = None,
    folder: Location = ".",
    source: Location | None = None,
) -> list[Path]:
    """Write a working assignment with a reference and sample students, and list its files.

    With a `source`, make it of the tests and the solution in that folder.
    """
    from grader.tools.new import new_assignment

    return new_assignment(name, language, Path(folder), Path(source) if source else None)


def find_similar(
    submissions: Location,
    *,
    top: int | None = None,
    starter: Location | None = None,
    html: Location | None = None,
) -> Comparison:
    """Find each submission's `top` closest. With `html`, write a page of them side by side."""
    from grader.intake.download import open_download
    from grader.intake.files import read_submission
    from grader.tools.similarity.compare import compare
    from grader.tools.similarity.page import write_page

    given = read_submission(Path(starter)).files if starter else None
    download = open_download(Path(submissions), wanted=())
    comparison = compare(download, top=top, starter=given, unplaced=download.unplaced)
    if html:
        write_page(comparison, Path(html))
    return comparison
