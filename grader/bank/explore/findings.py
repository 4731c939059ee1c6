"""All that a search has tried, and the smallest input for each feature that it has seen."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from grader.bank.explore.attempts import (
    TICKS_PER_MICROSECOND,
    TOO_MUCH_WORK,
    UNANSWERED,
    Attempt,
    Feature,
    UntriedInput,
    attempt_all,
)
from grader.bank.explore.case_templates import CaseTemplate
from grader.bank.explore.generators.base import InvalidInput
from grader.bank.explore.instrumented import InstrumentedReference
from grader.bank.guard import Breach, Guard
from grader.model.errors import Place, SpecError
from grader.model.observations import Raised, Returned
from grader.spec.folding import Unfoldable

_MICROSECONDS_PER_GUARDED_STEP = 12
_MOST_TICKS = 3_000_000
_CALIBRATION_INPUTS = 6


class SearchFindings:
    def __init__(self, template: CaseTemplate, reference: InstrumentedReference) -> None:
        self._template = template
        self._reference = reference
        self._guard = Guard(template.interface, reference.transcripts)
        self.tried_texts: set[str] = set()
        self.attempts: list[Attempt] = []
        """Those that could go into a bank."""
        self.by_answer_kind: dict[str, list[Attempt]] = {}
        self.failures: list[Attempt] = []
        """Those that the reference could not answer, or only with too much work."""
        self.smallest: dict[Feature, Attempt] = {}
        self.sightings: Counter[Feature] = Counter()
        self.refusals: Counter[tuple[Place, str]] = Counter()
        """How many inputs each `requires` has ruled out, by its place and text."""
        self.draw_count = 0
        self.spent_microseconds = 0
        self.is_halted = False
        """Whether the reference has timed out or crashed. To look for a smaller such input would
        be to wait out each one."""

    def calibrate(self, natives: list[Any]) -> None:
        """Allow for a reference that does much work even on the simplest of these inputs."""
        reference = self._reference
        simplest = self._untried(natives)[:_CALIBRATION_INPUTS]
        self.tried_texts.clear()
        while reference.probed and simplest and reference.most_ticks < _MOST_TICKS:
            if any(TOO_MUCH_WORK not in each.features for each in attempt_all(reference, simplest)):
                return
            reference.most_ticks *= 10

    def try_inputs(self, natives: list[Any]) -> list[Attempt]:
        """Run those that are new and allowed. Gives the attempts that could go into a bank."""
        if self.is_halted:
            return []
        first_new = len(self.attempts)
        for attempt in attempt_all(self._reference, self._untried(natives)):
            # Probes about double the time that the reference's own work takes.
            probing = attempt.report.ticks // TICKS_PER_MICROSECOND
            self.spent_microseconds += attempt.cost_microseconds + probing
            self._record(attempt)
            if self.is_halted:
                break
        return self.attempts[first_new:]

    def _untried(self, natives: list[Any]) -> list[UntriedInput]:
        """Smallest first."""
        new = {text: each for each in natives if (text := repr(each)) not in self.tried_texts}
        self.tried_texts.update(new)
        inputs = []
        for text in sorted(new, key=len):
            with suppress(InvalidInput, Unfoldable):
                inputs.append(UntriedInput(new[text], text, self._template.case(new[text])))
        return self._allowed(inputs) if self._template.needs_guard else inputs

    def _allowed(self, inputs: list[UntriedInput]) -> list[UntriedInput]:
        cases = [each.case for each in inputs]
        verdicts = self._guard.sift(cases, drops_steps=self._template.drops_steps)
        allowed = []
        for each, verdict in zip(inputs, verdicts, strict=True):
            self.spent_microseconds += _MICROSECONDS_PER_GUARDED_STEP * len(each.case.steps)
            if not isinstance(verdict, Breach):
                allowed.append(UntriedInput(each.native, each.text, verdict))
            elif verdict.requirement:
                self.refusals[verdict.requirement.place, verdict.requirement.text] += 1
        return allowed

    def _record(self, attempt: Attempt) -> None:
        if TOO_MUCH_WORK in attempt.features:
            self.failures.append(attempt)
        elif not self._is_answered(attempt):
            attempt.features = [UNANSWERED]
            attempt.details = []
            self.failures.append(attempt)
            events = (observation.event for observation in attempt.transcript)
            self.is_halted = not all(isinstance(event, Returned | Raised) for event in events)
        elif attempt.report.turns_on_rounding:
            return
        else:
            self.attempts.append(attempt)
            self.by_answer_kind.setdefault(attempt.answer_kind, []).append(attempt)
        self._count_sightings(attempt, (*attempt.features, *attempt.details))

    def _count_sightings(self, attempt: Attempt, features: Iterable[Feature]) -> None:
        for feature in features:
            self.sightings[feature] += 1
            if attempt.size <= self.smallest.setdefault(feature, attempt).size:
                self.smallest[feature] = attempt

    def _is_answered(self, attempt: Attempt) -> bool:
        """An error that the interface declares is an answer."""
        if all(isinstance(observation.event, Returned) for observation in attempt.transcript):
            return True
        try:
            self._reference.oracle.answered(attempt.case, attempt.transcript, self._template.place)
        except SpecError:
            return False
        return True
