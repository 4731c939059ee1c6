"""`archie kit`."""

import os
import shlex
import subprocess
from pathlib import Path

import click

from grader import api
from grader.cli.output import PATH, say


@click.command("kit", short_help="Make the folder or zip that students get.")
@click.argument("spec", type=PATH)
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=PATH,
    help="The folder to write, or a name that ends in .zip.",
)
@click.option("--web", is_flag=True, help="Write a static site that checks Python in the browser.")
def command(spec: Path, out: Path, web: bool) -> None:
    """Write the student's copy of SPEC, with starter files, a practice bank and this ARCHIE.

    \b
    Examples:
      archie kit assignments/lab.yaml --out kits/lab
      archie kit assignments/lab.yaml --out lab.zip
      archie kit assignments/lab.yaml --web --out site/lab

    It holds no reference, fault or hidden case.
    """
    for note in api.make_kit(spec, out, web=web):
        say(note, err=True)
    if web:
        say(f"Wrote {out}. Any static host can serve it. To preview it, run this:")
        say(f"  {_preview_command(out)}")
        say("Then open http://127.0.0.1:8000/")
    else:
        say(f"Wrote {out}. Students start with its HOW-TO.md.")


def _preview_command(site: Path) -> str:
    arguments = ["-m", "http.server", "--bind", "127.0.0.1", "--directory", str(site)]
    if os.name == "nt":
        return subprocess.list2cmdline(["py", *arguments])
    return shlex.join(["python3", *arguments])
