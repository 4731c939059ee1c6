"""A report at standard output, as well as the terminal, file or pipe there can show it."""

import os
import sys

import click

from grader.model.results import Diagnosis
from grader.reports.difference import LEGEND
from grader.reports.states import LABELS
from grader.reports.terminal import terminal_report
from grader.reports.text import inert

_PLAIN_SIGNS = {"✗": "x", "✓": "+", "○": "o", "◐": "~"}
_PLAIN_SPACES = str.maketrans({"→": "»", "↵": "¶"})
# From Windows's headers.
_STD_OUTPUT_HANDLE = -11
_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4


def print_report(
    diagnosis: Diagnosis, *, hints: bool = False, traces: bool = False, for_github: bool = False
) -> None:
    [view] = diagnosis.submissions
    colour = _has_colour()
    text = terminal_report(diagnosis.mission, view, colour=colour, hints=hints, traces=traces)
    report = _legible(text)
    click.echo(inert(report) if for_github else report, nl=False, color=colour)


def _has_colour() -> bool:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return _enable_escapes()


def _enable_escapes() -> bool:
    """Windows's classic console prints escapes as they are, until it is asked not to."""
    if sys.platform == "win32":
        import ctypes
        from ctypes import wintypes

        kernel = ctypes.WinDLL("kernel32")
        kernel.GetStdHandle.restype = wintypes.HANDLE
        console, mode = wintypes.HANDLE(kernel.GetStdHandle(_STD_OUTPUT_HANDLE)), wintypes.DWORD()
        if not kernel.GetConsoleMode(console, ctypes.byref(mode)):
            return False
        wanted = mode.value | _ENABLE_VIRTUAL_TERMINAL_PROCESSING
        return bool(kernel.SetConsoleMode(console, wanted))
    return True


def _legible(report: str) -> str:
    """A report with plainer signs, where its own cannot be shown.

    A student's own "○" is left to be escaped, or a wrong answer could look like the right one.
    """
    if _shows_signs():
        return report
    for sign, word in LABELS:
        report = report.replace(f"{sign} {word}", f"{_PLAIN_SIGNS.get(sign, sign)} {word}")
    return report.translate(_PLAIN_SPACES) if LEGEND in report else report


def _shows_signs() -> bool:
    if not (sys.stdout.encoding or "utf-8").lower().startswith("utf"):
        return False
    # The classic console's fonts lack them. Windows Terminal and editors announce themselves.
    is_modern = "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
    return os.name != "nt" or is_modern or not sys.stdout.isatty()
