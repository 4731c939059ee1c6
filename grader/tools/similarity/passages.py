"""The passages and comments that two submissions share, line by line, for a person to read."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from msgspec import Struct

from grader.tools.similarity.features import RUN_TOKENS, comment_phrases, runs_of
from grader.tools.similarity.lexing import read_tokens
from grader.tools.similarity.ranking import FeatureIndex
from grader.tools.similarity.rewrites import normal_definitions
from grader.tools.similarity.sources import SourceFile, lexer_for
from grader.tools.similarity.tokens import Token

_LEAST_TOKENS = 8
# A run that comes more often than this in one program, as in a table, starts no further passages.
# Otherwise each of n equal lines would start a passage with each of the other side's.
_MOST_STARTS = 20


class ListedLine(NamedTuple):
    file: str
    number: int
    text: str


class Passage(Struct, frozen=True):
    """`a` and `b` hold indexes into each side's `lines`."""

    a: list[int]
    b: list[int]
    is_common: bool


class Listing:
    """All the files of a submission as one run of lines."""

    def __init__(self, sources: list[SourceFile]) -> None:
        self.lines: list[ListedLine] = []
        self.line_by_token: list[int] = []
        self.phrases_by_line: dict[int, set[tuple[str, ...]]] = {}
        """Of the comments."""
        tokens: list[Token] = []
        for source in sources:
            tokens += self._add(source)
        self.runs = runs_of(tokens)
        self.phrases = {phrase for each in self.phrases_by_line.values() for phrase in each}
        self.starts_by_run: dict[int, list[int]] = {}
        for start, run in enumerate(self.runs):
            starts = self.starts_by_run.setdefault(run, [])
            if len(starts) < _MOST_STARTS:
                starts.append(start)

    def _add(self, source: SourceFile) -> list[Token]:
        first_line = len(self.lines)
        written, comments = read_tokens(source.text, lexer_for(source.language))
        tokens = [token for definition in normal_definitions(written) for token in definition]
        self.line_by_token += (first_line + token.line for token in tokens)
        for comment in comments:
            phrases = self.phrases_by_line.setdefault(first_line + comment.line, set())
            phrases.update(comment_phrases(comment.text))
        for number, text in enumerate(source.text.split("\n")[:-1], 1):
            self.lines.append(ListedLine(source.name, number, text))
        return tokens


def lines_with_shared_comments(listing: Listing, other: Listing, starter: Listing) -> set[int]:
    shared = other.phrases - starter.phrases
    return {line for line, phrases in listing.phrases_by_line.items() if phrases & shared}


class _RunMatch(NamedTuple):
    start_a: int
    start_b: int
    run_count: int


def shared_passages(a: Listing, b: Listing, starter: Listing, index: FeatureIndex) -> list[Passage]:
    """Longer passages are taken first, and no token is in two. They come in the order of `a`."""
    passages = []
    is_taken_a = [False] * len(a.line_by_token)
    is_taken_b = [False] * len(b.line_by_token)
    matches = sorted(_matches(a, b, starter), key=lambda match: -match.run_count)
    for start_a, start_b, run_count in matches:
        # A longer passage may have taken a few tokens from either end of this one.
        offsets = [
            offset
            for offset in range(run_count + RUN_TOKENS - 1)
            if not is_taken_a[start_a + offset] and not is_taken_b[start_b + offset]
        ]
        if len(offsets) < _LEAST_TOKENS:
            continue
        for offset in offsets:
            is_taken_a[start_a + offset] = True
            is_taken_b[start_b + offset] = True
        lines_a = sorted({a.line_by_token[start_a + offset] for offset in offsets})
        lines_b = sorted({b.line_by_token[start_b + offset] for offset in offsets})
        is_common = _is_common(a.runs[start_a : start_a + run_count], index)
        passages.append(Passage(lines_a, lines_b, is_common))
    return sorted(passages, key=lambda passage: passage.a)


def _matches(a: Listing, b: Listing, starter: Listing) -> Iterator[_RunMatch]:
    """The longest stretches of equal runs that neither begin nor end in the starter's code."""
    starts_a = [
        start
        for run, starts in a.starts_by_run.items()
        if run not in starter.starts_by_run
        for start in starts
    ]
    # For each distance between the two sides, where in `a` the last match ended.
    matched_up_to: dict[int, int] = {}
    for start_a in sorted(starts_a):
        for start_b in b.starts_by_run.get(a.runs[start_a], ()):
            if start_a < matched_up_to.get(start_a - start_b, 0):
                continue
            count = _equal_run_count(a.runs, start_a, b.runs, start_b)
            matched_up_to[start_a - start_b] = start_a + count
            while a.runs[start_a + count - 1] in starter.starts_by_run:
                count -= 1
            yield _RunMatch(start_a, start_b, count)


def _equal_run_count(a: list[int], start_a: int, b: list[int], start_b: int) -> int:
    most = min(len(a) - start_a, len(b) - start_b)
    count = 0
    while count < most and a[start_a + count] == b[start_b + count]:
        count += 1
    return count


def _is_common(runs: list[int], index: FeatureIndex) -> bool:
    # In a large class, the runs that were not sampled have no count.
    holder_counts = [count for run in runs if (count := index.holder_counts[run])]
    return bool(holder_counts) and not index.is_rare(median(holder_counts))
