"""The built-ins that talk to a person, as they must be where there is none."""

from __future__ import annotations

import builtins
import sys

from .errors import NoDebugger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


def install() -> None:
    # `site` would add all but the first, and workers start without it.
    vars(builtins).update(BUILT_INS)
    sys.breakpointhook = _breakpoint


def adapt_pdb(module: Any) -> None:
    module.set_trace = _set_trace


def _input(prompt: object = "") -> str:
    """As `input`, but its prompt is not output."""
    line = sys.stdin.readline()
    if not line:
        raise EOFError("EOF when reading a line")
    return line.removesuffix("\n")


def _exit(code: object = None) -> NoReturn:
    raise SystemExit(code)


def _help(*topics: object) -> None:
    if topics:
        __import__("pydoc").help(*topics)


def _breakpoint(*_: object, **__: object) -> NoReturn:
    raise NoDebugger("breakpoint()")


def _set_trace(*_: object, **__: object) -> NoReturn:
    raise NoDebugger("set_trace()")


BUILT_INS: dict[str, object] = {"input": _input, "exit": _exit, "quit": _exit, "help": _help}
