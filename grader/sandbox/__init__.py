"""Where programs run. `docs/security.md` says what each of the three levels promises."""

import os

from grader.model.errors import InputError
from grader.sandbox.base import LEVELS, Cell, Level, Runtime

SERVER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "server.py")


def open_cell(level: Level, runtime: Runtime) -> Cell:
    """Open a cell without waiting for it to be ready, so that other work overlaps its start."""
    from grader.sandbox.spawned import SpawnedCell

    return SpawnedCell(runtime)


def strongest() -> Level:
    """The strongest level that this host allows, and that ARCHIE_SANDBOX does not rule out."""
    _ceiling()
    return "limits"


def shortfall() -> str:
    """Why there is no stronger level, and what to do about it. Empty at the strongest."""
    return "Only the limits level is built so far."


def _ceiling() -> Level:
    chosen = os.environ.get("ARCHIE_SANDBOX", "").strip().lower() or LEVELS[0]
    for level in LEVELS:
        if level == chosen:
            return level
    raise InputError(
        f"ARCHIE_SANDBOX is {chosen!r}, which is not a level\n"
        f"  help: unset it, or set it to one of {', '.join(LEVELS)}"
    )
