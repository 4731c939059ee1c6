"""The passages that two submissions share, line by line, for a person to read."""

import re
from bisect import bisect_right
from statistics import median

from msgspec import Struct

from grader.tools.similarity.features import RUN_TOKENS, runs_of
from grader.tools.similarity.ranking import Index
from grader.tools.similarity.rewrites import loosened
from grader.tools.similarity.sources import Source, lexer_for
from grader.tools.similarity.tokens import definitions, read_tokens

_LEAST_TOKENS = 8
# A run that comes more often than this in one program, as in a table, starts no further passages.
_MOST_STARTS = 30


class Passage(Struct, frozen=True):
    """`a` and `b` hold places in each side's `lines`."""

    a: list[int]
    b: list[int]
    is_common: bool


class Listing:
    """All the files of a submission as one run of lines, each with its file and its number."""

    def __init__(self, sources: list[Source]) -> None:
        self.lines: list[tuple[str, int, str]] = []
        self.line_of: list[int] = []
        tokens = []
        for source in sources:
            written, _ = read_tokens(source.text, lexer_for(source.language))
            loose = [token for each in definitions(written) for token in loosened(each)]
            ends = [end.end() for end in re.finditer("\n", source.text)]
            self.line_of += (len(self.lines) + bisect_right(ends, token.start) for token in loose)
            lines = enumerate(source.text.split("\n")[:-1], 1)
            self.lines += ((source.name, number, text) for number, text in lines)
            tokens += loose
        self.runs = runs_of(tokens)


def shared_passages(a: Listing, b: Listing, starter: Listing, index: Index) -> list[Passage]:
    """Longer passages are taken first, and no token is in two. They come in the order of `a`."""
    starts: dict[int, list[int]] = {}
    given = set(starter.runs)
    for at, run in enumerate(b.runs):
        if run not in given and len(starts.setdefault(run, [])) < _MOST_STARTS:
            starts[run].append(at)
    found = []
    reached: dict[int, int] = {}
    for here, run in enumerate(a.runs):
        for there in starts.get(run, ()):
            if here >= reached.get(here - there, 0):
                length, most = 0, min(len(a.runs) - here, len(b.runs) - there)
                while length < most and a.runs[here + length] == b.runs[there + length]:
                    length += 1
                while a.runs[here + length - 1] in given:
                    length -= 1
                reached[here - there] = here + length
                found.append((length + RUN_TOKENS - 1, here, there))

    passages = []
    free_a, free_b = (bytearray([1]) * len(side.line_of) for side in (a, b))
    for length, here, there in sorted(found, key=lambda match: -match[0]):
        # A longer passage may have taken a few tokens from either end of this one.
        steps = [n for n in range(length) if free_a[here + n] and free_b[there + n]]
        if len(steps) >= _LEAST_TOKENS:
            for step in steps:
                free_a[here + step] = free_b[there + step] = 0
            holders = [index.holders[run] for run in a.runs[here : here + length - RUN_TOKENS + 1]]
            is_common = not index.is_rare(median([n for n in holders if n] or [0]))
            lines_a = sorted({a.line_of[here + step] for step in steps})
            lines_b = sorted({b.line_of[there + step] for step in steps})
            passages.append(Passage(lines_a, lines_b, is_common))
    return sorted(passages, key=lambda passage: passage.a)
