"""Answering the runner's requests, and keeping the program's input and output apart from them."""

from __future__ import annotations

import _thread
import builtins
import io
import json
import os
import sys
import time

from . import errors, loading, parallel, steps
from .encoding import Encoder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, NoReturn

_TICK_SECONDS = 0.1
_RECURSION_LIMIT = 1020  # Python's usual 1000, and room for our own frames.
_runtime_bytes = 0


def prepare(arguments: list[str]) -> None:
    """All that comes before the program, and so is not charged to it."""
    global _runtime_bytes
    loading.install([name for name in arguments[0].split(",") if name], arguments[1:])
    vars(builtins).update(input=_input, exit=_exit, quit=_exit, help=lambda *_: None)
    parallel.count_fewer_cores()
    # These only name descriptors, so each fork can use them on its own.
    sys.stdout = sys.__stdout__ = _new_stdout()  # type: ignore[misc]
    sys.stdin = sys.__stdin__ = _new_stdin()  # type: ignore[misc]
    # Every thread's stack counts against the limit on address space.
    _thread.stack_size(2 << 20)
    try:
        with open("/proc/self/statm", "rb") as sizes:
            _runtime_bytes = int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        __import__("resource")
    except (OSError, ImportError, AttributeError):  # Wine has a /proc, but no sysconf.
        pass  # The runner also watches memory from outside.


def _new_stdout() -> io.TextIOWrapper:
    raw = io.BufferedWriter(io.FileIO(1, "w", closefd=False))
    return io.TextIOWrapper(raw, "utf-8", "backslashreplace", newline="\n")


def _new_stdin() -> io.TextIOWrapper:
    return open(0, encoding="utf-8", closefd=False)


def _input(prompt: object = "") -> str:
    """As `input`, but its prompt is not output."""
    line = sys.stdin.readline()
    if not line:
        raise EOFError("EOF when reading a line")
    return line.removesuffix("\n")


def _exit(code: object = None) -> NoReturn:
    raise SystemExit(code)


def _limit_memory(memory_bytes: int) -> None:
    try:
        import resource

        if _runtime_bytes:
            resource.setrlimit(resource.RLIMIT_AS, (_runtime_bytes + memory_bytes,) * 2)
    except (ImportError, ValueError, OSError):
        pass


class _Integers(dict[str, int]):
    """Equal literals are one object in pasted source, so a misused `is` must find them so here."""

    def __missing__(self, digits: str) -> int:
        return self.setdefault(digits, int(digits))


_integers = _Integers()
_scan: Any = json.JSONDecoder(parse_int=_integers.__getitem__).scan_once  # type: ignore[attr-defined]


def _read(line: bytes) -> Any:
    _integers.clear()
    return _scan(line.decode(), 0)[0]


def main() -> None:
    # The requests and replies move to descriptors that the program has no reason to touch.
    requests = io.BufferedReader(io.FileIO(os.dup(0)))
    worker = Worker(_read(requests.readline()))
    for line in requests:
        request = _read(line)
        if request["do"] == "load":
            worker.load(request)
        else:
            worker.run(request["cases"])
    os._exit(0)


