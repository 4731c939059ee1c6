"""From a download to the marks and reports of a class."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct

from grader import languages, sandbox
from grader.bank.build import cached_bank
from grader.classroom.jobs import cores, grade_here
from grader.grading.assignment import Assignment, mission_of
from grader.intake.download import open_download
from grader.model.errors import InputError
from grader.model.results import RESULTS_FORMAT, Results
from grader.model.storage import write_atomically
from grader.reports import page_name
from grader.reports.classroom import class_page
from grader.reports.grades import grades_csv
from grader.reports.student import student_page
from grader.run.workshop import Workshop
from grader.spec.load import load_spec
from grader.version import __version__


class Options(Struct, frozen=True, kw_only=True):
    out: Path
    jobs: int | None
    language: str | None
    roster: Path | None
    no_sandbox: bool
    progress: Callable[[int, int], None]
    say: Callable[[str], None]


def grade_class(path: Path, submissions: Path, options: Options) -> Results:
    spec = load_spec(path)
    level = "limits" if options.no_sandbox else sandbox.strongest()
    if level == "limits" and not options.no_sandbox:
        raise InputError(f"{sandbox.shortfall()}\n  help: pass --no-sandbox")
    wanted = [s + languages.get(name).suffix for name in spec.languages for s in spec.stems(name)]
    download = open_download(submissions, wanted=wanted, roster=options.roster)
    with Workshop(level, spec.packages) as workshop:
        workshop.check_packages(spec.languages)
        assignment = Assignment(spec, cached_bank(spec, workshop))
    jobs = min(options.jobs or cores(), len(download))
    found = list(grade_here(assignment, level, download, options.language, jobs))
    results = Results(
        format=RESULTS_FORMAT,
        archie=__version__,
        mission=mission_of(spec),
        bank=assignment.bank.hash,
        sandbox=level,
        submissions=tuple(sorted(found, key=lambda result: result.id)),
        system=download.system,
        unplaced=download.unplaced,
    )
    for result in found:
        page = student_page(results.mission, result.view())
        write_atomically(options.out / "students" / page_name(result.id), page.encode())
    write_atomically(options.out / "index.html", class_page(results).encode())
    write_atomically(options.out / "grades.csv", grades_csv(results))
    write_atomically(options.out / "results.json", msgspec.json.encode(results))
    return results
