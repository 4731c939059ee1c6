"""`archie gradescope`."""

from pathlib import Path

import click

from grader import api
from grader.cli.output import FILE, PATH, save, say


@click.command("gradescope", short_help="Make an autograder zip for Gradescope.")
@click.argument("spec", type=PATH)
@click.option(
    "--out",
    type=FILE,
    default="autograder.zip",
    show_default=True,
    help="Where to write.",
)
def command(spec: Path, out: Path) -> None:
    """Pack SPEC, its cases and this ARCHIE into a zip to upload as Gradescope's autograder.

    \b
    Example:
      archie gradescope assignments/lab.yaml --out autograder.zip
    """
    save(out, api.gradescope(spec))
    say(f"Wrote {out}. Upload it to Gradescope, under Configure Autograder.")
    say("It holds the reference and the hidden cases, so keep it from students.")
