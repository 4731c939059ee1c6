"""`archie similarity`."""

from pathlib import Path

import click

from grader import api
from grader.cli.output import PATH, say
from grader.tools.similarity.report import terminal_text


@click.command("similarity", short_help="Rank the submissions of a class by how alike they are.")
@click.argument("folder", type=PATH)
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help="Keep each student's N closest.  [default: 150,000 / class size, and at least 10]",
)
@click.option("--starter", type=PATH, help="The file, folder or zip that students started from.")
@click.option("--html", type=PATH, help="Write a page with the closest pairs side by side.")
@click.option("--json", "as_json", is_flag=True, help="Print every pair that is kept, as JSON.")
def command(
    folder: Path, top: int | None, starter: Path | None, html: Path | None, as_json: bool
) -> None:
    """Compare the submissions in FOLDER, or in a course system's zip. No spec is needed.

    \b
    Examples:
      archie similarity submissions/lab
      archie similarity download.zip --starter lab.py --html pairs.html

    A score ranks evidence for a person to read, and never changes a mark.
    """
    comparison = api.find_similar(folder, top=top, starter=starter, html=html)
    if as_json:
        click.echo(comparison.json())
        return
    say(terminal_text(comparison))
    if html:
        say(f"Side by side: {html}")
    elif comparison.pairs:
        say("To read the pairs side by side, add --html pairs.html.")
