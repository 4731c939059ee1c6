"""What ARCHIE needs to know of a language. A language states facts; the judge alone decides."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from grader.model.cases import Steps
from grader.model.interface import Interface
from grader.model.observations import Crashed, DoesNotLoad, Event
from grader.model.spec import Files
from grader.model.values import Value
from grader.sandbox.base import Runtime

if TYPE_CHECKING:
    from grader.languages.clues import Mentor
    from grader.languages.facts import Reviewer


class Inexpressible(Exception):
    """Why a language cannot run an example."""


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
    """Whether this program's worker can load afresh, even though not all of its language's can."""


class Language(Protocol):
    name: str
    title: str
    suffix: str
    comment: str
    """What opens a line comment."""
    defines: str
    """A pattern for what stands before a name, on the line that defines it."""
    reloads: bool
    """Whether one worker can load a file afresh. Otherwise each load gets a new worker."""
    needs_interface: bool

    def runtime(self, packages: tuple[str, ...]) -> Runtime:
        """Find the toolchain, or raise GraderFault with a line on how to install it."""

    def clean(self, source: bytes) -> bytes:
        """A source file as people save it, made into what the toolchain reads."""

    def build(
        self, files: Files, file: str, interface: Interface, tools: Tools
    ) -> Built | DoesNotLoad:
        """Make `file` ready to load. Nothing of the program runs outside `tools`."""

    def explain(self, crash: Crashed) -> Event:
        """What a worker's death meant, where the runtime's last words say."""

    def notation(self, interface: Interface, file: str, source: bytes) -> Notation: ...

    def lower(self, value: Value) -> Value:
        """One part of a value, as this language holds it: Python has no symbols, say."""

    def adapt(self, steps: Steps, interface: Interface) -> Steps:
        """The steps as its worker wants them, one for one. Raises Inexpressible."""

    def starter(self, interface: Interface) -> str:
        """A file that loads, and declares all of `interface` with nothing written yet."""

    def mentor(self) -> "Mentor":
        """What knows beginners' mistakes. It is imported only once a program has failed."""

    def reviewer(self) -> "Reviewer":
        """What reads source and students' tests. It is imported only for a spec that reviews."""

    def sample(self) -> dict[str, str]:
        """For `archie new`: `right` and `wrong` sources of `count_above(items, limit)`."""