class Worker:
    def __init__(self, hello: dict[str, Any]) -> None:
        self.marker: str = hello["marker"]
        self.pid = os.getpid()
        self.channel = os.dup(1)
        self.nothing = os.open(os.devnull, os.O_RDONLY)
        self.encoder = Encoder(hello["records"], lambda: self.reply('["sending"]'))
        self.program: loading.Program | None = None
        self.running = False
        self.replying = _thread.RLock()
        self.stdout, self.stdin, self.has_input = sys.stdout, sys.stdin, False
        os.dup2(self.nothing, 0)
        sys.path.insert(0, errors.enter_folder())
        self.start_ticking()
        _limit_memory(hello["memory_bytes"])
        self.reply('["ready"]')

    def restore_streams(self) -> None:
        """Undo whatever an earlier load did to them. Most do nothing, and new ones are dear."""
        os.dup2(self.channel, 1)
        try:
            intact = sys.stdout is self.stdout and not (self.stdout.closed or self.stdin.closed)
        except ValueError:
            intact = False
        if not intact or self.has_input or sys.stdin is not self.stdin:
            self.reset_streams()

    def reset_streams(self) -> None:
        os.dup2(self.channel, 1)
        self.stdout = _new_stdout()
        sys.stdout = sys.__stdout__ = self.stdout  # type: ignore[misc]
        self.give_input("")

    def give_input(self, text: str) -> None:
        """A real file, since programs also read `open(0)` and `sys.stdin.buffer`."""
        self.has_input = bool(text)
        source = self.nothing
        if text:
            path = os.path.join(errors.folder, ".stdin")
            with open(path, "wb") as file:
                file.write(text.encode())
            source = os.open(path, os.O_RDONLY)
        os.dup2(source, 0)
        if text:
            os.close(source)
        self.stdin = _new_stdin()
        sys.stdin = sys.__stdin__ = self.stdin  # type: ignore[misc]

    def start_ticking(self) -> None:
        """Say now and then where a slow call is. Only the runner can stop it."""
        signals: Any = sys.modules.get("_signal")
        if hasattr(signals, "setitimer"):
            signals.signal(signals.SIGALRM, lambda _, frame: self.tick(frame))
            # Under Landlock, a tick could otherwise fail a fork that is waiting for its permit.
            signals.siginterrupt(signals.SIGALRM, False)
            signals.setitimer(signals.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)
            return

        def watch(thread: int) -> None:
            while True:
                time.sleep(_TICK_SECONDS)
                self.tick(sys._current_frames().get(thread))

        _thread.start_new_thread(watch, (_thread.get_ident(),))

    def tick(self, frame: FrameType | None) -> None:
        try:
            with self.replying:
                if self.running and (trace := errors.stack_of(frame)):
                    self.reply(json.dumps(["busy", trace]))
        except (RuntimeError, MemoryError):
            pass  # The program is in the middle of a print, or at its own limits.

    def reply(self, text: str) -> None:
        with self.replying:
            running, self.running = self.running, False
            try:
                self.write(text)
            finally:
                self.running = running

    def write(self, text: str) -> None:
        if os.getpid() != self.pid:
            os._exit(0)  # A child that the program forked has come back through its call.
        try:
            if sys.stdout is not self.stdout and isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.flush()
            self.stdout.flush()
        except (OSError, ValueError):
            self.reset_streams()
        data = f"{self.marker}{text}\n".encode()
        sent = os.write(self.channel, data)
        while sent < len(data):
            sent += os.write(self.channel, memoryview(data)[sent:])

    def load(self, request: dict[str, Any]) -> None:
        self.restore_streams()
        sys.setrecursionlimit(_RECURSION_LIMIT)
        try:
            if self.program is None or self.program.file != request["file"]:
                self.program = loading.Program(request["file"])
                loading.uncover_own_modules(request["file"])
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            self.reply(json.dumps(errors.does_not_load(error, request["file"])))
            return
        if not request["only_compile"]:
            self.running = True
            self.program.load(request["skip"], request["only_definitions"], self.reply)
            self.running = False
        self.reply('["loaded"]')

    def run(self, cases: list[list[list[Any]]]) -> None:
        assert self.program
        for case in cases:
            loading.seed()
            scope = steps.Scope(self.program)
            for expression, binds, observed, stdin in case:
                if expression[0] == "program":
                    self.reset_streams()
                if stdin or self.has_input or sys.stdin is not self.stdin:
                    self.give_input(stdin)
                self.running = True
                try:
                    value = scope.evaluate(expression)
                    if binds:
                        scope.variables[binds] = value
                    text = self.encoder.reply(value) if observed else '["returned"]'
                except BaseException as error:
                    self.running = False
                    text = errors.reply_for(error)
                self.running = False
                self.reply(text)
                value = None
