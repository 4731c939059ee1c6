"""An assignment, as its instructor wrote it."""

from typing import TypeAlias, TypeVar

from msgspec import Struct

from grader.model.cases import Example, Expression
from grader.model.errors import Place, Problem
from grader.model.interface import Interface
from grader.model.review import Review
from grader.model.rubric import Rubric
from grader.model.suites import Selection

T = TypeVar("T")
Files: TypeAlias = dict[str, bytes]
"""Contents by relative path, with `/` between folders."""

EVERY_LANGUAGE = "*"
EVERY_PARAMETER = "*"
SPEC_LANGUAGE = "python"
"""A fact of the format: a spec's interface and `call() == answer` examples are spelt in this
language, and a spec that names no `languages` is set in it."""


def for_language(choices: dict[str, T], language: str, default: T) -> T:
    """Look into a key that may be a map by language."""
    return choices.get(language, choices.get(EVERY_LANGUAGE, default))


class Limits(Struct, frozen=True):
    seconds: float = 1.0
    memory_mb: int = 256
    times_reference: float | None = None
    """If set, a student's call is held to this, and only the reference's to `seconds`."""

    @property
    def memory_bytes(self) -> int:
        return self.memory_mb << 20

    def objective_seconds(self, calls: int) -> float:
        """The CPU time that all the calls of one objective share."""
        return self.seconds * (10 + calls / 100)


TEST_LIMITS = Limits(seconds=10)
"""The default for one test of a suite, which may make many calls."""


class Hook(Struct, frozen=True):
    """An instructor's function, with its source so that it can travel.

    `files` are its own file and those that it names, by their paths from its `folder`.
    """

    file: str
    name: str
    source: str
    place: Place
    folder: str = ""
    files: Files = {}


class Subject(Struct, frozen=True, tag=True):
    """An `explore` item that names a function or a class."""

    name: str
    place: Place


class Objective(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    place: Place
    file: str
    languages: tuple[str, ...]
    limits: Limits
    points: float = 1
    task: dict[str, str] = {}
    hint: dict[str, str] = {}
    examples: tuple[Example, ...] = ()
    hidden: tuple[Example, ...] = ()
    explore: tuple[Example | Subject, ...] = ()
    partial: bool = False
    bonus: bool = False
    manual: bool = False
    needs: tuple[str, ...] = ()
    within: float | None = None
    by_value: bool = False
    inputs: Hook | None = None
    functions: dict[str, tuple[Expression, ...]] = {}
    """What `explore` passes for a function, by the parameter's name or for EVERY_PARAMETER."""
    check: Hook | None = None
    review: Review | None = None
    rubric: Rubric | None = None
    selections: tuple[Selection, ...] = ()
    """What it runs of the instructor's suites, under `test_limits`."""
    test_limits: Limits = TEST_LIMITS
    withheld: bool = False
    """In a kit: this needs something that students do not get, so it is not checked."""
    has_hidden: bool = False
    """Whether staff will check more than is shown. In a kit, this is all that is left of it."""

    @property
    def entries(self) -> tuple[Example | Subject, ...]:
        """All that is written under `examples`, `hidden` and `explore`."""
        return (*self.examples, *self.hidden, *self.explore)

    @property
    def is_timed(self) -> bool:
        return self.has_cases and self.limits.times_reference is not None

    @property
    def has_cases(self) -> bool:
        return bool(self.examples or self.hidden or self.explore)


class Fault(Struct, frozen=True):
    """A named fault: the reference with one mistake, in the one file that it replaces."""

    name: str
    language: str
    file: str
    source: bytes
    description: str
    hint: str = ""


class Spec(Struct, frozen=True, kw_only=True):
    path: str
    name: str
    title: str
    objectives: tuple[Objective, ...]
    languages: tuple[str, ...]
    dateline: str = ""
    briefing: str = ""
    debrief: str = ""
    task: dict[str, str] = {}
    hint: dict[str, str] = {}
    seed: int = 0
    interface: Interface = Interface()
    packages: tuple[str, ...] = ()
    provided: Files = {}
    drivers: dict[str, dict[str, str]] = {}
    """By language: the provided files that objectives call, and the student's file that each uses.
    Both are without their suffix."""
    starter: dict[str, Files] = {}
    """The instructor's own starter files, by language."""
    references: dict[str, Files] = {}
    """Each language's reference solution. The oracle's comes first."""
    faults: tuple[Fault, ...] = ()
    warnings: tuple[Problem, ...] = ()

    @property
    def has_suites(self) -> bool:
        return any(objective.selections for objective in self.objectives)

    def objectives_in(self, language: str) -> list[Objective]:
        return [objective for objective in self.objectives if language in objective.languages]

    def stems(self, language: str) -> list[str]:
        """The files that a student writes in a language, without their suffix."""
        drivers = self.drivers.get(language, {})
        called = (objective.file for objective in self.objectives_in(language))
        return list(dict.fromkeys(drivers.get(stem, stem) for stem in called))
