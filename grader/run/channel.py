"""One worker's replies, told apart from what its program prints.

Both arrive on one pipe, so their order is known, and output survives a crash. A reply is a line
that opens with a random marker. A program that digs the marker out can forge only what it could
have returned anyway.
"""

import os
from collections import deque
from itertools import islice

import msgspec
from msgspec.structs import replace

from grader.model.observations import (
    Busy,
    CannotHold,
    Crashed,
    Event,
    Reply,
    Returned,
    Sending,
    TimedOut,
    TooMuchOutput,
)
from grader.model.values import MAX_DEPTH, Bytes, Huge, Node, Value, children
from grader.run.cancelling import raise_if_cancelled
from grader.run.expected import MARKER_BYTES, ExpectedReplies
from grader.run.holding import held_replies
from grader.run.meter import SAMPLE_SECONDS, Budget, Meter
from grader.sandbox.base import Process

MAX_OUTPUT_BYTES = 1_000_000
MAX_REPLY_BYTES = 32_000_000
# What writing out a value may fairly take, several times over.
_SENDING_SECONDS_PER_PART = 20e-6
_SENDING_SECONDS_PER_CHARACTER = 0.1e-6
_LAST_WORDS_BYTES = 2000
_MAX_BUSY_REPLIES = 100_000
_decode = msgspec.json.Decoder(Reply).decode


class _Call:
    """What has arrived of one call, short of its reply."""

    def __init__(self) -> None:
        self.printed = b""
        self.error_bytes = 0
        self.interim_replies = 0
        self.last_seen = Busy(())


