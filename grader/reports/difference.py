"""Where what happened differs from what was expected, as rows that any renderer can draw."""

import re
from functools import lru_cache
from itertools import groupby, zip_longest
from typing import Literal, TypeAlias

from grader.model.results import Failure
from grader.reports.text import count, escaped, safe

Pieces: TypeAlias = tuple[tuple[str, bool], ...]
"""Runs of text, each marked or not."""
Row: TypeAlias = tuple[Literal["expected", "actual", "same", ""], Pieces]

LEGEND = "· is a space, → a tab and ↵ the end of a line."
_TOKEN = re.compile(r"-?\d+(?:\.\d+)?|\w+|.", re.S)
_VISIBLE = {" ": "·", "\t": "→", "\n": "↵"}
_CONTEXT_LINES = 2
_MOST_ROWS = 24


def compare(failure: Failure) -> tuple[Row, ...]:
    expected, actual = failure.expected, failure.actual
    if expected is not None and actual is not None:
        return (_outputs if failure.outcome == "wrong_output" else _values)(expected, actual)
    if expected is not None:
        return (("expected", ((safe(expected), False),)),)
    return () if actual is None else (("actual", ((safe(actual), False),)),)


@lru_cache(maxsize=1024)
def _values(expected: str, actual: str, spaces: bool = False) -> tuple[Row, ...]:
    """Whole words and numbers are marked, since 66 and 67 do not share a 6 in any useful sense."""
    left, right = _TOKEN.findall(expected), _TOKEN.findall(actual)
    same = [one == other for one, other in zip(left, right, strict=False)]
    # Clipped values end at an arbitrary place, so their ends say nothing.
    if expected.endswith("…") and actual.endswith("…") and not all(same[:-2]):
        same[-2:] = [True] * (2 + abs(len(left) - len(right)))
    elif len(left) != len(right):
        start = [*same, False].index(False)
        ends = zip(reversed(left[start:]), reversed(right[start:]), strict=False)
        end = [*(one == other for one, other in ends), False].index(False)

        def around(tokens: list[str]) -> Pieces:
            stop = len(tokens) - end
            runs = ((tokens[:start], False), (tokens[start:stop], True), (tokens[stop:], False))
            return tuple(_piece("".join(run), marked, spaces) for run, marked in runs if run)

        return ("expected", around(left)), ("actual", around(right))

    def in_step(tokens: list[str]) -> Pieces:
        runs = groupby(zip(tokens, same, strict=False), key=lambda pair: not pair[1])
        return tuple(_piece("".join(t for t, _ in run), marked, spaces) for marked, run in runs)

    return ("expected", in_step(left)), ("actual", in_step(right))


def _piece(text: str, marked: bool, spaces: bool) -> tuple[str, bool]:
    if spaces or (marked and text.isspace()):
        text = "".join(_VISIBLE.get(character, character) for character in text)
    if not text.isprintable():
        text = "".join(c if c.isprintable() else escaped(c) for c in text)
    return text, marked


@lru_cache(maxsize=256)
def _outputs(expected: str, actual: str) -> tuple[Row, ...]:
    """Line by line, and back in step after an extra or a missing line."""
    from difflib import SequenceMatcher

    left, right = (re.findall(r".*\n|.+", text) for text in (expected, actual))
    rows: list[Row] = []
    for kind, start, stop, other_start, other_stop in SequenceMatcher(
        None, left, right
    ).get_opcodes():
        if kind == "equal":
            same: list[Row] = [("same", (_piece(line, False, True),)) for line in left[start:stop]]
            if (skipped := len(same) - 2 * _CONTEXT_LINES) > 1:
                same[_CONTEXT_LINES:-_CONTEXT_LINES] = [_remark(count(skipped, "matching line"))]
            rows += same
            continue
        for one, other in zip_longest(left[start:stop], right[other_start:other_stop]):
            if one and other:
                rows += _values(one, other, True)
            else:
                rows.append(("expected" if one else "actual", (_piece(one or other, True, True),)))
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS:] = [_remark("and more")]
    if not actual:
        rows.append(("actual", (("(no output)", False),)))
    if not expected:
        rows.insert(0, ("expected", (("(no output)", False),)))
    return tuple(rows)


def _remark(text: str) -> Row:
    return "", ((f"… {text}", False),)
