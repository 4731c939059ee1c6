"""The three forms of an `explore` item, each as a shape and a way from its things to cases."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from grader.bank.explore.many import History
from grader.bank.explore.rules import Rule
from grader.bank.explore.shapes import Either, Fields, Shapes
from grader.model import cases
from grader.model.cases import (
    AsReference,
    Call,
    Case,
    Collection,
    Constant,
    Example,
    Expectation,
    Expression,
    Method,
    Step,
    Variable,
)
from grader.model.conformance import bind, scopes, signature_of, type_of
from grader.model.errors import Place, spec_error
from grader.model.interface import NOTHING, SCALARS, Class, Signature, Type
from grader.model.spec import Subject
from grader.model.values import Record, Value, children
from grader.spec.draft import Draft
from grader.spec.fields import choose_from

Line = tuple[Step, Expectation]
_MOST_QUESTIONS = 4


class Plan:
    """`fills` says, for each function that is called, which field goes to which parameter."""

    shape: Fields
    fills: Mapping[str, Mapping[str, str]] = {}
    needs_guard = False
    """Whether a case could break a `requires` that the shape knows nothing of."""
    drops_steps = False
    """Whether such a case is still worth having without the step that does."""

    def __init__(self, shapes: Shapes, place: Place) -> None:
        self.shapes, self.interface, self.place = shapes, shapes.interface, place

    def lines(self, values: Sequence[Value]) -> list[Line]:
        raise NotImplementedError

    def case(self, thing: Any) -> Case:
        steps, expectations = zip(*self.lines(children(self.shape.value(thing))), strict=True)
        return Case(steps, expectations)

    def expression(self, value: Value) -> Expression:
        """An object is made by a call, and so is what holds one."""
        if not self.interface.classes or not (children(value) or isinstance(value, Record)):
            return Constant(value)
        parts = tuple(map(self.expression, children(value)))
        is_object = isinstance(value, Record) and value.name in self.interface.classes
        if not is_object and all(isinstance(part, Constant) for part in parts):
            return Constant(value)
        if isinstance(value, Record):
            return Call(value.name, parts)
        kind: Any = type(value).__name__.lower()
        return Collection(kind, parts)

    def arguments(self, signature: Signature, values: Sequence[Value]) -> tuple[Expression, ...]:
        """Without those at the end that are their parameters' defaults."""
        given = list(zip(signature.parameters, values, strict=True))
        while given and given[-1][0].optional and repr(given[-1][0].default) == repr(given[-1][1]):
            given.pop()
        return tuple([self.expression(value) for _, value in given])

    def checked(self, call: Expression, returns: Type) -> list[Line]:
        """A call, with what can be seen of its result."""
        if owner := self.interface.classes.get(returns.name):
            return [(Step(call, "result"), None), *self.looks(Variable("result"), owner)]
        options = self.interface.options(returns)
        is_plain = not any(option.name in self.interface.classes for option in options)
        return [(Step(call), AsReference() if is_plain and returns != NOTHING else None)]

    def looks(self, target: Variable, owner: Class) -> list[Line]:
        """All that an object will say without being given anything."""
        found: list[tuple[Expression, Type]] = [
            *((cases.Attribute(target, name), kind) for name, kind in owner.attributes.items()),
            *(
                (_method(target, name, ()), method.returns)
                for name, method in owner.methods.items()
                if not method.parameters
            ),
        ]
        plain = [(look, kind) for look, kind in found if kind.name not in self.interface.classes]
        return [line for look, kind in plain for line in self.checked(look, kind) if line[1]]

    def can_change(self, declared: Type) -> bool:
        options = self.interface.options(declared)
        return any(o.name not in (*SCALARS, "Literal", "tuple", "tuple...") for o in options)


def _method(target: Expression, name: str, arguments: tuple[Expression, ...]) -> Expression:
    if name in ("__len__", "__str__"):
        return cases.Builtin("len" if name == "__len__" else "str", target)
    return Method(target, name, arguments)


class Calls(Plan):
    """A function's result. Of a procedure, what it does to its arguments, or else its output."""

    def __init__(self, shapes: Shapes, place: Place, signature: Signature) -> None:
        super().__init__(shapes, place)
        self.signature = signature
        self.shape = shapes.call(signature, {})
        self.fills = {signature.name: {name: name for name in self.shape.names}}
        kinds = [signature.returns, *(parameter.type for parameter in signature.parameters)]
        self.needs_guard = self.drops_steps = any(k.name in self.interface.classes for k in kinds)

    def lines(self, values: Sequence[Value]) -> list[Line]:
        signature = self.signature
        call = Call(signature.name, self.arguments(signature, values))
        if signature.returns != NOTHING:
            return self.checked(call, signature.returns)
        arguments = list(call.arguments)
        before: list[Line] = []
        after: list[Line] = []
        for index, parameter in enumerate(signature.parameters[: len(arguments)]):
            if self.can_change(parameter.type):
                before.append((Step(arguments[index], parameter.name), None))
                arguments[index] = variable = Variable(parameter.name)
                owner = self.interface.classes.get(parameter.type.name)
                after += self.looks(variable, owner) if owner else [(Step(variable), AsReference())]
        step = Step(replace(call, arguments=tuple(arguments)))
        return [*before, (step, None if after else cases.Prints(None)), *after]


