"""Standard output that a suite can read back with `getvalue`, as under `unittest -b`.

It still goes straight to the runner, so that what a test printed survives its crash.
"""

from __future__ import annotations

import io
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _RecordedFile(io.FileIO):
    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self.recorded = bytearray()

    def write(self, data: Any) -> int:
        size = super().write(data)
        self.recorded += data[:size]
        return size


class _RecordedStream(io.TextIOWrapper):
    def __init__(self, descriptor: int) -> None:
        self.file = _RecordedFile(descriptor)
        super().__init__(io.BufferedWriter(self.file), "utf-8", "backslashreplace", "\n")

    def getvalue(self) -> str:
        self.flush()
        return self.file.recorded.decode(errors="replace")


_streams: dict[str, _RecordedStream] = {}


def install() -> None:
    for name, descriptor in (("stdout", 1), ("stderr", 2)):
        _streams[name] = _RecordedStream(descriptor)
        setattr(sys, name, _streams[name])


def begin_test() -> None:
    """A stream that one test closed is there again for the next."""
    try:
        for stream in _streams.values():
            stream.flush()
            stream.file.recorded.clear()
    except ValueError:
        install()
