"""Scores pairs of submissions, and finds each one's closest without trying every pair.

A feature weighs less the more students have it, but the weight falls slowly and never to nothing:
when most of a class copies one original, what most share is the evidence. A pair's score is the
weight that they share over the weight that they have, less for pairs that have little to share.

Only a bounded number of candidates is scored for each submission: those that have most of its
rarest features. The work therefore grows with the class, not with its square.
"""

import heapq
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct

from grader.tools.similarity.features import KIND_MASK, FeatureKind

_STRUCTURE = {
    FeatureKind.PAIR: 1.0,
    FeatureKind.RUN: 0.5,
    FeatureKind.AS_WRITTEN: 0.15,
    FeatureKind.FLOW: 2.0,
}
_WORDING = {FeatureKind.WORD: 1.0, FeatureKind.LINE: 1.0}
_KIND_WEIGHTS = {int(kind): weight for kind, weight in (_STRUCTURE | _WORDING).items()}
_LEAST_WEIGHT = 0.05
# Added to what a pair has, so that sharing the whole of very little does not score 1.
_DOUBT = 10.0
# The smaller program counts for more than the larger, since padding a copy is easy.
_SMALLER_COUNTS = 0.65
# About ten tokens that few others have.
_TELLING_WEIGHT = 20
_LEAST_WINDOW = 64
_LEAST_VOTES = 2000
# A class of up to this much work, in features looked up, has every pair scored.
_FREE_LOOKUPS = 8_000_000


class Closeness(NamedTuple):
    score: float
    is_common_ground: bool
    """Whether what the two share is, but for a little, what many others have too."""


class _Profile(Struct, frozen=True):
    """One submission's features that others have too, as indexes of weights, rarest first."""

    structure: list[int]
    wording: list[int]
    total_weight: float
    """Of all its structure, shared or not."""


def _summer(indexes: list[int]) -> Callable[[list[float]], float]:
    """Quickly adds up some items of a list of weights."""
    # `itemgetter` gives a tuple only for two items or more, and index 0 has no weight.
    getter = itemgetter(0, 0, *indexes)
    return lambda weights: sum(getter(weights))


