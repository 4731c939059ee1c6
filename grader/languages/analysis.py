"""What a language tells of a program's text and of its own tests. `grader.checks` judges it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Literal, Protocol, TypeAlias

from msgspec import Struct

from grader.model.cases import Steps
from grader.model.interface import Interface, Signature
from grader.model.observations import Observation
from grader.model.spec import Files
from grader.model.values import Value

MAX_SOURCE_BYTES = 500_000
TESTS = "<tests>"
"""The owner of tests that stand in no definition."""
TOP_LEVEL = ""
"""The owner of other code that stands in no definition."""
ANYTHING = "<anything>"
"""Among the `maybe` of a use such as `eval`, which could reach any name."""

Transcripts: TypeAlias = list[list[Observation]]
Run: TypeAlias = Callable[[Files, str, Sequence[Steps]], Transcripts]
"""Load a file in a new worker and run cases, up to one that costs the worker."""
Ask: TypeAlias = Callable[[Sequence[Steps]], Transcripts]
"""Put cases to the reference or to a fault. A transcript stops before a step that is refused."""


class Unreadable(Exception):
    """A file that I cannot review. Its text ends the sentence "I could not review it: ..."."""


class Spot(Struct, frozen=True, order=True, gc=False):
    """`line` counts from 1, and `offset` counts the bytes of that line that come before."""

    file: str
    line: int
    offset: int = 0


class Use(Struct, frozen=True, gc=False):
    """One use of something, inside the definition `owner`.

    A rule can name it by any of `names`, the plainest first. It may also be one of `maybe`, which
    accuses nobody. `allow` need not list what is `free`, and an `own` use names a definition.
    """

    names: tuple[str, ...]
    owner: str
    spot: Spot
    kind: Literal["listed", "free", "own"] = "listed"
    maybe: tuple[str, ...] = ()


DefinitionKind: TypeAlias = Literal["function", "inner", "constant", "type", "test"]


class Definition(Struct, frozen=True):
    """A method's name is `Type.method`. An `inner` function needs no recipe of its own.

    A function that `has_blanks`, such as `...`, may be a template.
    """

    name: str
    kind: DefinitionKind
    spot: Spot
    parameters: tuple[str, ...] = ()
    has_blanks: bool = False


class Term(Struct, frozen=True):
    """A type in a contract. `kinds` are the interface's names for what it may be (`int`, `list`,
    `Posn`), and there are none where that is unknown."""

    text: str
    kinds: tuple[str, ...] = ()


RecipeStep: TypeAlias = Literal["purpose", "contract", "requirements", "example", "test"]


class Recipe(Struct, frozen=True):
    """What was written for one function, and `samples` of the steps that its language asks for.

    A `contract` lists the parameters' types, then the result's. `examples` counts those that are
    in no Use, such as doctests. `doubt` is a comment that could not be understood.
    The functions that it was `designed_with` share their examples with it.
    """

    purpose: str
    contract: tuple[Term, ...] | None
    samples: dict[RecipeStep, str]
    has_requirements: bool = False
    examples: int = 0
    doubt: str = ""
    has_partial_contract: bool = False
    designed_with: tuple[str, ...] = ()


class Claim(Struct, frozen=True):
    """The step at `index` stands in `relation` to `value`, or else to the step at `against`.

    An error that it `raises` must have `message` in its text, or as all of it. Where the test
    `says_more` of the error than that, the rest is not checked.
    """

    index: int
    relation: Literal["==", "!=", "<", "<=", ">", ">=", "raises", "returns"]
    value: Value = None
    within: float | None = None
    against: int | None = None
    message: str | None = None
    is_whole_message: bool = False
    says_more: bool = False

    def accepts_message(self, message: str) -> bool:
        if self.message is None:
            return True
        return self.message == message if self.is_whole_message else self.message in message


State: TypeAlias = Literal["held", "failed", "broken", "unanswered", "unread"]


class Assertion(Struct, frozen=True):
    """One assertion of a student's, with the names that it is `about` and the cases that it asks.

    Its `result` is how it went, or else a Claim about its one case, for the judge to decide.
    """

    spot: Spot
    about: frozenset[str]
    cases: tuple[Steps, ...]
    result: State | Claim


Suite: TypeAlias = Callable[[Ask], list[Assertion]]
StandIns: TypeAlias = Mapping[str, Sequence[str]]
"""What the reference answers for: each function with no methods, each class with its own."""


class ParsedProgram(Protocol):
    """One file as it was read, with the student's other files that it draws on."""

    level: str
    files: Files
    """The text that each Spot counts in."""
    uses: list[Use]
    definitions: dict[str, Definition]

    def spelt(self, name: str) -> str:
        """A name of the interface as the student would write it."""

    def code(self, name: str) -> str:
        """A definition's body, in a form that comments and layout do not change."""

    def fragments(self) -> Iterator[tuple[str, Spot]]:
        """The text of each number and each compound expression within a function."""

    def recipe(
        self, function: Definition, signature: Signature | None, interface: Interface
    ) -> Recipe: ...

    def suite(self, stand_ins: StandIns, interface: Interface, run: Run) -> Suite:
        """The student's tests. Neither the reference nor a fault is ever in their worker."""


class Analyser(Protocol):
    levels: tuple[str, ...]
    """What `level` can be, lowest first."""

    def vocabulary(self, name: str) -> Collection[str]:
        """The names that a rule can hold, or at least those that `name` could be meant for."""

    def read(self, files: Files, file: str, run: Run) -> ParsedProgram:
        """Nothing of the program runs. Raises Unreadable."""


def source_of(files: Files, file: str) -> bytes:
    if len(files[file]) > MAX_SOURCE_BYTES:
        raise Unreadable(f"{file} is over {MAX_SOURCE_BYTES // 1000} kB")
    return files[file]
