"""`archie mark`."""

from pathlib import Path

import click

from grader.cli.output import PATH, say


@click.command("mark", short_help="Mark a graded class by hand, in your browser.")
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--as", "marker", metavar="NAME", help="Who is marking.  [default: your login name]")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="Serve here.  [default: a free port]"
)
def command(folder: Path, marker: str | None, port: int) -> None:
    """Serve the marking desk for DIR, the --out folder of `archie grade`, until Ctrl+C.

    \b
    Examples:
      archie mark reports/lab
      archie mark reports/lab --as ann --port 8000

    Your work is saved as you go, in DIR/marks/NAME.jsonl. `grade` and `export` read it there.
    """
    from grader.web.desk.server import serve_desk

    serve_desk(folder, marker, port, say)
