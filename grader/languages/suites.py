"""The optional part of a language that runs its own test frameworks.

A suite's worker speaks the usual protocol. Its `load` names the suite beside the program's file,
and its steps are `ListTests` and `RunTest`. `docs/languages.md` has the replies.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from pathlib import Path

from grader.languages.base import Built, Tools
from grader.model.observations import DoesNotLoad
from grader.model.spec import Files
from grader.model.suites import Suite, SuiteTest
from grader.sandbox.base import Runtime


class Unsuitable(Exception):
    """Why a suite cannot be used as the spec asks, and the way out."""

    def __init__(self, reason: str, help: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.help = help


class Suites(ABC):
    """Each method that is given a suite may raise Unsuitable."""

    project_files: tuple[str, ...] = ()
    """For `archie new --from`: the files that describe a project, which the instructor provides."""
    answers_control_test = False
    """Whether its worker answers `missing` for a name with the `CONTROL_PREFIX`. Such a name then
    follows a student's tests, to show up replies that the program wrote itself."""

    @abstractmethod
    def read(self, path: Path, programs: Collection[str], provided: Collection[str]) -> Suite:
        """A file of tests, with the helpers around it that it needs.

        `programs` are the names of the files that students write. None of those may come along,
        since one beside a suite is likely to be the solution. `provided` are laid out anyway.
        """

    @abstractmethod
    def from_block(self, code: str, name: str, program: str) -> Suite:
        """Tests written in the spec, for the file `program`. `name` is fit for a file's name."""

    def for_reference(self, suite: Suite, reference: Files, program: str) -> Suite:
        """The suite with its `program_names`. It is asked only where there is a reference."""
        return suite

    def from_docstrings(self, reference: bytes, names: Sequence[str], program: str) -> Suite:
        """For `doctests`: one test for each of these definitions, or for all if none is named.

        It holds nothing of the reference but the examples.
        """
        raise Unsuitable("this language has no doctests", "use `tests` or `examples`")

    @abstractmethod
    def is_suite(self, source: bytes) -> bool:
        """For `archie new --from`: whether a source file holds tests."""

    def is_helper(self, source: bytes) -> bool:
        """For `archie new --from`: whether a source file is written for tests to use."""
        return False

    @abstractmethod
    def without(self, suite: Suite, hidden: Sequence[SuiteTest]) -> Suite:
        """The suite with nothing left of these tests, nor of what only they use.

        Every other test keeps its name and its lines. With no tests, only its helpers are cut, to
        what it uses: it shares them with a suite that is hidden.
        """

    def refuse_shared_data(self, visible: Suite, hidden: Suite, tests: Sequence[SuiteTest]) -> None:
        """Raise Unsuitable if what `without` left in `visible` may hold data of these tests."""
        return

    @abstractmethod
    def runtime(self, packages: tuple[str, ...]) -> Runtime:
        """As `Language.runtime`. If the two are equal, they share one sandbox."""

    def frameworks(self, suite: Suite) -> tuple[str, ...]:
        """Packages to add to those of its `runtime`, which are too dear to load for every suite."""
        return ()

    def check_imports(self, suite: Suite, beside: Collection[str], *, is_tried: bool) -> None:
        """Raise GraderFault if it imports what is neither installed nor among these files.

        Unless it `is_tried` on a reference, nothing else will meet the imports within its tests.
        """
        return

    def packages(self, suite: Suite, beside: Collection[str]) -> list[str]:
        """The installed packages that it imports, which pip must install on another machine."""
        return []

    def untouchable_program(self) -> bytes | None:
        """A program that has every name, and ends its process at any use of one.

        A test that is skipped both with this and with an empty file is skipped for everyone.
        """
        return None

    def is_always_skipped(self, suite: Suite, test: SuiteTest) -> bool:
        """Whether its text alone says so. It is asked only where there is no reference."""
        return False

    def suspicions(self, files: Files, file: str, suite: Suite) -> list[str]:
        """For staff: what in a program's text could fool a suite. Honest programs have none."""
        return []

    def check_installed(
        self, suite: Suite, provided: Files, packages: tuple[str, ...], tools: Tools
    ) -> None:
        """Raise GraderFault if the suite needs something that this machine lacks.

        It is asked at the start of each run, so it is also the place to build what a class shares.
        A kit or a cluster's machine may call `build` without it.
        """
        return

    @abstractmethod
    def build(self, files: Files, file: str, suite: Suite, tools: Tools) -> Built | DoesNotLoad:
        """Lay the suite over a student's files. Its own `files` now hold the provided ones too.

        Whatever of the student's could configure the framework is left out.
        """

    @abstractmethod
    def command(self, suite: Suite, test: SuiteTest, program: str) -> str:
        """What a student types, in the folder of their kit, to run this test alone."""
