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

from grader.tools.similarity.features import KIND_MASK, Kind

_STRUCTURE = {Kind.PAIR: 1.0, Kind.RUN: 0.5, Kind.AS_WRITTEN: 0.15, Kind.FLOW: 2.0}
_WORDING = {Kind.WORD: 1.0, Kind.LINE: 1.0}
_LEAST_WEIGHT = 0.05
# Added to what a pair has, so that sharing the whole of very little does not score 1.
_DOUBT = 10.0
# The smaller program counts for more than the larger, since padding a copy is easy.
_SMALLER_COUNTS = 0.65
# About ten tokens that few others have.
_TELLING_WEIGHT = 20
_WINDOW = 64
_VOTES = 2000
# A class of up to this much work, in features looked up, has every pair scored.
_FREE_LOOKUPS = 8_000_000


class Index:
    """The features of a class. A submission is known by its place in `everyone`."""

    def __init__(self, everyone: Sequence[Sequence[int]], stride: int = 1) -> None:
        self.size, self._stride = len(everyone), stride
        self.holders = Counter(chain.from_iterable(everyone))
        # Place 0 is padding, with no weight. The rest are the shared features, rarest first.
        shared = sorted((n, feature) for feature, n in self.holders.items() if n > 1)
        place = {feature: at for at, (_, feature) in enumerate(shared, 1)}
        rarity = {n: self._rarity(n) for n in {1, *self.holders.values()}}
        kinds = {int(kind): weight for kind, weight in (_STRUCTURE | _WORDING).items()}
        self._weights = [0.0, *(rarity[n] * kinds[feature & KIND_MASK] for n, feature in shared)]
        self._first_common = 1 + sum(self.is_rare(n) for n, _ in shared)
        self._structure: list[tuple[int, ...]] = []
        self._wording: list[tuple[int, ...]] = []
        self._totals: list[float] = []
        for features in everyone:
            structure, wording, total = [], [], 0.0
            for feature in features:
                at = place.get(feature)
                if feature & KIND_MASK in _WORDING:
                    if at and at < self._first_common:
                        wording.append(at)
                elif at:
                    structure.append(at)
                else:
                    total += kinds[feature & KIND_MASK]
            self._structure.append((0, 0, *sorted(structure)))
            self._wording.append((0, 0, *sorted(wording)))
            self._totals.append(total + sum(itemgetter(*self._structure[-1])(self._weights)))

    def _share(self, holders: int) -> float:
        """How much of the class has a feature, leaving out the pair that is being judged."""
        return max(holders - 2, 0) / max(self.size - 1, 1)

    def _rarity(self, holders: int) -> float:
        surprise = math.log(0.99 * self._share(holders) + 0.01) / math.log(0.01)
        return max(math.sqrt(max(surprise, 0)), _LEAST_WEIGHT)

    def is_rare(self, holders: float) -> bool:
        return holders <= 3 + math.sqrt(self.size) / 2

    def closest(self, top: int) -> dict[tuple[int, int], float]:
        """The score of each submission with each of its `top` closest."""
        lookups = sum(map(len, self._structure))
        wanted = max(2 * top + 10, _FREE_LOOKUPS // max(lookups, 1))
        candidates = self._search(wanted) if wanted < self.size - 1 else lambda _: range(self.size)
        structure = [itemgetter(*places) for places in self._structure]
        wording = [itemgetter(*places) for places in self._wording]
        smaller = [total**_SMALLER_COUNTS for total in self._totals]
        larger = [total ** (1 - _SMALLER_COUNTS) for total in self._totals]
        doubt = _DOUBT / self._stride
        held = [0.0] * len(self._weights)
        scores = {}
        for one in range(self.size):
            places = self._structure[one] + self._wording[one]
            for at in places:
                held[at] = self._weights[at]
            found = []
            for other in candidates(one):
                if other != one and (shared := sum(structure[other](held))):
                    # Wording backs up a likeness of structure, and cannot make one.
                    extra = min(sum(wording[other](held)), shared / 2)
                    owned = min(smaller[one] * larger[other], smaller[other] * larger[one])
                    found.append(((shared + extra) / (owned + extra + doubt), other))
            for score, other in sorted(found, reverse=True)[:top]:
                scores[min(one, other), max(one, other)] = score
            for at in places:
                held[at] = 0.0
        return scores

    def _search(self, wanted: int) -> Callable[[int], Iterable[int]]:
        # Holders are listed by weight. Of a feature that many have, only those next to us in that
        # order get a vote, and a program that is the same as ours is always among them.
        order = sorted(range(self.size), key=self._totals.__getitem__)
        rank_of = {one: rank for rank, one in enumerate(order)}
        scale = [1 / math.sqrt(self._totals[one] + _DOUBT) for one in order]
        holders: list[list[int]] = [[] for _ in self._weights]
        for rank, one in enumerate(order):
            for at in self._structure[one][2:] + self._wording[one][2:]:
                holders[at].append(rank)
        window = max(_WINDOW, wanted)

        def candidates(one: int) -> Iterable[int]:
            ballots: list[int] = []
            for at in sorted(self._structure[one][2:] + self._wording[one][2:]):
                middle = bisect_left(holders[at], rank_of[one])
                ballots += holders[at][max(middle - window, 0) : middle + window]
                if len(ballots) > max(_VOTES, 20 * wanted):
                    break
            votes = [(count * scale[rank], rank) for rank, count in Counter(ballots).items()]
            return [order[rank] for _, rank in heapq.nlargest(wanted + 1, votes)]

        return candidates

    def is_common_ground(self, one: int, other: int) -> bool:
        """Whether what these two share is, but for a little, what many others have too."""
        mine, theirs = self._structure[one], self._structure[other]
        rare = set(mine[: bisect_left(mine, self._first_common)]).intersection(theirs)
        weight = sum(map(self._weights.__getitem__, rare))
        if weight * self._stride >= _TELLING_WEIGHT:
            return False
        return 2 * weight < sum(map(self._weights.__getitem__, set(mine).intersection(theirs)))
