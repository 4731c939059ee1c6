"""From a class's files to its closest pairs, each with a caution where the match means little."""

import heapq
import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Literal

import msgspec
from msgspec import Struct

from grader.model.errors import InputError
from grader.model.spec import Files
from grader.model.submissions import Submission
from grader.tools.similarity.features import Fingerprint, count_features, fingerprint
from grader.tools.similarity.ranking import Closeness, FeatureIndex
from grader.tools.similarity.sources import SourceChooser, SourceFile

FORMAT = 1
CAUTIONS = {
    "common": "Many others have what these share: a natural answer, starter code, or one source.",
    "short": "There is so little code that two students may well write it alike.",
}
# Unless told otherwise, a small class lists every pair, and a large one about this many. Where
# dozens write one short answer, a copy's original is often not among its closest twenty.
_USUAL_PAIRS = 150_000
_LEAST_TOP = 10
_SHORT_TOKENS = 70
_RING_SCORE = 0.7
# A pair that closer ones already link gives way only to one with this share of its score.
_LINKED_PAIR_DISCOUNT = 0.7
# A larger class keeps a sample of its features, which bounds memory.
_UNSAMPLED_CHARACTERS = 4_000_000
# Less than this is read before another process would have started.
_CHARACTERS_PER_JOB = 150_000
_MOST_JOBS = 8


class Pair(Struct, frozen=True, omit_defaults=True, gc=False):
    a: str
    b: str
    score: float
    caution: Literal["", "common", "short"] = ""


class Ring(Struct, frozen=True):
    """Three or more students whom a chain of close pairs links."""

    members: list[str]
    weakest_score: float
    may_mean_little: bool
    """Whether every link has a caution."""


class _LinkedGroups:
    def __init__(self) -> None:
        self._group_by_id: dict[str, list[str]] = {}

    def group_of(self, id: str) -> list[str]:
        return self._group_by_id.setdefault(id, [id])

    def link(self, pair: Pair) -> bool:
        """Whether the two were apart until now."""
        smaller, larger = sorted((self.group_of(pair.a), self.group_of(pair.b)), key=len)
        if smaller is larger:
            return False
        larger += smaller
        self._group_by_id.update(dict.fromkeys(smaller, larger))
        return True


class Comparison(Struct, frozen=True):
    """`pairs` come closest first. `left_out` says what was not compared, and why."""

    pairs: list[Pair]
    left_out: list[str]
    sources: dict[str, list[SourceFile]]
    starter: list[SourceFile]
    index: FeatureIndex

    def json(self) -> bytes:
        return msgspec.json.encode(
            {"format": FORMAT, "pairs": self.pairs, "left_out": self.left_out}
        )

    def leading(self, most: int) -> list[Pair]:
        """The first pairs to read. One large ring of copies does not crowd out every other."""
        groups = _LinkedGroups()
        priorities = [
            pair.score if groups.link(pair) else pair.score * _LINKED_PAIR_DISCOUNT
            for pair in self.pairs
        ]
        chosen = heapq.nlargest(most, range(len(self.pairs)), key=priorities.__getitem__)
        return [self.pairs[index] for index in sorted(chosen)]

    def rings(self) -> list[Ring]:
        """That with the closest pair comes first."""
        groups = _LinkedGroups()
        links = [pair for pair in self.pairs if pair.score >= _RING_SCORE and groups.link(pair)]
        links_by_group: dict[str, list[Pair]] = {}
        for link in links:
            links_by_group.setdefault(groups.group_of(link.a)[0], []).append(link)
        return [
            Ring(sorted(groups.group_of(id)), own[-1].score, all(link.caution for link in own))
            for id, own in links_by_group.items()
            if len(own) > 1
        ]


def compare(
    submissions: Iterable[Submission],
    *,
    top: int | None = None,
    starter: Files | None = None,
    unplaced: Sequence[str] = (),
) -> Comparison:
    handed_in = list(submissions)
    reader = SourceChooser([submission.files for submission in handed_in])
    starter_sources = [] if starter is None else _read_starter(reader, starter)
    sources, unread = _read_class(reader, handed_in)
    left_out = [f"{name}: is nobody's hand-in" for name in unplaced] + unread

    fingerprints, stride = _fingerprints(sources, starter_sources)
    left_out += (f"{id}: {each.why_empty}" for id, each in fingerprints.items() if not each.tokens)
    ids = [id for id in sources if fingerprints[id].tokens]
    index = FeatureIndex([fingerprints[id].features for id in ids], stride)

    top = top or max(_LEAST_TOP, _USUAL_PAIRS // max(len(ids), 1))
    pairs = [
        _pair(ids[one], ids[other], closeness, fingerprints)
        for (one, other), closeness in index.closest(top).items()
    ]
    pairs.sort(key=lambda pair: (-pair.score, pair.a, pair.b))
    return Comparison(pairs, left_out, {id: sources[id] for id in ids}, starter_sources, index)


def _read_starter(reader: SourceChooser, starter: Files) -> list[SourceFile]:
    sources, reasons = reader.read(starter)
    if not sources:
        reason = reasons[0] if reasons else "no file in it has a suffix that the class uses"
        raise InputError(f"--starter: {reason}\n  help: give the code that students started from")
    return sources


def _read_class(
    reader: SourceChooser, submissions: Sequence[Submission]
) -> tuple[dict[str, list[SourceFile]], list[str]]:
    """Each student's sources, and what was left out."""
    sources = {}
    left_out: list[str] = []
    for submission in submissions:
        found, reasons = reader.read(submission.files)
        if found:
            sources[submission.id] = found
        elif not reasons:
            reasons = [submission.refusal or "has no source file"]
        left_out += (f"{submission.id}: {reason}" for reason in reasons)
    return sources, left_out


def _fingerprints(
    sources: dict[str, list[SourceFile]], starter: list[SourceFile]
) -> tuple[dict[str, Fingerprint], int]:
    """Each student's, and the stride at which their features were sampled."""
    characters = sum(len(source.text) for found in sources.values() for source in found)
    stride = 1 + characters // _UNSAMPLED_CHARACTERS
    jobs = min(os.cpu_count() or 1, 1 + characters // _CHARACTERS_PER_JOB, _MOST_JOBS)
    read = partial(fingerprint, starter=count_features(starter), stride=stride)
    return dict(zip(sources, _read_all(read, list(sources.values()), jobs), strict=True)), stride


def _pair(a: str, b: str, closeness: Closeness, fingerprints: dict[str, Fingerprint]) -> Pair:
    score = round(closeness.score, 4)
    if closeness.is_common_ground:
        return Pair(a, b, score, "common")
    if min(fingerprints[a].tokens, fingerprints[b].tokens) < _SHORT_TOKENS:
        return Pair(a, b, score, "short")
    return Pair(a, b, score)


def _read_all(
    read: Callable[[list[SourceFile]], Fingerprint], everyone: list[list[SourceFile]], jobs: int
) -> list[Fingerprint]:
    if jobs == 1:
        return list(map(read, everyone))
    import multiprocessing
    import signal

    # Only the parent answers Ctrl-C, and it ends the others.
    with multiprocessing.Pool(jobs, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        return pool.map(read, everyone, chunksize=1 + min(len(everyone) // (8 * jobs), 50))
