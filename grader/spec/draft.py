"""An example while it is being read, in either notation."""

import re
import warnings
from collections import Counter

from msgspec.structs import replace

from grader.model.cases import (
    AsReference,
    Call,
    Case,
    Code,
    Collection,
    ComparesUnlessObjects,
    Constant,
    Equals,
    Example,
    Expectation,
    Expression,
    Raises,
    Step,
    Variable,
    expressions,
    substitute,
    transform,
    walk,
)
from grader.model.conformance import Misfit, bind, conform
from grader.model.errors import Place, nearest, spec_error
from grader.model.interface import Interface, Requirement, Type
from grader.model.values import Dict, List, Record, Set, Tuple, Value, children
from grader.spec import folding
from grader.spec.code import CodeContext
from grader.spec.racket_names import VariableNames

MAX_STEPS = 100_000
MAX_PARTS = 10_000

_UNSET = (
    "set it in an earlier step, or under `constants`. Under `examples: |` each line is an example "
    "of its own, so join steps with `;`"
)
MISSPELT = {"true": "True", "false": "False", "null": "None", "none": "None"}


class Draft:
    def __init__(
        self,
        interface: Interface,
        constants: dict[str, Expression],
        racket_names: VariableNames | None = None,
        *,
        holes: bool = False,
        languages: tuple[str, ...] = (),
        context: CodeContext | None = None,
        is_constants: bool = False,
    ) -> None:
        self.languages = languages
        self.context = context or CodeContext()
        self.is_constants = is_constants
        self.interface = interface
        self.constants = constants
        self.racket_names = racket_names or VariableNames()
        self.takes_holes = holes
        self.steps: list[Step] = []
        self.expectations: list[Expectation] = []
        self.bare_programs: list[int] = []
        """The steps that run the program, and say nothing of its output."""
        self.requires: list[Requirement] = []
        self.holes: dict[str, None] = {}
        self.variables: set[str] = set()
        self.counters: dict[str, Value] = {}
        self.called: set[str] = set()
        self.used: set[str] = set()

    def takes_code(self, language: str) -> bool:
        """Whether what leaves the closed grammar may stand here, as code of this language."""
        return language in self.languages if self.is_constants else self.languages == (language,)

    def knows(self, name: str) -> bool:
        """Whether a name is the example's own, or one of the closed `constants`."""
        return name in self.counters or name in self.variables or name in self.constants

    def name(self, name: str, place: Place) -> Expression:
        """A use of a name. A constant that can be changed stays a variable until `finish`."""
        if name in self.counters:
            return Constant(self.counters[name])
        if name in self.variables:
            return Variable(name)
        if name in self.constants:
            constant = self.constants[name]
            if isinstance(constant, Constant) and not is_changeable(constant.value):
                return constant
            self.used.add(name)
        elif self.takes_holes:
            self.holes[name] = None
        else:
            raise spec_error(place, f"`{name}` has no value here", self._help_for_unset(name))
        return Variable(name)

    def _help_for_unset(self, name: str) -> str:
        if name in MISSPELT:
            return f"write `{MISSPELT[name]}`"
        similar = nearest(name, [*self.variables, *self.constants])
        return f"a similar name is `{similar}`" if similar else _UNSET

    def resolved(self, expression: Expression) -> Expression:
        """With the constants in their places, and all that is then constant worked out."""
        known = {name: self.constants[name] for name in self.used - self.variables}
        return transform(substitute(expression, known), self._settle)

    def _settle(self, expression: Expression) -> Expression:
        if isinstance(expression, Collection):
            return folding.collection(expression.kind, expression.items)
        return self.record(expression) if isinstance(expression, Call) else expression

    def record(self, call: Call) -> Expression:
        """A call that builds a declared record from constants is itself a constant."""
        if call.name not in self.interface.records:
            return call
        try:
            values = folding.constants(list(bind(call, self.interface.records[call.name]).values()))
            if values is None:
                return call
            made = conform(Record(call.name, values), Type(call.name), self.interface)
        except Misfit as misfit:
            raise folding.Unfoldable(
                f"this {call.name} does not fit the interface: {misfit}"
            ) from None
        return folding.bounded(made)

    def equals(
        self,
        expected: Expression,
        within: float | None = None,
        relative: float | None = None,
        unordered: bool = False,
    ) -> Expectation:
        expected = self.resolved(expected)
        try:
            return Equals(self._answer(expected), within, relative, unordered)
        except LookupError:
            return AsReference(expected, within, relative, unordered)

    def _answer(self, expression: Expression) -> Value:
        """With no interface to say so, a capitalised call in an answer is a record."""
        match expression:
            case Constant(value):
                return value
            case Collection(kind, items):
                made = folding.collection(kind, [Constant(self._answer(item)) for item in items])
                return self._answer(made)
            case Call(name, arguments, keywords) if name[0].isupper():
                if not self.interface.signature(name):
                    given = [*arguments, *(value for _, value in keywords)]
                    names = [""] * len(arguments) + [field for field, _ in keywords]
                    fields = tuple(names) if keywords else ()
                    return Record(name, tuple(map(self._answer, given)), fields)
        raise LookupError

    def add(self, step: Step, expectation: Expectation) -> None:
        if len(self.steps) >= MAX_STEPS:
            raise folding.Unfoldable(f"this example has over {MAX_STEPS:,} steps")
        self.steps.append(step)
        self.expectations.append(expectation)
        sets = step.expression.sets if isinstance(step.expression, Code) else ()
        for name in filter(None, (step.binds, *sets)):
            if name in self.used:
                raise folding.Unfoldable(f"`{name}` is used as a constant before it is set")
            self.variables.add(name)

    def finish(self, place: Place) -> Example:
        """A constant used once stands in its place. One used again is built by a first step."""
        uses = Counter(e.name for e in expressions(self.steps) if isinstance(e, Variable))
        shared = sorted(name for name in self.used if uses[name] > 1)
        self.variables.update(shared)
        steps = [Step(self.constants[name], name) for name in shared]
        if self.used:
            steps += [
                replace(step, expression=self.resolved(step.expression)) for step in self.steps
            ]
        expectations = (*[None] * len(shared), *map(self._finished, self.expectations))
        case = Case(tuple(steps or self.steps), expectations)
        return Example(case, place, tuple(self.holes), tuple(self.requires))

    def _finished(self, expectation: Expectation) -> Expectation:
        if isinstance(expectation, ComparesUnlessObjects) and expectation.whole:
            return replace(expectation, whole=self.resolved(expectation.whole))
        return expectation

    def define(self, name: str, expression: Expression) -> None:
        """Add to the spec's constants."""
        expression = self.resolved(expression)
        if any(count > MAX_PARTS for count, _ in enumerate(walk(expression))):
            raise folding.Unfoldable(f"this constant has over {MAX_PARTS:,} parts")
        self.constants[name] = expression


def raises(kind: str, pattern: str) -> Raises:
    if flaw := flaw_in_pattern(pattern):
        raise folding.Unfoldable(f"`match` is not a regular expression: {flaw}")
    return Raises(kind, pattern)


def flaw_in_pattern(pattern: str) -> str:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(pattern)
    except (re.error, OverflowError) as error:
        return str(error)
    return ""


def is_changeable(value: Value) -> bool:
    if isinstance(value, Tuple):
        return any(map(is_changeable, children(value)))
    return isinstance(value, List | Set | Dict | Record)
