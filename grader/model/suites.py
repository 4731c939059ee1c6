"""Tests that are written for a language's own framework, such as pytest or `cargo test`."""

from msgspec import Struct

from grader.model.errors import Place

SUITE_KEYS = ("tests", "hidden_tests", "doctests")
NAME_SEPARATOR = "::"
CONTROL_PREFIX = "no test "
"""It opens a name that no test has, for which an honest worker answers `missing`."""


class Suite(Struct, frozen=True):
    """One file of tests. `files` has it under the name `file`, with the helpers that it needs.

    They are named as they are laid beside the student's files, whose namesakes they replace.
    `program_names` are those that it takes from the reference, for a language that must know.
    """

    language: str
    file: str
    files: dict[str, bytes]
    program_names: tuple[str, ...] | None = None

    @property
    def source(self) -> bytes:
        return self.files[self.file]


class Selection(Struct, frozen=True):
    """One entry of an objective's `tests`, `hidden_tests` or `doctests`: a suite, or with a `name`
    only that test or group. `origin` is where the suite's first line stands."""

    suite: Suite
    name: str
    hidden: bool
    place: Place
    origin: Place

    def covers(self, test: str) -> bool:
        """A name covers the tests within it, and its own cases, such as `test_add[0]`."""
        inner = (self.name + NAME_SEPARATOR, self.name + "[")
        return not self.name or test == self.name or test.startswith(inner)


class SuiteTest(Struct, frozen=True, omit_defaults=True):
    """One test, under the `name` that its own runner gives it within its file.

    Groups come first in a name, as in `TestAdd::test_zero`. It stands on the lines from `line` to
    `last_line`. `title` is what it says of itself, as in a docstring. It is `hidden` if its own
    source says so. It `is_exempt` from suspicion if the reference itself raises one, as where the
    task is to write a wildcard. It `is_set_aside` if it is one case of a test, with a mark of its
    own to be skipped or to fail whatever the program. Only a listing says so, and never a bank.
    """

    name: str
    line: int = 0
    last_line: int = 0
    title: str = ""
    weight: float = 1
    hidden: bool = False
    is_exempt: bool = False
    is_set_aside: bool = False


class FixedTests(Struct, frozen=True):
    """What one objective runs of one suite, as a bank holds it.

    `suite` is a place among the bank's suites. Unless these tests are `hidden`, that suite has
    had all its hidden tests cut out.
    """

    suite: int
    tests: tuple[SuiteTest, ...]
    hidden: bool
