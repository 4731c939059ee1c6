"""Whether a case passed."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import msgspec

from grader.judge.dialogue import departure
from grader.judge.equality import Equality
from grader.judge.output import comparable, same_output
from grader.judge.patterns import PatternTooSlow, end_of
from grader.model.cases import (
    Attribute,
    Call,
    Case,
    Compares,
    Constant,
    Dialogue,
    Equals,
    Expectation,
    Expression,
    HoldsPart,
    Method,
    Prints,
    PrintsLoosely,
    PrintsPart,
    PrintsRoughly,
    Raises,
    RaisesImported,
    RaisesOwn,
    RunProgram,
    substitute,
)
from grader.model.conformance import Misfit, bind, conform, scopes, signature_of
from grader.model.interface import Interface, Signature
from grader.model.native import to_native
from grader.model.observations import Event, Missing, Observation, Raised, Returned, is_clean_exit
from grader.model.values import Value, base_value, rewrite

_encode = msgspec.json.encode
_MATCHED_CHARACTERS = 2000
_OPAQUE = b'["opaque",'


class CheckFunction(Protocol):
    """The function that an objective's `check` names."""

    def __call__(self, *arguments: Any) -> object: ...

    def forget(self) -> None:
        """Drop whatever it has kept from earlier calls."""


class Arguments(tuple[Any, ...]):
    """What a `check` gets: the call's arguments in order, and by the interface's names too."""

    names: Sequence[str] = ()

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self.names.index(key) if isinstance(key, str) else key)

    def keys(self) -> Sequence[str]:
        return self.names

    def values(self) -> tuple[Any, ...]:
        return tuple(self)


class MissedStep(NamedTuple):
    """`check_error` is what the objective's `check` raised, if that is why the step missed."""

    step: int
    check_error: BaseException | None = None


class CheckRaised(Exception):
    """The instructor's `check` raised `error`. Most often it met a value of the wrong type."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


class Judge:
    """`lower` is the language's, and `check` is the objective's own function, if it has one."""

    def __init__(
        self,
        interface: Interface,
        lower: Callable[[Value], Value],
        check: CheckFunction | None = None,
    ) -> None:
        self.interface = interface
        self.lower = lower
        self.check = check

    def start_afresh(self) -> None:
        """Call this before each program, so that a `check` remembers nothing of the one before."""
        if self.check:
            self.check.forget()

    def first_miss(self, case: Case, transcript: Sequence[Observation]) -> int | None:
        """The index of the first step that did not do as expected."""
        missed = self.missed_step(case, transcript)
        return missed.step if missed else None

    def passing_replies(self, case: Case) -> list[bytes]:
        """For each step a worker's reply that surely meets it, or none if any step has none."""
        replies = []
        for index, rule in enumerate(case.expectations):
            if rule is None:
                replies.append(b'["returned"]')
            elif isinstance(rule, Equals) and not (self.check and self.is_checked(case, index)):
                replies.append(b'["returned",%s]' % _encode(rule.value))
            else:
                return []
        return [] if _OPAQUE in b"".join(replies) else replies

    def missed_step(self, case: Case, transcript: Sequence[Observation]) -> MissedStep | None:
        for index, observation in enumerate(transcript):
            try:
                if not self._is_met(case, index, observation):
                    return MissedStep(index)
            except CheckRaised as raised:
                return MissedStep(index, raised.error)
            except PatternTooSlow as too_slow:
                return MissedStep(index, too_slow)
        return None if len(transcript) == len(case.steps) else MissedStep(len(transcript) - 1)

    def _is_met(self, case: Case, index: int, observation: Observation) -> bool:
        rule, event = case.expectations[index], observation.event
        if isinstance(rule, Raises):
            if isinstance(event, Missing):
                return _is_absent_as_wanted(rule, case.steps[index].expression, event)
            return isinstance(event, Raised) and accepts(rule, event)
        if isinstance(rule, Equals) and isinstance(event, Returned):
            if self.check and self.is_checked(case, index):
                return self._ask_check(case, index, event.value, rule.value)
            return self._equals(rule, event.value)
        if isinstance(rule, Compares) and isinstance(event, Returned):
            from grader.judge.comparison import is_met

            return is_met(rule, event.value, self.lower)
        if isinstance(rule, Dialogue):
            return departure(rule, observation) is None
        if not has_finished(rule, event):
            return False
        if isinstance(rule, HoldsPart):
            text = base_value(event.value) if isinstance(event, Returned) else None
            return isinstance(text, str) and end_of(rule.pattern, text) is not None
        if isinstance(rule, PrintsPart):
            return end_of(rule.pattern, observation.printed) is not None
        if isinstance(rule, Prints):
            expected = comparable(rule.text or "", rule)
            printed = comparable(observation.printed, rule)
            if self.is_checked(case, index):
                return self._ask_check(case, index, printed, expected)
            return same_output(rule, expected, printed)
        return True

    def _equals(self, rule: Equals, actual: Value) -> bool:
        # Most answers are right to the byte. Python's own `==` would take True for 1.
        encoded = _encode(actual)
        if encoded == _encode(rule.value) and _OPAQUE not in encoded:
            return True
        return Equality(rule).same(self.expected(rule), actual, unordered=rule.unordered)

    def expected(self, rule: Equals) -> Value:
        return rewrite(rule.value, self.lower)

    def is_checked(self, case: Case, index: int) -> bool:
        """Whether the objective's `check` decides this step."""
        rule = case.expectations[index]
        if isinstance(rule, PrintsRoughly):
            return rule.is_checked and self.check is not None
        is_call = isinstance(case.steps[index].expression, Call | Method)
        reaches = isinstance(rule, PrintsLoosely) or (isinstance(rule, Equals) and is_call)
        return reaches and self.check is not None

    def check_accepts_answer(self, case: Case, index: int) -> bool:
        """Put a checked step's own answer to the `check`. Raises CheckRaised."""
        rule = case.expectations[index]
        assert isinstance(rule, Equals | Prints)
        answer = rule.value if isinstance(rule, Equals) else comparable(rule.text or "", rule)
        return self._ask_check(case, index, answer, answer)

    def _ask_check(self, case: Case, index: int, actual: Value, expected: Value) -> bool:
        assert self.check
        try:
            call, signature = self._call_at(case, index)
            if signature and isinstance(case.expectations[index], Equals):
                with suppress(Misfit):
                    actual = conform(actual, signature.returns, self.interface)
            arguments = _arguments_of(call, signature, case.steps[index].stdin)
            return bool(self.check(arguments, to_native(actual), to_native(expected)))
        except (Exception, SystemExit) as error:
            raise CheckRaised(error) from None

    def _call_at(self, case: Case, index: int) -> tuple[Expression, Signature | None]:
        """A step's expression, with each variable replaced by what it was set to."""
        *earlier, (step, variables) = scopes(case.steps[: index + 1], self.interface)
        assigned = {each.binds: each.expression for each, _ in earlier if each.binds}
        signature = signature_of(step.expression, variables, self.interface)
        return substitute(step.expression, assigned), signature


