"""What passes between the runner and a worker. `docs/languages.md` describes the exchange.

A worker says what happened and never whether it was right. All that it says is untrusted.
"""

from typing import Literal, TypeAlias

from msgspec import Struct

from grader.model.cases import Steps
from grader.model.suites import SuiteTest
from grader.model.traces import Recording
from grader.model.values import Node, Value


class Frame(Struct, frozen=True, array_like=True):
    """A line of the program's own files. In a trace, the innermost comes last."""

    file: str
    line: int
    function: str = ""
    text: str = ""
    """The line itself, where the file is not plain text."""


class Hello(Struct, frozen=True, tag="hello", tag_field="do"):
    """The first request. Every reply is `marker`, one JSON array and a newline."""

    marker: str
    memory_bytes: int
    records: dict[str, tuple[str, ...]]
    classes: tuple[str, ...]


class Load(Struct, frozen=True, tag="load", tag_field="do"):
    """Load a file afresh, without the top-level forms whose positions are in `skip`.

    With `only_definitions`, leave out every form that could run the program's own code.
    With `only_compile`, run none of it: `program()` steps will.
    With a `suite`, load that file of tests too.
    """

    file: str
    skip: tuple[int, ...] = ()
    only_definitions: bool = False
    only_compile: bool = False
    suite: str = ""


class Run(Struct, frozen=True, tag="run", tag_field="do"):
    """Run cases. Every step gets one outcome, even after a step that failed."""

    cases: tuple[Steps, ...]


class Ready(Node, frozen=True):
    """The answer to `Hello`, sent before any of the program's code has been read."""


class Entering(Node, frozen=True):
    """While loading: the top-level form at this position is about to run."""

    position: int
    frame: Frame


class Busy(Node, frozen=True):
    """Where a slow call is now, so that a timeout can show the line. Optional.

    It is `deep` if a great many calls are waiting, in a language that allows so many.
    It `wants_input` if it keeps reading, though its input has ended.
    It has a `position` while a suite runs a form between its tests, which a load can `skip`.
    """

    trace: tuple[Frame, ...]
    deep: bool = False
    wants_input: bool = False
    position: int | None = None


class Sending(Node, frozen=True):
    """The call is over. A fair time to write out its large value is not charged. Optional."""


class Loaded(Node, frozen=True):
    pass


class DoesNotLoad(Node, frozen=True):
    kind: str
    message: str
    trace: tuple[Frame, ...] = ()
    column: int = 0
    damaged: bool = False
    """The file was broken on its way here, which is no mistake in the program."""


class Returned(Node, frozen=True):
    value: Value = None


class Raised(Node, frozen=True):
    """An exception, error, panic or `Err`. While loading, it becomes a warning.

    `ancestors` are the classes that it also counts as. A `cause` marks those that a bare
    `raises` does not accept: code that is not written or does not compile, a name that is not
    defined, a call that does not fit the parameters, reading past the input, an exit, and
    recursion without end.
    """

    kind: str
    message: str
    trace: tuple[Frame, ...] = ()
    ancestors: tuple[str, ...] = ()
    cause: Literal[
        "", "unwritten", "malformed", "undefined", "arity", "input", "exit", "recursion"
    ] = ""
    outside: str = ""
    """A path outside the program's folder that it could not find: the sandbox hides those."""
    other_messages: tuple[str, ...] = ()
    """Other ways to write the same error, which `match=` also sees: a Rust `Err`'s variant."""
    library_ancestors: tuple[str, ...] = ()
    """Those of the `ancestors` that Python's standard library defines, other than built-ins."""


class Missing(Node, frozen=True):
    """No such function, class, method or field, in the program's spelling.

    `defined` lists those that there are. `wanted` and `found` show a signature that does not fit.
    With `is_inexact`, it could be called, but the spec demands just the one that is `wanted`.
    """

    name: str
    defined: tuple[str, ...] = ()
    wanted: str = ""
    found: str = ""
    trace: tuple[Frame, ...] = ()
    is_inexact: bool = False


class CannotHold(Node, frozen=True):
    """`holder`, the type that the program chose, has no room for a value of the case."""

    value: Value
    holder: str


class OutOfMemory(Node, frozen=True):
    trace: tuple[Frame, ...] = ()


class Blocked(Node, frozen=True):
    """The sandbox or the spec refused an action. `detail` is the path or name, if there is one."""

    action: Literal[
        "file", "network", "process", "processes", "disk", "files", "import", "debugger", "window",
        "other",
    ]  # fmt: skip
    detail: str = ""
    trace: tuple[Frame, ...] = ()


class TimedOut(Node, frozen=True):
    """It was `idle` if it spent most of its last call waiting, and not computing."""

    seconds: float
    scope: Literal["call", "objective", "waiting"]
    trace: tuple[Frame, ...] = ()
    deep: bool = False
    idle: bool = False
    times_reference: float = 0
    wants_input: bool = False


class TooMuchOutput(Node, frozen=True):
    limit_bytes: int
    trace: tuple[Frame, ...] = ()
    wants_input: bool = False


class Crashed(Node, frozen=True):
    """The worker ended with `status` (minus a signal's number), or sent garbage (None)."""

    status: int | None
    errors: str = ""
    trace: tuple[Frame, ...] = ()


class Listed(Node, frozen=True):
    """The answer to `ListTests`."""

    tests: tuple[SuiteTest, ...]


class Tested(Node, frozen=True):
    """The framework's own verdict on one test, in answer to `RunTest`.

    A failed assertion has a `message`, and where it compared two things, `expected` and `actual`
    in the language's notation. A test that broke off has the `error` instead. `line` is where in
    the suite it stopped, and `trace` has lines of the student's own. `suspicion` says, for staff,
    why the verdict may have been got by a trick.
    """

    verdict: Literal["passed", "failed", "skipped"]
    message: str = ""
    expected: str | None = None
    actual: str | None = None
    line: int = 0
    trace: tuple[Frame, ...] = ()
    error: Raised | Missing | Blocked | None = None
    suspicion: str = ""


Reported: TypeAlias = (
    Recording
    | Listed
    | Tested
    | Returned
    | Raised
    | Missing
    | CannotHold
    | OutOfMemory
    | Blocked
    | DoesNotLoad
)
Reply: TypeAlias = Ready | Entering | Busy | Sending | Loaded | Reported
Event: TypeAlias = Reported | TimedOut | TooMuchOutput | Crashed


def frames_of(event: Event) -> tuple[Frame, ...]:
    """Where it happened, innermost last. Not every kind of event says."""
    frames: tuple[Frame, ...] = getattr(event, "trace", ())
    return frames


def is_clean_exit(event: Event) -> bool:
    """The program asked to end, with a status of 0."""
    if isinstance(event, Raised):
        return event.cause == "exit" and event.message in ("", "0")
    return isinstance(event, Crashed) and event.status == 0


class Observation(Struct, frozen=True, gc=False):
    """How one step ended, and what it printed."""

    event: Event
    printed: str = ""
