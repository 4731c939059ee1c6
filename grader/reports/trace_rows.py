"""A trace in the order in which things happened, for the page and the terminal."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.model.results import Failure
from grader.model.traces import TraceStep
from grader.reports.text import count

BACK_ON_THE_LINE = "back on this line"


class TraceRow(Struct, gc=False):
    """`number` is the line as the student's editor names it. A gap or an end has none."""

    kind: Literal["line", "call", "return", "gap", "end"]
    step: TraceStep
    number: str = ""
    code: str = ""


def trace_rows(failure: Failure) -> list[TraceRow]:
    lines = {}
    for source in failure.trace_source:
        lead = f"{source.file} " if source.file else ""
        if source.cell:
            lead += f"cell {source.cell}, "
        for offset, text in enumerate(source.text.split("\n")):
            number = (source.line_in_cell if source.cell else source.line) + offset
            lines[source.file, source.line + offset] = f"{lead}{number}", text.strip()
    rows = []
    for step in _in_order_of_time(failure.trace):
        if step.skipped:
            rows.append(_remark("gap", f"… {count(step.skipped, 'step')} left out …"))
        rows.append(TraceRow(step.kind, step, *lines.get((step.file, step.line), ("", ""))))
    return [*rows, _remark("end", failure.message)]


def _remark(kind: Literal["gap", "end"], text: str) -> TraceRow:
    return TraceRow(kind, TraceStep("line", 0, {}, text=text))


def _in_order_of_time(steps: tuple[TraceStep, ...]) -> Iterator[TraceStep]:
    """A line that calls a function changes its variables, and prints, once that has returned."""
    waiting: list[TraceStep] = []
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        while waiting and waiting[-1].depth >= step.depth:
            yield from _if_eventful(waiting.pop())
        if step.kind == "line" and not step.text and following and following.depth > step.depth:
            changed, depth = step.changed, step.depth
            waiting.append(
                TraceStep("line", step.line, changed, depth, BACK_ON_THE_LINE, file=step.file)
            )
            yield replace(step, changed={})
        elif step.kind == "return" and step.printed and waiting:
            yield replace(step, printed="")
            yield replace(waiting[-1], changed={}, printed=step.printed)
        else:
            yield step


def _if_eventful(step: TraceStep) -> list[TraceStep]:
    return [step] if step.changed else []
