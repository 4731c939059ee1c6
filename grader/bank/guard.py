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
from grader.model.cases import Call, Case, Constant, Expression, Method, Step, Steps
from grader.model.conformance import Misfit, bind, conform, signature_of, type_of
from grader.model.interface import Class, Interface, Requirement, Signature, Type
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
    """Steps whose last value must be known before checking can go on.

    It is raised from inside a `requires`, so it must not pass for an error of the condition's own.
    """

    def __init__(self, steps: Steps) -> None:
        self.steps = steps


class _NoAnswer(Exception):
    """The reference failed on a question."""


class _ReferenceObject:
    """Stands for an object of the reference's within a `requires`."""

    def __init__(
        self, ask: Callable[[Expression], Any], target: Expression, methods: Iterable[str]
    ):
        # Mangled names, so that they hide no attribute of the object's.
        self.__ask = ask
        self.__target = target
        self.__methods = methods

    def __getattr__(self, name: str) -> Any:
        if name not in self.__methods:
            return self.__ask(cases.Attribute(self.__target, name))
        return partial(self.__call_method, name)

    def __call_method(self, name: str, *given: Any) -> Any:
        arguments = tuple(Constant(from_native(each)) for each in given)
        return self.__ask(Method(self.__target, name, arguments))

    def __len__(self) -> int:
        return int(self.__ask(cases.Builtin("len", self.__target)))


_Answers: TypeAlias = dict[bytes, Returned | None]
"""What the reference gave for each question, by its steps as JSON. None if it failed."""
_Checking: TypeAlias = Generator[Steps, None, Case | Breach]
"""The check of one case. It pauses at each question that has no answer yet."""


class Guard:
    def __init__(
        self, interface: Interface, run: Callable[[Sequence[Steps]], Iterable[Transcript]]
    ) -> None:
        self._interface = interface
        self._run = run
        self._surroundings = surroundings(interface)
        self._answers: _Answers = {}

    def sift(self, found: Sequence[Case], *, drops_steps: bool = False) -> list[Case | Breach]:
        """Each case, perhaps without the steps that are not allowed, or else why it is not.

        The cases are checked side by side, so that their questions go to the reference together.
        """
        verdicts: list[Case | Breach] = list(found)
        unfinished = {index: self._check(case, drops_steps) for index, case in enumerate(found)}
        while unfinished:
            questions = []
            for index, checking in list(unfinished.items()):
                try:
                    questions.append(next(checking))
                except StopIteration as finished:
                    verdicts[index] = finished.value
                    del unfinished[index]
            self._ask(questions)
        return verdicts

    def _ask(self, questions: Sequence[Steps]) -> None:
        distinct = {msgspec.json.encode(steps): steps for steps in questions}
        for key, transcript in zip(distinct, self._run(list(distinct.values())), strict=True):
            event = transcript[-1].event
            self._answers[key] = event if isinstance(event, Returned) else None

    def _check(self, case: Case, drops_steps: bool) -> _Checking:
        so_far = _CaseSoFar(self._interface, self._surroundings, self._answers)
        expectations = []
        for step, expectation in zip(case.steps, case.expectations, strict=True):
            parts = list(_innermost_first(step.expression))
            if answer := cases.answer_of(expectation):
                parts += _innermost_first(answer)
            breach = yield from so_far.first_breach(parts)
            if not breach:
                so_far.add(step)
                expectations.append(expectation)
            elif step.binds or not drops_steps:
                return breach
        if not any(expectations):
            return Breach()
        return Case(tuple(so_far.steps), tuple(expectations))