class FeatureIndex:
    """The features of a class. A submission is known by its place in `everyone`."""

    def __init__(self, everyone: Sequence[Sequence[int]], stride: int = 1) -> None:
        self.size = len(everyone)
        self._stride = stride
        self.holder_counts = Counter(chain.from_iterable(everyone))
        shared = sorted((n, feature) for feature, n in self.holder_counts.items() if n > 1)
        rarity = {n: self._rarity(n) for n in set(self.holder_counts.values())}
        self._weights = [0.0]
        self._weights += (rarity[n] * _KIND_WEIGHTS[feature & KIND_MASK] for n, feature in shared)
        self._first_common = 1 + sum(self.is_rare(n) for n, _ in shared)
        index_by_feature = {feature: index for index, (_, feature) in enumerate(shared, 1)}
        self._profiles = [self._profile(features, index_by_feature) for features in everyone]

    def _profile(self, features: Sequence[int], index_by_feature: dict[int, int]) -> _Profile:
        structure = []
        wording = []
        unshared_weight = 0.0
        for feature in features:
            index = index_by_feature.get(feature)
            if feature & KIND_MASK in _WORDING:
                if index and index < self._first_common:
                    wording.append(index)
            elif index:
                structure.append(index)
            else:
                unshared_weight += _KIND_WEIGHTS[feature & KIND_MASK]
        structure.sort()
        wording.sort()
        return _Profile(structure, wording, unshared_weight + _summer(structure)(self._weights))

    def _rarity(self, holder_count: int) -> float:
        # The pair that is being judged is left out.
        share_of_class = max(holder_count - 2, 0) / max(self.size - 1, 1)
        surprise = math.log(0.99 * share_of_class + 0.01) / math.log(0.01)
        return max(math.sqrt(max(surprise, 0)), _LEAST_WEIGHT)

    def is_rare(self, holder_count: float) -> bool:
        return holder_count <= 3 + math.sqrt(self.size) / 2

    def closest(self, top: int) -> dict[tuple[int, int], Closeness]:
        """Each submission with each of its `top` closest."""
        lookups = sum(len(profile.structure) for profile in self._profiles)
        wanted = max(2 * top + 10, _FREE_LOOKUPS // max(lookups, 1))
        finder = None
        if wanted < self.size - 1:
            finder = _CandidateFinder(self._profiles, len(self._weights), wanted)
        scorer = _PairScorer(self._profiles, self._weights, self._first_common, self._stride)
        found = {}
        for one in range(self.size):
            others = finder.candidates(one) if finder else range(self.size)
            for other, closeness in scorer.closest(one, others, top):
                found[min(one, other), max(one, other)] = closeness
        return found


class _PairScorer:
    """It lays out one submission's weights in a list that is otherwise 0. To add up another's
    places in that list gives the weight that the two share."""

    def __init__(
        self, profiles: list[_Profile], weights: list[float], first_common: int, stride: int
    ) -> None:
        self._profiles = profiles
        self._weights = weights
        self._stride = stride
        self._laid_out = [0.0] * len(weights)
        self._structure = [_summer(each.structure) for each in profiles]
        self._wording = [_summer(each.wording) for each in profiles]
        self._rare_structure = [
            _summer(each.structure[: bisect_left(each.structure, first_common)])
            for each in profiles
        ]
        self._as_smaller: list[float] = [each.total_weight**_SMALLER_COUNTS for each in profiles]
        self._as_larger: list[float] = [
            each.total_weight ** (1 - _SMALLER_COUNTS) for each in profiles
        ]

    def closest(self, one: int, others: Iterable[int], top: int) -> list[tuple[int, Closeness]]:
        indexes = self._profiles[one].structure + self._profiles[one].wording
        for index in indexes:
            self._laid_out[index] = self._weights[index]
        scored = []
        for other in others:
            if other != one and (shared := self._structure[other](self._laid_out)):
                scored.append((self._score(one, other, shared), other, shared))
        scored.sort(reverse=True)
        found = [
            (other, Closeness(score, self._is_common_ground(other, shared)))
            for score, other, shared in scored[:top]
        ]
        for index in indexes:
            self._laid_out[index] = 0.0
        return found

    def _score(self, one: int, other: int, shared: float) -> float:
        # Wording backs up a likeness of structure, and cannot make one.
        wording = min(self._wording[other](self._laid_out), shared / 2)
        owned = min(
            self._as_smaller[one] * self._as_larger[other],
            self._as_smaller[other] * self._as_larger[one],
        )
        return (shared + wording) / (owned + wording + _DOUBT / self._stride)

    def _is_common_ground(self, other: int, shared: float) -> bool:
        rare = self._rare_structure[other](self._laid_out)
        return rare * self._stride < _TELLING_WEIGHT and 2 * rare < shared


class _CandidateFinder:
    """Each of a submission's rarest features gives a vote to the others that have it.

    Holders are listed by weight. Of a feature that many have, only those next to the submission in
    that order get a vote, and a program that is the same is always among them.
    """

    def __init__(self, profiles: list[_Profile], weight_count: int, wanted: int) -> None:
        self._profiles = profiles
        self._wanted = wanted
        self._by_weight = sorted(range(len(profiles)), key=lambda one: profiles[one].total_weight)
        self._rank_of = {one: rank for rank, one in enumerate(self._by_weight)}
        self._vote_values = []
        self._holder_ranks: list[list[int]] = [[] for _ in range(weight_count)]
        for rank, one in enumerate(self._by_weight):
            profile = profiles[one]
            self._vote_values.append(1 / math.sqrt(profile.total_weight + _DOUBT))
            for index in profile.structure + profile.wording:
                self._holder_ranks[index].append(rank)

    def candidates(self, one: int) -> Iterable[int]:
        profile = self._profiles[one]
        window = max(_LEAST_WINDOW, self._wanted)
        votes: list[int] = []
        for index in sorted(profile.structure + profile.wording):
            ranks = self._holder_ranks[index]
            middle = bisect_left(ranks, self._rank_of[one])
            votes += ranks[max(middle - window, 0) : middle + window]
            if len(votes) > max(_LEAST_VOTES, 20 * self._wanted):
                break
        totals = [(count * self._vote_values[rank], rank) for rank, count in Counter(votes).items()]
        return [self._by_weight[rank] for _, rank in heapq.nlargest(self._wanted + 1, totals)]
