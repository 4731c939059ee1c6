"""How an input becomes a case, for an `explore` item that names a function or a class.

The third form of item, an example with holes, is in `holes`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from grader.bank.explore.generators.base import Generator
from grader.bank.explore.generators.collections import CallHistories
from grader.bank.explore.generators.compounds import Records, Unions
from grader.bank.explore.generators.factory import GeneratorFactory
from grader.model import cases
from grader.model.cases import (
    AsReference,
    Call,
    Case,
    Collection,
    Constant,
    Expectation,
    Expression,
    Method,
    Step,
    Variable,
)
from grader.model.errors import Place, spec_error
from grader.model.interface import FUNCTION, NOTHING, SCALARS, Class, Signature, Type
from grader.model.values import Opaque, Record, Value, children

_MOST_CALLS = 12
_MOST_LOOKUPS = 4
_IMMUTABLE_TYPES = (*SCALARS, FUNCTION, "Literal", "tuple", "tuple...")


class CaseLine(NamedTuple):
    step: Step
    expectation: Expectation = None


class CaseTemplate:
    generator: Records
    """Of the inputs, which have a field for each thing that varies."""
    fields_by_function: Mapping[str, Mapping[str, str]] = {}
    """For each function that is called, the field that goes to each parameter."""
    needs_guard = False
    """Whether a case could break a `requires` that the generator knows nothing of."""
    drops_steps = False
    """Whether such a case is still worth having without the step that does."""

    def __init__(self, factory: GeneratorFactory, place: Place) -> None:
        self.interface = factory.interface
        self.place = place
        self._functions = factory.functions

    def case(self, native: Any) -> Case:
        lines = self._lines(children(self.generator.to_value(native)))
        steps, expectations = zip(*lines, strict=True)
        return Case(steps, expectations)

    def _lines(self, values: Sequence[Value]) -> list[CaseLine]:
        raise NotImplementedError

    def _expression(self, value: Value) -> Expression:
        """An object is made by a call, and so is what holds one."""
        if isinstance(value, Opaque):
            return self._functions[value]
        may_hold_code = self.interface.classes or self._functions
        if not may_hold_code or not (children(value) or isinstance(value, Record)):
            return Constant(value)
        parts = tuple(map(self._expression, children(value)))
        is_object = isinstance(value, Record) and value.name in self.interface.classes
        if not is_object and all(isinstance(part, Constant) for part in parts):
            return Constant(value)
        if isinstance(value, Record):
            return Call(value.name, parts)
        kind: Any = type(value).__name__.lower()
        return Collection(kind, parts)

    def _arguments(self, signature: Signature, values: Sequence[Value]) -> tuple[Expression, ...]:
        """Without those at the end that are their parameters' defaults."""
        given = list(values)
        for parameter in reversed(signature.parameters):
            if not parameter.optional or repr(parameter.default) != repr(given[-1]):
                break
            given.pop()
        return tuple(map(self._expression, given))

    def _checked_call(self, call: Expression, returns: Type) -> list[CaseLine]:
        """A call, with what can be seen of its result."""
        if owner := self.interface.classes.get(returns.name):
            return [CaseLine(Step(call, "result")), *self._inspections(Variable("result"), owner)]
        options = self.interface.options(returns)
        may_be_object = any(option.name in self.interface.classes for option in options)
        if may_be_object or returns == NOTHING:
            return [CaseLine(Step(call))]
        return [CaseLine(Step(call), AsReference())]

    def _inspections(self, target: Variable, owner: Class) -> list[CaseLine]:
        """All that an object will say without being given anything."""
        questions: list[tuple[Expression, Type]] = []
        for name, declared in owner.attributes.items():
            questions.append((cases.Attribute(target, name), declared))
        for name, method in owner.methods.items():
            if not method.parameters:
                questions.append((_method_call(target, name, ()), method.returns))
        lines = []
        for question, declared in questions:
            if declared.name not in self.interface.classes:
                lines += self._checked_call(question, declared)
        return [line for line in lines if line.expectation]

    def _is_mutable(self, declared: Type) -> bool:
        options = self.interface.options(declared)
        return any(option.name not in _IMMUTABLE_TYPES for option in options)


def _method_call(target: Expression, name: str, arguments: tuple[Expression, ...]) -> Expression:
    if name == "__len__":
        return cases.Builtin("len", target)
    if name == "__str__":
        return cases.Builtin("str", target)
    return Method(target, name, arguments)


