"""The optional part of a language: looking inside a reference, to explore it and to mutate it."""

from typing import Protocol

from msgspec import Struct

from grader.model.cases import Steps
from grader.model.spec import Files
from grader.model.values import Value


class Branch(Struct, frozen=True):
    """One way through a line. `way` ends the sentence "no case ...", and `entry` is the branch
    into the function that holds it."""

    file: str
    line: int
    way: str
    entry: str


class Reading(Struct, frozen=True):
    """What one case did inside the reference.

    `ticks` counts calls and rounds of loops, and `table_ticks` those that fill a table or a cache,
    where a plainer solution may take exponential time. A `fragile` answer turns on how floats
    were rounded. `marks` name the branches taken and the boundaries met, each as `what:how often`,
    and `levels` the points at which a division came out even.
    """

    ticks: int = 0
    table_ticks: int = 0
    fragile: bool = False
    marks: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()


class Probed(Protocol):
    """A reference that reports on itself."""

    files: Files
    branches: dict[str, Branch]
    """By the `what` of a mark."""

    def around(self, most_ticks: int) -> tuple[Steps, Steps]:
        """The steps that go before and after a case. The value of the very last is for `read`.

        They stop the next case once it has taken over `most_ticks`.
        """

    def read(self, value: Value) -> Reading: ...


class Mutant(Struct, frozen=True):
    """A source with one small change, on `line`."""

    source: bytes
    line: int
    before: str
    after: str


class Instrumentation(Protocol):
    def constants(self, source: bytes) -> list[Value]:
        """The numbers and strings that a source works with."""

    def probed(self, sources: Files) -> Probed: ...

    def mutants(self, source: bytes) -> list[Mutant]: ...

    def with_loop_limit(self, source: bytes) -> bytes:
        """The same program, in which a loop that runs very long soon ends in an error."""
