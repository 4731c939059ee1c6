"""`archie verify`."""

from pathlib import Path

import click

from grader.bank.cautions import cautions
from grader.cli.console import print_report
from grader.cli.output import PATH, report_error, say
from grader.grading.assignment import names_to_define
from grader.grading.diagnostics import Diagnostics
from grader.model.errors import ArchieError
from grader.model.results import Diagnosis
from grader.reports.text import count


@click.command("verify", short_help="Check that each reference meets every objective.")
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True, type=PATH)
def command(specs: tuple[Path, ...]) -> int:
    """Check that each reference of each SPEC meets every objective, and so that they agree.

    \b
    Example:
      archie verify assignments/*.yaml

    The exit status is 0 if they all do, and 1 if not.
    """
    status = 0
    for spec in specs:
        try:
            status = max(status, _verify(spec))
        except ArchieError as error:
            status = max(status, report_error(error))
    return status


def _verify(spec: Path) -> int:
    with Diagnostics(spec) as diagnostics:
        bank = diagnostics.assignment.bank
        for problem in (*diagnostics.spec.warnings, *cautions(diagnostics.spec, bank)):
            say(f"warning: {problem}")
        for file, names in names_to_define(diagnostics.spec).items():
            say(f"{spec}: in {file}, students must define {', '.join(names)}")
        return max(_tell(spec, diagnosis) for diagnosis in diagnostics.verify())


def _tell(spec: Path, diagnosis: Diagnosis) -> int:
    [view] = diagnosis.submissions
    if not any(objective.failures for objective in view.objectives):
        met = count(sum(objective.met for objective in view.objectives), "objective")
        say(f"{spec}: the {view.language} reference meets {met}, and fails none")
        return 0
    say(f"{spec}: the {view.language} reference does not meet every objective\n")
    print_report(diagnosis)
    say("")
    return 3 if view.faulted else 1
