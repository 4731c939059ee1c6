"""What the subcommands share in talking to a person."""

import os
from pathlib import Path

import click

from grader.model.errors import ArchieError, InputError
from grader.reports.text import for_log, safe
from grader.storage.files import write_atomically
from grader.storage.log import Log

PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)


def say(text: str, *, err: bool = False) -> None:
    click.echo(for_log(safe(text)), err=err)


def save(path: Path, data: bytes, option: str = "--out") -> None:
    """Write the file that an option names. A device or a pipe is written to, never replaced."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
        else:
            write_atomically(path.resolve(), data)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another {option}") from None


def report_error(error: Exception) -> int:
    """Tell of an error without a traceback, and give the exit status."""
    if os.environ.get("ARCHIE_DEBUG"):
        raise error
    Log(__name__).info("the command failed", exc_info=error)
    if isinstance(error, InputError):
        say(str(error), err=True)
        return 2
    if isinstance(error, ArchieError | OSError):
        say(f"archie: {error}", err=True)
    else:
        say(f"archie: my own fault: {type(error).__name__}: {error}", err=True)
        say("  help: please report it, with the traceback that --verbose gives", err=True)
    return 3
