"""Exceptions as replies, with the lines of the student's own files."""

from __future__ import annotations

import builtins
import errno
import json
import os
import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_FRAMES = 8
_SEARCHED_FRAMES = 50
_MOST_NAMES = 500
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
_WORDS_FOR_NO_DISPLAY = ("display", "init.tcl", "tk.tcl", "video device")
_TYPE_SYNTAX_OF_3_12 = r"\s*(type \w+(\[| *=)|(def|class) \w+\[)"
_F_STRING_ERRORS_BEFORE_3_12 = ("f-string: unmatched", "f-string expression part cannot include")
_REFUSALS_BY_TYPE = r"abstract|^unsupported operand|^unhashable|^'[<>]=?' not supported"
_LIBRARY = os.path.dirname(os.__file__)
_BUILT_IN = dict(vars(builtins))

folder = ""
_window_names: set[str] = set()
# Given up when memory runs out, so that there is room to say where.
_reserve = [bytes(1 << 16)]


class MissingName(BaseException):
    """A name that a step needs, and the names that there are."""


class NoDebugger(BaseException):
    """The call that asked for one."""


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
    while frame and len(places) < _SEARCHED_FRAMES:
        places.append((frame, frame.f_lineno))
        frame = frame.f_back
    return _frames(places[::-1])


def _message(error: BaseException) -> str:
    try:
        message = str(error)[:_MESSAGE_CHARACTERS]
    except BaseException:
        return ""
    message = message.replace(folder + os.sep, "").replace(_LIBRARY + os.sep, "")
    return message.encode(errors="backslashreplace").decode()


def does_not_load(error: BaseException, file: str) -> list[Any]:
    if not isinstance(error, SyntaxError):
        return ["doesnotload", type(error).__name__, _message(error) or "too deeply nested"]
    file = (error.filename or file).removeprefix(folder + os.sep)
    trace = [[file, error.lineno or 1]]
    message = f"{error.msg}{_note_on_version(error)}"
    return ["doesnotload", type(error).__name__, message, trace, error.offset or 0]


def _note_on_version(error: SyntaxError) -> str:
    """A student's own Python may be newer than ours, and accept the line."""
    if sys.version_info < (3, 12):
        is_newer = re.match(_TYPE_SYNTAX_OF_3_12, error.text or "")
        if is_newer or str(error.msg).startswith(_F_STRING_ERRORS_BEFORE_3_12):
            return f" (Python 3.12 may allow this, but I run 3.{sys.version_info.minor})"
    return ""


def is_success(leaving: SystemExit) -> bool:
    return leaving.code is None or (isinstance(leaving.code, int) and leaving.code == 0)


def note_failed_import(error: BaseException, names: list[str]) -> None:
    """Loading goes on, so the use of these names will be the first that a call knows of it."""
    if _needs_a_window(error):
        _window_names.update(names)


def forget_failed_imports() -> None:
    _window_names.clear()


def note_on_letter_case(path: str) -> str:
    """For a path that is not there, where Windows and macOS would have found another."""
    parent, wanted = os.path.split(path)
    try:
        names = sorted(os.listdir(parent or "."))
    except (OSError, ValueError):
        return ""
    for name in names:
        if name != wanted and name.casefold() == wanted.casefold():
            return f"There is {name}: capital letters must match."
    return ""


def reply_for(error: BaseException) -> str:
    if isinstance(error, MissingName):
        return json.dumps(["missing", error.args[0], error.args[1][:_MOST_NAMES]])
    if isinstance(error, MemoryError):
        _reserve.clear()
    places = _places(error)
    trace = _frames(places)
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return json.dumps(["outofmemory", trace])
    if refusal := _refusal(error, places[-1][0].f_code.co_filename):
        return json.dumps(["blocked", *refusal, trace])
    if isinstance(error, SyntaxError) and is_students(error.filename or "<"):
        trace += does_not_load(error, "")[3]
    ancestors, cause = _ancestors(error), _cause(error, is_in_program=bool(trace))
    message = _explained_message(error)
    reply = ["raised", ancestors[0], message, trace, ancestors, cause, _outside(error)]
    return json.dumps([*reply, [], _library_ancestors(error)])


def _places(error: BaseException) -> list[tuple[FrameType, int]]:
    places = []
    traceback = error.__traceback__
    while traceback:
        places.append((traceback.tb_frame, traceback.tb_lineno))
        traceback = traceback.tb_next
    return places


def _ancestors(error: BaseException) -> list[str]:
    names = [_class_name(kind) for kind in type(error).__mro__[:-1]]
    if isinstance(error, OSError):
        names += ["IOError", "EnvironmentError"]  # Its other names.
    return names


def _library_ancestors(error: BaseException) -> list[str]:
    return [
        kind.__name__
        for kind in type(error).__mro__
        if kind.__name__ not in _BUILT_IN
        and str(kind.__module__).partition(".")[0] in sys.stdlib_module_names
    ]


def _class_name(kind: type) -> str:
    """A namesake of a built-in is not that class, so it goes with its module: `lab.ValueError`."""
    name = kind.__name__
    return name if _BUILT_IN.get(name, kind) is kind else f"{kind.__module__}.{name}"


def _cause(error: BaseException, *, is_in_program: bool) -> str:
    # That an abstract class refuses to be called is the program's own doing.
    # So is an operator that its objects refuse.
    if isinstance(error, TypeError) and not is_in_program:
        return "" if re.search(_REFUSALS_BY_TYPE, _message(error)) else "arity"
    return next((_CAUSES[kind] for kind in type(error).__mro__ if kind in _CAUSES), "")


def _explained_message(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        # The runner reads "" and "0" as success, but `exit("")` and `exit("0")` have status 1.
        if is_success(error):
            return "" if error.code is None else "0"
        return "1" if _message(error) in ("", "0") else _message(error)
    if isinstance(error, SyntaxError):
        return _message(error) + _note_on_version(error)
    if isinstance(error, FileNotFoundError) and isinstance(error.filename, str):
        note = "" if _outside(error) else note_on_letter_case(error.filename)
        if note:
            return f"{_message(error)}. {note}"
    return _message(error)


def _needs_a_window(error: BaseException) -> bool:
    if isinstance(error, NameError):
        is_from_import = error.name in _window_names or "*" in _window_names
        return is_from_import and not isinstance(error, UnboundLocalError)
    if isinstance(error, ImportError):
        return error.name in ("tkinter", "_tkinter", "turtle") and "cannot import" not in str(error)
    is_from_toolkit = type(error).__module__ in ("_tkinter", "pygame")
    return is_from_toolkit and any(words in _message(error) for words in _WORDS_FOR_NO_DISPLAY)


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
    if isinstance(error, NoDebugger):
        return "debugger", error.args[0]
    if _needs_a_window(error):
        return "window", ""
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
    if path and action == "other":
        action = "file"
    return action, shown
