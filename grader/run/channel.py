"""One worker's replies, told apart from what its program prints.

Both arrive on one pipe, so their order is known, and output survives a crash. A reply is a line
that opens with a random marker. A program that digs the marker out can forge only what it could
have returned anyway.
"""

import os

import msgspec
from msgspec.structs import replace

from grader.model.observations import (
    Busy,
    CannotHold,
    Crashed,
    Event,
    Frame,
    Reply,
    Returned,
    Sending,
    TimedOut,
    TooMuchOutput,
)
from grader.model.values import MAX_DEPTH, Node, children
from grader.run.meter import SAMPLE_SECONDS, Budget, Meter
from grader.sandbox.base import Process

MAX_OUTPUT_BYTES = 1_000_000
MAX_REPLY_BYTES = 32_000_000
_SENDING_SECONDS = 20
_LAST_WORDS_BYTES = 2000
_MAX_BUSY_REPLIES = 100_000
_decode = msgspec.json.Decoder(Reply).decode


class Channel:
    def __init__(self, process: Process, budget: Budget) -> None:
        self.process = process
        self.marker = f"\x1e{os.urandom(6).hex()}"
        self.meter = Meter(process, budget)
        self.alive = True
        self.received_bytes = 0
        self._marker = self.marker.encode()
        self._buffer = bytearray()
        self._errors = b""

    def send(self, *requests: bytes) -> None:
        self.process.send(b"".join(request + b"\n" for request in requests if request))

    def hold_to(self, budget: Budget) -> None:
        self.meter = Meter(self.process, budget)

    def stop(self, *, gently: bool = False) -> int:
        self.alive = False
        return self.process.stop(gently=gently)

    def next(self) -> tuple[Reply | Event, bytes]:
        """The next reply and what was printed before it, or else why the worker was stopped."""
        buffer, marker = self._buffer, self._marker
        printed = b""
        trace: tuple[Frame, ...] = ()
        searched = error_bytes = interim = 0
        sending = deep = False
        ending: Event | None = None
        while True:
            start = buffer.find(marker, searched)
            text_bytes = len(buffer) - len(marker) if start < 0 else start
            end = -1 if start < 0 else buffer.find(b"\n", start)
            if len(printed) + text_bytes + error_bytes > MAX_OUTPUT_BYTES:
                ending = TooMuchOutput(MAX_OUTPUT_BYTES)
            elif end >= 0:
                reply = _read(buffer[start + len(marker) : end])
                if start:
                    printed += buffer[:start]
                del buffer[: end + 1]
                self.received_bytes += end
                searched, interim = 0, interim + 1
                if isinstance(reply, Busy) and interim < _MAX_BUSY_REPLIES:
                    trace, deep = reply.trace, reply.deep
                    continue
                if isinstance(reply, Sending) and not sending:
                    sending, ending = True, None
                    self.meter.next_call(_SENDING_SECONDS)
                    continue
                if reply and not isinstance(reply, Busy | Sending):
                    self.meter.next_call()
                    return reply, printed
                ending = Crashed(None)
            elif len(buffer) > MAX_REPLY_BYTES:
                ending = Crashed(None)
            if ending:
                self.stop()
                printed += buffer.partition(marker)[0][:MAX_OUTPUT_BYTES]
                if isinstance(ending, TimedOut):
                    ending = replace(ending, deep=deep)
                return replace(ending, trace=trace), printed
            searched = max(text_bytes, 0)
            # A verdict waits for one more read, in case the call ended before it was measured.
            ending = self.meter.broken_limit()
            received = self.process.receive(0 if ending else SAMPLE_SECONDS)
            if received is None:
                last_words = self._errors.decode(errors="replace")
                ending = ending or Crashed(self.stop(gently=True), last_words)
            else:
                buffer += received[0]
                if received[1]:
                    error_bytes += len(received[1])
                    self._errors = (self._errors + received[1])[-_LAST_WORDS_BYTES:]


def _read(line: bytearray) -> Reply | None:
    """None for garbage, which includes a value nested deeper than the judge will follow."""
    try:
        reply: Reply = _decode(line)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None
    if len(line) > 2 * MAX_DEPTH and isinstance(reply, Returned | CannotHold):
        level = [reply.value]
        for _ in range(MAX_DEPTH + 1):
            level = [part for value in level for part in children(value) if isinstance(part, Node)]
            if not level:
                return reply
        return None
    return reply
