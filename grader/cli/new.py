"""`archie new`."""

import click

from grader import api
from grader.cli.output import say


@click.command("new", short_help="Start a working assignment in this folder.")
@click.argument("name")
@click.option("--language", help="The language of its reference.  [default: python]")
@click.option(
    "--from", "source", metavar="FOLDER", help="Make it of these tests and this solution."
)
def command(name: str, language: str | None, source: str | None) -> None:
    """Write assignments/NAME.yaml, its reference and two sample students, here.

    \b
    Examples:
      archie new lab
      archie new lab --language racket
      archie new lab --from ../last-year/lab
    """
    for path in api.new(name, language=language, source=source):
        say(f"wrote {path}")
    spec = f"assignments/{name}.yaml"
    if source:
        say(f"\nRead {spec}: its titles and points are yours to change, and it has no `task` yet.")
        say(f"Next: archie verify {spec}\n      archie grade {spec} YOUR-HAND-INS")
    else:
        say(f"\nNext: archie grade {spec} submissions/{name}")
