"""What the spec itself gives a search: constants, visible examples and the instructor's inputs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random
from typing import Any

from grader.bank.explore.chance import Chance
from grader.bank.explore.plans import Plan, Sequences, calls_in
from grader.bank.explore.scalars import Stuck
from grader.bank.explore.shapes import Fields, thing_of
from grader.languages.instrumentation import Instrumentation
from grader.model.cases import Constant, Equals, Example, expressions
from grader.model.conformance import Misfit, bind, conform
from grader.model.errors import spec_error
from grader.model.native import from_native
from grader.model.spec import Hook, Objective, Spec
from grader.model.values import Symbol, Value, children
from grader.spec.hooks import load_hook


def _visible(spec: Spec) -> list[Example]:
    return [example for objective in spec.objectives for example in objective.examples]


def _leaves(value: Value) -> Iterator[Value]:
    yield value.text if isinstance(value, Symbol) else value
    for child in children(value)[:50]:
        yield from _leaves(child)


def constants(
    spec: Spec, objective: Objective, sources: list[bytes], instrumentation: Instrumentation | None
) -> list[Value]:
    """Of some programs' `sources`, and of the visible examples of the same file."""
    found = (
        [each for source in sources for each in instrumentation.constants(source)]
        if instrumentation
        else []
    )
    for example in (e for o in spec.objectives if o.file == objective.file for e in o.examples):
        given = [e.value for e in expressions(example.case.steps[:200]) if isinstance(e, Constant)]
        answers = [e.value for e in example.case.expectations if isinstance(e, Equals)]
        found += [leaf for value in given for leaf in _leaves(value)]
        # A number that is only ever an answer may be far more than the reference can take.
        found += [leaf for value in answers for leaf in _leaves(value) if isinstance(leaf, str)]
    # People reach for round numbers, in programs as in tests.
    return [constant for constant in (*found, 10, 100) if isinstance(constant, int | float | str)]


def seeds(spec: Spec, plan: Plan) -> list[Any]:
    """The inputs of the visible examples, where one call gives all that the plan needs."""
    found = []
    for call in calls_in(_visible(spec)):
        signature, fills = spec.interface.signature(call.name), plan.fills.get(call.name)
        if signature and fills:
            with suppress(KeyError, Misfit):
                given = bind(call, signature).items()
                known = {
                    fills[n]: e.value for n, e in given if n in fills and isinstance(e, Constant)
                }
                parts = [
                    thing_of(conform(known[name], declared, spec.interface))
                    for name, declared in plan.shape.types.items()
                ]
                found += [plan.shape.pack(parts)] * plan.shape.allows(parts)
    return found[:40]


def generator(hook: Hook, plan: Plan, chance: Chance) -> Callable[[], Any] | None:
    """Draws from `inputs`, and from the types for what it leaves out. Of a class, it gives the
    constructor's arguments. None if it gives nothing that this plan takes."""
    function = load_hook(hook, plan.interface)
    shape = plan.shape.shapes[0] if isinstance(plan, Sequences) else plan.shape
    assert isinstance(shape, Fields)

    def ask(seed: int) -> dict[str, Value]:
        help = "it takes a `random.Random`, and gives a dict such as `{'items': [1, 2]}`"
        try:
            given = dict(function(Random(seed)).items())
            values = {name: from_native(given[name]) for name in shape.names if name in given}
        except Exception as error:
            raise spec_error(hook.place, f"`{hook.name}` fails: {error!r}", help) from None
        for name, value in values.items():
            try:
                values[name] = conform(value, shape.types[name], plan.interface)
            except Misfit as misfit:
                message = f"`{hook.name}` gives {given[name]!r:.200} for `{name}`, and {misfit}"
                raise spec_error(hook.place, message, "mend it, or the declared type") from None
        return values

    def draw() -> Any:
        given = {name: thing_of(value) for name, value in ask(chance.below(1 << 32)).items()}
        fields = list(zip(shape.names, shape.shapes, strict=True))
        for name, field in fields:
            if name in given:
                field.note(given[name], chance)
        parts = [given[name] if name in given else field.draw(chance) for name, field in fields]
        if broken := next((rule for rule in shape.rules if not rule.holds(parts)), None):
            raise Stuck(broken)
        if shape is plan.shape:
            return shape.pack(parts)
        shape.note(made := shape.pack(parts), chance)
        return made, plan.shape.shapes[1].draw(chance)

    first = [ask(seed) for seed in range(8)]
    if first != [ask(seed) for seed in range(8)]:
        message = f"`{hook.name}` gives different inputs from the same generator"
        raise spec_error(
            hook.place, message, "take every choice from the `Random` that it is given"
        )
    plan.needs_guard = True
    return draw if any(first) else None
