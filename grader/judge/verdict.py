"""Whether a case passed."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from grader.judge.equality import Equality
from grader.model.cases import (
    Call,
    Case,
    Constant,
    Equals,
    Method,
    Prints,
    Raises,
    substitute,
)
from grader.model.conformance import Misfit, bind, conform, scopes, signature_of
from grader.model.interface import Interface
from grader.model.native import to_native
from grader.model.observations import Observation, Raised, Returned
from grader.model.values import Value, rewrite

_encode = msgspec.json.encode


class Arguments(tuple[Any, ...]):
    """What a `check` gets: the call's arguments in order, and by the interface's names too."""

    names: Sequence[str] = ()

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self.names.index(key) if isinstance(key, str) else key)

    def keys(self) -> Sequence[str]:
        return self.names

    def values(self) -> tuple[Any, ...]:
        return tuple(self)


class Judge:
    """`lower` is the language's, and `check` is the objective's own function, if it has one."""

    def __init__(
        self,
        interface: Interface,
        lower: Callable[[Value], Value],
        check: Callable[..., object] | None = None,
    ) -> None:
        self.interface = interface
        self.lower = lower
        self.check = check

    def first_miss(self, case: Case, transcript: Sequence[Observation]) -> int | None:
        """The index of the first step that did not do as expected."""
        for index, observation in enumerate(transcript):
            expectation, event = case.expectations[index], observation.event
            if isinstance(expectation, Raises):
                met = isinstance(event, Raised) and accepts(expectation, event)
            elif not isinstance(event, Returned):
                met = False
            elif isinstance(expectation, Equals):
                met = self._equals(case, index, expectation, event.value)
            elif isinstance(expectation, Prints):
                printed = comparable(observation.printed, expectation)
                met = printed == comparable(expectation.text or "", expectation)
            else:
                met = True
            if not met:
                return index
        return None if len(transcript) == len(case.steps) else len(transcript) - 1

    def _equals(self, case: Case, index: int, rule: Equals, actual: Value) -> bool:
        if self._is_checked(case, index):
            try:
                return self.checked(case, index, actual, rule.value)
            except (Exception, SystemExit):
                # Most often it met a value of the wrong type. `check_error` tells staff of it.
                return False
        # Most answers are right to the byte. Python's own `==` would take True for 1.
        if _encode(actual) == _encode(rule.value):
            return True
        return Equality(rule).same(self.expected(rule), actual, unordered=rule.unordered)

    def check_error(self, case: Case, index: int, observation: Observation) -> BaseException | None:
        """What the objective's `check` raises on a step that missed, if that is why it missed."""
        rule, event = case.expectations[index], observation.event
        if (
            self._is_checked(case, index)
            and isinstance(rule, Equals)
            and isinstance(event, Returned)
        ):
            try:
                self.checked(case, index, event.value, rule.value)
            except (Exception, SystemExit) as error:
                return error
        return None

    def _is_checked(self, case: Case, index: int) -> bool:
        return bool(self.check) and isinstance(case.steps[index].expression, Call | Method)

    def expected(self, rule: Equals) -> Value:
        return rewrite(rule.value, self.lower)

    def checked(self, case: Case, index: int, actual: Value, expected: Value) -> bool:
        """Ask the instructor's function. An argument that only a worker knew is None."""
        *earlier, (step, variables) = scopes(case.steps[: index + 1], self.interface)
        call = substitute(step.expression, {s.binds: s.expression for s, _ in earlier if s.binds})
        assert self.check and isinstance(call, Call | Method)
        names, given = [], [*call.arguments, *(value for _, value in call.keywords)]
        if signature := signature_of(step.expression, variables, self.interface):
            bound = bind(call, signature)
            names, given = list(bound), list(bound.values())
            with suppress(Misfit):
                actual = conform(actual, signature.returns, self.interface)
        arguments = Arguments(
            to_native(a.value) if isinstance(a, Constant) else None for a in given
        )
        arguments.names = names
        return bool(self.check(arguments, to_native(actual), to_native(expected)))


def accepts(expectation: Raises, raised: Raised) -> bool:
    """A class is checked only where the language names one."""
    named = expectation.kind == raised.kind and raised.cause in ("exit", "input", "recursion")
    if raised.cause and not named:
        return False
    if expectation.kind and raised.ancestors and expectation.kind not in raised.ancestors:
        return False
    messages = (raised.message, *raised.other_messages[:2])
    return any(re.search(expectation.match, message[:2000]) for message in messages)


def comparable(text: str, rule: Prints) -> str:
    if rule.ignore_trailing_space:
        text = "\n".join(line.rstrip() for line in text.rstrip().split("\n"))
    return text.casefold() if rule.ignore_case else text