class Channel:
    def __init__(self, process: Process, budget: Budget) -> None:
        self.process = process
        self.marker = f"\x1e{os.urandom(MARKER_BYTES // 2).hex()}"
        self.meter = Meter(process, budget)
        self.alive = True
        self.received_bytes = 0
        self.ended_in: int | None = None
        """The position of the form between a suite's tests that cost the worker, if one did."""
        self._marker = self.marker.encode()
        self._buffer = bytearray()
        self._text_bytes = 0
        """How much of the buffer is known to be printed text."""
        self._errors = b""
        self.answered: deque[bytes] = deque()
        """The requests that are yet to be made, and whose held replies are in the buffer."""

    def send(self, *requests: bytes) -> None:
        if self.has_answered(*requests):
            for _ in requests:
                self.answered.popleft()
        else:
            self._forget_answers()
            self.process.send(b"\n".join([*requests, b""]))

    def has_answered(self, *requests: bytes) -> bool:
        return tuple(islice(self.answered, len(requests))) == requests

    def ask_ahead(self, requests: list[bytes]) -> bool:
        """Have their replies held, ready for when they are sent. If that fails, stop the worker."""
        self._forget_answers()
        replies = held_replies(self.process, self._marker, requests)
        if replies is None:
            self.stop()
            return False
        self._buffer += replies
        self.answered += requests
        return True

    def _forget_answers(self) -> None:
        if self.answered:
            self.answered.clear()
            self._buffer.clear()

    def hold_to(self, budget: Budget) -> None:
        self.meter = Meter(self.process, budget)

    def stop(self, *, gently: bool = False) -> int:
        self.alive = False
        return self.process.stop(gently=gently)

    def skip(self, expected: ExpectedReplies, first: int) -> int:
        """Pass over the cases from `first` on whose expected replies are here. Give their count."""
        cases, size_bytes = expected.match(self._buffer, self._marker, first)
        if cases:
            del self._buffer[:size_bytes]
            self._text_bytes = 0
            self.meter.next_call()
        return cases

    def next(self) -> tuple[Reply | Event, bytes]:
        """The next reply and what was printed before it, or else why the worker was stopped."""
        call = _Call()
        ending: Event | None = None
        while True:
            line_end = self._find_reply()
            if len(call.printed) + self._text_bytes + call.error_bytes > MAX_OUTPUT_BYTES:
                return self._end(call, TooMuchOutput(MAX_OUTPUT_BYTES))
            if line_end is not None:
                reply = self._take_reply(call, line_end)
                if not self._is_interim(call, reply):
                    return self._finish(call, reply)
            elif len(self._buffer) > MAX_REPLY_BYTES:
                return self._end(call, Crashed(None))
            elif ending:
                return self._end(call, ending)
            else:
                ending = self._receive(call)

    def _find_reply(self) -> int | None:
        """Where the first whole reply in the buffer ends, if there is one."""
        start = self._buffer.find(self._marker, self._text_bytes)
        if start < 0:
            # The last few bytes may be the beginning of a marker.
            self._text_bytes = max(len(self._buffer) - len(self._marker), 0)
            return None
        self._text_bytes = start
        end = self._buffer.find(b"\n", start)
        return end if end >= 0 else None

    def _take_reply(self, call: _Call, line_end: int) -> Reply | None:
        reply = _read(self._buffer[self._text_bytes + len(self._marker) : line_end])
        if self._text_bytes:
            call.printed += self._buffer[: self._text_bytes]
        del self._buffer[: line_end + 1]
        self._text_bytes = 0
        self.received_bytes += line_end
        return reply

    def _is_interim(self, call: _Call, reply: Reply | None) -> bool:
        """Take note of a reply that does not end its call."""
        call.interim_replies += 1
        if isinstance(reply, Busy) and call.interim_replies < _MAX_BUSY_REPLIES:
            call.last_seen = reply
            return True
        if isinstance(reply, Sending) and self.meter.sending_seconds is None:
            self.meter.begin_sending()
            return True
        return False

    def _receive(self, call: _Call) -> Event | None:
        """Read once more. A broken limit counts only if that does not end the call after all."""
        raise_if_cancelled()
        broken_limit = self.meter.broken_limit()
        received = self.process.receive(0 if broken_limit else SAMPLE_SECONDS)
        if received is None:
            last_words = self._errors.decode(errors="replace")
            return broken_limit or Crashed(self.stop(gently=True), last_words)
        output, errors = received
        self._buffer += output
        if errors:
            self._errors = (self._errors + errors)[-_LAST_WORDS_BYTES:]
            # Once a reply is here, they may be a later call's.
            if self._find_reply() is None:
                call.error_bytes += len(errors)
        return broken_limit

    def _finish(self, call: _Call, reply: Reply | None) -> tuple[Reply | Event, bytes]:
        if reply is None or isinstance(reply, Busy | Sending):
            return self._end(call, Crashed(None))
        if self.meter.sending_seconds:
            value = reply.value if isinstance(reply, Returned) else None
            fair_seconds = _fair_sending_seconds(value, self.meter.sending_seconds)
            if timed_out := self.meter.end_sending(fair_seconds):
                return self._end(call, timed_out)
        self.meter.next_call()
        return reply, call.printed

    def _end(self, call: _Call, ending: Event) -> tuple[Event, bytes]:
        self.stop()
        self.ended_in = call.last_seen.position
        last_text = self._buffer.partition(self._marker)[0][:MAX_OUTPUT_BYTES]
        if isinstance(ending, TimedOut):
            ending = replace(ending, deep=call.last_seen.deep)
        if isinstance(ending, TimedOut | TooMuchOutput):
            ending = replace(ending, wants_input=call.last_seen.wants_input)
        return replace(ending, trace=call.last_seen.trace), call.printed + last_text


def _read(line: bytearray) -> Reply | None:
    """None for garbage, which includes a value nested deeper than the judge will follow."""
    try:
        reply: Reply = _decode(line)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None
    may_be_deep = len(line) > 2 * MAX_DEPTH
    if may_be_deep and isinstance(reply, Returned | CannotHold) and _is_too_deep(reply.value):
        return None
    return reply


def _is_too_deep(value: Value) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [part for each in level for part in children(each) if isinstance(part, Node)]
        if not level:
            return False
    return True


def _fair_sending_seconds(value: Value, taken_seconds: float) -> float:
    """It goes by the value and not by the reply, which a program could pad for nothing.

    A large value is dear to walk, so it is counted only until it accounts for the time taken.
    """
    seconds = _SENDING_SECONDS_PER_PART
    pending = [value]
    while pending and seconds < taken_seconds:
        part = pending.pop()
        if isinstance(part, str):
            seconds += len(part) * _SENDING_SECONDS_PER_CHARACTER
        elif isinstance(part, Huge | Bytes):
            seconds += len(part.hex) * _SENDING_SECONDS_PER_CHARACTER
        pending += children(part)
        seconds += len(children(part)) * _SENDING_SECONDS_PER_PART
    return seconds
