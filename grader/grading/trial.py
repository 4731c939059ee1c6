"""Running one objective's items on one program, and finding what to show of each failure."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader import languages
from grader.bank.oracle import judge_for
from grader.model.bank import Item, Section
from grader.model.cases import Case
from grader.model.observations import Missing, Observation, TimedOut
from grader.model.spec import Objective, Spec
from grader.run.session import Batch, Session, batch, budget_for

SHOWN_MISSES = 10
_FIRST_CHUNK = 40
_REPLAYS = 40


class Miss(Struct, frozen=True):
    """The step at `index` of a case failed, given the `earlier` cases since a fresh load.

    `position` is the item's place in its section and the case's in its item. A miss that is not
    `steady` did not happen again when its calls were repeated.
    """

    case: Case
    index: int
    observation: Observation
    position: tuple[int, int]
    explored: bool
    earlier: tuple[Case, ...] = ()
    steady: bool = True


class Tally(Struct):
    """`passed` of `checked` items held. With `ended`, an accident left the others untried."""

    checked: int = 0
    passed: int = 0
    ended: bool = False
    misses: list[Miss] = []
    close_to: set[str] = set()


class Trial:
    """One objective's section in one language, ready for any number of programs."""

    def __init__(self, spec: Spec, objective: Objective, section: Section, language: str) -> None:
        self.objective = objective
        self.section = section
        self.interface = spec.interface
        self.language = languages.get(language)
        self.judge = judge_for(spec, objective, language)
        self._batches: dict[tuple[tuple[int, int], tuple[int, int]], Batch] = {}

    @cached_property
    def _calls(self) -> int:
        return sum(len(case.steps) for item in self.section.items for case in item.cases)

    def has(self, *, hidden: bool) -> bool:
        return any((item.kind == "hidden") == hidden for item in self.section.items)

    def run(self, session: Session, *, hidden: bool) -> Tally:
        """Raises Unloadable."""
        items = dict(enumerate(self.section.items))
        items = {n: item for n, item in items.items() if (item.kind == "hidden") == hidden}
        tally = Tally(len(items))
        failed: set[int] = set()
        finished: set[int] = set()
        history: list[Case] = []
        budget = budget_for(self.objective.limits, self._calls)
        session.forget()
        for chunk in self._chunks(items):
            while chunk and chunk[0][0] not in failed and not tally.ended:
                if self.section.fresh:
                    session.forget()
                if self.section.fresh or not session.alive:
                    history = []
                if self.objective.partial:
                    # Under `partial`, one item's slowness must not cost the next.
                    budget.spent_seconds *= chunk[0][1] > 0
                done = 0
                for done, transcript in enumerate(session.run(self._batch(chunk), budget), 1):
                    number, place = position = chunk[done - 1]
                    item = items[number]
                    case = item.cases[place]
                    index = self.judge.first_miss(case, transcript)
                    if index is not None and number not in failed:
                        failed.add(number)
                        explored = item.kind == "explore"
                        if explored or len(tally.misses) < SHOWN_MISSES:
                            miss = Miss(case, index, transcript[index], position, explored)
                            tally.misses.append(replace(miss, earlier=tuple(history)))
                    history.append(case)
                    if place == len(item.cases) - 1:
                        finished.add(number)
                    if isinstance(transcript[-1].event, TimedOut) and not self.objective.partial:
                        tally.ended = True
                chunk = chunk[done:]
        tally.passed = len(finished - failed)
        tally.close_to = {*budget.close_to}
        misses = (self._pasteable(session, miss) for miss in _distinct(tally.misses))
        tally.misses = _distinct([self._cut(session, miss) for miss in misses])
        return tally

    def _chunks(self, items: dict[int, Item]) -> Iterator[list[tuple[int, int]]]:
        """Written examples go in one request. Explored cases go in growing ones, since most
        wrong programs fail early, and nothing after an item's first failure is wanted."""
        written = [(number, 0) for number, item in items.items() if item.kind != "explore"]
        singly = self.objective.partial or self.section.fresh
        yield from ([position] for position in written) if singly else [written]
        for number, item in items.items():
            start, size = 0, _FIRST_CHUNK
            while item.kind == "explore" and start < len(item.cases):
                stop = min(start + (1 if self.section.fresh else size), len(item.cases))
                yield [(number, place) for place in range(start, stop)]
                start, size = stop, size * 4

    def _batch(self, chunk: list[tuple[int, int]]) -> Batch:
        key = chunk[0], chunk[-1]
        if key not in self._batches:
            cases = (self.section.items[number].cases[place].steps for number, place in chunk)
            self._batches[key] = batch(cases, self.language, self.interface)
        return self._batches[key]

    def replay(self, session: Session, cases: Sequence[Case]) -> tuple[int, Observation] | None:
        """Where and how the last of these cases fails from a fresh load, if it does."""
        session.forget()
        budget = budget_for(self.objective.limits, self._calls)
        request = batch((case.steps for case in cases), self.language, self.interface)
        transcripts = deque(enumerate(session.run(request, budget), 1), maxlen=1)
        count, last = transcripts[0]
        index = self.judge.first_miss(cases[-1], last) if count == len(cases) else None
        return None if index is None else (index, last[index])

    def _cut(self, session: Session, miss: Miss) -> Miss:
        """The miss without those steps of its case that neither it nor the answer needs."""
        item, whole = self.section.items[miss.position[0]], miss.case
        if not miss.steady or isinstance(miss.observation.event, TimedOut | Missing):
            return miss

        def on(case: Case) -> Miss | None:
            found = self.replay(session, [*miss.earlier, case])
            if not found or isinstance(found[1].event, TimedOut):
                return None
            return replace(miss, case=case, index=found[0], observation=found[1])

        cuts = item.cuts[miss.position[1]] if item.cuts else ()
        shorter = (on(whole.cut(bits)) for bits in cuts if bits % (1 << miss.index))
        miss = next(filter(None, shorter), miss)
        for name in item.readers:
            case = Case(miss.case.steps[: miss.index + 1], miss.case.expectations[: miss.index + 1])
            if case.without(name) != case:
                miss = on(case.without(name)) or miss
        return miss

    def _pasteable(self, session: Session, miss: Miss) -> Miss:
        """The miss with only those earlier cases that it needs to happen from a fresh load."""
        # To try a timeout again would be to wait out its limit twice.
        if not miss.earlier or isinstance(miss.observation.event, TimedOut | Missing):
            return replace(miss, earlier=())

        def after(earlier: Sequence[Case]) -> Miss | None:
            found = self.replay(session, [*earlier, miss.case])
            return found and replace(
                miss, index=found[0], observation=found[1], earlier=tuple(earlier)
            )

        if alone := after(()):
            return alone
        best = after(miss.earlier)
        if best is None:
            return replace(miss, earlier=(), steady=False)
        start, size = 0, (len(best.earlier) + 1) // 2
        for _ in range(_REPLAYS):
            if len(best.earlier) == 1 or not size:
                break
            if smaller := after(best.earlier[:start] + best.earlier[start + size :]):
                best = smaller
            else:
                start += size
            if start >= len(best.earlier) or size >= len(best.earlier):
                start, size = 0, min(size, len(best.earlier)) // 2
        return best


def _distinct(misses: list[Miss]) -> list[Miss]:
    """A missing name is said once, and so is a call that fails the same way in two cases."""
    first: dict[bytes, Miss] = {}
    for miss in misses:
        event = miss.observation.event
        steps = () if isinstance(event, Missing) else miss.case.steps[: miss.index + 1]
        first.setdefault(msgspec.json.encode([steps, event if not steps else None]), miss)
    return list(first.values())
