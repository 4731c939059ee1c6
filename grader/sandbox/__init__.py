"""Where programs run. `docs/security.md` says what each of the three levels promises."""

import os
import signal
import sys
from contextlib import suppress

from grader.model.errors import GraderFault, InputError
from grader.sandbox.base import LEVELS, Level, Runtime, Sandbox

SERVER = os.path.join(os.path.dirname(os.path.realpath(__file__)), "server.py")


def open_sandbox(level: Level, runtime: Runtime) -> Sandbox:
    """Open a sandbox without waiting for it to be ready, so that other work overlaps its start."""
    _restore_sigchld()
    if level == "limits":
        from grader.sandbox.spawned import SpawnedSandbox

        return SpawnedSandbox(runtime)
    from grader.sandbox.host import confinement_for

    confinement = confinement_for(level)
    if isinstance(confinement, str):
        raise GraderFault(f"the {level} sandbox is not available. {confinement}")
    from grader.sandbox.confined import ConfinedSandbox

    return ConfinedSandbox(confinement, runtime)


def _restore_sigchld() -> None:
    """A process that inherits an ignored SIGCHLD is never told how its children ended."""
    if os.name == "posix" and signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
        with suppress(ValueError):  # Only the main thread may change it.
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def strongest() -> Level:
    """The strongest level that this host allows, and that ARCHIE_SANDBOX does not rule out."""
    return next(level for level in LEVELS if not obstacle(level))


def shortfall() -> str:
    """Why there is no stronger level, and what to do: a line for each. Empty at the strongest."""
    blocked: dict[str, list[str]] = {}
    for level in LEVELS[: LEVELS.index(strongest())]:
        blocked.setdefault(obstacle(level), []).append(level)
    return "\n".join(f"No {' or '.join(levels)} sandbox: {why}" for why, levels in blocked.items())


def obstacle(level: Level) -> str:
    """What stands in the way of a level, if anything does."""
    ceiling = _ceiling()
    if LEVELS.index(level) < LEVELS.index(ceiling):
        return f"ARCHIE_SANDBOX is set to {ceiling}. Unset it."
    if level == "limits":
        return ""
    if sys.platform != "linux":
        return "It needs Linux. Grade on Linux, in WSL 2 or in a virtual machine."
    from grader.sandbox.host import confinement_for

    confinement = confinement_for(level)
    return confinement if isinstance(confinement, str) else ""


def exposure(path: "os.PathLike[str]", runtime: Runtime) -> str:
    """The folder through which a confined program could read `path`, if there is one."""
    from grader.sandbox.plan import readable, within

    real = os.path.realpath(path)
    for folder in readable(runtime):
        if within(real, [os.path.realpath(folder)]):
            return folder
    return ""


def _ceiling() -> Level:
    chosen = os.environ.get("ARCHIE_SANDBOX", "").strip().lower() or LEVELS[0]
    for level in LEVELS:
        if level == chosen:
            return level
    raise InputError(
        f"ARCHIE_SANDBOX is {chosen!r}, which is not a level\n"
        f"  help: unset it, or set it to one of {', '.join(LEVELS)}"
    )
