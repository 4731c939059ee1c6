"""The `archie` command: a thin shell over `grader.api`, with a module for each subcommand."""

import atexit
import gc
import importlib
import io
import os
import signal
import sys
from contextlib import suppress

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


def _fill_closed_streams() -> None:
    """Or a sandbox's socket would take the number of one, and be mistaken for it."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _prepare_process() -> None:
    # Imports make many objects and no garbage, so looking for it so often only slows the start.
    gc.set_threshold(100_000)
    if os.name == "posix":
        # If it came to us ignored, we would never learn how a child ended.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _fill_closed_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _run_command() -> int:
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


def main() -> None:
    status: int | None = None

    # Exit functions run in reverse order, so this follows all that the command registers.
    @atexit.register
    def leave_at_once() -> None:
        """Python would now take every module apart, which is a twentieth of a student's wait."""
        if status is not None:
            with suppress(OSError, ValueError):  # Python's own way out will tell of it.
                for stream in filter(None, (sys.stdout, sys.stderr)):
                    stream.flush()
                os._exit(status)

    _prepare_process()
    status = _run_command()
    sys.exit(status)
