"""Holding whole cases to their `requires`, where that takes more than their constants.

An argument may be another call's result, and a method's `requires` may ask about `self`. Such a
value is asked of the reference in a case of its own: the steps so far, then the question. So no
call is run before it is known to be allowed, and no question disturbs the case itself.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias

import msgspec
from msgspec import Struct

from grader.model import cases
from grader.model.cases import AsReference, Call, Case, Constant, Expression, Method, Step, Steps
from grader.model.conformance import Misfit, bind, conform, signature_of, type_of
from grader.model.interface import Interface, Requirement, Signature, Type
from grader.model.native import from_native, to_native
from grader.model.observations import Returned
from grader.model.values import Record, Value, children
from grader.run.worker import Transcript
from grader.spec.hooks import holds, surroundings


class Breach(Struct, frozen=True):
    """With no `requirement`, an argument is not of its type."""

    requirement: Requirement | None = None
    is_certain: bool = True


class _Question(BaseException):
    """Steps whose last value must be known before checking can go on."""


class _Unanswered(Exception):
    pass


class _Object:
    """Stands for an object of the reference's within a `requires`."""

    def __init__(
        self, ask: Callable[[Expression], Any], target: Expression, methods: Iterable[str]
    ):
        self.__ask, self.__target, self.__methods = ask, target, methods

    def __getattr__(self, name: str) -> Any:
        if name not in self.__methods:
            return self.__ask(cases.Attribute(self.__target, name))
        return lambda *given: self.__ask(
            Method(self.__target, name, tuple(Constant(from_native(each)) for each in given))
        )

    def __len__(self) -> int:
        return int(self.__ask(cases.Builtin("len", self.__target)))


_Checking: TypeAlias = Generator[Steps, None, Case | Breach]


class Guard:
    def __init__(
        self, interface: Interface, run: Callable[[Sequence[Steps]], Iterable[Transcript]]
    ) -> None:
        self.interface, self.run = interface, run
        self.surroundings = surroundings(interface)
        self.answers: dict[bytes, Returned | None] = {}

    def sift(self, found: Sequence[Case], *, drops_steps: bool = False) -> list[Case | Breach]:
        """Each case, perhaps without the steps that are not allowed, or else why it is not."""
        results: list[Case | Breach] = list(found)
        checking = {n: self._check(case, drops_steps) for n, case in enumerate(found)}
        while checking:
            questions: dict[bytes, Steps] = {}
            for number, check in list(checking.items()):
                try:
                    steps = next(check)
                    questions[msgspec.json.encode(steps)] = steps
                except StopIteration as end:
                    results[number] = end.value
                    del checking[number]
            for key, transcript in zip(questions, self.run([*questions.values()]), strict=True):
                event = transcript[-1].event
                self.answers[key] = event if isinstance(event, Returned) else None
        return results

    def _check(self, case: Case, drops_steps: bool) -> _Checking:
        steps: list[Step] = []
        expectations = []
        variables: dict[str, Type] = {}
        for step, expectation in zip(case.steps, case.expectations, strict=True):
            parts = list(_innermost_first(step.expression))
            if isinstance(expectation, AsReference) and expectation.expression:
                parts += _innermost_first(expectation.expression)
            while True:
                try:
                    breaches = (self._breach(part, steps, variables) for part in parts)
                    breach = next(filter(None, breaches), None)
                    break
                except _Question as question:
                    yield question.args[0]
            if breach and (step.binds or not drops_steps):
                return breach
            if not breach:
                steps.append(step)
                expectations.append(expectation)
            if step.binds:
                variables[step.binds] = type_of(step.expression, variables, self.interface)
        return Case(tuple(steps), tuple(expectations)) if any(expectations) else Breach()

    def _breach(
        self, part: Expression, steps: list[Step], variables: dict[str, Type]
    ) -> Breach | None:
        if isinstance(part, Constant):
            return self._within(part.value)
        if isinstance(part, cases.Builtin):
            part = Method(part.target, f"__{part.name}__")
        signature = signature_of(part, variables, self.interface)
        if not signature or not isinstance(part, Call | Method):
            return None
        try:
            names = {}
            if isinstance(part, Method) and signature.requires:
                names = self._made_with(part.target, steps, variables)
                names["self"] = self._native(steps, variables, part.target)
            names |= self._arguments(part, signature, steps, variables)
        except Misfit:
            return Breach()
        except _Unanswered:
            return None  # The case itself will show what went wrong.
        return self._broken(signature, names)

    def _broken(self, signature: Signature, names: dict[str, Any]) -> Breach | None:
        for requirement in signature.requires:
            try:
                if not holds(requirement, self.surroundings | names):
                    return Breach(requirement)
            except Exception:
                return Breach(requirement, is_certain=False)
        return None

    def _within(self, value: Value) -> Breach | None:
        if isinstance(value, Record) and (record := self.interface.records.get(value.name)):
            fields = zip(value.fields, value.items, strict=False) if record.requires else ()
            if breach := self._broken(record, {name: to_native(item) for name, item in fields}):
                return breach
        return next(filter(None, map(self._within, children(value))), None)

    def _arguments(
        self,
        call: Call | Method,
        signature: Signature,
        steps: list[Step],
        variables: dict[str, Type],
    ) -> dict[str, Any]:
        names = {}
        for parameter, given in zip(
            signature.parameters, bind(call, signature).values(), strict=True
        ):
            if type_of(given, variables, self.interface).name in self.interface.classes:
                names[parameter.name] = self._native(steps, variables, given)
            elif not any(
                getattr(e, "name", "") in self.interface.classes for e in cases.walk(given)
            ):
                value = self._value(steps, given)
                if not (parameter.optional and value == parameter.default):
                    value = conform(value, parameter.type, self.interface)
                names[parameter.name] = to_native(value)
        return names

    def _made_with(
        self, target: Expression, steps: list[Step], variables: dict[str, Type]
    ) -> dict[str, Any]:
        """The arguments of the constructor's call that made an object, where the case shows it."""
        for index in reversed(range(len(steps))):
            if target == cases.Variable(steps[index].binds):
                target, steps = steps[index].expression, steps[:index]
        if isinstance(target, Call) and (owner := self.interface.classes.get(target.name)):
            return self._arguments(target, owner.constructor, steps, variables)
        return {}

    def _native(self, steps: list[Step], variables: dict[str, Type], given: Expression) -> Any:
        if owner := self.interface.classes.get(type_of(given, variables, self.interface).name):
            return _Object(partial(self._native, steps, variables), given, owner.methods)
        return to_native(self._value(steps, given))

    def _value(self, steps: list[Step], given: Expression) -> Value:
        if isinstance(given, Constant):
            return given.value
        question = (
            *(Step(s.expression, s.binds, False, s.stdin) for s in steps),
            Step(given, "", True),
        )
        key = msgspec.json.encode(question)
        if key not in self.answers:
            raise _Question(question)
        if answer := self.answers[key]:
            return answer.value
        raise _Unanswered


def _innermost_first(expression: Expression) -> Iterator[Expression]:
    for part in cases.parts(expression):
        yield from _innermost_first(part)
    yield expression
