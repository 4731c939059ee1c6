"""Choosing the subcommand, and turning its ending into an exit status."""

import importlib

import click

from grader.version import __version__

_COMMANDS = (
    "diagnose",
    "grade",
    "mark",
    "verify",
    "new",
    "audit",
    "kit",
    "export",
    "gradescope",
    "similarity",
    "doctor",
)


def _start_logging(_context: click.Context, _option: click.Parameter, is_wanted: bool) -> None:
    if is_wanted:
        from grader.cli.verbose import log_to_stderr

        log_to_stderr()


_verbose = click.option(
    "-v",
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_start_logging,
    help="Log each step, and the traceback of any fault of ARCHIE's, on standard error.",
)


class _Commands(click.Group):
    """Imports only the subcommand that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"grader.cli.{cmd_name}").command
        if not any(parameter.name == "verbose" for parameter in command.params):
            _verbose(command)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@_verbose
@click.version_option(__version__, message="archie %(version)s")
def archie() -> None:
    """ARCHIE grades programs against one YAML spec, and reports what it found.

    \b
    Examples:
      archie new lab
      archie grade assignments/lab.yaml submissions/lab
      archie diagnose assignments/lab.yaml submissions/lab/s02

    Exit status 2 is a bad call or spec, and 3 is ARCHIE's own fault.
    """


def run_command() -> int:
    try:
        status: int | None = archie.main(prog_name="archie", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return 2
    except click.Abort:
        return 130
    except Exception as error:
        from grader.cli.output import report_error

        return report_error(error)
    return status or 0
