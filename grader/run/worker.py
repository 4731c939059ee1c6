"""The runner's end of one worker process. It speaks the protocol, and has no policy."""

from collections.abc import Iterator
from typing import TypeAlias

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.model import observations as said
from grader.model.cases import RunProgram, Steps
from grader.model.observations import Crashed, DoesNotLoad, Event, Observation
from grader.model.traces import Recording
from grader.run.batch import Batch
from grader.run.channel import MAX_REPLY_BYTES, Channel
from grader.run.expected import AsExpected
from grader.run.meter import Budget
from grader.run.program import LoadMode, Program
from grader.run.tools import BUILD_SECONDS
from grader.sandbox.base import Process

Transcript: TypeAlias = list[Observation]
"""How each step of a case ended. It stops short where the worker did."""

_STARTING_MEMORY_BYTES = 4 << 30
_MAX_LOADING_REPLIES = 100_000
_MAX_CASE_BYTES = 2 * MAX_REPLY_BYTES
_FAILURES = (
    said.Raised, said.Missing, said.Blocked, DoesNotLoad,
    said.OutOfMemory, said.TimedOut, said.TooMuchOutput, Crashed,
)  # fmt: skip
_ENDINGS = (said.Returned, said.CannotHold, said.Listed, said.Tested, Recording, *_FAILURES)


class LoadAttempt(Struct, frozen=True):
    """`warnings` are the forms that failed while the worker lived on. An `accident` ended the
    load, in the top-level form at `position` if one had been entered."""

    warnings: tuple[Event, ...]
    accident: Event | None = None
    position: int | None = None


class Worker:
    """`mode` is how its program is loaded now, and `history` the cases run since that load.

    It is `used` once any case has run in it, whichever load that met.
    """

    def __init__(self, program: Program, process: Process, memory_bytes: int) -> None:
        self.program = program
        self.memory_bytes = memory_bytes
        self.mode: LoadMode | None = None
        self.history: list[Steps] = []
        self.is_used = False
        starting_bytes = max(memory_bytes, _STARTING_MEMORY_BYTES)
        self._channel = Channel(process, Budget(BUILD_SECONDS, BUILD_SECONDS, starting_bytes))

    @property
    def is_alive(self) -> bool:
        return self._channel.alive

    @property
    def ended_in(self) -> int | None:
        return self._channel.ended_in

    @property
    def is_ahead(self) -> bool:
        """Whether it has gone on to a later load than the one whose cases were last read."""
        return bool(self._channel.answered)

    def stop(self, *, gently: bool = False) -> None:
        if self.is_alive:
            self._channel.stop(gently=gently)

    def greet(self) -> Event | None:
        """Wait until it is ready. If it never is, say what happened instead."""
        interface = self.program.interface
        records = {
            name: tuple(field.name for field in record.parameters)
            for name, record in interface.records.items()
        }
        classes = tuple(interface.classes)
        hello = said.Hello(self._channel.marker, self.memory_bytes, records, classes)
        self._channel.send(msgspec.json.encode(hello))
        reply, _ = self._channel.next()
        if isinstance(reply, said.Ready):
            return None
        self.stop()
        return reply if isinstance(reply, _FAILURES) else Crashed(None)

    def run_ahead(self, batch: Batch, load: said.Load | None) -> bool:
        """Try it with held replies, after a fresh `load` or none. False if that cost the worker."""
        holding = batch.holding
        if not holding or not self.program.may_hold:
            return True
        requests = [batch.request]
        if load:
            line = msgspec.json.encode(load)
            if self._channel.has_answered(line, batch.request):
                return True
            requests = [each for one in (batch.request, *holding.following) for each in (line, one)]
        if holding.is_worth_trying:
            self.program.may_hold = self._channel.ask_ahead(requests)
            holding.note(is_hit=self.program.may_hold)
        return self.is_alive

    def load(self, mode: LoadMode, request: said.Load, then: Batch | None) -> LoadAttempt:
        """Load the program afresh. The batch `then` is sent at once, which spares a wait."""
        channel = self._channel
        channel.send(msgspec.json.encode(request), *([then.request] if then else []))
        channel.hold_to(Budget(mode.form_seconds, BUILD_SECONDS, mode.memory_bytes))
        channel.meter.next_call(BUILD_SECONDS)  # It compiles before it enters the first form.
        warnings: dict[Event, None] = {}
        form: said.Entering | None = None
        for _ in range(_MAX_LOADING_REPLIES):
            reply, _ = self._next()
            if isinstance(reply, said.Loaded):
                self.mode, self.history = mode, []
                return LoadAttempt(tuple(warnings))
            if isinstance(reply, said.Entering):
                form = reply
            elif not isinstance(reply, _FAILURES):
                break
            elif self.is_alive and not isinstance(reply, DoesNotLoad):
                warnings[reply] = None
            elif form and not isinstance(reply, DoesNotLoad):
                accident = replace(reply, trace=(form.frame,))
                return LoadAttempt(tuple(warnings), accident, form.position)
            else:
                self.stop()
                return LoadAttempt(tuple(warnings), reply)
        self.stop()
        return LoadAttempt(tuple(warnings), Crashed(None))

    def send(self, batch: Batch) -> None:
        self._channel.send(batch.request)

    def transcripts(self, batch: Batch, budget: Budget) -> Iterator[Transcript | AsExpected]:
        """Read the answers to a batch that has been sent, up to a case that costs the worker."""
        self.is_used = True
        self._channel.hold_to(budget)
        cases, done = batch.cases, 0
        try:
            while done < len(cases) and self.is_alive:
                skipped = self._channel.skip(batch.expected, done) if batch.expected else 0
                answer = AsExpected(skipped) if skipped else self._transcript(cases[done])
                answered = cases[done : done + (skipped or 1)]
                self.history += answered
                done += len(answered)
                yield answer
        finally:
            if done < len(cases):
                self.stop()  # Or the next batch would be given this one's answers.

    def _transcript(self, steps: Steps) -> Transcript:
        transcript = []
        bytes_before = self._channel.received_bytes
        for step in steps:
            event, printed = self._next()
            if not isinstance(event, _ENDINGS):
                event = Crashed(None)
                self.stop()
            elif self._channel.received_bytes - bytes_before > _MAX_CASE_BYTES:
                event = said.TooMuchOutput(_MAX_CASE_BYTES)
                self.stop()
            elif not self.is_alive and isinstance(step.expression, RunProgram):
                event = _as_exit(event)
            transcript.append(Observation(event, printed.decode(errors="replace")))
            if not self.is_alive:
                break
        return transcript

    def _next(self) -> tuple[said.Reply | Event, bytes]:
        event, printed = self._channel.next()
        if isinstance(event, said.OutOfMemory):
            self.stop()  # What filled its memory may still be there.
        elif isinstance(event, Crashed):
            event = self.program.language.explain(event)
        return event, printed


def _as_exit(event: Event) -> Event:
    """A program may end its own process, and then its status says how it went."""
    if not isinstance(event, Crashed) or event.status is None or event.status < 0:
        return event
    if event.status == 0:
        return said.Returned()
    return said.Raised("", str(event.status), cause="exit")