class Sequences(Plan):
    """An object is made, some of its methods are called, and then it is looked at."""

    drops_steps = True

    def __init__(self, shapes: Shapes, place: Place, owner: Class) -> None:
        super().__init__(shapes, place)
        self.owner, made = owner, owner.constructor
        self.target = Variable(made.name[0].lower())
        self.closing = self.looks(self.target, owner)
        methods = owner.methods.values()
        if not self.closing and all(method.returns == NOTHING for method in methods):
            help = "declare a method that returns something, or an attribute"
            raise spec_error(place, f"nothing can be seen of a `{made.name}`", help)
        self.questions = [
            method
            for method in methods
            if len(method.parameters) == 1 and method.returns not in (NOTHING, made.returns)
        ]
        outside = ["self", *(parameter.name for parameter in made.parameters)]
        calls = [shapes.call(method, {}, outside) for method in methods]
        for call, method in zip(calls, methods, strict=True):
            call.is_bare &= method.returns != NOTHING  # It is seldom needed but at the end.
        steps = partial(Either, "call", calls)
        fields: dict[str, Any] = {
            "made": partial(shapes.call, made, {}),
            "calls": partial(History, "calls", "list", steps, 0, 12 if calls else 0),
        }
        self.shape = Fields("", {"made": Type(made.name)}, fields, ())
        self.needs_guard = any(m.requires for m in methods)

    def lines(self, values: Sequence[Value]) -> list[Line]:
        made, calls = values
        owner, target = self.owner, self.target
        arguments = self.arguments(owner.constructor, children(made))
        lines: list[Line] = [(Step(Call(owner.constructor.name, arguments), target.name), None)]
        used: dict[tuple[Type, str], Value] = {}
        for call in children(calls):
            assert isinstance(call, Record)
            method = owner.methods[call.name]
            expression = _method(target, call.name, self.arguments(method, call.items))
            lines += self.checked(expression, method.returns)
            pairs = zip(method.parameters, call.items, strict=True)
            used |= {(parameter.type, repr(value)): value for parameter, value in pairs}
        # What was put in can be asked for: `get(key)` for each key so far.
        asked = [
            self.checked(Method(target, method.name, (self.expression(value),)), method.returns)
            for (kind, _), value in used.items()
            for method in self.questions
            if method.parameters[0].type == kind
        ]
        # A look may change what the next one sees, so each takes its turn at going first.
        closing = self.closing + [line for each in asked[:_MOST_QUESTIONS] for line in each]
        turn = (len(lines) + len(repr(values))) % max(len(closing), 1)
        return lines + [line for line in closing[turn:] + closing[:turn] if line != lines[-1]]


