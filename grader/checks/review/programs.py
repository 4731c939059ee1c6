"""The reference and its faults, asked the calls that a student's tests make.

Each runs in a worker of its own, which holds none of the student's code. All that crosses over is
a case of plain values, held to the interface first.
"""

import operator
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from grader import languages
from grader.judge.verdict import Judge
from grader.languages.analysis import Check, Claim, State, Transcripts
from grader.languages.base import Inexpressible
from grader.model.cases import Case, Constant, Equals, Example, Expression, Raises, Steps, transform
from grader.model.conformance import Misfit, conform, scopes, type_of
from grader.model.errors import Place, SpecError
from grader.model.interface import INTEGERS, Interface, Type
from grader.model.observations import Observation, Raised, Returned
from grader.model.spec import Limits
from grader.model.values import Opaque, Record, Value, as_number, children, name_key, rewrite
from grader.run.meter import Budget
from grader.run.program import Program
from grader.run.runner import Runner
from grader.run.worker import Transcript
from grader.spec.checking import check_example

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MAX_ACCIDENTS = 3
_BUDGETED_CALLS = 500


class Gate:
    """Lets through as much of a case as fits the interface, and remembers why no more did."""

    def __init__(
        self, interface: Interface, reference: Program, names: Iterable[str], language: str
    ) -> None:
        """`names` are those that the spec calls, and `language` is the student's."""
        self.lower = languages.get(language).lower
        self.interface = interface
        self.language = reference.language
        self._names = {name_key(name): name for name in names}
        self._admitted: dict[bytes, tuple[Steps, str]] = {}
        self._known: dict[int, tuple[Steps, bytes, list[Type]]] = {}

    def known(self, steps: Steps) -> tuple[bytes, list[Type]]:
        """A case's identity and its steps' types. Many assertions may share one long case."""
        if id(steps) not in self._known:
            typed = scopes(steps, self.interface)
            types = [type_of(step.expression, names, self.interface) for step, names in typed]
            self._known[id(steps)] = steps, msgspec.json.encode(steps), types
        return self._known[id(steps)][1:]

    def admit(self, steps: Steps) -> tuple[Steps, str]:
        if (name := self.known(steps)[0]) not in self._admitted:
            found = self._fitted(steps)
            if found[1]:
                sizes = range(1, len(steps))
                size = bisect_left(sizes, True, key=lambda n: bool(self._fitted(steps[:n])[1]))
                found = self._fitted(steps[:size])[0], self._fitted(steps[: size + 1])[1]
            self._admitted[name] = found
        return self._admitted[name]

    def _named(self, value: Value) -> Value:
        """A record is built by calling its name, which must not reach the reference's helpers."""
        if isinstance(value, Opaque):
            raise TypeError
        if isinstance(value, Record):
            return replace(value, name=self._names[name_key(value.name)])
        return value

    def _fitted(self, steps: Steps) -> tuple[Steps, str]:
        def named(part: Expression) -> Expression:
            return (
                Constant(rewrite(part.value, self._named)) if isinstance(part, Constant) else part
            )

        try:
            steps = tuple(replace(s, expression=transform(s.expression, named)) for s in steps)
            example = Example(Case(steps, (Raises(),) * len(steps)), Place())
            # The first pass names each record's fields, and the second then finds its `requires`.
            for _ in range(2):
                example = check_example(example, self.interface, all_declared=False)
            self.language.adapt(example.case.steps, self.interface)
        except SpecError as error:
            reason = error.problems[0].message.replace("this example", "it")
            return (steps, "") if reason == "it checks nothing" else ((), reason)
        except (Inexpressible, RecursionError, LookupError, TypeError, ValueError):
            return (), "I cannot put its values to my own solution"
        return example.case.steps, ""


class Answers:
    """What one program has answered to one student's tests."""

    def __init__(self, program: Program, gate: Gate, runner: Runner, limits: Limits) -> None:
        self.program = program
        self.gate = gate
        self.runner = runner
        self.limits = limits
        self.budget = Budget.under(limits, _BUDGETED_CALLS)
        self.accidents = 0
        self.asked: dict[bytes, Steps] = {}
        self._transcripts: dict[bytes, Transcript] = {}

    def ask(self, cases: Sequence[Steps], patience: int = _MAX_ACCIDENTS) -> Transcripts:
        """Raises Unloadable. After `patience` accidents, no more is answered."""
        names = [self.gate.known(steps)[0] for steps in cases]
        self.asked |= zip(names, cases, strict=True)
        new = {n: self.gate.admit(self.asked[n])[0] for n in names if n not in self._transcripts}
        pending = [(name, steps) for name, steps in new.items() if steps]
        while pending and self.accidents < patience:
            unanswered = [steps for _, steps in pending]
            done = self.runner.run_cases(self.program, unanswered, self.limits, self.budget)
            if not self.runner.is_running(self.program):
                self.accidents += 1
            self.runner.stop_workers()
            for (name, steps), transcript in zip(pending, done, strict=False):
                self._transcripts[name] = self._conformed(steps, transcript)
            pending = pending[len(done) :]
        return [self._transcripts.get(name, []) for name in names]

    def state(self, check: Check) -> State:
        claim = check.result
        if not isinstance(claim, Claim):
            return claim
        [steps], [transcript] = check.cases, self.ask(check.cases)
        indexes = [claim.index] if claim.against is None else [claim.index, claim.against]
        if max(indexes) >= len(transcript):
            return "unanswered"
        events = [transcript[index].event for index in indexes]
        if not all(isinstance(event, Returned | Raised) for event in events):
            return "unanswered"
        values = [event.value for event in events if isinstance(event, Returned)]
        if claim.relation in ("raises", "returns") or len(values) < len(events):
            return "held" if claim.relation == ("returns" if values else "raises") else "failed"
        expected = claim.value if claim.against is None else values[1]
        if _is_opaque(expected) or _is_opaque(values[0]):
            return "unanswered"
        return "held" if self._holds(steps, claim, values[0], expected) else "failed"

    def _holds(self, steps: Steps, claim: Claim, actual: Value, expected: Value) -> bool:
        if claim.relation in _ORDERS:
            left, right = as_number(actual), as_number(expected)
            return None not in (left, right) and _ORDERS[claim.relation](left, right)  # type: ignore[arg-type]

        def same(lower: Callable[[Value], Value], one: Value, other: Value) -> bool:
            case = Case((steps[claim.index],), (Equals(one, claim.within),))
            judge = Judge(self.gate.interface, lower)
            return judge.first_miss(case, [Observation(Returned(other))]) is None

        # Either language may be the one that has a list for a tuple, or a string for a symbol.
        declared = self.gate.known(steps)[1][claim.index]
        typed = self._typed(expected, declared)
        equal = same(self.program.language.lower, typed, actual) or same(
            self.gate.lower, actual, expected
        )
        # These languages' own checks tell 66.0 from 66.
        equal &= not (declared.name in INTEGERS and isinstance(as_number(actual), float))
        return equal == (claim.relation == "==")

    def _typed(self, value: Value, declared: Type) -> Value:
        with suppress(Misfit):
            return conform(value, declared, self.gate.interface)
        return value

    def _conformed(self, steps: Steps, transcript: Transcript) -> Transcript:
        """The answers as the interface has them, whichever language gave them."""
        return [
            replace(seen, event=Returned(self._typed(seen.event.value, declared)))
            if isinstance(seen.event, Returned)
            else seen
            for seen, declared in zip(transcript, self.gate.known(steps)[1], strict=False)
        ]


def _is_opaque(value: Value) -> bool:
    return isinstance(value, Opaque) or any(map(_is_opaque, children(value)))
