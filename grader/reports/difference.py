"""Where what happened differs from what was expected, as rows that any renderer can draw."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from grader.model.results import Failure
from grader.reports.text import count, escaped, safe

LEGEND = "· is a space, → a tab and ↵ the end of a line."
_TOKEN = re.compile(r"-?\d+(?:\.\d+)?|\w+|.", re.S)
_LINE = re.compile(r".*\n|.+")
_VISIBLE_SPACES = str.maketrans({" ": "·", "\t": "→", "\n": "↵"})
_CONTEXT_LINES = 2
_MOST_ROWS = 24
_TOKENS_AT_A_CUT = 2
"""Of a clipped value: the ellipsis, and the word that it may have cut short."""


class Piece(NamedTuple):
    text: str
    is_marked: bool = False


class DifferenceRow(NamedTuple):
    """A row with no label is a remark of ours."""

    label: Literal["expected", "actual", "same", ""]
    pieces: tuple[Piece, ...]


def compare(failure: Failure) -> tuple[DifferenceRow, ...]:
    expected, actual = failure.expected, failure.actual
    if expected is not None and actual is not None:
        if failure.outcome == "wrong_output":
            return _compare_outputs(expected, actual)
        return _compare_values(expected, actual)
    if expected is not None:
        return (DifferenceRow("expected", (Piece(safe(expected)),)),)
    if actual is not None:
        return (DifferenceRow("actual", (Piece(safe(actual)),)),)
    return ()


@lru_cache(maxsize=1024)
def _compare_values(
    expected: str, actual: str, show_spaces: bool = False
) -> tuple[DifferenceRow, DifferenceRow]:
    """Whole words and numbers are marked, since 66 and 67 do not share a 6 in any useful sense."""
    left, right = _TOKEN.findall(expected), _TOKEN.findall(actual)
    differs = [one != other for one, other in zip(left, right, strict=False)]
    are_clipped = expected.endswith("…") and actual.endswith("…")
    if are_clipped and any(differs[:-_TOKENS_AT_A_CUT]):
        # Clipped values end at an arbitrary place, so their ends say nothing.
        left_marks = right_marks = differs[:-_TOKENS_AT_A_CUT]
    elif len(left) == len(right):
        left_marks = right_marks = differs
    else:
        left_marks, right_marks = _mark_the_middle(left, right)
    return (
        DifferenceRow("expected", _pieces(left, left_marks, show_spaces)),
        DifferenceRow("actual", _pieces(right, right_marks, show_spaces)),
    )


def _mark_the_middle(left: list[str], right: list[str]) -> tuple[list[bool], list[bool]]:
    """All that lies between the start and the end that the two have in common."""
    start = _common_length(left, right)
    end = _common_length(reversed(left[start:]), reversed(right[start:]))

    def marks(tokens: list[str]) -> list[bool]:
        return [start <= index < len(tokens) - end for index in range(len(tokens))]

    return marks(left), marks(right)


def _common_length(left: Iterable[str], right: Iterable[str]) -> int:
    length = 0
    for one, other in zip(left, right, strict=False):
        if one != other:
            break
        length += 1
    return length


def _pieces(tokens: list[str], marks: list[bool], show_spaces: bool) -> tuple[Piece, ...]:
    """Tokens beyond the last of the `marks` are not marked."""
    pieces = []
    for is_marked, run in groupby(zip_longest(tokens, marks), key=lambda pair: bool(pair[1])):
        text = "".join(token for token, _ in run)
        pieces.append(_piece(text, is_marked=is_marked, show_spaces=show_spaces))
    return tuple(pieces)


def _piece(text: str, *, is_marked: bool, show_spaces: bool = True) -> Piece:
    if show_spaces or (is_marked and text.isspace()):
        text = text.translate(_VISIBLE_SPACES)
    if not text.isprintable():
        text = "".join(each if each.isprintable() else escaped(each) for each in text)
    return Piece(text, is_marked)


@lru_cache(maxsize=256)
def _compare_outputs(expected: str, actual: str) -> tuple[DifferenceRow, ...]:
    """Line by line, and back in step after an extra or a missing line."""
    from difflib import SequenceMatcher

    left, right = _LINE.findall(expected), _LINE.findall(actual)
    rows: list[DifferenceRow] = []
    edits = SequenceMatcher(a=left, b=right).get_opcodes()
    for kind, start, stop, right_start, right_stop in edits:
        if kind == "equal":
            rows += _matching_rows(left[start:stop])
        else:
            rows += _differing_rows(left[start:stop], right[right_start:right_stop])
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS:] = [_remark("and more")]
    if not actual:
        rows.append(DifferenceRow("actual", (Piece("(no output)"),)))
    if not expected:
        rows.insert(0, DifferenceRow("expected", (Piece("(no output)"),)))
    return tuple(rows)


def _matching_rows(lines: Sequence[str]) -> list[DifferenceRow]:
    rows = [DifferenceRow("same", (_piece(line, is_marked=False),)) for line in lines]
    skipped = len(rows) - 2 * _CONTEXT_LINES
    if skipped > 1:
        rows[_CONTEXT_LINES:-_CONTEXT_LINES] = [_remark(count(skipped, "matching line"))]
    return rows


def _differing_rows(
    expected_lines: Sequence[str], actual_lines: Sequence[str]
) -> Iterator[DifferenceRow]:
    for expected, actual in zip_longest(expected_lines, actual_lines):
        if expected and actual:
            yield from _compare_values(expected, actual, show_spaces=True)
        elif expected:
            yield DifferenceRow("expected", (_piece(expected, is_marked=True),))
        else:
            yield DifferenceRow("actual", (_piece(actual, is_marked=True),))


def _remark(text: str) -> DifferenceRow:
    return DifferenceRow("", (Piece(f"… {text}"),))
