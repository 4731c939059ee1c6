"""Holding a written example to the interface: its names, arguments, types and `requires`."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from grader.model.cases import (
    AsReference,
    Call,
    Case,
    Code,
    Constant,
    Equals,
    Example,
    Expectation,
    Expression,
    Method,
    RunProgram,
    Step,
    Variable,
    expressions,
    transform,
)
from grader.model.conformance import Misfit, bind, conform, scopes, signature_of, type_of
from grader.model.errors import Place, Problem, SpecError, spec_error
from grader.model.interface import NOTHING, Interface, Requirement, Signature, Type
from grader.model.native import to_native
from grader.model.values import Record, Value, children
from grader.spec.borrowed import can_be_borrowed
from grader.spec.fields import choose_from
from grader.spec.hooks import holds, surroundings
from grader.spec.interface import unknown_names


def check_example(
    example: Example, interface: Interface, *, all_declared: bool, may_borrow: bool = False
) -> Example:
    """The example with its values as the interface types them. A bare call to what is declared
    to return nothing, or to return an object, expects nothing."""
    checker = _Checker(interface, example.place, all_declared)
    if all_declared and may_borrow:
        checker.may_borrow = any(
            _is_declared(p, interface) for p in expressions(example.case.steps)
        )
    for requirement in example.requires:
        if problems := unknown_names(requirement, set(example.holes), interface):
            raise SpecError(problems)
    steps, expectations = [], []
    typed = scopes(example.case.steps, interface)
    for (step, variables), expectation in zip(typed, example.case.expectations, strict=True):
        checker.variables = variables
        steps.append(checker.step(step))
        expectations.append(checker.expectation(step.expression, expectation))
    if not any(expectations) or not _reaches_the_student(list(expressions(steps))):
        raise checks_nothing(example.place)
    return replace(example, case=Case(tuple(steps), tuple(expectations)))


def _is_declared(part: Expression, interface: Interface) -> bool:
    if isinstance(part, Code):
        return bool(part.needs)
    return isinstance(part, Call) and interface.signature(part.name) is not None


def _reaches_the_student(parts: list[Expression]) -> bool:
    if any(isinstance(part, Code) for part in parts):
        # A method may be that of a helper's own object.
        parts = [part for part in parts if not isinstance(part, Method)]
    return any(map(_runs_students_code, parts))


def _runs_students_code(part: Expression) -> bool:
    if isinstance(part, Code):
        return bool(part.needs or part.prefers)
    builds_record = isinstance(part, Constant) and isinstance(part.value, Record)
    return builds_record or isinstance(part, Call | Method | RunProgram)


def require_constructor(name: str, interface: Interface, place: Place) -> None:
    if name in interface.classes and not interface.classes[name].has_constructor:
        help = "declare its `__init__`, or use only examples that make it with its other functions"
        raise spec_error(place, f"the interface gives `{name}` no constructor", help)


def checks_nothing(place: Place) -> SpecError:
    help = "end it with a call that returns something, a `== value` or a `== prints(...)`"
    return SpecError([Problem(place, "this example checks nothing", help, "checks_nothing")])


class _Checker:
    def __init__(self, interface: Interface, place: Place, all_declared: bool) -> None:
        self.interface = interface
        self.place = place
        self.all_declared = all_declared
        self.may_borrow = False
        self.variables: dict[str, Type] = {}
        self.known: dict[str, Value] = {}
        """Variables that still hold the constant that they were given."""

    def step(self, step: Step) -> Step:
        expression = transform(step.expression, self.part)
        for part in expressions([step]):
            if isinstance(part, Variable) and children(self.known.get(part.name)):
                del self.known[part.name]
        for name in (step.binds, *(expression.sets if isinstance(expression, Code) else ())):
            self.known.pop(name, None)
        if step.binds and isinstance(expression, Constant):
            self.known[step.binds] = expression.value
        return replace(step, expression=expression)

    def part(self, expression: Expression) -> Expression:
        if isinstance(expression, Constant):
            self.records([expression.value])
        if not isinstance(expression, Call | Method):
            return expression
        if isinstance(expression, Call):
            require_constructor(expression.name, self.interface, self.place)
        signature = signature_of(expression, self.variables, self.interface)
        if signature:
            try:
                return self.call(expression, signature)
            except Misfit as misfit:
                raise spec_error(self.place, str(misfit), _mend(signature)) from None
        known = [*self.interface.functions, *self.interface.records, *self.interface.classes]
        if isinstance(expression, Method):
            owner = type_of(expression.target, self.variables, self.interface).name
            if owner not in self.interface.classes or expression.name.startswith("__"):
                return expression
            known = list(self.interface.classes[owner].methods)
        is_borrowed = isinstance(expression, Call) and can_be_borrowed(expression.name)
        if self.all_declared and not (self.may_borrow and is_borrowed):
            help = choose_from(expression.name, known, "name") or "declare it under `interface`"
            raise spec_error(self.place, f"the interface has no `{expression.name}`", help)
        return expression

    def call(self, call: Call | Method, signature: Signature) -> Expression:
        arguments = bind(call, signature)
        values: dict[str, Value] = {}
        for parameter in signature.parameters:
            match arguments[parameter.name]:
                case Constant(value):
                    pass
                case Variable(name) if name in self.known:
                    value = self.known[name]
                case _:
                    continue
            if parameter.optional and value == parameter.default:
                values[parameter.name] = value
                continue
            try:
                values[parameter.name] = conform(value, parameter.type, self.interface)
            except Misfit as misfit:
                raise Misfit(f"`{parameter.name}` of `{call.name}` is wrong: {misfit}") from None
        self.require(signature.requires, values, signature)

        def fitted(name: str, argument: Expression) -> Expression:
            return Constant(values[name]) if isinstance(argument, Constant) else argument

        return replace(
            call,
            arguments=tuple(map(fitted, arguments, call.arguments)),
            keywords=tuple((name, fitted(name, value)) for name, value in call.keywords),
        )

    def records(self, values: Iterable[Value]) -> None:
        if not self.interface.records:
            return
        for value in values:
            self.records(children(value))
            if isinstance(value, Record) and (record := self.interface.records.get(value.name)):
                fields = dict(zip(value.fields, value.items, strict=False))
                self.require(record.requires, fields, record)

    def require(
        self, requires: tuple[Requirement, ...], values: Mapping[str, Value], owner: Signature
    ) -> None:
        if not requires:
            return
        names: dict[str, Any] = surroundings(self.interface)
        names |= {name: to_native(value) for name, value in values.items()}
        for requirement in requires:
            try:
                if holds(requirement, names):
                    continue
                message = f"this example breaks `requires({requirement.text})`"
            except NameError:
                continue  # An argument is known only once the example runs.
            except Exception as error:
                message = f"`requires({requirement.text})` fails on this example: {error!r}"
            raise spec_error(self.place, message, _mend(owner))

    def expectation(self, expression: Expression, expectation: Expectation) -> Expectation:
        declared = type_of(expression, self.variables, self.interface)
        match expectation:
            case AsReference(None) if (
                declared == NOTHING or declared.name in self.interface.classes
            ):
                return None
            case Equals(value) if declared != NOTHING:
                try:
                    return replace(
                        expectation, value=conform(value, declared, self.interface, answer=True)
                    )
                except Misfit as misfit:
                    help = "mend the example, or the type that the interface declares"
                    raise spec_error(self.place, f"the answer is wrong: {misfit}", help) from None
        return expectation


def _mend(signature: Signature) -> str:
    return f"mend the example, or `{signature.name}` on line {signature.place.line}"
