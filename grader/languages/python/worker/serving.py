"""Answering the runner's requests, which `docs/languages.md` describes."""

from __future__ import annotations

import _thread
import io
import json
import os
import sys
from marshal import loads
from os import getpid, write  # A suite may patch these, and a program must not.

from . import errors, importing, interactive, limits, loading, parallel, steps, tracing
from .encoding import Encoder
from .streams import Streams
from .ticking import Ticker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_streams: Streams
_ticker: Ticker


def prepare(arguments: list[str]) -> None:
    """All that comes before the program, and so is not charged to it."""
    global _streams, _ticker
    limits.install()
    _streams, _ticker = Streams(), Ticker()
    importing.install([name for name in arguments[0].split(",") if name], arguments[1:])
    interactive.install()
    parallel.count_fewer_cores()
    limits.measure_runtime()


class _Integers(dict[str, int]):
    """Equal literals are one object in pasted source, so a misused `is` must find them so here."""

    def __missing__(self, digits: str) -> int:
        return self.setdefault(digits, int(digits))


_integers = _Integers()
_scan: Any = json.JSONDecoder(parse_int=_integers.__getitem__).scan_once  # type: ignore[attr-defined]


def _read(line: bytes) -> Any:
    _integers.clear()
    return _scan(line.decode(), 0)[0]


def forget_empty_reads() -> None:
    _streams.forget_empty_reads()


def main(kind: type[Responder] | None = None) -> None:
    # The requests and replies move to descriptors that the program has no reason to touch.
    requests = io.BufferedReader(io.FileIO(os.dup(0)))
    responder = greet(requests.readline(), kind)
    try:
        for line in requests:
            responder.answer(line)
    except MemoryError:  # There was no room to read a request, or to make its arguments.
        responder.reply('["outofmemory"]')
    os._exit(0)


def greet(line: bytes, kind: type[Responder] | None = None) -> Responder:
    """With `Responder.answer`, this is all that a host needs where nothing may wait for input."""
    hello = _read(line)
    responder = (kind or Responder)(hello)
    folder = errors.enter_folder()
    sys.path.insert(0, folder)
    _streams.take_input(f"{folder}{os.sep}.stdin")
    _ticker.start(responder.say_where)
    limits.limit_memory(hello["memory_bytes"])
    responder.reply('["ready"]')
    return responder


class Responder:
    def __init__(self, hello: dict[str, Any]) -> None:
        self.marker: str = hello["marker"]
        self.pid = getpid()
        self.channel = os.dup(1)
        self.encoder = Encoder(hello["records"], lambda: self.reply('["sending"]'))
        self.main_file: loading.MainFile | None = None
        self.is_running = False
        self.has_run_cases = False
        self.held: bytearray | None = None
        self.replying = _thread.RLock()
        _streams.connect(self.channel, lambda: self.say_where(sys._getframe()))

    def answer(self, line: bytes) -> None:
        request = _read(line)
        if request["do"] == "load":
            self.load(request)
        elif request["do"] == "call":
            self.run_calls(loads(bytes.fromhex(request["cases"])))
        elif request["do"] == "trace":
            tracing.answer(request, lambda: self.run(request["cases"]), self.reply)
        elif request["do"] == "hold":
            self.held = bytearray()
        elif request["do"] == "release":
            self.release()
        else:
            self.run(request["cases"])

    def say_where(self, frame: FrameType | None) -> None:
        try:
            with self.replying:
                if self.is_running and (trace := errors.stack_of(frame)):
                    self.reply(json.dumps(["busy", trace, False, _streams.is_stuck_on_input]))
        except (RuntimeError, MemoryError):
            pass  # The program is in the middle of a print, or at its own limits.

    def reply(self, text: str) -> None:
        data = f"{self.marker}{text}\n".encode()
        if self.held is None:
            self.send(data)
        else:
            self.held += data

    def release(self) -> None:
        self.reply('["released"]')
        held, self.held = self.held, None
        assert held
        self.send(held)

    def send(self, data: bytes | bytearray) -> None:
        with self.replying:
            was_running, self.is_running = self.is_running, False
            try:
                if getpid() != self.pid:
                    os._exit(0)  # A child that the program forked has come back through its call.
                _streams.flush()
                sent = write(self.channel, data)
                while sent < len(data):
                    sent += write(self.channel, memoryview(data)[sent:])
            finally:
                self.is_running = was_running

    def load(self, request: dict[str, Any]) -> None:
        if self.has_run_cases and limits.has_grown():
            # What is left would count against this load. The runner will ask a new worker.
            os._exit(0)
        _streams.restore()
        limits.set_recursion_limit(limits.USUAL_RECURSION_LIMIT)
        try:
            if self.main_file is None or self.main_file.name != request["file"]:
                self.main_file = loading.MainFile(request["file"])
            self.main_file.compile(as_a_whole=request["only_compile"])
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            self.reply(json.dumps(errors.does_not_load(error, request["file"])))
            return
        self.main_file.unload()
        if not request["only_compile"]:
            self.is_running = True
            self.main_file.load(request["skip"], request["only_definitions"], self.reply_in_load)
            self.is_running = False
        self.reply('["loaded"]')

    def reply_in_load(self, text: str) -> None:
        _streams.forget_empty_reads()
        # Held replies are of no use after an accident, so they need not say where one would be.
        if self.held is None or not text.startswith('["entering"'):
            self.reply(text)

    def run(self, cases: list[list[list[Any]]]) -> None:
        assert self.main_file
        self.has_run_cases = True
        for case in cases:
            importing.seed()
            scope = steps.Scope(self.main_file)
            for expression, binds, observed, stdin in case:
                if expression[0] == "program":
                    _streams.reset_output()
                _streams.give_input(stdin)
                self.reply(self.outcome(scope, expression, binds, observed))

    def run_calls(self, cases: list[list[tuple[Any, ...]]]) -> None:
        """As `run`, for the cases of `requests.py` in the folder above."""
        assert self.main_file
        self.has_run_cases = True
        scope = steps.PlainCallScope(self.main_file)
        cases.reverse()
        while cases:
            importing.seed()
            # Each is taken out, so that what the program adds to its arguments is freed.
            for step in cases.pop():
                _streams.give_input("")
                self.reply(self.outcome(scope, step, step[3], step[4]))
            scope.variables.clear()

    def outcome(self, scope: steps.Scope, tree: Any, binds: str, observed: bool) -> str:
        self.is_running = True
        try:
            value = scope.evaluate(tree)
            if binds:
                scope.variables[binds] = value
            return self.encoder.reply(value) if observed else '["returned"]'
        except BaseException as error:
            self.is_running = False
            return errors.reply_for(error)
        finally:
            self.is_running = False
