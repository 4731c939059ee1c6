"""Exceptions as replies, with the lines of the student's own files."""

from __future__ import annotations

import errno
import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_FRAMES = 8
_MESSAGE_CHARACTERS = 2000
_BY_ERRNO = {
    errno.ENOSPC: "disk",
    errno.EFBIG: "disk",
    errno.EMFILE: "files",
    errno.EAGAIN: "processes",
    errno.ENETUNREACH: "network",
    errno.EROFS: "file",
    errno.EACCES: "file",
    errno.EXDEV: "file",
    errno.ESRCH: "process",
    errno.EPERM: "other",
    errno.ENOSYS: "other",
}
_CAUSES: dict[type, str] = {
    NotImplementedError: "unwritten",
    NameError: "undefined",
    ImportError: "undefined",
    EOFError: "input",
    SystemExit: "exit",
    RecursionError: "recursion",
}

folder = ""
# Given up when memory runs out, so that there is room to say where.
_reserve = [bytes(1 << 16)]


class Missing(BaseException):
    """A name that a step needs, and the names that there are."""


def enter_folder() -> str:
    global folder
    folder = os.getcwd()
    return folder


def is_students(path: str) -> bool:
    return bool(folder) and (path.startswith(folder) or not (os.path.isabs(path) or "<" in path))


def _frames(places: list[tuple[FrameType, int]]) -> list[list[Any]]:
    own = [(frame.f_code, line) for frame, line in places if is_students(frame.f_code.co_filename)]
    return [
        [code.co_filename.removeprefix(folder + os.sep), line or 0, code.co_name]
        for code, line in own[-_FRAMES:]
    ]


def stack_of(frame: FrameType | None) -> list[list[Any]]:
    places: list[tuple[FrameType, int]] = []
    while frame and len(places) < 50:
        places.append((frame, frame.f_lineno))
        frame = frame.f_back
    return _frames(places[::-1])


def _message(error: BaseException) -> str:
    try:
        message = str(error)[:_MESSAGE_CHARACTERS].replace(folder + os.sep, "")
    except BaseException:
        return ""
    return message.encode(errors="backslashreplace").decode()


def does_not_load(error: BaseException, file: str) -> list[Any]:
    if not isinstance(error, SyntaxError):
        return ["doesnotload", type(error).__name__, _message(error) or "too deeply nested"]
    file = (error.filename or file).removeprefix(folder + os.sep)
    trace = [[file, error.lineno or 1]]
    return ["doesnotload", type(error).__name__, str(error.msg), trace, error.offset or 0]


def reply_for(error: BaseException) -> str:
    if isinstance(error, Missing):
        return json.dumps(["missing", error.args[0], error.args[1][:500]])
    if isinstance(error, MemoryError):
        _reserve.clear()
    places = []
    traceback = error.__traceback__
    while traceback:
        places.append((traceback.tb_frame, traceback.tb_lineno))
        traceback = traceback.tb_next
    trace = _frames(places)
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return json.dumps(["outofmemory", trace])
    if refusal := _refusal(error, places[-1][0].f_code.co_filename):
        return json.dumps(["blocked", *refusal, trace])
    if isinstance(error, SyntaxError) and is_students(error.filename or "<"):
        trace += does_not_load(error, "")[3]
    kinds = type(error).__mro__
    cause = next((_CAUSES[kind] for kind in kinds if kind in _CAUSES), "")
    if isinstance(error, TypeError) and not trace:
        cause = "arity"
    ancestors = [kind.__name__ for kind in kinds[:-1]]
    ancestors += ["IOError", "EnvironmentError"] * isinstance(error, OSError)  # Its other names.
    outside = _outside(error)
    return json.dumps(["raised", ancestors[0], _message(error), trace, ancestors, cause, outside])


def _outside(error: BaseException) -> str:
    """A path that was not found, perhaps only because the sandbox hides it."""
    if not isinstance(error, FileNotFoundError):
        return ""
    own = folder + os.sep, os.path.join(os.path.dirname(folder), "tmp", "")
    for path in (error.filename, error.filename2):
        if isinstance(path, str) and not (os.path.realpath(path) + os.sep).startswith(own):
            return ascii(path)[1:-1]
    return ""


def _refusal(error: BaseException, innermost_file: str) -> tuple[str, str] | None:
    if isinstance(error, RuntimeError) and _message(error) == "can't start new thread":
        return "processes", ""
    if type(error).__name__ == "URLError" and isinstance(error.__context__, OSError):
        error = error.__context__
    if type(error).__name__ == "gaierror":
        return "network", ""
    if not isinstance(error, OSError) or error.errno not in _BY_ERRNO:
        return None
    if os.path.basename(innermost_file) == "socket.py" and error.errno != errno.EMFILE:
        return "network", ""
    path = error.filename if isinstance(error.filename, str) else ""
    action = _BY_ERRNO[error.errno]
    shown = ascii(path.removeprefix(folder + os.sep))[1:-1]
    return "file" if path and action == "other" else action, shown
