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

from grader.tools.similarity.lexing import CommentLine, read_tokens
from grader.tools.similarity.rewrites import normal_definitions
from grader.tools.similarity.sources import SourceFile, lexer_for
from grader.tools.similarity.tokens import NAME, NUMBER, STRING, Token, definitions


class FeatureKind(IntEnum):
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
_NEXT_OF_SAME_KIND = KIND_MASK + 1
RUN_TOKENS = 5
_AS_WRITTEN_TOKENS = 4
_PHRASE_WORDS = 3
# Some lexers take quadratic time on text that is not a program, and one file must not stop a class.
READING_SECONDS = 30
_WORDS = re.compile(r"\w+")


@lru_cache(maxsize=1 << 16)
def _stable_hash(text: str) -> int:
    # Unlike `hash`, this does not change from one process to the next.
    return zlib.crc32(text.encode(errors="replace"))


def _shapes(tokens: list[Token]) -> list[int]:
    return [_stable_hash(token.shape) for token in tokens]


def _runs(items: Sequence[int], length: int) -> Iterator[tuple[int, ...]]:
    return zip(*(items[skip:] for skip in range(length)), strict=False)


def _tagged(kind: FeatureKind, items: Iterable[tuple[int, ...]]) -> list[int]:
    # 62 bits leave room to count repeats inside a signed 64-bit array.
    mask, tag = (1 << 62) - 1 - KIND_MASK, int(kind)
    return [value & mask | tag for value in map(hash, items)]


def runs_of(tokens: list[Token]) -> list[int]:
    """The feature of the run that starts at each token."""
    return _tagged(FeatureKind.RUN, _runs(_shapes(tokens), RUN_TOKENS))


def _flow(tokens: list[Token], shapes: list[int]) -> Iterator[tuple[int, ...]]:
    """What stands around one use of a name, joined to what stands around its next use."""
    padded = [0, *shapes, 0]
    last_use: dict[str, tuple[int, int]] = {}
    for at, token in enumerate(tokens):
        if token.shape == NAME:
            use = (padded[at], padded[at + 2])
            if token.text in last_use:
                yield last_use[token.text] + use
            last_use[token.text] = use


def comment_phrases(comment: str) -> list[tuple[str, ...]]:
    """Each few words in a row, or all of them in a shorter comment."""
    words = _WORDS.findall(comment.lower())
    starts = range(max(len(words) - _PHRASE_WORDS + 1, 1)) if words else ()
    return [tuple(words[start : start + _PHRASE_WORDS]) for start in starts]


def _structure_features(tokens: list[Token]) -> list[int]:
    features = []
    for definition in normal_definitions(tokens):
        shapes = _shapes(definition)
        features += _tagged(FeatureKind.PAIR, _runs(shapes, 2))
        features += _tagged(FeatureKind.RUN, _runs(shapes, RUN_TOKENS))
        features += _tagged(FeatureKind.FLOW, _flow(definition, shapes))
    for definition in definitions(tokens):
        features += _tagged(FeatureKind.AS_WRITTEN, _runs(_shapes(definition), _AS_WRITTEN_TOKENS))
    return features


def _wording_features(text: str, tokens: list[Token], comments: list[CommentLine]) -> list[int]:
    chosen = {token.text for token in tokens if token.shape in (NAME, NUMBER, STRING)}
    words = {(word,) for word in _hashed_words(chosen)}
    phrases = _runs(_hashed_words(comment.text for comment in comments), _PHRASE_WORDS)
    lines = {(_stable_hash(line.strip()),) for line in text.split("\n") if line.strip()}
    return _tagged(FeatureKind.WORD, words.union(phrases)) + _tagged(FeatureKind.LINE, lines)


def _hashed_words(texts: Iterable[str]) -> list[int]:
    return [_stable_hash(word) for word in _WORDS.findall(" ".join(texts).lower())]


def count_features(sources: list[SourceFile], deadline: float = inf) -> Counter[int]:
    counts: Counter[int] = Counter()
    for source in sources:
        tokens, comments = read_tokens(source.text, lexer_for(source.language), deadline)
        counts.update(_structure_features(tokens))
        counts.update(_wording_features(source.text, tokens, comments))
    return counts


def fingerprint(sources: list[SourceFile], starter: Counter[int], stride: int) -> Fingerprint:
    """What the sources have beyond the starter. One feature in `stride` is kept."""
    try:
        counts = count_features(sources, monotonic() + READING_SECONDS)
    except TimeoutError:
        return Fingerprint((), 0, f"took more than {READING_SECONDS} s to read")
    if starter:
        counts -= starter
    features = _with_repeats(counts)
    if stride > 1:
        features = [each for each in features if each // _NEXT_OF_SAME_KIND % stride == 0]
    as_written = int(FeatureKind.AS_WRITTEN)
    tokens = sum(count for feature, count in counts.items() if feature & KIND_MASK == as_written)
    return Fingerprint(array("q", features), tokens)


def _with_repeats(counts: Counter[int]) -> list[int]:
    """Each doubling is one more feature, so that a long table cannot outweigh the code."""
    features = list(counts)
    for feature, count in counts.items():
        for doublings in range(1, count.bit_length()):
            features.append(feature + doublings * _NEXT_OF_SAME_KIND)
    return features
