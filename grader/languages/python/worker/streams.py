"""The program's standard input and output.

A program may keep a stream, as `from sys import stdout` and `input = sys.stdin.readline` do. So
there is only ever one object for each, and it is made as new in place.
"""

from __future__ import annotations

import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# A program that reads all its input meets the end a few times. One that meets it so often is stuck.
_READS_OF_A_STUCK_PROGRAM = 100


class _InputFile(io.FileIO):
    """Counts the reads that found nothing."""

    empty_reads = 0
    on_stuck: Callable[[], None]

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer)
        if not size:
            self.empty_reads += 1
            if self.empty_reads == _READS_OF_A_STUCK_PROGRAM:
                self.on_stuck()
        return size or 0


class Streams:
    """They only name descriptors, so each fork of a warm server can use its copy."""

    def __init__(self) -> None:
        self._raw_input = _InputFile(0, closefd=False)
        self._input_buffer = io.BufferedReader(self._raw_input)
        self._stdin = io.TextIOWrapper(self._input_buffer, "utf-8")
        self._raw_output = io.FileIO(1, "w", closefd=False)
        self._output_buffer = io.BufferedWriter(self._raw_output)
        self._stdout = io.TextIOWrapper(self._output_buffer, "utf-8", "backslashreplace", "\n")
        self._has_input = False
        # A program's own wrapper would close our buffer when it was collected.
        self._replaced: list[object] = []
        sys.stdin = sys.__stdin__ = self._stdin  # type: ignore[misc]
        sys.stdout = sys.__stdout__ = self._stdout  # type: ignore[misc]

    def connect(self, channel: int, on_stuck: Callable[[], None]) -> None:
        self._channel = channel
        self._raw_input.on_stuck = on_stuck

    def take_input(self, input_path: str) -> None:
        self._input_path = input_path
        self._nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(self._nothing, 0)

    @property
    def is_stuck_on_input(self) -> bool:
        return self._raw_input.empty_reads >= _READS_OF_A_STUCK_PROGRAM

    def forget_empty_reads(self) -> None:
        self._raw_input.empty_reads = 0

    def flush(self) -> None:
        try:
            if sys.stdout is not self._stdout and isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.flush()
            self._stdout.flush()
        except (OSError, ValueError):
            if not self._flush_replacement():
                self.reset_output()

    def _flush_replacement(self) -> bool:
        """After `sys.stdout = Wrapper(sys.stdout.detach())`, ours is dead and all is well."""
        if sys.stdout is self._stdout:
            return False
        try:
            sys.stdout.flush()
        except (OSError, ValueError, AttributeError):
            return False
        return True

    def restore(self) -> None:
        """Undo whatever an earlier load did to them. Most do nothing, and renewing is dear."""
        os.dup2(self._channel, 1)
        if sys.stdout is not self._stdout:
            self.reset_output()
        self.give_input("")

    def reset_output(self) -> None:
        os.dup2(self._channel, 1)
        if sys.stdout is not self._stdout:
            self._replaced.append(sys.stdout)
        io.FileIO.__init__(self._raw_output, 1, "w", closefd=False)
        io.BufferedWriter.__init__(self._output_buffer, self._raw_output)
        io.TextIOWrapper.__init__(
            self._stdout, self._output_buffer, "utf-8", "backslashreplace", "\n"
        )
        sys.stdout = sys.__stdout__ = self._stdout  # type: ignore[misc]

    def give_input(self, text: str) -> None:
        """A real file, since programs also read `open(0)` and `sys.stdin.buffer`."""
        self._raw_input.empty_reads = 0
        is_intact = sys.stdin is self._stdin and not self._raw_input.closed
        if is_intact and not (text or self._has_input):
            return
        self._has_input = bool(text)
        if text:
            self._open_as_input(text)
        else:
            os.dup2(self._nothing, 0)
        if sys.stdin is not self._stdin:
            self._replaced.append(sys.stdin)
        io.FileIO.__init__(self._raw_input, 0, closefd=False)
        io.BufferedReader.__init__(self._input_buffer, self._raw_input)
        io.TextIOWrapper.__init__(self._stdin, self._input_buffer, "utf-8")
        sys.stdin = sys.__stdin__ = self._stdin  # type: ignore[misc]

    def _open_as_input(self, text: str) -> None:
        # The program may have closed descriptor 0, and the file must not be given that number.
        os.dup2(self._nothing, 0)
        with open(self._input_path, "wb") as file:
            file.write(text.encode())
        descriptor = os.open(self._input_path, os.O_RDONLY)
        os.dup2(descriptor, 0)
        os.close(descriptor)
        if os.name == "posix":
            os.unlink(self._input_path)  # Or a program that lists its folder would find it.
