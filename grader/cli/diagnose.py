"""`archie diagnose`."""

from contextlib import suppress
from pathlib import Path

import click
import msgspec

from grader import api
from grader.cli.output import has_colour, say
from grader.model.results import Diagnosis
from grader.model.storage import cache_folder, write_atomically
from grader.reports.terminal import terminal_report


@click.command("diagnose", short_help="Check one submission, as its student sees it.")
@click.argument("spec", type=click.Path(path_type=Path))
@click.argument("path", type=click.Path(path_type=Path), default=".")
@click.option("--json", "as_json", is_flag=True, help="Print the student's view as JSON.")
@click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the report here."
)
@click.option("--hints", is_flag=True, help="Show the instructor's hints.")
@click.option("--language", help="Which of several languages' files to check.")
def command(
    spec: Path, path: Path, as_json: bool, html: Path | None, hints: bool, language: str | None
) -> int:
    """Check the submission at PATH (a folder, a file or a zip) against SPEC.

    \b
    Examples:
      archie diagnose assignments/lab.yaml lab.py
      archie diagnose assignments/lab.yaml submissions/lab/s02 --json

    The exit status is 0 if every objective is met, and 1 if not.
    """
    diagnosis = api.diagnose(spec, path, language=language)
    [view] = diagnosis.submissions
    if as_json:
        click.echo(msgspec.json.encode(diagnosis))
    else:
        colour = has_colour()
        report = terminal_report(diagnosis.mission, view, colour=colour, hints=hints)
        click.echo(report, nl=False, color=colour)
    if html:
        _write_page(diagnosis, html)
    elif not as_json:
        # Not beside the submission, which is never changed.
        with suppress(OSError):
            html = _write_page(
                diagnosis, cache_folder() / "reports" / f"{diagnosis.mission.name}.html"
            )
    if html and not as_json:
        say(f"Full report: {html.absolute().as_uri()}")
    return 3 if view.faulted else int(not view.all_met)


def _write_page(diagnosis: Diagnosis, path: Path) -> Path:
    from grader.reports.student import student_page

    write_atomically(path, student_page(diagnosis.mission, diagnosis.submissions[0]).encode())
    return path