class Holes(Plan):
    """An example whose unbound names take the types, and the bounds, of what they fill."""

    def __init__(self, shapes: Shapes, example: Example) -> None:
        super().__init__(shapes, example.place)
        self.example, holes = example, example.holes
        self.types: dict[str, Type] = {}
        self.fills: dict[str, dict[str, str]] = {}
        self.rules: list[Rule] = shapes.rules(example.requires, {h: h for h in holes}, holes)
        self.draft = Draft(self.interface, {})
        self.folds = False
        self.definitions = {s.binds: s.expression for s in example.case.steps if s.binds}
        steps = example.case.steps
        passed: Counter[str] = Counter()
        for (step, variables), expected in zip(
            scopes(steps, self.interface), example.case.expectations, strict=True
        ):
            parts = list(cases.walk(step.expression))
            if isinstance(expected, AsReference) and expected.expression:
                self._type(expected.expression, type_of(step.expression, variables, self.interface))
                for part in cases.walk(expected.expression):
                    self._call(part, variables)
            for part in parts:
                if (signature := self._call(part, variables)) and signature.returns != NOTHING:
                    given = cases.parts(part)[isinstance(part, Method) :]
                    passed.update(each.name for each in given if isinstance(each, Variable))
        if untyped := [hole for hole in holes if hole not in self.types]:
            help = "pass it to a function that `interface` declares, or mend the name"
            raise spec_error(self.place, f"I cannot tell the type of the hole `{untyped[0]}`", help)
        # A function gets a copy of its own, so that a reference that spoils its argument
        # does not make that a part of the task. A hole that is also looked at is one thing.
        uses = Counter(e.name for e in cases.expressions(steps) if isinstance(e, Variable))
        self.shared = [
            hole
            for hole in holes
            if uses[hole] > max(passed[hole], 1) and self.can_change(self.types[hole])
        ]
        self.needs_guard |= bool(self.shared)
        self.shape = shapes.fields("holes", {h: self.types[h] for h in holes}, self.rules, {})

    def _call(self, part: Expression, variables: Mapping[str, Type]) -> Signature | None:
        if isinstance(part, cases.Index):
            holder = type_of(part.target, variables, self.interface)
            self._type(part.index, holder.arguments[0] if holder.name == "dict" else Type("Nat"))
        signature = signature_of(part, variables, self.interface)
        if not signature or not isinstance(part, Call | Method):
            return None
        self.folds |= part.name in self.interface.records
        paths = dict.fromkeys(["self", *(p.name for p in signature.parameters)], "")
        if isinstance(part, Method):
            owner = self.interface.classes[type_of(part.target, variables, self.interface).name]
            paths |= {parameter.name: "" for parameter in owner.constructor.parameters}
        for parameter, given in zip(
            signature.parameters, bind(part, signature).values(), strict=True
        ):
            self.shapes.refuse_any(parameter.type, parameter.name, signature)
            self._type(given, parameter.type)
            if isinstance(given, Variable) and given.name in self.example.holes:
                paths[parameter.name] = given.name
                self.needs_guard |= self.types[given.name] != parameter.type
            elif not isinstance(given, Constant):
                self.needs_guard = True
        rules = self.shapes.rules(signature.requires, paths, self.example.holes)
        self.rules += rules
        self.needs_guard |= len(rules) < len(self.shapes.rules(signature.requires, {}, ()))
        self.fills[part.name] = {name: hole for name, hole in paths.items() if hole}
        return signature

    def _type(self, given: Expression, declared: Type) -> None:
        if isinstance(given, Variable) and given.name in self.example.holes:
            if declared.name != "Any":
                self.types.setdefault(given.name, declared)
        elif isinstance(given, Variable) and given.name in self.definitions:
            definition = self.definitions.pop(given.name)
            self._type(definition, declared)
            self.definitions[given.name] = definition
        elif isinstance(given, Collection):
            self.folds = True
            for option in self.interface.options(declared):
                if option.name.rstrip(".") == given.kind and option.arguments:
                    for index, item in enumerate(given.items):
                        self._type(item, option.arguments[index % len(option.arguments)])

    def lines(self, values: Sequence[Value]) -> list[Line]:
        known = dict(zip(self.example.holes, map(self.expression, values), strict=True))
        lines: list[Line] = [(Step(known[hole], hole), None) for hole in self.shared]
        copies = {hole: given for hole, given in known.items() if hole not in self.shared}
        case = self.example.case
        for step, expected in zip(case.steps, case.expectations, strict=True):
            if isinstance(expected, AsReference) and expected.expression:
                expected = replace(expected, expression=self._filled(expected.expression, known))
            lines.append(
                (replace(step, expression=self._filled(step.expression, copies)), expected)
            )
            if step.binds in known:
                del known[step.binds]
                copies.pop(step.binds, None)
        return lines

    def _filled(self, expression: Expression, known: Mapping[str, Expression]) -> Expression:
        expression = cases.substitute(expression, known)
        return self.draft.resolved(expression) if self.folds else expression


def plan_for(item: Example | Subject, shapes: Shapes) -> Plan:
    interface = shapes.interface
    if isinstance(item, Example):
        return Holes(shapes, item)
    if item.name in interface.classes:
        return Sequences(shapes, item.place, interface.classes[item.name])
    if item.name in interface.functions:
        return Calls(shapes, item.place, interface.functions[item.name])
    help = choose_from(item.name, [*interface.functions, *interface.classes], "name")
    help = help or f"declare it under `interface`, as in `def {item.name}(n: int) -> int: ...`"
    raise spec_error(item.place, f"the interface has no function or class `{item.name}`", help)


def calls_in(examples: Sequence[Example]) -> Iterator[Call]:
    """With their variables' first values as arguments."""
    for example in examples:
        known: dict[str, Expression] = {}
        for step in example.case.steps[:200]:
            expression = cases.substitute(step.expression, known)
            yield from (part for part in cases.walk(expression) if isinstance(part, Call))
            if isinstance(expression, Constant):
                known[step.binds] = expression
