"""`archie kit`."""

from pathlib import Path

import click

from grader import api
from grader.cli.output import say


@click.command("kit", short_help="Make the folder or zip that students get.")
@click.argument("spec", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The folder to write, or a name that ends in .zip.",
)
def command(spec: Path, out: Path) -> None:
    """Write the student's copy of SPEC, with starter files, a practice bank and this ARCHIE.

    \b
    Examples:
      archie kit assignments/lab.yaml --out kits/lab
      archie kit assignments/lab.yaml --out lab.zip

    It holds no reference, fault or hidden case.
    """
    for note in api.make_kit(spec, out):
        say(note, err=True)
    say(f"Wrote {out}. Students start with its HOW-TO.md.")
