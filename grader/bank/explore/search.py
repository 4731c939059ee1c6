"""Deciding which inputs to try.

The search tries the visible examples' inputs, the smallest inputs, those with the constants put in,
and then random ones. For each feature that the reference shows, `findings` keeps the smallest input
that shows it. The search makes those smaller still, and varies the ones whose features are rarest.

Its effort is counted in estimated microseconds and never by a clock, so it is the same everywhere.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count, islice
from typing import Any

from grader.bank.explore.attempts import (
    QUOTIENT_FAMILY,
    TOO_MUCH_WORK,
    UNANSWERED,
    Attempt,
    Feature,
)
from grader.bank.explore.findings import SearchFindings
from grader.bank.explore.generators.base import Generator, InvalidInput, NumberSlot
from grader.bank.explore.random_source import USUAL_NUMBER_LIMIT, RandomSource

_INPUTS_PER_ROUND = 80
_MOST_IDLE_ROUNDS = 6
_MICROSECONDS_PER_DRAW = 12
_MICROSECONDS_PER_REPAIR = 6

# The shares of its effort at which the search stops doing each thing.
_LISTING_ENDS = 0.07
_ONLY_DRAWING_ENDS = 0.35
_SHRINKING_ENDS = 1.1

_LARGEST_LISTED_SIZE = 24
_MOST_SHRINKS_PER_INPUT = 20
_ROUNDS_TO_SHRINK_FAILURES = 30

_MOST_FORMS = 8
_MOST_PLANTED_CONSTANTS = 8
_LARGEST_COMMON_NUMBER = 4
_MOST_SLOTS = 3
_FIRST_STRIDE = 2
_LATER_STRIDE = 10


class InputSearch:
    """`draw_given` draws from the instructor's own `inputs`, which are never changed."""

    def __init__(
        self,
        generator: Generator,
        findings: SearchFindings,
        random_source: RandomSource,
        draw_given: Callable[[], Any] | None,
        *,
        stops_at_error: bool,
    ) -> None:
        self._generator = generator
        self._findings = findings
        self._random_source = random_source
        self._draw_given = draw_given
        self._stops_at_error = stops_at_error
        self._shrunk: set[Attempt] = set()

    def run(self, example_inputs: list[Any], effort_microseconds: int) -> list[Attempt]:
        """Fills the findings. Gives the attempts at those `example_inputs` that could be used."""
        if self._draw_given:
            self._run_rounds(effort_microseconds)
            return []
        self._findings.calibrate([*example_inputs, *islice(self._listed(), 10), *self._drawn(10)])
        example_attempts = self._findings.try_inputs(example_inputs)
        self._try_smallest(until_microseconds=effort_microseconds * _LISTING_ENDS)
        self._try_constants(effort_microseconds // 6)
        self._run_rounds(effort_microseconds)
        if not self._has_failed():
            self._shrink(until_microseconds=effort_microseconds * _SHRINKING_ENDS)
        self._shrink_failures()
        return example_attempts

    def _has_failed(self) -> bool:
        if self._findings.is_halted:
            return True
        return self._stops_at_error and UNANSWERED in self._findings.smallest

    def _is_before(self, microseconds: float) -> bool:
        return self._findings.spent_microseconds < microseconds

    def _listed(self) -> Iterator[Any]:
        for size in range(_LARGEST_LISTED_SIZE):
            yield from self._generator.of_size(size)

    def _try_smallest(self, until_microseconds: float) -> None:
        """Heuristic "smallest first": every input, in order of size. It is for bugs on empty and
        one-item input, and it gives the failures that are easiest to read."""
        listed = self._listed()
        while self._is_before(until_microseconds):
            natives = list(islice(listed, _INPUTS_PER_ROUND // 2))
            if not natives:
                return
            for attempt in self._findings.try_inputs(natives):
                attempt.origin = "listed"

    def _try_constants(self, effort_microseconds: int) -> None:
        """Heuristic "planted constants": each constant goes in each place of the simplest inputs.
        It is for a wrong threshold or scale, which shows only near one value of one argument."""
        constants = [n for n in self._random_source.integers if abs(n) > _LARGEST_COMMON_NUMBER]
        slots = [slot for form in self._simplest_forms() for slot in self._slots(form)]
        planted = [
            native
            for constant in constants[:_MOST_PLANTED_CONSTANTS]
            for slot in slots
            for native in _with_numbers(slot, [constant])
        ]
        planted = planted[: 2 * _INPUTS_PER_ROUND]
        self._findings.try_inputs(planted)
        self._walk_from(planted, self._findings.spent_microseconds + effort_microseconds)

    def _simplest_forms(self) -> list[Any]:
        """Inputs so far that differ in more than their numbers."""
        by_form = {
            re.sub(r"-?\d+", "", attempt.size.text): attempt.native
            for attempt in reversed(self._findings.attempts)
        }
        return [by_form[form] for form in sorted(by_form, key=len)[:_MOST_FORMS]]

    def _slots(self, native: Any) -> list[NumberSlot]:
        """None at all, if it has too many numbers to try each."""
        try:
            slots = list(islice(self._generator.number_slots(native), _MOST_SLOTS + 1))
        except InvalidInput:
            return []
        return slots if len(slots) <= _MOST_SLOTS else []

    def _walk_from(self, natives: list[Any], until_microseconds: int) -> None:
        """Heuristic "walks": one number steps up or down for as long as that shows new details.
        It is for rounding bugs that show at a few points of a long range."""
        for native in natives:
            for slot in self._slots(native):
                for step in (1, -1):
                    numbers = range(
                        slot.number + step, slot.number + step * USUAL_NUMBER_LIMIT, step
                    )
                    self._walk(_with_numbers(slot, numbers), until_microseconds)

    def _walk(self, natives: Iterator[Any], until_microseconds: int) -> None:
        sightings = self._findings.sightings
        stride = _FIRST_STRIDE
        most_sightings = 1
        while self._is_before(until_microseconds):
            attempts = self._findings.try_inputs(list(islice(natives, stride)))
            details = (detail for attempt in attempts for detail in attempt.details)
            if all(sightings[detail] > most_sightings for detail in details):
                return
            # A walk that has paid once is given more patience.
            stride = _LATER_STRIDE
            most_sightings = 2

    def _run_rounds(self, effort_microseconds: int) -> None:
        """Random inputs at first. Then, by turns, random, smaller and varied ones."""
        findings = self._findings
        idle_rounds = 0
        for number in count():
            has_effort_left = self._is_before(effort_microseconds)
            if not has_effort_left or idle_rounds >= _MOST_IDLE_ROUNDS or self._has_failed():
                return
            is_early = self._is_before(effort_microseconds * _ONLY_DRAWING_ENDS)
            if self._draw_given or not findings.attempts or is_early or number % 6 == 0:
                natives = self._drawn(_INPUTS_PER_ROUND)
            elif number % 3 == 1 and self._try_smaller(findings.smallest):
                continue
            else:
                natives = self._varied()
            tried_before = len(findings.tried_texts)
            for attempt in findings.try_inputs(natives):
                attempt.origin = "random"
            was_idle = findings.attempts and len(findings.tried_texts) == tried_before
            idle_rounds = idle_rounds + 1 if was_idle else 0

    def _drawn(self, number: int) -> list[Any]:
        draw = self._draw_given or partial(self._generator.draw_new, self._random_source)
        return self._made(number, draw)

    def _varied(self) -> list[Any]:
        """Heuristic "vary the rare": inputs with rare features or answers get small changes. So a
        branch that was taken once is soon taken five times, for bugs deep in a loop."""
        parents = self._with_rare_features() + self._with_rare_answers()
        return self._made(_INPUTS_PER_ROUND, partial(self._variation, parents))

    def _with_rare_features(self) -> list[Attempt]:
        findings = self._findings
        features = [feature for feature in findings.smallest if feature != TOO_MUCH_WORK]
        # A family with hundreds of members must not crowd out a branch that was taken once.
        family_sizes = Counter(family for family, _ in features)
        weights = [
            1 / findings.sightings[family, member] / math.sqrt(family_sizes[family])
            for family, member in features
        ]
        return [
            findings.smallest[features[self._random_source.weighted_index(weights)]]
            for _ in range(_INPUTS_PER_ROUND // 8)
        ]

    def _with_rare_answers(self) -> list[Attempt]:
        groups = list(self._findings.by_answer_kind.values())
        weights = [1 / math.sqrt(len(group)) for group in groups]
        return [
            self._random_source.pick(groups[self._random_source.weighted_index(weights)])
            for _ in range(_INPUTS_PER_ROUND // 8)
        ]

    def _variation(self, parents: list[Attempt]) -> Any:
        random_source = self._random_source
        native = random_source.pick(parents).native
        if random_source.happens(0.2):
            return self._generator.mirrored(native, "", random_source)
        self._generator.remember(native, random_source)
        random_source.style.reuse_probability = max(random_source.style.reuse_probability, 0.25)
        for _ in range(random_source.pick((1, 1, 1, 2, 3))):
            native = self._generator.vary(native, random_source)
        return native

    def _made(self, number: int, make: Callable[[], Any]) -> list[Any]:
        """What `make` gives in that many tries, each in a style of its own."""
        findings = self._findings
        random_source = self._random_source
        natives = []
        for _ in range(number):
            random_source.start_input()
            findings.draw_count += 1
            findings.spent_microseconds += _MICROSECONDS_PER_DRAW
            findings.spent_microseconds += _MICROSECONDS_PER_REPAIR * random_source.repair_count
            random_source.repair_count = 0
            try:
                natives.append(make())
            except InvalidInput as invalid:
                if invalid.broken:
                    findings.refusals[invalid.broken] += 1
        return natives

    def _shrink(self, until_microseconds: float) -> None:
        while self._is_before(until_microseconds):
            if not self._try_smaller(self._findings.smallest):
                return

    def _shrink_failures(self) -> None:
        """So that the instructor is shown a small input on which the reference fails."""
        for _ in range(_ROUNDS_TO_SHRINK_FAILURES):
            seen = [f for f in (UNANSWERED, TOO_MUCH_WORK) if f in self._findings.smallest]
            self._try_smaller(seen)

    def _try_smaller(self, features: Iterable[Feature]) -> list[Attempt]:
        """One round of shrinking the smallest inputs with these features, rarest first."""
        findings = self._findings
        natives: list[Any] = []
        for feature in sorted(features, key=findings.sightings.__getitem__):
            if len(natives) >= _INPUTS_PER_ROUND:
                break
            attempt = findings.smallest[feature]
            is_worth_shrinking = feature in attempt.features or feature[0] == QUOTIENT_FAMILY
            if is_worth_shrinking and attempt not in self._shrunk:
                self._shrunk.add(attempt)
                natives += islice(self._untried_smaller(attempt), _MOST_SHRINKS_PER_INPUT)
        return findings.try_inputs(natives)

    def _untried_smaller(self, attempt: Attempt) -> Iterator[Any]:
        with suppress(InvalidInput):
            for native in self._generator.smaller(attempt.native):
                if repr(native) not in self._findings.tried_texts:
                    yield native


def _with_numbers(slot: NumberSlot, numbers: Iterable[int]) -> Iterator[Any]:
    for number in numbers:
        with suppress(InvalidInput):
            yield slot.replace(number)
