"""Looking for inputs worth keeping.

The search tries the smallest inputs, then those with the constants put in, then random ones. For
each feature that the reference has shown, it keeps the smallest input that shows it. It makes
those smaller still, and varies the ones whose features are rarest, which is how it climbs from a
branch taken once to a branch taken five times. Its effort is counted in estimated cost and never
by a clock, so it is the same everywhere.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count, islice
from typing import Any

from grader.bank.explore.attempts import HEAVY, LEVEL, UNANSWERED, Attempt, Feature, Laboratory
from grader.bank.explore.chance import MODEST_NUMBER, Chance
from grader.bank.explore.plans import Plan
from grader.bank.explore.rules import Rule
from grader.bank.explore.scalars import Dial, Stuck
from grader.bank.guard import Breach, Guard
from grader.model.cases import Case
from grader.model.errors import Place, SpecError
from grader.model.observations import Raised, Returned
from grader.spec.folding import Unfoldable

_ROUND = 80
_LARGEST_LISTED = 24
_MOST_TICKS = 3_000_000
_DRAW_COST, _MEND_COST = 12, 6
_IDLE_ROUNDS = 6
_MOST_FORMS, _MOST_DIALS, _STRIDE = 8, 3, 10


def _turned(turn: Callable[[int], Any], numbers: Iterable[int]) -> Iterator[Any]:
    for number in numbers:
        with suppress(Stuck):
            yield turn(number)


class Search:
    """`given` draws from the instructor's own generator, whose inputs are never changed."""

    def __init__(
        self, plan: Plan, laboratory: Laboratory, chance: Chance, given: Callable[[], Any] | None
    ) -> None:
        self.plan, self.laboratory, self.chance, self.given = plan, laboratory, chance, given
        self.guard = Guard(plan.interface, laboratory.transcripts)
        self.attempts: list[Attempt] = []
        self.failures: list[Attempt] = []
        self.champions: dict[Feature, Attempt] = {}
        self.sightings: Counter[Feature] = Counter()
        self.refusals: Counter[tuple[Place, str]] = Counter()
        self.draws = self.spent = 0
        self._tried: set[str] = set()
        self._shrunk: set[Attempt] = set()
        self._by_kind: dict[str, list[Attempt]] = {}
        self._is_halted = False

    def run(self, seeds: list[Any], effort: int, *, tolerant: bool) -> list[Attempt]:
        """Gives the attempts at those seeds that could be used.

        A `tolerant` search goes on past the inputs on which the reference raises.
        """
        if not self.given:
            self._calibrate([*seeds, *islice(self._listed(), 10), *self._drawn(10)])
        shown = self._try(seeds)
        listed = iter(()) if self.given else self._listed()
        while self.spent < effort * 0.07 and (things := list(islice(listed, _ROUND // 2))):
            for attempt in self._try(things):
                attempt.origin = "listed"
        if not self.given:
            self._plant(effort // 6)
        idle = 0
        for round in count():
            has_failed = self._is_halted or (UNANSWERED in self.champions and not tolerant)
            if self.spent >= effort or idle >= _IDLE_ROUNDS or has_failed:
                break
            if self.given or not self.attempts or self.spent < effort * 0.35 or round % 6 == 0:
                things = self._drawn(_ROUND)
            elif round % 3 == 1 and self._try(self._smaller(self.champions)):
                continue
            else:
                things = self._varied()
            before = len(self._tried)
            for attempt in self._try(things):
                attempt.origin = "random"
            idle = idle + 1 if len(self._tried) == before and self.attempts else 0
        while self.spent < effort * 1.1 and not (self.given or has_failed):
            if not self._try(self._smaller(self.champions)):
                break
        for _ in range(0 if self.given else 30):
            self._try(self._smaller([f for f in (UNANSWERED, HEAVY) if f in self.champions]))
        return shown

    def _calibrate(self, things: list[Any]) -> None:
        """Allow for a reference that does much work even on the simplest input."""
        laboratory, found = self.laboratory, self._cases(things)
        self._tried.clear()
        while laboratory.probed and found and laboratory.most_ticks < _MOST_TICKS:
            for attempt in laboratory.attempts(found[:6]):
                if HEAVY not in attempt.features:
                    return
            laboratory.most_ticks *= 10

    def _listed(self) -> Iterator[Any]:
        return (thing for size in range(_LARGEST_LISTED) for thing in self.plan.shape.sized(size))

    def _drawn(self, number: int) -> list[Any]:
        return self._made(number, self.given or (lambda: self.plan.shape.fresh(self.chance)))

    def _varied(self) -> list[Any]:
        shape, chance = self.plan.shape, self.chance
        features = [feature for feature in self.champions if feature != HEAVY]
        # A family with hundreds of members must not crowd out a branch that was taken once.
        members = Counter(family for family, _ in features)
        weights = [1 / self.sightings[f] / math.sqrt(members[f[0]]) for f in features]
        parents = [self.champions[features[chance.weighted(weights)]] for _ in range(_ROUND // 8)]
        kinds = list(self._by_kind.values())
        weights = [1 / math.sqrt(len(kind)) for kind in kinds]
        parents += [chance.pick(kinds[chance.weighted(weights)]) for _ in range(_ROUND // 8)]

        def child() -> Any:
            thing = chance.pick(parents).thing
            if chance.random() < 0.2:
                return shape.mirrored(thing, "", chance)
            shape.note(thing, chance)
            chance.echo = max(chance.echo, 0.25)
            for _ in range(chance.pick((1, 1, 1, 2, 3))):
                thing = shape.vary(thing, chance)
            return thing

        return self._made(_ROUND, child)

    def _plant(self, effort: int) -> None:
        """Put each constant in each place of the simplest inputs, and walk on from there."""
        forms = {re.sub(r"-?\d+", "", each.size[2]): each.thing for each in reversed(self.attempts)}
        simplest = sorted(forms.items(), key=lambda pair: len(pair[0]))[:_MOST_FORMS]
        numbers = [number for number in self.chance.integers if abs(number) > 4][:8]
        planted = [
            thing
            for number in numbers
            for _, form in simplest
            for _, turn in self._dials(form)
            for thing in _turned(turn, [number])
        ]
        self._try(planted := planted[: 2 * _ROUND])
        self._walk(planted, self.spent + effort)

    def _dials(self, thing: Any) -> list[Dial]:
        with suppress(Stuck):
            dials = list(islice(self.plan.shape.dials(thing), _MOST_DIALS + 1))
            return dials * (len(dials) <= _MOST_DIALS)
        return []

    def _walk(self, things: list[Any], until: int) -> None:
        """Step up and down from each number, for as long as that shows new details."""
        walks = [
            _turned(turn, range(number + step, number + step * MODEST_NUMBER, step))
            for thing in things
            for number, turn in self._dials(thing)
            for step in (1, -1)
        ]
        length = 2
        while walks and self.spent < until:
            found = self._try(list(islice(walks[0], length)))
            rarest = min((self.sightings[d] for each in found for d in each.details), default=9)
            is_paying = rarest <= 1 + (length > 2)
            walks, length = (walks, _STRIDE) if is_paying else (walks[1:], 2)

    def _made(self, number: int, make: Callable[[], Any]) -> list[Any]:
        things = []
        for _ in range(number):
            self.chance.begin()
            self.draws += 1
            self.spent += _DRAW_COST + _MEND_COST * self.chance.mends
            self.chance.mends = 0
            try:
                things.append(make())
            except Stuck as stuck:
                if isinstance(rule := stuck.args[0], Rule):
                    self.refusals[rule.place, rule.text] += 1
        return things

    def _smaller(self, features: Iterable[Feature]) -> list[Any]:
        things: list[Any] = []
        for feature in sorted(features, key=self.sightings.__getitem__):
            champion = self.champions[feature]
            is_due = feature in champion.features or feature[0] == LEVEL
            if is_due and champion not in self._shrunk and len(things) < _ROUND:
                self._shrunk.add(champion)
                with suppress(Stuck):
                    smaller = self.plan.shape.smaller(champion.thing)
                    things += islice((t for t in smaller if repr(t) not in self._tried), 20)
        return things

    def _cases(self, things: list[Any]) -> list[tuple[Any, str, Case]]:
        """Of those not yet tried, smallest first."""
        found = []
        texts = {text: thing for thing in things if (text := repr(thing)) not in self._tried}
        self._tried.update(texts)
        for text in sorted(texts, key=len):
            with suppress(Stuck, Unfoldable):
                found.append((texts[text], text, self.plan.case(texts[text])))
        if not self.plan.needs_guard:
            return found
        allowed = []
        verdicts = self.guard.sift([case for *_, case in found], drops_steps=self.plan.drops_steps)
        for (thing, text, case), verdict in zip(found, verdicts, strict=True):
            self.spent += _DRAW_COST * len(case.steps)
            if not isinstance(verdict, Breach):
                allowed.append((thing, text, verdict))
            elif verdict.requirement:
                self.refusals[verdict.requirement.place, verdict.requirement.text] += 1
        return allowed

    def _try(self, things: list[Any]) -> list[Attempt]:
        first = len(self.attempts)
        for attempt in () if self._is_halted else self.laboratory.attempts(self._cases(things)):
            self.spent += attempt.cost + attempt.reading.ticks // 4
            events = [observation.event for observation in attempt.transcript]
            is_plain = all(isinstance(event, Returned) for event in events)
            if not is_plain and HEAVY not in attempt.features and not self._is_declared(attempt):
                attempt.features, attempt.details = [UNANSWERED], []
                # To look for a smaller timeout would be to wait out each one.
                self._is_halted = not all(isinstance(event, Returned | Raised) for event in events)
            if attempt.features in ([HEAVY], [UNANSWERED]):
                self.failures.append(attempt)
            elif attempt.reading.fragile:
                continue
            else:
                self.attempts.append(attempt)
                self._by_kind.setdefault(attempt.kind, []).append(attempt)
            for feature in (*attempt.features, *attempt.details):
                self.sightings[feature] += 1
                if attempt.size <= self.champions.setdefault(feature, attempt).size:
                    self.champions[feature] = attempt
            if self._is_halted:
                break
        return self.attempts[first:]

    def _is_declared(self, attempt: Attempt) -> bool:
        try:
            self.laboratory.oracle.answered(attempt.case, attempt.transcript, self.plan.place)
        except SpecError:
            return False
        return True
