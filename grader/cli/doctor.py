"""`archie doctor`."""

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from grader.cli.output import say

if TYPE_CHECKING:
    from grader.tools.doctor.checks import Finding

_LEVELS = {
    "namespaces": "Each program gets a private view of files, processes and the network.",
    "landlock": "Programs are confined by Landlock and seccomp.",
    "limits": "There is no sandbox: a program can do all that you can. That is fine for your own "
    "code. `archie grade` will refuse to run without --no-sandbox.",
}


@click.command("doctor", short_help="Try each guard and language, and say what holds here.")
def command() -> int:
    """Run small programs that try to break each guard, and one in each language.

    \b
    Examples:
      archie doctor
      ARCHIE_SANDBOX=landlock archie doctor

    The exit status is 0 if every guard holds and every language that was found works, and 1 if not.
    """
    from grader import sandbox
    from grader.tools.doctor.checks import try_guards, try_languages

    level = sandbox.strongest()
    say(f"Level: {level}")
    for text in (_LEVELS[level], *sandbox.shortfall().splitlines()):
        _explain(text, 2)
    guards = _tell("Guards", try_guards(level), {True: "holds", False: "OPEN", None: "UNKNOWN"})
    found = _tell(
        "Languages", try_languages(level), {True: "works", False: "BROKEN", None: "absent"}
    )
    return 0 if all(guards) and False not in found else 1


def _tell(
    heading: str, findings: "Iterable[Finding]", words: dict[bool | None, str]
) -> list[bool | None]:
    """Print each finding as it comes, and give whether each holds."""
    say(f"\n{heading}")
    verdicts = []
    for finding in findings:
        say(f"  {words[finding.holds]:<9}{finding.subject}")
        _explain(finding.detail, 11)
        verdicts.append(finding.holds)
    return verdicts


def _explain(text: str, columns: int) -> None:
    indent = " " * columns
    for line in text.splitlines():
        say(textwrap.fill(line.strip(), 88, initial_indent=indent, subsequent_indent=indent))
