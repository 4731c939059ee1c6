"""What the runner runs: one file of a solution, with the files around it."""

from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from grader.languages.base import Built, Language
from grader.model.interface import Interface
from grader.model.observations import DoesNotLoad, Event
from grader.model.spec import Files, Limits
from grader.model.suites import Suite

if TYPE_CHECKING:
    from grader.languages.suites import Suites


class Unloadable(Exception):
    """A program could not be built or loaded, and `event` says how that ended."""

    def __init__(self, event: Event) -> None:
        super().__init__(event)
        self.event = event


class LoadMode(Struct, frozen=True):
    """All that can change how a load goes, apart from the program itself."""

    form_seconds: float
    memory_bytes: int
    only_compile: bool

    @classmethod
    def under(cls, limits: Limits, *, only_compile: bool) -> "LoadMode":
        return cls(max(limits.seconds, 1), limits.memory_bytes, only_compile)


class LoadRecord(Struct, frozen=True):
    """What is known of loading a program in one mode.

    `skip` has the positions of the top-level forms that cost a worker, and are left out since.
    `warnings` are the forms that failed. With a `failure`, the program cannot be loaded at all.
    """

    skip: tuple[int, ...] = ()
    warnings: tuple[Event, ...] = ()
    failure: Event | None = None
    has_loaded: bool = False


class Program:
    """Only the runner writes `built`, `loads` and `may_hold`.

    They save work and never change a result: a record is used again only in the mode in which it
    was made, so a form that was too slow for one objective's limits still loads under another's.
    """

    def __init__(self, language: Language, files: Files, file: str, interface: Interface) -> None:
        self.language = language
        self.files = files
        self.file = file
        self.interface = interface
        self.suite: Suite | None = None
        self._with_suites: dict[tuple[str, bytes], Program] = {}
        self.built: Built | DoesNotLoad | None = None
        self.loads: dict[LoadMode, LoadRecord] = {}
        self.may_hold = True
        """Until its held replies have once not counted."""

    @property
    def has_loaded(self) -> bool:
        return any(record.has_loaded for record in self.loads.values())

    def warnings(self, limits: Limits) -> tuple[Event, ...]:
        """The top-level forms that failed when it was loaded under these limits."""
        return self.loads.get(LoadMode.under(limits, only_compile=False), LoadRecord()).warnings

    @property
    def suites(self) -> "Suites":
        suites = self.language.suites()
        assert suites, "a spec has suites only in a language that runs them"
        return suites

    def with_suite(self, suite: Suite, provided: Files) -> "Program":
        """The same files under a suite, built once however many objectives use it."""
        key = suite.file, suite.source
        if key not in self._with_suites:
            tested = Program(self.language, self.files, self.file, self.interface)
            tested.suite = replace(suite, files=provided | suite.files)
            self._with_suites[key] = tested
        return self._with_suites[key]

    def apart(self) -> "Program":
        """The same program and build, which will never share a worker or a record with this."""
        other = Program(self.language, self.files, self.file, self.interface)
        other.suite = self.suite
        other.built = self.built
        other.loads = dict(self.loads)
        return other
