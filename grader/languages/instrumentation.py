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


class ProbeReport(Struct, frozen=True):
    """What one case did inside the reference."""

    ticks: int = 0
    """The calls and the rounds of loops."""
    table_ticks: int = 0
    """Those that fill a table or a cache, where a plainer solution may take exponential time."""
    turns_on_rounding: bool = False
    """Whether another right formula might give another answer, as floats are rounded."""
    marks: tuple[str, ...] = ()
    """The branches taken and the boundaries met, each as `site.outcome:how often`."""
    exact_quotients: tuple[str, ...] = ()
    """The divisions that left no remainder, each as `site.quotient`."""


class Probed(Protocol):
    """A reference that reports on itself."""

    files: Files
    branches: dict[str, Branch]
    """By the `site.outcome` of a mark."""

    def around(self, most_ticks: int) -> tuple[Steps, Steps]:
        """The steps that go before and after a case. The value of the very last is for `read`.

        They stop the next case once it has taken over `most_ticks`.
        """

    def read(self, value: Value) -> ProbeReport: ...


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