class _CaseSoFar:
    """The steps of a case that are known to be allowed, after which the next one is checked."""

    def __init__(self, interface: Interface, names: dict[str, Any], answers: _Answers) -> None:
        self._interface = interface
        self._surroundings = names
        self._answers = answers
        self.steps: list[Step] = []
        self._variables: dict[str, Type] = {}

    def add(self, step: Step) -> None:
        self.steps.append(step)
        if step.binds:
            self._variables[step.binds] = type_of(step.expression, self._variables, self._interface)

    def first_breach(self, parts: Sequence[Expression]) -> Generator[Steps, None, Breach | None]:
        """It starts again after each question, since a `requires` cannot be paused."""
        while True:
            try:
                return _first(map(self._breach, parts))
            except _Question as question:
                yield question.steps

    def _breach(self, part: Expression) -> Breach | None:
        if isinstance(part, Constant):
            return self._breach_in_records(part.value)
        if isinstance(part, cases.Builtin):
            part = Method(part.target, f"__{part.name}__")
        signature = signature_of(part, self._variables, self._interface)
        if not signature or not isinstance(part, Call | Method):
            return None
        try:
            names = {}
            if isinstance(part, Method) and signature.requires:
                names = self._constructor_arguments(part.target)
                names["self"] = self._native(self.steps, part.target)
            names |= self._arguments(part, signature, self.steps)
        except Misfit:
            return Breach()
        except _NoAnswer:
            return None  # The case itself will show what went wrong.
        return self._broken_requirement(signature, names)

    def _broken_requirement(self, signature: Signature, names: dict[str, Any]) -> Breach | None:
        for requirement in signature.requires:
            try:
                if not holds(requirement, self._surroundings | names):
                    return Breach(requirement)
            except Exception:
                return Breach(requirement, is_certain=False)
        return None

    def _breach_in_records(self, value: Value) -> Breach | None:
        if isinstance(value, Record):
            record = self._interface.records.get(value.name)
            if record and record.requires:
                fields = dict(zip(value.fields, map(to_native, value.items), strict=False))
                if breach := self._broken_requirement(record, fields):
                    return breach
        return _first(map(self._breach_in_records, children(value)))

    def _arguments(
        self, call: Call | Method, signature: Signature, steps: list[Step]
    ) -> dict[str, Any]:
        """As a `requires` sees them after `steps`. What holds an object is left out."""
        natives = {}
        arguments = bind(call, signature).values()
        for parameter, argument in zip(signature.parameters, arguments, strict=True):
            if self._class_of(argument):
                natives[parameter.name] = self._native(steps, argument)
            elif not self._mentions_a_class(argument):
                value = self._value(steps, argument)
                if not (parameter.optional and value == parameter.default):
                    value = conform(value, parameter.type, self._interface)
                natives[parameter.name] = to_native(value)
        return natives

    def _class_of(self, expression: Expression) -> Class | None:
        declared = type_of(expression, self._variables, self._interface)
        return self._interface.classes.get(declared.name)

    def _mentions_a_class(self, expression: Expression) -> bool:
        names = (getattr(part, "name", "") for part in cases.walk(expression))
        return any(name in self._interface.classes for name in names)

    def _constructor_arguments(self, target: Expression) -> dict[str, Any]:
        """Of the call that made an object, where the case shows it."""
        earlier = self.steps
        for index, step in reversed(list(enumerate(self.steps))):
            if target == cases.Variable(step.binds):
                target = step.expression
                earlier = self.steps[:index]
        if isinstance(target, Call) and (owner := self._interface.classes.get(target.name)):
            return self._arguments(target, owner.constructor, earlier)
        return {}

    def _native(self, steps: list[Step], expression: Expression) -> Any:
        if owner := self._class_of(expression):
            return _ReferenceObject(partial(self._native, steps), expression, owner.methods)
        return to_native(self._value(steps, expression))

    def _value(self, steps: list[Step], expression: Expression) -> Value:
        if isinstance(expression, Constant):
            return expression.value
        unobserved = (Step(step.expression, step.binds, False, step.stdin) for step in steps)
        question = (*unobserved, Step(expression, observed=True))
        key = msgspec.json.encode(question)
        if key not in self._answers:
            raise _Question(question)
        if answer := self._answers[key]:
            return answer.value
        raise _NoAnswer


def _first(breaches: Iterable[Breach | None]) -> Breach | None:
    return next(filter(None, breaches), None)


def _innermost_first(expression: Expression) -> Iterator[Expression]:
    for part in cases.parts(expression):
        yield from _innermost_first(part)
    yield expression
