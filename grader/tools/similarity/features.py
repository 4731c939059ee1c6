"""A submission as a bag of small features, each a number that is the same in every process.

Features of *structure* survive a disguise: short runs of tokens, and the steps of each variable
from one use to the next. Features of *wording* (names, strings, comments, whole lines) do not, so
they count for a pair that shares them and never against one that does not.
"""

import re
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from math import inf
from time import monotonic

from msgspec import Struct

from grader.tools.similarity.rewrites import loosened
from grader.tools.similarity.sources import Source, lexer_for
from grader.tools.similarity.tokens import NAME, NUMBER, STRING, Token, definitions, read_tokens


class Kind(IntEnum):
    """What a feature is, kept in its lowest bits."""

    PAIR = 0
    RUN = 1
    AS_WRITTEN = 2
    FLOW = 3
    WORD = 4
    LINE = 5


class Fingerprint(Struct, frozen=True):
    """`tokens` is close to the number of tokens that are not the starter's."""

    features: Sequence[int]
    tokens: int
    why_empty: str = "has no code of its own"


KIND_MASK = 7
RUN_TOKENS = 5
# Some lexers take quadratic time on text that is not a program, and one file must not stop a class.
READING_SECONDS = 30
_WORDS = re.compile(r"\w+")


@lru_cache(maxsize=1 << 16)
def _number(text: str) -> int:
    # Unlike `hash`, this does not change from one process to the next.
    return zlib.crc32(text.encode(errors="replace"))


def _shapes(tokens: list[Token]) -> list[int]:
    return [_number(token.shape) for token in tokens]


def _runs(items: Sequence[int], length: int) -> Iterator[tuple[int, ...]]:
    return zip(*(items[skip:] for skip in range(length)), strict=False)


def _tagged(kind: Kind, items: Iterable[tuple[int, ...]]) -> list[int]:
    # 62 bits leave room to count repeats inside a signed 64-bit array.
    mask, tag = (1 << 62) - 1 - KIND_MASK, int(kind)
    return [value & mask | tag for value in map(hash, items)]


def runs_of(loose: list[Token]) -> list[int]:
    """The feature of the run that starts at each token."""
    return _tagged(Kind.RUN, _runs(_shapes(loose), RUN_TOKENS))


def _flow(loose: list[Token], shapes: list[int]) -> Iterator[tuple[int, ...]]:
    """What stands around one use of a name, joined to what stands around its next use."""
    padded = [0, *shapes, 0]
    last_use: dict[str, tuple[int, int]] = {}
    for at, token in enumerate(loose):
        if token.shape == NAME:
            use = (padded[at], padded[at + 2])
            if token.text in last_use:
                yield last_use[token.text] + use
            last_use[token.text] = use


def count_features(sources: list[Source], deadline: float = inf) -> Counter[int]:
    counts: Counter[int] = Counter()
    for source in sources:
        tokens, comments = read_tokens(source.text, lexer_for(source.language), deadline)
        for definition in definitions(tokens):
            loose = loosened(definition)
            shapes = _shapes(loose)
            counts.update(_tagged(Kind.PAIR, _runs(shapes, 2)))
            counts.update(_tagged(Kind.RUN, _runs(shapes, RUN_TOKENS)))
            counts.update(_tagged(Kind.AS_WRITTEN, _runs(_shapes(definition), 4)))
            counts.update(_tagged(Kind.FLOW, _flow(loose, shapes)))
        free = {token.text for token in tokens if token.shape in (NAME, NUMBER, STRING)}
        words = {(_number(word),) for word in _WORDS.findall(" ".join(free).lower())}
        remarks = [_number(word) for word in _WORDS.findall(" ".join(comments).lower())]
        lines = {(_number(line.strip()),) for line in source.text.split("\n") if line.strip()}
        counts.update(_tagged(Kind.WORD, words.union(_runs(remarks, 3))))
        counts.update(_tagged(Kind.LINE, lines))
    return counts


def fingerprint(sources: list[Source], starter: Counter[int], stride: int) -> Fingerprint:
    """What the sources have beyond the starter. One feature in `stride` is kept."""
    try:
        counts = count_features(sources, monotonic() + READING_SECONDS)
    except TimeoutError:
        return Fingerprint((), 0, f"took more than {READING_SECONDS} s to read")
    if starter:
        counts -= starter
    features, step = list(counts), KIND_MASK + 1
    for feature, count in counts.items():
        if count > 1:
            # Each doubling is one more feature, so that a long table cannot outweigh the code.
            features += range(feature + step, feature + step * count.bit_length(), step)
    kept = features if stride == 1 else (f for f in features if f // step % stride == 0)
    written = int(Kind.AS_WRITTEN)
    tokens = sum(count for feature, count in counts.items() if feature & KIND_MASK == written)
    return Fingerprint(array("q", kept), tokens)
