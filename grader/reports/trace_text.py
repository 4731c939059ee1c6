"""A trace for the terminal: each line on the left, and what it did on the right."""

from grader.model.results import Failure
from grader.reports.text import safe
from grader.reports.trace_rows import TraceRow, trace_rows

_DEEPEST_INDENT = 6
_WIDEST_CODE = 44


def trace_text(failure: Failure) -> str:
    rows = trace_rows(failure)[:-1]  # The failure itself stands just above.
    number_width = max(len(row.number) for row in rows)
    lefts = [f"{safe(row.number):>{number_width}}  {_code(row)}" for row in rows]
    of_lines = [len(left) for left, row in zip(lefts, rows, strict=True) if row.kind == "line"]
    width = min(max(of_lines, default=0), _WIDEST_CODE)
    lines = ["Step by step:"]
    for left, row in zip(lefts, rows, strict=True):
        events = _on_one_line("; ".join(_events(row)))
        lines.append(f"{left:<{width}}  │ {events}" if events else left)
        if row.step.note:
            lines.append(f"{'':>{number_width}}  ^ {safe(row.step.note)}")
    return "\n".join(lines)


def _code(row: TraceRow) -> str:
    indent = "  " * min(row.step.depth, _DEEPEST_INDENT)
    text = {"line": f"  {row.code}", "call": f"call {row.step.text}"}.get(row.kind, row.step.text)
    return indent + _on_one_line(text)


def _events(row: TraceRow) -> list[str]:
    step, events = row.step, []
    if step.variables:
        events.append(f"({_assignments(step.variables)})")
    if row.kind == "line" and step.text:
        events.append(step.text)
    if row.kind != "call" and step.changed:
        events.append(_assignments(step.changed))
    if step.printed:
        events.append(f"printed {step.printed.removesuffix(chr(10))}")
    return events


def _assignments(values: dict[str, str]) -> str:
    return ", ".join(f"{name} = {text}" for name, text in values.items())


def _on_one_line(text: str) -> str:
    return safe(text).replace("\n", "\\n").replace("\t", " ")
