"""`archie export`."""

import sys
from pathlib import Path

import click

from grader import api
from grader.cli.output import FILE, PATH, save, say
from grader.exports import FORMATS, GRADEBOOKS
from grader.model.errors import InputError


@click.command("export", short_help="Write saved results for a gradebook or another system.")
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--to",
    required=True,
    metavar="FORMAT",
    type=click.Choice([*GRADEBOOKS, *FORMATS], case_sensitive=False),
    help=f"A gradebook ({', '.join(GRADEBOOKS)}) or one of: {', '.join(FORMATS)}.",
)
@click.option("--gradebook", type=PATH, help="Fill this downloaded CSV, and change nothing else.")
@click.option("--column", help="The column for the marks.  [default: the spec's title]")
@click.option("--out-of", type=float, help="Scale the marks to this maximum.")
@click.option("--comments", metavar="COLUMN", help="Also write what staff said, in this column.")
@click.option(
    "--out",
    type=FILE,
    help="Write to this file.  [default: standard output]",
)
def command(
    folder: Path,
    to: str,
    gradebook: Path | None,
    column: str | None,
    out_of: float | None,
    comments: str | None,
    out: Path | None,
) -> None:
    """Write the results that `archie grade` left in DIR, in another system's format.

    \b
    Examples:
      archie export reports/lab --to canvas > upload.csv
      archie export reports/lab --to moodle --gradebook worksheet.csv --out upload.csv
      archie export reports/lab --to reports --out feedback.zip

    Students who could not be matched are named on standard error.
    """
    if to == "reports" and not out and sys.stdout.isatty():
        raise InputError("the reports come as a zip\n  help: add --out feedback.zip")
    made = api.export(
        folder, to, gradebook=gradebook, column=column, out_of=out_of, comments=comments
    )
    if out:
        save(out, made.data)
    else:
        click.echo(made.data, nl=False)
    for note in made.notes:
        say(note, err=True)
