"""`archie new`."""

import click

from grader import api
from grader.cli.output import say


@click.command("new", short_help="Start a working assignment in this folder.")
@click.argument("name")
@click.option("--language", help="The language of its reference.  [default: python]")
def command(name: str, language: str | None) -> None:
    """Write assignments/NAME.yaml, its reference and two sample students, here.

    \b
    Examples:
      archie new lab
      archie new lab --language racket
    """
    for path in api.new(name, language=language):
        say(f"wrote {path}")
    say(f"\nNext: archie grade assignments/{name}.yaml submissions/{name}")
