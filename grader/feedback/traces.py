"""Showing a failing call as it runs. It is run again for that, once the mark is settled.

A short call is recorded in one run. A long one is counted in a first run, so that a second can
record its last steps. A call that never ended is followed only for a moment. If the recorded run
does not end as the graded one did, it is not shown.
"""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from grader.feedback.trace_folding import folded, until_it_repeats
from grader.languages.base import Notation
from grader.languages.tracing import Tracing
from grader.model import observations as said
from grader.model.cases import Steps
from grader.model.notebooks import in_its_cell, is_from_notebook
from grader.model.observations import Event, Observation, frames_of
from grader.model.results import Excerpt, Failure
from grader.model.spec import Files, Limits
from grader.model.text import clip
from grader.model.traces import (
    Bindings,
    RecordCases,
    RecordedStep,
    Recording,
    TraceSource,
    TraceStep,
)
from grader.model.values import is_large
from grader.run.batch import Batch
from grader.run.program import Program
from grader.run.recording import record
from grader.run.runner import Runner

_RECORDED_STEPS = 400
_STEPS_AROUND_A_BASE_CASE = 30
_SECONDS = 5
_SECONDS_IF_ENDLESS = 0.1
_STEPS_TO_REACH_A_LATE_LOOP = 50_000
# A class's results are all in memory at once, so one student's traces share an allowance.
_STEPS_FOR_A_STUDENT = 160
_LONGEST_TRACE_STEPS = 80
_SHORTEST_TRACE_STEPS = 20
_VALUE_CHARACTERS = 200
_NAME_CHARACTERS = 60
_MOST_VARIABLES = 40
_LINE_CHARACTERS = 160
_LINES_BRIDGED = 6
_LINES_AFTER = 8
_NEVER_ENDED = (said.TimedOut, said.TooMuchOutput, said.OutOfMemory)

_CYCLE_STARTS = "Note the values here."
_CYCLE_CLOSES = "It is back here with the same values, as far as I see. These steps keep repeating."
_STILL_GOING = "It was still going when I stopped following it here."
_TOO_LONG = "It takes too many steps for me to follow it to its end."


