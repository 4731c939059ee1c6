"""`archie diagnose`."""

import os
from contextlib import closing
from pathlib import Path

import click
import msgspec

from grader import sandbox
from grader.cli.output import FILE, PATH, save, say
from grader.model.results import Diagnosis
from grader.model.spec import SPEC_LANGUAGE
from grader.model.submissions import Submission
from grader.run.sandboxes import SandboxPool
from grader.storage.cache import cache_folder
from grader.storage.files import write_atomically
from grader.storage.text import decode_text


@click.command("diagnose", short_help="Check one submission, as its student sees it.")
@click.argument("spec", type=PATH, required=False)
@click.argument("path", type=PATH, required=False)
@click.option("--watch", is_flag=True, help="Open the mission page, and check at every save.")
@click.option(
    "--port", type=click.IntRange(0, 65535), help="For --watch.  [default: one for each folder]"
)
@click.option("--hints", is_flag=True, help="Show the instructor's hints.")
@click.option("--trace", is_flag=True, help="Show each failing call step by step.")
@click.option("--language", help="Which of several languages' files to check.")
@click.option("--json", "as_json", is_flag=True, help="Print the student's view as JSON.")
@click.option("--html", type=FILE, help="Write the report here.")
@click.option("--junit", type=FILE, help="Write JUnit XML here.")
@click.option("--github", is_flag=True, help="Annotate, and write the step summary, in Actions.")
def command(
    spec: Path | None,
    path: Path | None,
    watch: bool,
    port: int | None,
    hints: bool,
    trace: bool,
    language: str | None,
    as_json: bool,
    html: Path | None,
    junit: Path | None,
    github: bool,
) -> int:
    """Check the submission at PATH (a folder, a file or a zip) against SPEC.

    \b
    Examples:
      archie diagnose            (inside a kit)
      archie diagnose --watch
      archie diagnose assignments/lab.yaml submissions/lab/s02 --json

    The exit status is 0 if every objective is met, and 1 if not.
    """
    if watch and (as_json or html or junit or github):
        raise click.UsageError("--watch writes no --json, --html, --junit or --github")
    if port is not None and not watch:
        raise click.UsageError("--port needs --watch")
    if watch:
        from grader.grading.diagnostics import locate
        from grader.web.live.watching import watch_work

        watch_work(*locate(spec, path), language, port or 0, say)
        return 0
    diagnosis, submission, path = _diagnose(spec, path, language, has_page=not as_json)
    if as_json:
        # The same JSON, but never a command in a CI runner's log.
        click.echo(msgspec.json.encode(diagnosis).replace(b"#[", b"#\\u005b"))
    else:
        from grader.cli.console import print_report

        print_report(diagnosis, hints=hints, traces=trace, for_github=github)
    if junit:
        from grader.exports import ci

        save(junit, ci.junit(diagnosis).data, "--junit")
    if github:
        _tell_github(diagnosis, submission, path, err=as_json)
    if html:
        save(html, _page(diagnosis), "--html")
    if not as_json and (page := html or _cached_page(diagnosis)):
        say(f"Full report: {page.absolute().as_uri()}")
    [view] = diagnosis.submissions
    if view.faulted:
        return 3
    return 0 if view.all_met else 1


def _diagnose(
    spec: Path | None, path: Path | None, language: str | None, *, has_page: bool
) -> tuple[Diagnosis, Submission, Path]:
    """The diagnosis, and the work that it is of, with where that was found."""
    with closing(SandboxPool(sandbox.strongest())) as sandboxes:
        # A sandbox takes as long to start as the rest takes to import, so both happen at once.
        sandboxes.get(SPEC_LANGUAGE)
        from grader.grading.diagnostics import Diagnostics, locate

        spec, path = locate(spec, path)
        if has_page:
            import grader.reports.student  # noqa: F401

        with Diagnostics(spec, sandboxes) as diagnostics:
            submission = diagnostics.read(path)
            return diagnostics.examine(submission, language), submission, path


def _cached_page(diagnosis: Diagnosis) -> Path | None:
    """Not beside the submission, which is never changed."""
    try:
        path = cache_folder() / "reports" / f"{diagnosis.mission.name}.html"
        write_atomically(path, _page(diagnosis))
    except OSError:
        return None
    return path


def _page(diagnosis: Diagnosis) -> bytes:
    from grader.reports.student import student_page

    return student_page(diagnosis.mission, diagnosis.submissions[0]).encode()


def _tell_github(diagnosis: Diagnosis, submission: Submission, path: Path, err: bool) -> None:
    from grader.exports import github
    from grader.intake.files import is_program

    root = Path(os.environ.get("GITHUB_WORKSPACE") or ".").resolve()
    folder = (path if path.is_dir() else path.parent).resolve()
    folder = folder.relative_to(root) if folder.is_relative_to(root) else Path()
    files = submission.files.items()
    sources = {(folder / n).as_posix(): decode_text(data) for n, data in files if is_program(n)}
    lines = github.annotations_of(diagnosis.submissions[0], sources)
    click.echo("".join(lines).encode(), nl=False, err=err)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "ab") as file:
            file.write(github.summary(diagnosis).data)
