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
    hand_ins = "YOUR-HAND-INS" if source else f"submissions/{name}"
    say(f"\nNext: archie grade assignments/{name}.yaml {hand_ins}")
