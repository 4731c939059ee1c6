"""`archie doctor`."""

import textwrap

import click

from grader.cli.output import say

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
    is_well = True
    say("\nGuards")
    for found in try_guards(level):
        word = {True: "holds", False: "OPEN", None: "UNKNOWN"}[found.holds]
        say(f"  {word:<9}{found.subject}")
        _explain(found.detail, 11)
        is_well &= found.holds is True
    say("\nLanguages")
    for found in try_languages(level):
        word = {True: "works", False: "BROKEN", None: "absent"}[found.holds]
        say(f"  {word:<9}{found.subject}")
        _explain(found.detail, 11)
        is_well &= found.holds is not False
    return 0 if is_well else 1


def _explain(text: str, columns: int) -> None:
    indent = " " * columns
    for line in text.splitlines():
        say(textwrap.fill(line.strip(), 88, initial_indent=indent, subsequent_indent=indent))
