"""Choosing, from all that the search tried, the cases that a student's time is spent on."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from grader.bank.explore.attempts import LEVEL, Attempt, Feature
from grader.bank.explore.chance import Chance

T = TypeVar("T")
_FEWEST = 12


def _groups(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _by_turns(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    return (item for item in chain.from_iterable(zip_longest(*groups)) if item is not None)


def _champions(
    by_size: Sequence[Attempt], features: Callable[[Attempt], Iterable[Feature]]
) -> list[list[tuple[Feature, Attempt]]]:
    """The smallest attempt with each feature, by family."""
    smallest: dict[Feature, Attempt] = {}
    for attempt in by_size:
        for feature in features(attempt):
            smallest.setdefault(feature, attempt)
    return _groups(smallest.items(), lambda pair: pair[0][0])


def choose(attempts: Sequence[Attempt], budget: int, chance: Chance) -> list[Attempt]:
    """Attempts that cost about `budget` in all, ordered by size."""
    by_size = sorted(attempts, key=lambda attempt: attempt.size)
    chosen: dict[Attempt, None] = {}
    shown: set[Feature] = set()
    spent = 0

    def take(offered: Iterable[Attempt], share: float) -> None:
        nonlocal spent
        limit = min(spent + share * budget, budget)
        for attempt in offered:
            if spent >= limit and len(chosen) >= _FEWEST * share:
                break
            if attempt not in chosen:
                chosen[attempt] = None
                shown.update(attempt.details)
                spent += attempt.cost

    take((attempt for _, attempt in _by_turns(_champions(by_size, lambda a: a.features))), 0.35)
    take((attempt for attempt in attempts if attempt.origin == "listed"), 0.17)
    families = _champions(by_size, lambda attempt: attempt.details)
    levels = [pair for family in families for pair in family if pair[0][0] == LEVEL]
    for pairs, share in ((reversed(levels), 0.45), (_by_turns(families), 0.1)):
        take((attempt for detail, attempt in pairs if detail not in shown), share)
    # Each kind of answer gets its turn, and within it each way through the reference.
    drawn = [attempt for attempt in by_size if attempt.origin == "random"]
    kinds = _groups(chance.shuffled(drawn), lambda attempt: attempt.kind)
    take(_by_turns(_by_turns(_groups(kind, lambda a: a.reading.marks)) for kind in kinds), 1)
    take(by_size, 1)
    return sorted(chosen, key=lambda attempt: attempt.size)
