"""Choosing, from all that the search tried, the cases that a student's time is spent on."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TypeAlias, TypeVar

from grader.bank.explore.attempts import QUOTIENT_FAMILY, Attempt, Feature
from grader.bank.explore.random_source import RandomSource

T = TypeVar("T")
_Family: TypeAlias = list[tuple[Feature, Attempt]]

_FEWEST_CASES = 12
# The most of the budget that each purpose may take. Random inputs get what is left.
_FEATURES_SHARE = 0.35
_SMALLEST_SHARE = 0.17
_QUOTIENTS_SHARE = 0.45
_DETAILS_SHARE = 0.1


def select(
    attempts: Sequence[Attempt], budget_microseconds: int, random_source: RandomSource
) -> list[Attempt]:
    """Attempts that cost about the budget in all, ordered by size."""
    by_size = sorted(attempts, key=lambda attempt: attempt.size)
    features = _smallest_by_family(by_size, lambda attempt: attempt.features)
    details = _smallest_by_family(by_size, lambda attempt: attempt.details)
    quotients = details.get(QUOTIENT_FAMILY, [])

    selection = _Selection(budget_microseconds)
    selection.take((attempt for _, attempt in _by_turns(features.values())), _FEATURES_SHARE)
    selection.take((each for each in attempts if each.origin == "listed"), _SMALLEST_SHARE)
    # Largest first, since a long case often shows the quotients of several short ones.
    selection.take_for_details(reversed(quotients), _QUOTIENTS_SHARE)
    selection.take_for_details(_by_turns(details.values()), _DETAILS_SHARE)
    selection.take(_random_by_turns(by_size, random_source), share=1)
    selection.take(by_size, share=1)
    return sorted(selection.attempts, key=lambda attempt: attempt.size)


class _Selection:
    def __init__(self, budget_microseconds: int) -> None:
        self.attempts: dict[Attempt, None] = {}
        self._budget_microseconds = budget_microseconds
        self._spent_microseconds = 0
        self._details_shown: set[Feature] = set()

    def take(self, offered: Iterable[Attempt], share: float) -> None:
        budget = self._budget_microseconds
        limit = min(self._spent_microseconds + share * budget, budget)
        for attempt in offered:
            if self._spent_microseconds >= limit and len(self.attempts) >= _FEWEST_CASES * share:
                return
            if attempt not in self.attempts:
                self.attempts[attempt] = None
                self._details_shown.update(attempt.details)
                self._spent_microseconds += attempt.cost_microseconds

    def take_for_details(self, offered: Iterable[tuple[Feature, Attempt]], share: float) -> None:
        """Only those whose detail nothing taken has shown yet."""
        self.take((each for detail, each in offered if detail not in self._details_shown), share)


def _smallest_by_family(
    by_size: Sequence[Attempt], features_of: Callable[[Attempt], Iterable[Feature]]
) -> dict[str, _Family]:
    """The smallest attempt with each feature."""
    smallest: dict[Feature, Attempt] = {}
    for attempt in by_size:
        for feature in features_of(attempt):
            smallest.setdefault(feature, attempt)
    families: dict[str, _Family] = {}
    for feature, attempt in smallest.items():
        families.setdefault(feature[0], []).append((feature, attempt))
    return families


def _random_by_turns(attempts: Sequence[Attempt], random_source: RandomSource) -> Iterator[Attempt]:
    """Heuristic "fair turns": each kind of answer gets its turn, and within it each way through
    the reference. It is for bugs behind rare answers, which the usual answer would crowd out."""
    drawn = random_source.shuffled(attempt for attempt in attempts if attempt.origin == "random")
    by_answer = _groups(drawn, lambda attempt: attempt.answer_kind)
    return _by_turns(
        _by_turns(_groups(group, lambda attempt: attempt.report.marks)) for group in by_answer
    )


def _groups(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _by_turns(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each group, then the second of each, and so on."""
    return (item for item in chain.from_iterable(zip_longest(*groups)) if item is not None)
