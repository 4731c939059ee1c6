"""What a language's hints are given, and what they give.

Beginners obey wrong advice too, so a hint must be true of the program, and needs evidence.
"""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import Protocol

from msgspec import Struct

from grader.model.cases import Call, Constant, Equals, Expectation, Method, Step
from grader.model.interface import Signature
from grader.model.observations import Event, Raised, Returned
from grader.model.values import Value, as_number

_SEARCHED_CHARACTERS = 500


class Hint(Struct, frozen=True):
    """`id` names the mistake, and is the same for every student who makes it."""

    id: str
    text: str


class FailureContext(Struct, frozen=True):
    """A step that failed. With `after_others`, it fails only after earlier cases."""

    step: Step
    expectation: Expectation
    event: Event
    printed: str
    after_others: bool
    signature: Signature | None
    file: str
    source: str

    @property
    def callee(self) -> str:
        call = self.step.expression
        return call.name if isinstance(call, Call | Method) else ""

    @property
    def arguments(self) -> list[Value]:
        """The call's leading arguments, as far as they are constants."""
        given = getattr(self.step.expression, "arguments", ())
        return [each.value for each in takewhile(lambda e: isinstance(e, Constant), given)]

    @property
    def error(self) -> Raised | None:
        return self.event if isinstance(self.event, Raised) else None

    @property
    def is_wrong_value(self) -> bool:
        return isinstance(self.event, Returned) and isinstance(self.expectation, Equals)

    @property
    def gave_inexact_for_integer(self) -> bool:
        match self.expectation, self.event:
            case Equals(int(), integers=True), Returned(actual):
                return isinstance(as_number(actual), float)
        return False

    @property
    def gave_nothing(self) -> bool:
        return self.is_wrong_value and self.event == Returned(None)


# For a language whose errors show runaway recursion, but whose code we do not read for the cause.
RUNAWAY_RECURSION = Hint(
    "runaway_recursion",
    "Recursion needs a base case, and each recursive call must come closer to it.",
)


class Hints(Protocol):
    def meaning(self, kind: str, message: str) -> str:
        """An error of the language in a beginner's words, or nothing."""

    def hint(self, failure: FailureContext) -> Hint | None:
        """What the evidence says of the mistake, or nothing."""


def first_meaning(meanings: Iterable[tuple[str, str]], error: str) -> str:
    """The sentence of the first pattern that the error fits, with the pattern's groups in it."""
    for pattern, sentence in meanings:
        if found := re.search(pattern, error[:_SEARCHED_CHARACTERS]):
            return found.expand(sentence)
    return ""
