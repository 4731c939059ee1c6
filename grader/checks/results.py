"""All that checks can find. Scoring reads the counts, and feedback reads the rest."""

from fractions import Fraction
from typing import TypeAlias

from msgspec import Struct

from grader.model.cases import Case
from grader.model.observations import Event, Observation
from grader.model.outcomes import Outcome, outcome_of_load
from grader.model.spec import Objective
from grader.model.suites import Suite, SuiteTest


class Bug(Struct, frozen=True):
    """An exception in our own code or the instructor's, kept for staff."""

    message: str
    traceback: str

    @classmethod
    def of(cls, error: BaseException) -> "Bug":
        import traceback

        return cls(f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error)))


class CheckResult(Struct, frozen=True, kw_only=True):
    """`passed` of `checked` items held.

    A check that was `cut_short` by a timeout left items untried. A program that `broke_rule` gets
    no share for any item. Of a `hidden` result, students learn only the counts.
    """

    checked: int = 0
    passed: int = 0
    cut_short: bool = False
    broke_rule: bool = False
    hidden: bool = False

    @property
    def has_failed(self) -> bool:
        return self.broke_rule or self.passed < self.checked

    @property
    def is_uneventful(self) -> bool:
        """Whether it is sure that there is nothing to tell of it."""
        return False

    @property
    def weights(self) -> tuple[Fraction, Fraction]:
        """What was at stake under `partial`, and what was earned of it."""
        return Fraction(self.checked), Fraction(self.passed)


class FailedCase(Struct, frozen=True):
    """The step at `step` of a case failed, after the `earlier` cases since a fresh load.

    `item` is the place of the case's item in its section, and `number` that of the case in it.
    """

    case: Case
    step: int
    observation: Observation
    item: int
    number: int
    earlier: tuple[Case, ...] = ()
    is_steady: bool = True
    """Until a replay shows that it does not always happen."""


class RunResults(CheckResult, frozen=True, kw_only=True):
    """Of a check that runs the program.

    `load_warnings` are the top-level forms that failed, and `close_to` the limits that were near.
    `not_loaded` is why its items could not be tried, where that is no obstacle to the objective.
    """

    load_warnings: tuple[Event, ...] = ()
    close_to: tuple[str, ...] = ()
    not_loaded: Event | None = None
    was_killed: bool = False


class CaseResults(RunResults, frozen=True, kw_only=True):
    """`failed` has the first failure of the first few items that failed.

    It `was_near_pace` if a call only just kept, or only just broke, its `times_reference`.
    """

    failed: tuple[FailedCase, ...] = ()
    was_near_pace: bool = False
    check_bug: Bug | None = None

    @property
    def is_uneventful(self) -> bool:
        return self == CaseResults(checked=self.checked, passed=self.checked, hidden=self.hidden)


class FailedTest(Struct, frozen=True):
    test: SuiteTest
    observation: Observation


class SuiteResults(RunResults, frozen=True, kw_only=True):
    """`suspicions` say why a verdict may have been got by a trick.

    `between_tests` are the accidents in the suite's own forms, which it then went on without.
    """

    suite: Suite
    total_weight: Fraction
    passed_weight: Fraction
    failed: tuple[FailedTest, ...] = ()
    between_tests: tuple[Event, ...] = ()
    suspicions: tuple[str, ...] = ()

    @property
    def weights(self) -> tuple[Fraction, Fraction]:
        return self.total_weight, self.passed_weight


class SourceResults(CheckResult, frozen=True, kw_only=True):
    """Of a check that reads the program's text. Its kinds are in `source_results.py`."""


class Withheld(Struct, frozen=True):
    """A kit lacks what this objective needs, or its host lacks something for that `reason`."""

    reason: str = ""


class FileAbsent(Struct, frozen=True):
    reason: str


class FileUntouched(Struct, frozen=True):
    file: str


class NotLoaded(Struct, frozen=True):
    event: Event


class OurFault(Struct, frozen=True):
    """Students are told the reason only if it `is_public`: any other could tell of hidden cases."""

    bug: Bug
    is_public: bool = False


Obstacle: TypeAlias = Withheld | FileAbsent | FileUntouched | NotLoaded | OurFault
"""What settles an objective whatever its checks find."""


def outcome_of_obstacle(obstacle: Obstacle) -> Outcome:
    match obstacle:
        case Withheld():
            return "not_checked"
        case FileAbsent():
            return "missing"
        case FileUntouched():
            return "not_started"
        case NotLoaded(event):
            return outcome_of_load(event)
        case OurFault():
            return "grader_fault"


class Evidence(Struct, frozen=True):
    """All that was found of one objective."""

    objective: Objective
    results: tuple[CheckResult, ...] = ()
    obstacle: Obstacle | None = None
