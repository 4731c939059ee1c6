"""A failing call, step by step: as a worker records it, and as its student is shown it."""

from typing import Literal, TypeAlias

from msgspec import Struct

from grader.model.cases import Steps
from grader.model.values import Node, Value

StepKind: TypeAlias = Literal["line", "call", "return"]
Bindings: TypeAlias = tuple[tuple[str, Value], ...]


class TraceStep(Struct, frozen=True, omit_defaults=True, gc=False):
    """`changed` has the values, by name, that a call was given or that a line left when it ended.

    `depth` counts the calls that are waiting. `text` is the call, its result or the clause taken.
    `printed` came between this step and the next. `skipped` steps were left out before this one.
    `variables` are all that stood before it, where the steps shown do not tell them.
    `file` is empty for the file that is being graded.
    """

    kind: StepKind
    line: int
    changed: dict[str, str]
    depth: int = 0
    text: str = ""
    printed: str = ""
    skipped: int = 0
    variables: dict[str, str] | None = None
    file: str = ""
    note: str = ""

    def __hash__(self) -> int:
        """Failures are kept in sets, and a dict has no hash."""
        return hash((self.line, self.text))


class TraceSource(Struct, frozen=True, omit_defaults=True, gc=False):
    """Lines of the student's own, from `line` on, with `file` as their steps have it.

    In a notebook, the first of them is line `line_in_cell` of `cell`.
    """

    file: str
    line: int
    text: str
    cell: int = 0
    line_in_cell: int = 0


class RecordCases(Struct, frozen=True, tag="trace", tag_field="do"):
    """As `Run`, and then one more reply: a `Recording` of what happened in `files`.

    Steps count from 1. Those after the start of one of the `gaps`, up to its end, are only counted.
    At step `stop_at`, or after `seconds` of CPU time, the call is stopped. A worker that
    cannot stop one sends its recording at once, and exits.
    """

    cases: tuple[Steps, ...]
    files: tuple[str, ...]
    gaps: tuple[tuple[int, int], ...]
    stop_at: int
    seconds: float


class RecordedStep(Struct, frozen=True, array_like=True, gc=False):
    """As a `TraceStep`. `function` is what a call entered, and `result` what a return gave.

    If its `way_out` is `raised`, the result is the name of the error. `file` is an index.
    """

    kind: StepKind
    line: int
    depth: int
    changed: Bindings = ()
    printed: str = ""
    file: int = 0
    skipped: int = 0
    variables: Bindings | None = None
    function: str = ""
    result: Value = None
    way_out: Literal["", "raised", "yielded"] = ""


class Recording(Node, frozen=True):
    """`count` steps were taken in all. It `was_stopped` if the call did not get to its end.

    Step `deepest_at` was the first call at the greatest depth.
    `lines` are those of the graded file, where that is not plain text.
    """

    steps: tuple[RecordedStep, ...]
    count: int
    was_stopped: bool
    deepest_at: int
    lines: tuple[str, ...] = ()
