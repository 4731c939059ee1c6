"""From a class's files to its closest pairs, each with a caution where the match means little."""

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
from grader.tools.similarity.ranking import Index
from grader.tools.similarity.sources import Reader, Source

FORMAT = 1
CAUTIONS = {
    "common": "Many others have what these share: a natural answer, starter code, or one source.",
    "short": "There is so little code that two students may well write it alike.",
}
# Unless told otherwise, a small class lists every pair, and a large one about this many.
_USUAL_PAIRS, _LEAST_TOP = 20_000, 10
_SHORT_TOKENS = 70
# A larger class keeps a sample of its features, which bounds memory.
_UNSAMPLED_CHARACTERS = 4_000_000
# Less than this is read before another process would have started.
_CHARACTERS_PER_JOB, _MOST_JOBS = 150_000, 8


class Pair(Struct, frozen=True, omit_defaults=True):
    a: str
    b: str
    score: float
    caution: Literal["", "common", "short"] = ""


class Comparison(Struct, frozen=True):
    """`pairs` come closest first. `left_out` says what was not compared, and why."""

    pairs: list[Pair]
    left_out: list[str]
    sources: dict[str, list[Source]]
    starter: list[Source]
    index: Index

    def json(self) -> bytes:
        return msgspec.json.encode(
            {"format": FORMAT, "pairs": self.pairs, "left_out": self.left_out}
        )

    def leading(self, most: int) -> list[Pair]:
        """The first pairs to read. One large ring of copies does not crowd out every other."""
        if len(self.pairs) <= most:
            return self.pairs
        rings = {id: {id} for id in self.sources}
        chosen: list[Pair] = []
        for pair in self.pairs:
            if len(chosen) < most and rings[pair.a] is not rings[pair.b]:
                chosen.append(pair)
                joined = rings[pair.a] | rings[pair.b]
                rings.update(dict.fromkeys(joined, joined))
        return chosen


def compare(
    submissions: Iterable[Submission],
    *,
    top: int | None = None,
    starter: Files | None = None,
    unplaced: Sequence[str] = (),
) -> Comparison:
    handed_in = list(submissions)
    reader = Reader([submission.files for submission in handed_in])
    given, reasons = reader.read(starter or {})
    if starter is not None and not given:
        reason = reasons[0] if reasons else "no file in it has a suffix that the class uses"
        raise InputError(f"--starter: {reason}\n  help: give the code that students started from")
    left_out = [f"{name}: is nobody's hand-in" for name in unplaced]
    sources = {}
    for submission in handed_in:
        found, reasons = reader.read(submission.files)
        if found:
            sources[submission.id] = found
        elif not reasons:
            reasons = [submission.refusal or "has no source file"]
        left_out += (f"{submission.id}: {reason}" for reason in reasons)

    characters = sum(len(source.text) for found in sources.values() for source in found)
    stride = 1 + characters // _UNSAMPLED_CHARACTERS
    jobs = min(os.cpu_count() or 1, 1 + characters // _CHARACTERS_PER_JOB, _MOST_JOBS)
    read = partial(fingerprint, starter=count_features(given), stride=stride)
    prints = dict(zip(sources, _read_all(read, list(sources.values()), jobs), strict=True))
    left_out += (f"{id}: {own.why_empty}" for id, own in prints.items() if not own.tokens)
    sources = {id: found for id, found in sources.items() if prints[id].tokens}
    ids, index = list(sources), Index([prints[id].features for id in sources], stride)

    def pair(one: int, other: int, score: float) -> Pair:
        a, b, score = ids[one], ids[other], round(score, 4)
        if index.is_common_ground(one, other):
            return Pair(a, b, score, "common")
        is_short = min(prints[a].tokens, prints[b].tokens) < _SHORT_TOKENS
        return Pair(a, b, score, "short" if is_short else "")

    top = top or max(_LEAST_TOP, _USUAL_PAIRS // max(len(ids), 1))
    pairs = [pair(one, other, score) for (one, other), score in index.closest(top).items()]
    pairs.sort(key=lambda pair: (-pair.score, pair.a, pair.b))
    return Comparison(pairs, left_out, sources, given, index)


def _read_all(
    read: Callable[[list[Source]], Fingerprint], everyone: list[list[Source]], jobs: int
) -> list[Fingerprint]:
    if jobs == 1:
        return list(map(read, everyone))
    import multiprocessing
    import signal

    # Only the parent answers Ctrl-C, and it ends the others.
    with multiprocessing.Pool(jobs, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        return pool.map(read, everyone, chunksize=1 + min(len(everyone) // (8 * jobs), 50))
