"""What the spec itself gives a search: constants, visible examples and the instructor's inputs."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

from grader.bank.explore.case_templates import CaseTemplate, ClassTemplate
from grader.bank.explore.generators.compounds import Records
from grader.bank.explore.generators.natives import native_of
from grader.bank.explore.random_source import RandomSource
from grader.languages.instrumentation import Instrumentation
from grader.model import cases
from grader.model.cases import Call, Constant, Equals, Example, Expression
from grader.model.conformance import Misfit, bind, conform
from grader.model.errors import spec_error
from grader.model.native import from_native
from grader.model.spec import Hook, Objective, Spec
from grader.model.values import Symbol, Value, children
from grader.spec.hooks import load_hook

MOST_STEPS_READ = 200
_MOST_ITEMS_READ = 50
_MOST_EXAMPLE_INPUTS = 40
# People reach for round numbers, in programs as in tests.
_ROUND_NUMBERS = (10, 100)
_TRIAL_SEEDS = range(8)


def constants(
    spec: Spec, objective: Objective, sources: list[bytes], instrumentation: Instrumentation | None
) -> list[Value]:
    """Of some programs' `sources`, and of the visible examples of the same file."""
    found: list[Value] = []
    if instrumentation:
        for source in sources:
            found += instrumentation.constants(source)
    for other in spec.objectives:
        if other.file == objective.file:
            for example in other.examples:
                found += _constants_in(example)
    return [each for each in (*found, *_ROUND_NUMBERS) if isinstance(each, int | float | str)]


def _constants_in(example: Example) -> Iterator[Value]:
    for expression in cases.expressions(example.case.steps[:MOST_STEPS_READ]):
        if isinstance(expression, Constant):
            yield from _parts(expression.value)
    for expectation in example.case.expectations:
        if isinstance(expectation, Equals):
            # A number that is only ever an answer may be far more than the reference can take.
            yield from (part for part in _parts(expectation.value) if isinstance(part, str))


def _parts(value: Value) -> Iterator[Value]:
    yield value.text if isinstance(value, Symbol) else value
    for child in children(value)[:_MOST_ITEMS_READ]:
        yield from _parts(child)


def example_inputs(spec: Spec, template: CaseTemplate) -> list[Any]:
    """The inputs of the visible examples, where one call gives all that the template needs."""
    examples = [example for objective in spec.objectives for example in objective.examples]
    natives = (_input_of(call, template) for call in _calls_in(examples))
    return [native for native in natives if native is not None][:_MOST_EXAMPLE_INPUTS]


def _calls_in(examples: Sequence[Example]) -> Iterator[Call]:
    """With their variables' first values as arguments."""
    for example in examples:
        known: dict[str, Expression] = {}
        for step in example.case.steps[:MOST_STEPS_READ]:
            expression = cases.substitute(step.expression, known)
            yield from (part for part in cases.walk(expression) if isinstance(part, Call))
            if isinstance(expression, Constant):
                known[step.binds] = expression


def _input_of(call: Call, template: CaseTemplate) -> Any:
    """None if the call leaves a field out, or gives what the template does not allow."""
    generator = template.generator
    signature = template.interface.signature(call.name)
    field_by_parameter = template.fields_by_function.get(call.name)
    if not signature or not field_by_parameter:
        return None
    try:
        values = {
            field_by_parameter[parameter]: argument.value
            for parameter, argument in bind(call, signature).items()
            if parameter in field_by_parameter and isinstance(argument, Constant)
        }
        parts = [
            native_of(conform(values[field], declared, template.interface))
            for field, declared in generator.types.items()
        ]
    except (KeyError, Misfit):
        return None
    return None if generator.first_broken(parts) else generator.pack(parts)


def given_inputs(
    hook: Hook, template: CaseTemplate, random_source: RandomSource
) -> Callable[[], Any] | None:
    """Draws from the objective's `inputs`. None if that gives nothing that this template takes."""
    inputs = _GivenInputs(hook, template, random_source)
    trial = [inputs.values(seed) for seed in _TRIAL_SEEDS]
    if trial != [inputs.values(seed) for seed in _TRIAL_SEEDS]:
        message = f"`{hook.name}` gives different inputs from the same generator"
        help = "take every choice from the `Random` that it is given"
        raise spec_error(hook.place, message, help)
    return inputs.draw if any(trial) else None


class _GivenInputs:
    """What the hook leaves out is drawn from the types. Of a class, the hook gives the
    constructor's arguments, and the calls are drawn."""

    def __init__(self, hook: Hook, template: CaseTemplate, random_source: RandomSource) -> None:
        self._hook = hook
        self._function = load_hook(hook, template.interface)
        self._interface = template.interface
        self._random_source = random_source
        self._arguments = template.generator
        self._histories = None
        if isinstance(template, ClassTemplate):
            constructor, self._histories = template.generator.fields
            assert isinstance(constructor, Records)
            self._arguments = constructor

    def values(self, seed: int) -> dict[str, Value]:
        try:
            given = dict(self._function(Random(seed)).items())
            names = [name for name in self._arguments.field_names if name in given]
            values = {name: from_native(given[name]) for name in names}
        except Exception as error:
            message = f"`{self._hook.name}` fails: {error!r}"
            help = "it takes a `random.Random`, and gives a dict such as `{'items': [1, 2]}`"
            raise spec_error(self._hook.place, message, help) from None
        return {name: self._conformed(name, values[name], given[name]) for name in names}

    def _conformed(self, name: str, value: Value, as_given: object) -> Value:
        try:
            return conform(value, self._arguments.types[name], self._interface)
        except Misfit as misfit:
            message = f"`{self._hook.name}` gives {as_given!r:.200} for `{name}`, and {misfit}"
            raise spec_error(self._hook.place, message, "mend it, or the declared type") from None

    def draw(self) -> Any:
        arguments = self._draw_arguments()
        if not self._histories:
            return arguments
        self._arguments.remember(arguments, self._random_source)
        return arguments, self._histories.draw(self._random_source)

    def _draw_arguments(self) -> Any:
        random_source = self._random_source
        values = self.values(seed=random_source.below(1 << 32))
        given = {name: native_of(value) for name, value in values.items()}
        fields = dict(zip(self._arguments.field_names, self._arguments.fields, strict=True))
        for name, native in given.items():
            fields[name].remember(native, random_source)
        parts = [
            given[name] if name in given else field.draw(random_source)
            for name, field in fields.items()
        ]
        return self._arguments.pack_checked(parts)
