"""A program's arguments and files, and its side of a dialogue."""

from __future__ import annotations

import builtins
import io
import os
import sys
from contextlib import suppress

from . import errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, NoReturn

    from .loading import MainFile

_READ_MARK = b"\x05"
_MOST_TRIES_TO_STOP = 20


def run(program: MainFile, step: list[Any]) -> None:
    _, arguments, files, is_dialogue, stops_to_wait = step
    for name, text in files:
        path = os.path.join(errors.folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(text.encode())
    if not is_dialogue:
        program.run_as_main(arguments)
        return
    with _Terminal(stops_to_wait), suppress(_Stopped):
        program.run_as_main(arguments)


def file_text(name: str) -> str:
    """Any ending of a line reads as a newline: `csv` writes a carriage return too."""
    with open(os.path.join(errors.folder, name), encoding="utf-8", errors="replace") as file:
        return file.read()


class _Stopped(BaseException):
    """The program has asked for more than the dialogue holds, as it should."""


class _Keyboard(io.RawIOBase):
    """Gives the step's input a line at a time, and marks in the output where each was read."""

    name = "<stdin>"

    def __init__(self, stops_to_wait: bool) -> None:
        self.lines = iter(sys.stdin.buffer.readlines())
        self.stops_to_wait = stops_to_wait
        self.unread = b""
        self.tries_to_stop = 0

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        if not self.unread:
            self.unread = next(self.lines, b"")
            if self.unread or self.stops_to_wait:
                _mark_read()
        if not self.unread and self.stops_to_wait:
            self._stop()
        given, self.unread = self.unread[: len(buffer)], self.unread[len(buffer) :]
        buffer[: len(given)] = given
        return len(given)

    def _stop(self) -> NoReturn:
        """A bare `except` in a loop would ask again for ever, so its first line raises too."""
        self.tries_to_stop += 1
        if self.tries_to_stop > _MOST_TRIES_TO_STOP:
            os._exit(0)
        frame: FrameType | None = sys._getframe()
        while frame:
            if errors.is_students(frame.f_code.co_filename):
                frame.f_trace = _raise_at_next_line
            frame = frame.f_back
        sys.settrace(lambda *_: None)
        raise _Stopped


def _raise_at_next_line(_frame: FrameType, event: str, _argument: object) -> Any:
    if event == "line":
        raise _Stopped
    return _raise_at_next_line


def _mark_read() -> None:
    for stream in (sys.__stdout__, sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            if stream:
                stream.flush()
    os.write(1, _READ_MARK)


class _Terminal:
    """As where a person types: prompts and errors appear among the output."""

    def __init__(self, stops_to_wait: bool) -> None:
        self.keyboard = io.BufferedReader(_Keyboard(stops_to_wait))
        self.stdin = io.TextIOWrapper(self.keyboard, "utf-8")
        self.usual_streams = sys.stdin, sys.stderr
        self.usual_input = builtins.input
        self.usual_open = builtins.open
        self.usual_trace = sys.gettrace()

    def __enter__(self) -> None:
        sys.stdin, sys.stderr = self.stdin, sys.stdout
        vars(builtins).update(input=self._input, open=self._open)

    def __exit__(self, *_: object) -> None:
        sys.settrace(self.usual_trace)
        sys.stdin, sys.stderr = self.usual_streams
        vars(builtins).update(input=self.usual_input, open=self.usual_open)

    def _input(self, prompt: object = "") -> str:
        sys.stdout.write(str(prompt))
        return self.usual_input()

    def _open(self, file: Any, mode: str = "r", *others: Any, **options: Any) -> Any:
        if file in (0, "/dev/stdin"):
            return self.keyboard if "b" in mode else self.stdin
        return self.usual_open(file, mode, *others, **options)
