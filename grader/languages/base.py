"""What ARCHIE needs to know of a language. A language states facts; the judge alone decides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from grader.model.cases import Steps
from grader.model.interface import Interface
from grader.model.observations import Crashed, DoesNotLoad, Event
from grader.model.spec import Files
from grader.model.values import Value
from grader.sandbox.base import Runtime
from grader.storage.text import decode_text

if TYPE_CHECKING:
    from grader.languages.analysis import Analyser, Run
    from grader.languages.hints import Hints
    from grader.languages.instrumentation import Instrumentation
    from grader.languages.suites import Suites
    from grader.languages.tracing import Tracing
    from grader.model.results import Note


class Inexpressible(Exception):
    """Why a language cannot run an example."""


class BadSignature(Exception):
    """What is wrong with a spec's `signatures`, `offset` characters into them."""

    def __init__(self, offset: int, reason: str, help: str) -> None:
        super().__init__(reason)
        self.offset = offset
        self.reason = reason
        self.help = help


class ExactSignatures(Struct, frozen=True):
    """`source` has no comment and no function's body. `offsets` says where each signature stood,
    by the interface's name for its function or class, or `Class.method`."""

    source: str
    offsets: dict[str, int]


class Notation(Protocol):
    """How a language writes things, for one file of one student."""

    returns: tuple[str, str]
    """The verb for giving a value, as in "should return" and "it returned"."""
    names_errors: bool
    """Whether errors have classes, such as ValueError, that an example can ask for."""

    def value(self, value: Value) -> str:
        """One line of source for any value, even a malformed one from a worker."""

    def steps(self, steps: Steps) -> list[str]:
        """Lines of source to paste, from the bank's own steps. The last is the bare call."""


class Finished(Struct, frozen=True):
    """How a tool ended: `stopped` says which limit it broke, if any."""

    status: int
    output: str
    errors: str
    made: Files
    stopped: Event | None = None


class Tools(Protocol):
    def run(self, command: Sequence[str], files: Files, makes: Sequence[str] = ()) -> Finished:
        """Run a compiler or a reader in the language's sandbox, under the limits for building."""


class Built(Struct, frozen=True):
    """What to lay in a worker's folder, and its command unless it is the runtime's worker."""

    files: Files
    command: tuple[str, ...] = ()
    reloads: bool = False
    """Whether its worker can load it afresh. If not, each load gets a new worker."""
    holds: bool = False
    """Whether to ask its worker to hold the replies to a `quick_request`. It must also reload."""
    is_bare: bool = False
    """Whether it uses no library, and so cannot tell the `bare_runtime` from the usual one."""


class Language(ABC):
    """A language needs its names, a worker and a notation. All the rest has a default.

    The optional parts are methods, so that each is imported only when it is asked for.
    """

    name: str
    title: str
    suffix: str
    comment = "#"
    """What opens a line comment."""
    defines = ""
    """A pattern for what stands before a name, on the line that defines it."""
    needs_interface = False
    """Whether a spec must declare the types of all that it calls."""
    has_results = False
    """Whether a function can give `Ok` or `Err`, and its worker can send those as values."""
    has_notebooks = False
    """Whether `clean` makes a Jupyter notebook into source."""
    has_instrumentation = False
    """Whether `instrumentation` gives anything. Such a reference is preferred as the oracle."""

    @abstractmethod
    def runtime(self, packages: tuple[str, ...]) -> Runtime:
        """Find the toolchain, or raise GraderFault with a line on how to install it."""

    @abstractmethod
    def notation(self, interface: Interface, file: str, source: bytes) -> Notation: ...

    def bare_runtime(self) -> Runtime:
        """One with no library loaded ahead, if that makes a worker cheaper."""
        return self.runtime(())

    def check_packages(self, packages: tuple[str, ...]) -> None:
        """Raise GraderFault for any of the spec's `packages` that this language needs and lacks."""
        return

    def is_project_file(self, name: str, provided: Collection[str]) -> bool:
        """Whether a file would steer the build, so that only a `provided` one may be laid out."""
        return False

    def clean(self, source: bytes) -> bytes:
        """A source file as people save it, made into what the toolchain reads."""
        return decode_text(source).encode()

    def build(
        self, files: Files, file: str, interface: Interface, tools: Tools
    ) -> Built | DoesNotLoad:
        """Make `file` ready to load. Nothing of the program runs outside `tools`."""
        return Built(files)

    def explain(self, crash: Crashed) -> Event:
        """What a worker's death meant, where the runtime's last words say."""
        return crash

    def lower(self, value: Value) -> Value:
        """One part of a value, as this language holds it: Python has no symbols, say."""
        return value

    def adapt(self, steps: Steps, interface: Interface) -> Steps:
        """The steps as its worker wants them, one for one. Raises Inexpressible."""
        return steps

    def quick_request(self, cases: Sequence[Steps]) -> bytes | None:
        """A line that has its worker do just what `run` would with these cases, only sooner.

        Cases that run a whole program or touch a file must have none.
        """
        return None

    def starter(self, interface: Interface) -> str:
        """A file that loads, and declares all of `interface` with nothing written yet."""
        return ""

    def declared_interface(self, source: bytes) -> Interface | None:
        """For `interface: reference`: all that a file gives types to, under its own names."""
        return None

    def read_signatures(self, source: str, interface: Interface) -> ExactSignatures | None:
        """For `signatures`, if the language can hold a program to them. Raises BadSignature."""
        return None

    def sample(self) -> dict[str, str]:
        """For `archie new`: `right` and `wrong` sources of `count_above(items, limit)`."""
        return {}

    def hints(self) -> "Hints | None":
        """What knows beginners' mistakes."""
        return None

    def advice(self, files: Files, file: str, run: "Run") -> "list[Note]":
        """What is worth saying of a file that loaded, even where no case failed."""
        return []

    def suites(self) -> "Suites | None":
        """What runs the language's own test frameworks."""
        return None

    def tracing(self) -> "Tracing | None":
        """What writes a trace, if its worker can record a call."""
        return None

    def analyser(self) -> "Analyser | None":
        """What reads source, for rules, the recipe and students' own tests."""
        return None

    def test_files(self, file: str) -> tuple[str, ...]:
        """The names of the files beside `file` in which a student may keep their tests of it."""
        return ()

    def instrumentation(self) -> "Instrumentation | None":
        """What looks inside a reference, for branch coverage and mutants."""
        return None
