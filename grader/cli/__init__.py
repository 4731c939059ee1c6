"""The `archie` command: a thin shell over `grader.api`, with a module for each subcommand."""

import atexit
import gc
import io
import os
import signal
import sys
from contextlib import suppress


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
    from grader.cli.commands import run_command

    status = run_command()
    sys.exit(status)