def _arguments_of(call: Expression, signature: Signature | None, stdin: str) -> Arguments:
    """An argument that only a worker knew is None. A program's one argument is its input."""
    names: list[str] = []
    given: list[Expression] = []
    if isinstance(call, RunProgram):
        names, given = ["stdin"], [Constant(stdin)]
    elif isinstance(call, Call | Method) and signature:
        bound = bind(call, signature)
        names, given = list(bound), list(bound.values())
    elif isinstance(call, Call | Method):
        given = [*call.arguments, *(value for _, value in call.keywords)]
    arguments = Arguments(
        to_native(each.value) if isinstance(each, Constant) else None for each in given
    )
    arguments.names = names
    return arguments


def accepts(expectation: Raises, raised: Raised) -> bool:
    """A class is checked only where the language names one."""
    named = expectation.kind == raised.kind and raised.cause in ("exit", "input", "recursion")
    is_abstract = expectation.kind == raised.kind == "NotImplementedError"
    if raised.cause and not (named or is_abstract):
        return False
    classes = bare_names(raised) if isinstance(expectation, RaisesOwn) else raised.ancestors
    if expectation.kind and classes and expectation.kind not in classes:
        return False
    if is_only_a_namesake(expectation, raised):
        return False
    messages = (raised.message, *raised.other_messages[:2])
    return any(re.search(expectation.match, text[:_MATCHED_CHARACTERS]) for text in messages)


def is_only_a_namesake(expectation: Raises, raised: Raised) -> bool:
    """Whether it has a class of the right name, where only Python's own of that name will do."""
    if isinstance(expectation, RaisesOwn):
        return False
    is_imported = isinstance(expectation, RaisesImported)
    pythons = raised.library_ancestors if is_imported else raised.ancestors
    return expectation.kind not in pythons and expectation.kind in bare_names(raised)


def bare_names(raised: Raised) -> tuple[str, ...]:
    """Its classes, with no module to tell a program's own `ValueError` from Python's."""
    return tuple(name.rpartition(".")[2] for name in raised.ancestors)


def _is_absent_as_wanted(rule: Raises, tested: Expression, missing: Missing) -> bool:
    """`account.balance == raises(AttributeError)` asks for that very attribute to be absent."""
    if rule.kind != "AttributeError" or missing.found:
        return False
    if not isinstance(tested, Attribute | Method) or tested.name != missing.name:
        return False
    return bool(re.search(rule.match, f"object has no attribute '{missing.name}'"))


def has_finished(rule: Expectation, event: Event) -> bool:
    """Where only output counts, a call may also end the program with a status of 0."""
    is_of_output = isinstance(rule, Prints | PrintsPart)
    return isinstance(event, Returned) or (is_of_output and is_clean_exit(event))