class Tracer:
    """Traces the failures of one submission. Only `own_files` are followed or shown."""

    def __init__(self, runner: Runner, own_files: Collection[str]) -> None:
        self.runner = runner
        self.own_files = own_files
        self.steps_left = _STEPS_FOR_A_STUDENT

    def with_trace(
        self,
        failure: Failure,
        program: Program,
        adapted: Sequence[Steps],
        observation: Observation,
        limits: Limits,
        notation: Notation,
    ) -> Failure:
        """The last step of the `adapted` cases ended in `observation`."""
        tracing = program.language.tracing()
        if not tracing or self.steps_left <= 0 or not _is_worth_tracing(failure, observation):
            return failure
        if program.suite and not tracing.follows_tests:
            return failure
        # A student's file of the same name has given way to the suite's.
        replaced = {program.suite.file, *program.suite.files} if program.suite else set()
        suffix = program.language.suffix
        others = (name for name in self.own_files if name.endswith(suffix) and name not in replaced)
        files = tuple(dict.fromkeys([program.file, *others]))
        replay = _Replay(self.runner, program, adapted, limits, files, tracing, notation)
        steps = replay.steps(observation)
        if not steps:
            return failure
        most_steps = max(min(self.steps_left // 2, _LONGEST_TRACE_STEPS), _SHORTEST_TRACE_STEPS)
        shown = folded(steps, most_steps)
        self.steps_left -= len(shown)
        source = tuple(_excerpts(shown, replay.sources, program.file))
        return replace(failure, trace=tuple(shown), trace_source=source)


def _is_worth_tracing(failure: Failure, observation: Observation) -> bool:
    event = observation.event
    is_waiting = isinstance(event, said.TimedOut) and event.idle
    if isinstance(event, said.Tested) and isinstance(event.error, said.Missing):
        return False
    if isinstance(event, said.Returned) and is_large(event.value):
        return False
    return not is_waiting and failure.outcome not in ("missing", "not_started", "does_not_load")


def _never_ended(event: Event) -> bool:
    cause = event.error if isinstance(event, said.Tested) else event
    is_recursion = isinstance(cause, said.Raised) and cause.cause == "recursion"
    return is_recursion or isinstance(cause, _NEVER_ENDED)


class _Replay:
    def __init__(
        self,
        runner: Runner,
        program: Program,
        cases: Sequence[Steps],
        limits: Limits,
        files: tuple[str, ...],
        tracing: Tracing,
        notation: Notation,
    ) -> None:
        self.runner = runner
        self.program = program
        self.cases = tuple(cases)
        self.limits = limits
        self.files = files
        self.tracing = tracing
        self.notation = notation
        self.sources = program.files

    def steps(self, graded: Observation) -> list[TraceStep]:
        if _never_ended(graded.event):
            return self._while_it_goes_on(graded.event)
        most = self.tracing.most_steps
        found = self._record([(_RECORDED_STEPS, most)], most, _SECONDS)
        if found and not found[0].was_stopped and found[0].count > _RECORDED_STEPS:
            found = self._record(_gaps_in(found[0]), most, _SECONDS)
        if not found:
            return []
        recording, ending = found
        if recording.was_stopped:
            return _with_last_note(self._written(recording), _TOO_LONG)
        return self._written(recording) if ending and _ended_alike(ending, graded) else []

    def _while_it_goes_on(self, event: Event) -> list[TraceStep]:
        found = self._record([], _RECORDED_STEPS, _SECONDS_IF_ENDLESS)
        if not found:
            return []
        recording = found[0]
        stuck_at = [frame.line for frame in frames_of(event)][-1:]
        lines = [step.line for step in recording.steps] or [0]
        if recording.was_stopped and stuck_at and stuck_at[0] not in lines:
            late = _STEPS_TO_REACH_A_LATE_LOOP
            gaps = [(_RECORDED_STEPS, late)]
            if later := self._record(gaps, late + _RECORDED_STEPS, _SECONDS_IF_ENDLESS):
                recording = later[0]
        steps = self._written(recording)
        if not recording.was_stopped:
            # Alone it ended: it was the time of all the cases together that ran out.
            return steps if isinstance(event, said.OutOfMemory) else []
        if cycle := until_it_repeats(steps):
            steps, first = cycle
            steps[first] = replace(steps[first], note=_CYCLE_STARTS)
            return _with_last_note(steps, _CYCLE_CLOSES)
        return _with_last_note(steps, _STILL_GOING)

    def _record(
        self, gaps: list[tuple[int, int]], stop_at: int, seconds: float
    ) -> tuple[Recording, Observation | None] | None:
        request = RecordCases(self.cases, self.files, tuple(gaps), stop_at, seconds)
        only_programs = Batch.of_adapted(self.cases).only_programs
        return record(self.runner, self.program, request, self.limits, only_programs=only_programs)

    def _written(self, recording: Recording) -> list[TraceStep]:
        """A worker is not trusted to have kept to any bound."""
        if recording.lines:
            self.sources = self.sources | {self.program.file: "\n".join(recording.lines).encode()}
        recorded = recording.steps[: 3 * _RECORDED_STEPS]
        return [self._step(step) for step in recorded if 0 <= step.file < len(self.files)]

    def _step(self, step: RecordedStep) -> TraceStep:
        changed = self._values(step.changed) if step.changed else {}
        return TraceStep(
            step.kind,
            step.line,
            changed,
            max(step.depth, 0),
            self.tracing.line_text if step.kind == "line" else self._text(step, changed),
            clip(step.printed, _VALUE_CHARACTERS),
            max(step.skipped, 0),
            None if step.variables is None else self._values(step.variables),
            self.files[step.file] if step.file else "",
        )

    def _text(self, step: RecordedStep, arguments: dict[str, str]) -> str:
        if step.kind == "call":
            return clip(self.tracing.call(step.function, arguments))
        if step.way_out == "raised":
            return f"stopped by {clip(str(step.result), _NAME_CHARACTERS)}"
        result = clip(self.tracing.value(step.result, self.notation), _VALUE_CHARACTERS)
        return f"{step.way_out or self.notation.returns[1]} {result}"

    def _values(self, bindings: Bindings) -> dict[str, str]:
        write, notation = self.tracing.value, self.notation
        return {
            clip(name, _NAME_CHARACTERS): clip(write(value, notation), _VALUE_CHARACTERS)
            for name, value in bindings[:_MOST_VARIABLES]
        }


def _gaps_in(counted: Recording) -> list[tuple[int, int]]:
    """All but its first steps, its last, and those around its deepest call."""
    first, last = _RECORDED_STEPS, counted.count - _RECORDED_STEPS
    near = _STEPS_AROUND_A_BASE_CASE
    gaps = (first, min(counted.deepest_at - near, last)), (counted.deepest_at + near, last)
    return [(max(start, first), end) for start, end in gaps if max(start, first) < end]


def _ended_alike(recorded: Observation, graded: Observation) -> bool:
    one, other = recorded.event, graded.event
    if isinstance(one, said.Tested) and isinstance(other, said.Tested):
        return (one.verdict, one.line, one.actual) == (other.verdict, other.line, other.actual)
    if isinstance(one, said.Raised) and isinstance(other, said.Raised):
        # A message may hold an address in memory.
        return (one.kind, one.cause, one.trace[-1:]) == (other.kind, other.cause, other.trace[-1:])
    return one == other and recorded.printed == graded.printed


def _with_last_note(steps: list[TraceStep], note: str) -> list[TraceStep]:
    return [*steps[:-1], replace(steps[-1], note=note)] if steps else []


def _excerpts(steps: Sequence[TraceStep], files: Files, main_file: str) -> Iterator[TraceSource]:
    """The lines that ran, with those between and just after them, which did not."""
    for file in dict.fromkeys(step.file for step in steps):
        source = files[file or main_file]
        lines = source.decode(errors="replace").split("\n")
        reached = sorted({s.line for s in steps if s.file == file and 0 < s.line <= len(lines)})
        for first, last in _stretches(reached, lines, is_from_notebook(source)):
            text = "\n".join([clip(s.rstrip(), _LINE_CHARACTERS) for s in lines[first - 1 : last]])
            yield TraceSource(file, first, text, *_in_notebook(first, source))


def _in_notebook(line: int, source: bytes) -> tuple[int, int]:
    place = in_its_cell(Excerpt("", line, ""), source)
    return (place.cell, place.line) if place.cell else (0, 0)


def _stretches(reached: list[int], lines: list[str], has_cells: bool) -> Iterator[tuple[int, int]]:
    """In a notebook, one never runs on into the next cell."""

    def are_apart(above: int, below: int) -> bool:
        is_new_cell = has_cells and any(is_from_notebook(s.encode()) for s in lines[above:below])
        return is_new_cell or below - above > _LINES_BRIDGED

    starts = [n for n, line in enumerate(reached) if not n or are_apart(reached[n - 1], line)]
    for start, end in zip(starts, [*starts[1:], len(reached)], strict=False):
        first, last = reached[start], reached[end - 1]
        next_start = reached[end] if end < len(reached) else len(lines) + 1
        furthest = min(last + _LINES_AFTER, next_start - 1)
        while last < furthest and lines[last][:1] in (" ", "\t"):
            last += 1
        yield first, last
