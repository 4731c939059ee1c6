"""`archie grade`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from grader import api
from grader.cli.output import PATH, say


@click.command("grade", short_help="Grade a class, and write its marks and reports.")
@click.argument("spec", type=PATH)
@click.argument("submissions", type=PATH)
@click.option("--out", type=PATH, help="Where to write.  [default: reports/<spec name>]")
@click.option("--jobs", type=click.IntRange(1), help="How many at once.  [default: one a core]")
@click.option("--language", help="Grade only this language's files.")
@click.option("--roster", type=PATH, help="A CSV of students and groups. It is remembered.")
@click.option(
    "--adjustments",
    type=PATH,
    multiple=True,
    help="Deadlines and overrides, beside OUT/adjustments.csv. May be repeated, and is remembered.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@click.option("--afresh", is_flag=True, help="Grade even what has not changed since the last run.")
@click.option(
    "--no-sandbox", is_flag=True, help="Run with limits only: programs can reach your files."
)
def command(spec: Path, submissions: Path, out: Path | None, **options: Any) -> int:
    """Grade SUBMISSIONS against SPEC: student folders, a flat folder, or a course system's zip.

    \b
    Examples:
      archie grade assignments/lab.yaml submissions/lab
      archie grade assignments/lab.yaml download.zip --roster class.csv --out marks

    The exit status is 0 if all were graded, whatever their marks.
    """
    with _progress_bar() as progress:
        results = api.grade(spec, submissions, out, progress=progress, say=say, **options)
    return 3 if any(result.faulted for result in results.submissions) else 0


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    bars: list[Any] = []

    def progress(done: int, total: int) -> None:
        if not bars:
            bar = click.progressbar(length=total, label="Grading", show_pos=True, file=sys.stderr)
            bars.append(stack.enter_context(bar))
        bars[0].update(done - bars[0].pos)
        if done == total:
            stack.close()

    with ExitStack() as stack:
        yield progress if sys.stderr.isatty() else None
