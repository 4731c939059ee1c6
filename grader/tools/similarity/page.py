"""The page that sets the closest pairs side by side."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct

from grader.model.errors import InputError
from grader.reports.templating import environment
from grader.tools.similarity.compare import CAUTIONS, Comparison, Pair
from grader.tools.similarity.passages import (
    ListedLine,
    Listing,
    Passage,
    lines_with_shared_comments,
    shared_passages,
)
from grader.tools.similarity.report import ADVICE, ring_heading, summary

_MOST_PAIRS = 100
_MOST_ALIGNED_PASSAGES = 8
_MOST_ALIGNED_LINES = 30


class _ShownLine(Struct):
    line: ListedLine
    has_shared_comment: bool
    tone: str = ""
    """The CSS class of the passage that it is in, if any."""
    starting_passages: list[int] = []


class _AlignedPassage(Struct, frozen=True):
    number: int
    tone: str
    sides: list[list[_ShownLine]]


class _ShownPair(Struct, frozen=True):
    pair: Pair
    sides: list[list[_ShownLine]]
    aligned: list[_AlignedPassage]
    passage_count: int


def write_page(comparison: Comparison, path: Path) -> None:
    text = _page(comparison)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    except OSError as error:
        help = "give --html a file that can be written"
        raise InputError(f"{path}: {error.strerror}\n  help: {help}") from None


def _page(comparison: Comparison) -> str:
    listing_of = cache(lambda id: Listing(comparison.sources[id]))
    starter = Listing(comparison.starter)
    pairs = comparison.leading(_MOST_PAIRS)
    shown = []
    for pair in pairs:
        a = listing_of(pair.a)
        b = listing_of(pair.b)
        passages = shared_passages(a, b, starter, comparison.index)
        sides = [_shown_lines(a, b, starter), _shown_lines(b, a, starter)]
        _mark_passages(sides, passages)
        shown.append(_ShownPair(pair, sides, _aligned(sides, passages), len(passages)))
    template = environment().from_string(Path(__file__).with_name("pairs.html").read_text("utf-8"))
    return template.render(
        summary=summary(comparison, pairs),
        advice=ADVICE,
        rings=[(ring_heading(ring), ring.members) for ring in comparison.rings()],
        shown_pairs=shown,
        left_out=comparison.left_out,
        cautions=CAUTIONS,
        most_aligned_lines=_MOST_ALIGNED_LINES,
    )


def _shown_lines(listing: Listing, other: Listing, starter: Listing) -> list[_ShownLine]:
    commented = lines_with_shared_comments(listing, other, starter)
    return [_ShownLine(line, index in commented) for index, line in enumerate(listing.lines)]


def _tone(passage: Passage, number: int) -> str:
    return "common" if passage.is_common else f"hue{number % 4}"


def _mark_passages(sides: list[list[_ShownLine]], passages: Sequence[Passage]) -> None:
    """Several passages may start on one line, and each needs its anchor there."""
    for number, passage in enumerate(passages, 1):
        for lines, indexes in zip(sides, (passage.a, passage.b), strict=True):
            lines[indexes[0]].starting_passages.append(number)
            for index in indexes:
                lines[index].tone = _tone(passage, number)


def _aligned(sides: list[list[_ShownLine]], passages: Sequence[Passage]) -> list[_AlignedPassage]:
    """The most telling passages: those that few others have, and then the longest."""
    numbered = list(enumerate(passages, 1))
    numbered.sort(key=lambda each: (each[1].is_common, -len(each[1].a)))
    lines_a, lines_b = sides
    return [
        _AlignedPassage(
            number,
            _tone(passage, number),
            [[lines_a[index] for index in passage.a], [lines_b[index] for index in passage.b]],
        )
        for number, passage in numbered[:_MOST_ALIGNED_PASSAGES]
    ]
