"""How an input becomes a case, for an `explore` item that is an example with unbound names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from grader.bank.explore.case_templates import CaseLine, CaseTemplate
from grader.bank.explore.generators.factory import GeneratorFactory, refuse_untyped
from grader.model import cases
from grader.model.cases import (
    AsReference,
    Call,
    Collection,
    Constant,
    Example,
    Expression,
    Method,
    Step,
    Variable,
)
from grader.model.conformance import bind, scopes, signature_of, type_of
from grader.model.errors import spec_error
from grader.model.interface import NOTHING, Signature, Type
from grader.model.values import Value
from grader.spec.draft import Draft


class ExampleTemplate(CaseTemplate):
    """An example whose holes take the types, and the preconditions, of what they fill."""

    def __init__(self, factory: GeneratorFactory, example: Example) -> None:
        super().__init__(factory, example.place)
        self._example = example
        self._draft = Draft(self.interface, {})
        uses = _HoleUses(factory, example)
        types = {hole: uses.type_of(hole) for hole in example.holes}
        # A function gets a copy of its own, so that a reference that spoils its argument
        # does not make that a part of the task. A hole that is also inspected is one object.
        self._shared_holes = [
            hole
            for hole in example.holes
            if uses.is_inspected(hole) and self._is_mutable(types[hole])
        ]
        self._needs_folding = uses.is_within_data
        self.fields_by_function = uses.fields_by_function
        self.needs_guard = uses.needs_guard or bool(self._shared_holes)
        self.generator = factory.for_record("holes", types, uses.preconditions, {})

    def _lines(self, values: Sequence[Value]) -> list[CaseLine]:
        filling = dict(zip(self._example.holes, map(self._expression, values), strict=True))
        lines = [CaseLine(Step(filling[hole], hole)) for hole in self._shared_holes]
        copies = {hole: each for hole, each in filling.items() if hole not in self._shared_holes}
        case = self._example.case
        for step, expected in zip(case.steps, case.expectations, strict=True):
            expected = cases.with_answer(expected, partial(self._filled, filling=filling))
            filled_step = replace(step, expression=self._filled(step.expression, copies))
            lines.append(CaseLine(filled_step, expected))
            # From here on, that name is an ordinary variable.
            sets = step.expression.sets if isinstance(step.expression, cases.Code) else ()
            for name in (step.binds, *sets):
                filling.pop(name, None)
                copies.pop(name, None)
        return lines

    def _filled(self, expression: Expression, filling: Mapping[str, Expression]) -> Expression:
        expression = cases.substitute(expression, filling)
        return self._draft.resolved(expression) if self._needs_folding else expression


class _HoleUses:
    """What the steps of an example show about its holes."""

    def __init__(self, factory: GeneratorFactory, example: Example) -> None:
        self._factory = factory
        self._interface = factory.interface
        self._example = example
        self._holes = example.holes
        self._definitions = {s.binds: s.expression for s in example.case.steps if s.binds}
        self._types: dict[str, Type] = {}
        self._times_passed: Counter[str] = Counter()
        """To a function that returns something."""
        own_names = {hole: hole for hole in self._holes}
        self.preconditions = factory.preconditions(example.requires, own_names, self._holes)
        self.fields_by_function: dict[str, dict[str, str]] = {}
        self.needs_guard = False
        self.is_within_data = False
        """Whether a hole may lie in a record or a collection, which is a constant once filled."""
        self._read_steps()

    def type_of(self, hole: str) -> Type:
        if hole not in self._types:
            message = f"I cannot tell the type of the hole `{hole}`"
            help = "pass it to a function that `interface` declares, or mend the name"
            raise spec_error(self._example.place, message, help)
        return self._types[hole]

    def is_inspected(self, hole: str) -> bool:
        """Whether a hole is used more than once, and not only as a function's argument."""
        uses = sum(part == Variable(hole) for part in cases.expressions(self._example.case.steps))
        return uses > max(self._times_passed[hole], 1)

    def _read_steps(self) -> None:
        case = self._example.case
        steps = scopes(case.steps, self._interface)
        for (step, variables), expected in zip(steps, case.expectations, strict=True):
            if isinstance(expected, AsReference) and expected.expression:
                result_type = type_of(step.expression, variables, self._interface)
                self._infer_types(expected.expression, result_type)
            if answer := cases.answer_of(expected):
                for part in cases.walk(answer):
                    self._read_part(part, variables)
            for part in cases.walk(step.expression):
                self._read_part(part, variables)
                self._count_passing(part, variables)

    def _count_passing(self, part: Expression, variables: Mapping[str, Type]) -> None:
        signature = signature_of(part, variables, self._interface)
        if not signature or signature.returns == NOTHING or not isinstance(part, Call | Method):
            return
        arguments = cases.parts(part)[1:] if isinstance(part, Method) else cases.parts(part)
        self._times_passed.update(each.name for each in arguments if isinstance(each, Variable))

    def _read_part(self, part: Expression, variables: Mapping[str, Type]) -> None:
        if isinstance(part, cases.Index):
            holder = type_of(part.target, variables, self._interface)
            index_type = holder.arguments[0] if holder.name == "dict" else Type("Nat")
            self._infer_types(part.index, index_type)
        signature = signature_of(part, variables, self._interface)
        if signature and isinstance(part, Call | Method):
            if part.name in self._interface.records:
                self.is_within_data = True
            hole_by_parameter = self._read_arguments(part, signature)
            self.fields_by_function[part.name] = hole_by_parameter
            unknown = dict.fromkeys(self._names_in_requires(part, signature, variables))
            self._take_preconditions(signature, {**unknown, **hole_by_parameter})

    def _read_arguments(self, call: Call | Method, signature: Signature) -> dict[str, str]:
        """Gives the hole for each parameter that is given just a hole."""
        hole_by_parameter = {}
        arguments = bind(call, signature).values()
        for parameter, argument in zip(signature.parameters, arguments, strict=True):
            refuse_untyped(parameter.type, parameter.name, signature)
            declared = parameter.type
            if isinstance(argument, Variable) and argument.name in self._holes:
                declared = self._factory.type_to_draw(parameter, signature)
            self._infer_types(argument, declared)
            if isinstance(argument, Variable) and argument.name in self._holes:
                hole_by_parameter[parameter.name] = argument.name
                if self._types[argument.name] != declared:
                    self.needs_guard = True
            elif not isinstance(argument, Constant):
                self.needs_guard = True
        return hole_by_parameter

    def _names_in_requires(
        self, call: Call | Method, signature: Signature, variables: Mapping[str, Type]
    ) -> list[str]:
        parameters = list(signature.parameters)
        if isinstance(call, Method):
            owner = self._interface.classes[type_of(call.target, variables, self._interface).name]
            parameters += owner.constructor.parameters
        return ["self", *(parameter.name for parameter in parameters)]

    def _take_preconditions(
        self, signature: Signature, hole_by_name: Mapping[str, str | None]
    ) -> None:
        on_holes = self._factory.preconditions(signature.requires, hole_by_name, self._holes)
        self.preconditions += on_holes
        every_one = self._factory.preconditions(signature.requires, {}, ())
        if len(on_holes) < len(every_one):
            self.needs_guard = True

    def _infer_types(self, expression: Expression, declared: Type) -> None:
        """Type the holes of an expression that stands where a `declared` is wanted."""
        match expression:
            case Variable(name) if name in self._holes:
                if declared.name != "Any":
                    self._types.setdefault(name, declared)
            case Variable(name) if name in self._definitions:
                # Taken out meanwhile, since `x = [x]` would lead back here.
                definition = self._definitions.pop(name)
                self._infer_types(definition, declared)
                self._definitions[name] = definition
            case Collection():
                self.is_within_data = True
                self._infer_item_types(expression, declared)

    def _infer_item_types(self, collection: Collection, declared: Type) -> None:
        for option in self._interface.options(declared):
            if option.name.removesuffix("...") == collection.kind and option.arguments:
                for index, item in enumerate(collection.items):
                    self._infer_types(item, option.arguments[index % len(option.arguments)])
