"""`archie audit`."""

from pathlib import Path

import click

from grader import api
from grader.cli.output import PATH, say


@click.command("audit", short_help="Find wrong programs that a spec gives full marks.")
@click.argument("spec", type=PATH)
@click.option(
    "--sample",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Also show N explored cases of each objective, from the smallest to the largest.",
)
def command(spec: Path, sample: int) -> int:
    """Try the named faults and mutants of the reference against SPEC.

    It tells which keep full marks, which branches of the reference no case reaches, and which
    objectives never fail alone.

    \b
    Example:
      archie audit assignments/shields.yaml --sample 5

    The exit status is 1 if a deeper search shows that one of those with full marks is wrong, and
    then you get an example to paste. Otherwise it is 0.
    """
    from grader.tools.audit.report import audit_report

    found = api.audit_spec(spec, sample=sample)
    say(audit_report(found))
    return 0 if found.is_sound else 1
