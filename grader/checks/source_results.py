"""All that the checks of a program's text can find. Names are spelt as the student has them."""

from typing import Literal, TypeAlias

from msgspec import Struct

from grader.checks.results import SourceResults
from grader.model.results import Excerpt


class Location(Struct, frozen=True):
    file: str
    line: int
    excerpt: Excerpt | None


class NoCode(SourceResults, frozen=True, kw_only=True):
    file: str


class NotRead(SourceResults, frozen=True, kw_only=True):
    """`reason` is in the words of the language's reader."""

    file: str
    reason: str


class NotDefined(Struct, frozen=True):
    """`similar` is a definition that seems to be a misspelling of it."""

    name: str
    file: str
    similar: str = ""


# Rules


class ForbiddenUse(Struct, frozen=True):
    """`user` is the function that has the use, or else its file."""

    user: str
    name: str
    location: Location


class UnlistedUse(Struct, frozen=True):
    user: str
    name: str
    location: Location


class LevelTooHigh(Struct, frozen=True):
    file: str
    level: str
    highest: str


class UseLacking(Struct, frozen=True):
    function: str
    name: str
    similar: str
    location: Location


class PossibleUse(Struct, frozen=True):
    """With no `name`, it could be a use of anything."""

    name: str
    location: Location


class LevelUnknown(Struct, frozen=True):
    location: Location


BrokenRule: TypeAlias = ForbiddenUse | UnlistedUse | LevelTooHigh | UseLacking | NotDefined
RuleDoubt: TypeAlias = PossibleUse | LevelUnknown


class RuleResults(SourceResults, frozen=True, kw_only=True):
    """`doubts` cost nothing, and are for staff."""

    broken: tuple[BrokenRule, ...]
    doubts: tuple[RuleDoubt, ...]


# The recipe


class StepMissing(Struct, frozen=True):
    step: Literal["purpose", "contract", "requirements", "example", "test"]


class ParametersUnnamed(Struct, frozen=True):
    names: tuple[str, ...]


class ContractIncomplete(Struct, frozen=True):
    pass


class ContractMiscounted(Struct, frozen=True):
    parameters: int
    in_contract: int


class ContractMistyped(Struct, frozen=True):
    """A `parameter` of None is the result."""

    written: str
    parameter: str | None


RecipeGap: TypeAlias = (
    StepMissing | ParametersUnnamed | ContractIncomplete | ContractMiscounted | ContractMistyped
)


class IncompleteRecipe(Struct, frozen=True):
    """`sample` is the step as it could be written in the student's language."""

    function: str
    gap: RecipeGap
    sample: str
    location: Location


class NoFunctions(Struct, frozen=True):
    file: str


class UnclearComment(Struct, frozen=True):
    text: str
    location: Location


class CopiedPurpose(Struct, frozen=True):
    function: str
    location: Location


class RepeatedNumber(Struct, frozen=True):
    number: str
    times: int
    location: Location


class RepeatedCode(Struct, frozen=True):
    other_lines: tuple[int, ...]
    location: Location


RecipeFailure: TypeAlias = IncompleteRecipe | NotDefined | NoFunctions
StyleAdvice: TypeAlias = CopiedPurpose | RepeatedNumber | RepeatedCode


class RecipeResults(SourceResults, frozen=True, kw_only=True):
    """Neither `unclear` nor `advice` costs anything."""

    failures: tuple[RecipeFailure, ...]
    unclear: tuple[UnclearComment, ...]
    advice: tuple[StyleAdvice, ...]


# Students' own tests


class MistakenTest(Struct, frozen=True):
    """It fails on the reference."""

    subjects: tuple[str, ...]
    location: Location


class NotTested(Struct, frozen=True):
    name: str
    similar: str


class FaultsUncaught(Struct, frozen=True):
    """`count` faults with this one description passed every test.

    A named fault that has no description has only its `name`. Mutants have neither, and are
    known by the functions that they are `mutants_of`.
    """

    description: str = ""
    name: str = ""
    mutants_of: tuple[str, ...] = ()
    count: int = 1


class Refusal(Struct, frozen=True):
    """Why a call was not put to the reference: the spec reader's `problem` with it, or with none,
    that the reference's language cannot hold its values."""

    problem: str = ""


class UnusedTest(Struct, frozen=True):
    cause: Literal["broken", "unanswered", "unread"] | Refusal
    location: Location


class CircularTest(Struct, frozen=True):
    """It compares an answer with itself."""

    location: Location


StudentTestFailure: TypeAlias = MistakenTest | NotTested | FaultsUncaught


class StudentTestResults(SourceResults, frozen=True, kw_only=True):
    """The tests that are `unfollowed` might have caught a fault that the others let through.

    Those that are `half_checked` were counted, though they may expect the wrong error.
    """

    failures: tuple[StudentTestFailure, ...]
    ineffective: tuple[UnusedTest | CircularTest, ...]
    unfollowed: tuple[Location, ...]
    half_checked: tuple[Location, ...]