class FunctionTemplate(CaseTemplate):
    """One call, whose result is checked.

    If the function returns nothing, its mutable arguments are checked afterwards. If it has none,
    what it prints is.
    """

    def __init__(self, factory: GeneratorFactory, place: Place, signature: Signature) -> None:
        super().__init__(factory, place)
        self._signature = signature
        self.generator = factory.for_call(signature, {})
        names = self.generator.field_names
        self.fields_by_function = {signature.name: {name: name for name in names}}
        types = [signature.returns, *(parameter.type for parameter in signature.parameters)]
        has_objects = any(declared.name in self.interface.classes for declared in types)
        self.needs_guard = has_objects
        self.drops_steps = has_objects

    def _lines(self, values: Sequence[Value]) -> list[CaseLine]:
        signature = self._signature
        arguments = self._arguments(signature, values)
        if signature.returns == NOTHING:
            return self._procedure_lines(arguments)
        return self._checked_call(Call(signature.name, arguments), signature.returns)

    def _procedure_lines(self, arguments: Sequence[Expression]) -> list[CaseLine]:
        before: list[CaseLine] = []
        after: list[CaseLine] = []
        passed = []
        for argument, parameter in zip(arguments, self._signature.parameters, strict=False):
            if not self._is_mutable(parameter.type):
                passed.append(argument)
                continue
            variable = Variable(parameter.name)
            before.append(CaseLine(Step(argument, parameter.name)))
            passed.append(variable)
            if owner := self.interface.classes.get(parameter.type.name):
                after += self._inspections(variable, owner)
            else:
                after.append(CaseLine(Step(variable), AsReference()))
        call = Step(Call(self._signature.name, tuple(passed)))
        return [*before, CaseLine(call, None if after else cases.Prints(None)), *after]


class ClassTemplate(CaseTemplate):
    """An object is made, some of its methods are called, and then it is inspected."""

    drops_steps = True

    def __init__(self, factory: GeneratorFactory, place: Place, owner: Class) -> None:
        super().__init__(factory, place)
        self._owner = owner
        constructor = owner.constructor
        methods = owner.methods.values()
        self._target = Variable(constructor.name[0].lower())
        self._final_inspections = self._inspections(self._target, owner)
        if not self._final_inspections and all(method.returns == NOTHING for method in methods):
            help = "declare a method that returns something, or an attribute"
            raise spec_error(place, f"nothing can be seen of a `{constructor.name}`", help)
        self._lookup_methods = [
            method
            for method in methods
            if len(method.parameters) == 1 and method.returns not in (NOTHING, constructor.returns)
        ]
        history = _history_generator(factory, owner)
        makers: dict[str, Callable[[], Generator]] = {
            "made": partial(factory.for_call, constructor, {}),
            "calls": lambda: history,
        }
        self.generator = Records("", {"made": Type(constructor.name)}, makers, ())
        self.needs_guard = any(method.requires for method in methods)

    def _lines(self, values: Sequence[Value]) -> list[CaseLine]:
        made, history = values
        constructor = self._owner.constructor
        making = Call(constructor.name, self._arguments(constructor, children(made)))
        lines = [CaseLine(Step(making, self._target.name))]
        calls = [call for call in children(history) if isinstance(call, Record)]
        for call in calls:
            method = self._owner.methods[call.name]
            expression = _method_call(self._target, call.name, self._arguments(method, call.items))
            lines += self._checked_call(expression, method.returns)
        closing = self._final_inspections + self._lookups(calls)
        # An inspection may change what the next one sees, so each takes its turn at going first.
        first = (len(lines) + len(repr(values))) % max(len(closing), 1)
        return lines + [line for line in closing[first:] + closing[:first] if line != lines[-1]]

    def _lookups(self, calls: Sequence[Record]) -> list[CaseLine]:
        """Heuristic "ask it back": a method such as `get(key)` is asked about earlier arguments.
        It is for containers that lose, or wrongly keep, what was put in."""
        arguments: dict[tuple[Type, str], Value] = {}
        for call in calls:
            parameters = self._owner.methods[call.name].parameters
            for parameter, value in zip(parameters, call.items, strict=True):
                arguments[parameter.type, repr(value)] = value
        lookups = [
            (method, value)
            for (declared, _), value in arguments.items()
            for method in self._lookup_methods
            if method.parameters[0].type == declared
        ]
        lines = []
        for method, value in lookups[:_MOST_LOOKUPS]:
            lookup = Method(self._target, method.name, (self._expression(value),))
            lines += self._checked_call(lookup, method.returns)
        return lines


def _history_generator(factory: GeneratorFactory, owner: Class) -> CallHistories:
    unknown = ["self", *(parameter.name for parameter in owner.constructor.parameters)]
    calls = []
    for method in owner.methods.values():
        call = factory.for_call(method, {}, unknown)
        # What has one value is drawn seldom. That suits `is_empty()`, which is also called at the
        # end, and not `clear()`.
        if method.returns == NOTHING:
            call.has_one_value = False
        calls.append(call)
    any_call = partial(Unions, "call", calls, len(calls))
    return CallHistories("calls", "list", any_call, 0, _MOST_CALLS if calls else 0)
