"""The reference or a fault, asked the calls that a student's tests make.

It runs in a worker of its own, which holds none of the student's code.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from grader.checks.student_tests.admission import CaseFilter
from grader.judge.comparison import ORDERS
from grader.judge.verdict import Judge
from grader.languages.analysis import Assertion, Claim, State, Transcripts
from grader.languages.base import Language
from grader.model.cases import Case, Equals, Steps
from grader.model.conformance import Misfit, conform
from grader.model.interface import INTEGERS, Type
from grader.model.observations import Observation, Raised, Returned
from grader.model.spec import Limits
from grader.model.values import Value, as_number, has_opaque
from grader.run.meter import Budget
from grader.run.program import Program
from grader.run.runner import Runner
from grader.run.worker import Transcript

_MAX_ACCIDENTS = 3
_BUDGETED_CALLS = 500


class Answers:
    """What one program has answered to the tests of one student, who writes in `language`."""

    def __init__(
        self,
        program: Program,
        cases: CaseFilter,
        language: Language,
        runner: Runner,
        limits: Limits,
    ) -> None:
        # How the program loaded for one student must not be remembered for the next.
        self.program = program.apart()
        self.cases = cases
        self.language = language
        self.runner = runner
        self.limits = limits
        self.budget = Budget.under(limits, _BUDGETED_CALLS)
        self.accidents = 0
        self.asked: dict[bytes, Steps] = {}
        self._transcripts: dict[bytes, Transcript] = {}

    def ask(self, cases: Sequence[Steps], max_accidents: int = _MAX_ACCIDENTS) -> Transcripts:
        """Raises Unloadable. After `max_accidents`, no more is answered."""
        identities = [self.cases.describe(steps).identity for steps in cases]
        pending = {}
        for identity, steps in zip(identities, cases, strict=True):
            self.asked[identity] = steps
            if identity not in self._transcripts and (admitted := self.cases.admit(steps).steps):
                pending[identity] = admitted
        while pending and self.accidents < max_accidents:
            transcripts = self._run(list(pending.values()))
            for identity, transcript in zip(list(pending), transcripts, strict=False):
                self._transcripts[identity] = self._conformed(pending.pop(identity), transcript)
        return [self._transcripts.get(identity, []) for identity in identities]

    def error_at(self, steps: Steps, index: int) -> Raised | None:
        [transcript] = self.ask([steps])
        event = transcript[index].event if index < len(transcript) else None
        return event if isinstance(event, Raised) else None

    def state(self, assertion: Assertion) -> State:
        claim = assertion.result
        if not isinstance(claim, Claim):
            return claim
        [steps] = assertion.cases
        [transcript] = self.ask([steps])
        indexes = [claim.index] if claim.against is None else [claim.index, claim.against]
        if max(indexes) >= len(transcript):
            return "unanswered"
        events = [transcript[index].event for index in indexes]
        if not all(isinstance(event, Returned | Raised) for event in events):
            return "unanswered"
        if isinstance(events[0], Raised):
            return _state(claim.relation == "raises" and claim.accepts_message(events[0].message))
        values = [event.value for event in events if isinstance(event, Returned)]
        if claim.relation in ("raises", "returns") or len(values) < len(events):
            return _state(claim.relation == "returns")
        expected = claim.value if claim.against is None else values[1]
        if has_opaque(expected) or has_opaque(values[0]):
            return "unanswered"
        return _state(self._holds(steps, claim, values[0], expected))

    def _run(self, cases: Sequence[Steps]) -> Transcripts:
        transcripts = self.runner.run_cases(self.program, cases, self.limits, self.budget)
        if not self.runner.is_running(self.program):
            self.accidents += 1
        self.runner.stop_workers()
        return transcripts

    def _holds(self, steps: Steps, claim: Claim, actual: Value, expected: Value) -> bool:
        if claim.relation in ORDERS:
            left, right = as_number(actual), as_number(expected)
            if left is None or right is None:
                return False
            return bool(ORDERS[claim.relation](left, right))
        return self._are_equal(steps, claim, actual, expected) == (claim.relation == "==")

    def _are_equal(self, steps: Steps, claim: Claim, actual: Value, expected: Value) -> bool:
        def same(lower: Callable[[Value], Value], one: Value, other: Value) -> bool:
            case = Case((steps[claim.index],), (Equals(one, claim.within),))
            judge = Judge(self.cases.interface, lower)
            return judge.first_miss(case, [Observation(Returned(other))]) is None

        declared = self.cases.describe(steps).types[claim.index]
        if declared.name in INTEGERS and isinstance(as_number(actual), float):
            return False  # These languages' own checks tell 66.0 from 66.
        # Either language may be the one that has a list for a tuple, or a string for a symbol.
        if same(self.program.language.lower, self._typed(expected, declared), actual):
            return True
        return same(self.language.lower, actual, expected)

    def _typed(self, value: Value, declared: Type) -> Value:
        try:
            return conform(value, declared, self.cases.interface)
        except Misfit:
            return value

    def _conformed(self, steps: Steps, transcript: Transcript) -> Transcript:
        """The answers as the interface has them, whichever language gave them."""
        conformed = []
        for seen, declared in zip(transcript, self.cases.describe(steps).types, strict=False):
            if isinstance(seen.event, Returned):
                typed = Returned(self._typed(seen.event.value, declared))
                conformed.append(replace(seen, event=typed))
            else:
                conformed.append(seen)
        return conformed


def _state(has_held: bool) -> State:
    return "held" if has_held else "failed"
