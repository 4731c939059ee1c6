"""One file of one program, kept loaded across as many workers as its accidents cost."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.languages.base import Built, Language
from grader.model import observations as said
from grader.model.cases import Program, Steps
from grader.model.errors import GraderFault
from grader.model.interface import Interface
from grader.model.observations import Crashed, DoesNotLoad, Event, Observation
from grader.model.spec import Limits
from grader.run.channel import MAX_REPLY_BYTES, Channel
from grader.run.meter import Budget
from grader.sandbox.base import Cell

Transcript: TypeAlias = list[Observation]
"""How each step of a case ended. It stops short where the worker did."""

BUILD_SECONDS = 60
_SKIPS_BEFORE_ONLY_DEFINITIONS = 2
_MAX_SKIPS = 8
_MAX_WARNINGS = 10
_MAX_LOADING_REPLIES = 100_000
_OUTCOMES = (
    said.Returned, said.Raised, said.Missing, said.CannotHold, said.Blocked, DoesNotLoad,
    said.OutOfMemory, said.TimedOut, said.TooMuchOutput, Crashed,
)  # fmt: skip


class Unloadable(Exception):
    def __init__(self, event: Event) -> None:
        super().__init__(event)
        self.event = event


class Batch(Struct, frozen=True):
    """Cases ready to send, which a whole class can share."""

    cases: tuple[Steps, ...]
    request: bytes
    only_programs: bool
    has_programs: bool


def batch(cases: Iterable[Steps], language: Language, interface: Interface) -> Batch:
    return _packed(tuple(language.adapt(steps, interface) for steps in cases))


def _packed(cases: tuple[Steps, ...]) -> Batch:
    programs = {isinstance(step.expression, Program) for steps in cases for step in steps}
    return Batch(cases, msgspec.json.encode(said.Run(cases)), all(programs), any(programs))


def budget_for(limits: Limits, calls: int = 0) -> Budget:
    return Budget(limits.seconds, limits.objective_seconds(calls), limits.memory_mb << 20)


class Session:
    def __init__(
        self,
        cell: Cell,
        language: Language,
        built: Built | DoesNotLoad,
        file: str,
        interface: Interface,
    ) -> None:
        self.language = language
        self.file = file
        self.interface = interface
        self.warnings: dict[Event, None] = {}
        self.has_loaded = False
        self._cell = cell
        self._built = built
        self._reloads = language.reloads or (isinstance(built, Built) and built.reloads)
        self._channel: Channel | None = None
        self._memory_bytes = 0
        self._loaded: said.Load | None = None
        self._is_used = False
        self._skip: tuple[int, ...] = ()
        self._failure: Event | None = None

    @property
    def alive(self) -> bool:
        return bool(self._channel and self._channel.alive)

    def forget(self) -> None:
        """Have the next case meet a fresh load."""
        if self._is_used:
            self._loaded, self._is_used = None, False
            if not self._reloads:
                self.close()

    def close(self) -> None:
        """End the worker. The next case, if any, gets a new process and an empty folder."""
        if self._channel and self._channel.alive:
            self._channel.stop(gently=True)
        self._channel = None

    def run(self, cases: Batch, budget: Budget) -> Iterator[Transcript]:
        """A transcript for each case, up to one that costs the worker. Raises Unloadable.

        Leaving the iteration early costs the worker too.
        """
        if cases.has_programs and not self._reloads:
            # A run of a program must not meet what the last one left in its process.
            if len(cases.cases) > 1:
                for steps in cases.cases:
                    yield from self.run(_packed((steps,)), budget)
                    if not self.alive:
                        break
                return
            self.forget()
        channel = self.load(budget, only_compile=cases.only_programs, then=cases.request)
        self._is_used = True
        channel.hold_to(budget)
        unread = len(cases.cases)
        try:
            for steps in cases.cases:
                transcript = self._transcript(channel, steps)
                unread -= 1
                yield transcript
                if not channel.alive:
                    return
        finally:
            if unread and channel.alive:
                channel.stop()

    def _transcript(self, channel: Channel, steps: Steps) -> Transcript:
        transcript = []
        before = channel.received_bytes
        for step in steps:
            event, printed = self._next(channel)
            if not isinstance(event, _OUTCOMES):
                event = Crashed(None)
                channel.stop()
            elif channel.received_bytes - before > 2 * MAX_REPLY_BYTES:
                event = said.TooMuchOutput(2 * MAX_REPLY_BYTES)
                channel.stop()
            elif not channel.alive and isinstance(step.expression, Program):
                event = _as_exit(event)
            transcript.append(
                Observation(event, printed.decode(errors="replace") if printed else "")
            )
            if not channel.alive:
                break
        return transcript

    def _next(self, channel: Channel) -> tuple[said.Reply | Event, bytes]:
        event, printed = channel.next()
        if isinstance(event, said.OutOfMemory):
            channel.stop()  # What filled its memory may still be there.
        elif isinstance(event, Crashed):
            event = self.language.explain(event)
        return event, printed

    def load(self, budget: Budget, *, only_compile: bool = False, then: bytes = b"") -> Channel:
        """Load the file unless it is loaded. A top-level form that costs the worker is left out
        of every later load, so that the definitions around it still count.

        The request `then` is sent too, with the load's own if there is one: that spares a wait.
        """
        if budget.memory_bytes != self._memory_bytes:
            self.close()
        while not self._failure:
            if not (self._channel and self._channel.alive):
                self._channel = self._start(budget.memory_bytes)
            if self._loaded and (only_compile or not self._loaded.only_compile):
                self._channel.send(then)
                return self._channel
            if self._is_used and not self._reloads:
                self.close()
                continue
            only_definitions = len(self._skip) >= _SKIPS_BEFORE_ONLY_DEFINITIONS
            request = said.Load(self.file, self._skip, only_definitions, only_compile)
            self._channel.send(msgspec.json.encode(request), then)
            if self._await_load(self._channel, budget):
                self._loaded = request
                return self._channel
            self._channel.stop()
        raise Unloadable(self._failure)

    def _await_load(self, channel: Channel, budget: Budget) -> bool:
        loading = Budget(max(budget.call_seconds, 1), BUILD_SECONDS, budget.memory_bytes)
        channel.hold_to(loading)
        channel.meter.next_call(BUILD_SECONDS)
        entered: said.Entering | None = None
        for _ in range(_MAX_LOADING_REPLIES):
            event, _ = self._next(channel)
            if isinstance(event, said.Loaded):
                self.has_loaded = True
                return True
            if isinstance(event, said.Entering):
                entered = event
                continue
            if not isinstance(event, _OUTCOMES) or isinstance(
                event, said.Returned | said.CannotHold
            ):
                break
            if isinstance(event, DoesNotLoad) or not (entered or channel.alive):
                self._failure = event
                return False
            if entered and not channel.alive:
                event = replace(event, trace=(entered.frame,))
            if len(self.warnings) < _MAX_WARNINGS:
                self.warnings[event] = None
            if entered and not channel.alive:
                self._skip += (entered.position,)
                self._failure = event if len(self._skip) > _MAX_SKIPS else None
                return False
        self._failure = Crashed(None)
        return False

    def _start(self, memory_bytes: int) -> Channel:
        built = self._built
        if isinstance(built, DoesNotLoad):
            raise Unloadable(built)
        self._memory_bytes, self._loaded, self._is_used = memory_bytes, None, False
        records = {
            name: tuple(field.name for field in record.parameters)
            for name, record in self.interface.records.items()
        }
        starting = Budget(BUILD_SECONDS, BUILD_SECONDS, max(memory_bytes, 4 << 30))
        channel = Channel(self._cell.start(built.files, memory_bytes, built.command), starting)
        hello = said.Hello(channel.marker, memory_bytes, records, tuple(self.interface.classes))
        channel.send(msgspec.json.encode(hello))
        event, _ = channel.next()
        if isinstance(event, said.Ready):
            return channel
        channel.stop()
        if built.command:
            # A compiled program has its ways of running before our code does.
            raise Unloadable(event if isinstance(event, Crashed) else Crashed(None))
        last_words = event.errors.strip() if isinstance(event, Crashed) else ""
        raise GraderFault(f"a {self.language.title} worker did not start: {last_words or event}")


def _as_exit(event: Event) -> Event:
    """A program may end its own process, and then its status says how it went."""
    if not isinstance(event, Crashed) or event.status is None or event.status < 0:
        return event
    return said.Raised("", str(event.status), cause="exit") if event.status else said.Returned()
