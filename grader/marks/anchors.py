"""Keeping a comment at its line when the hand-in changes."""

from collections.abc import Mapping
from difflib import SequenceMatcher

from grader.marks.edits import Anchor
from grader.model.notebooks import in_its_cell
from grader.model.results import Excerpt, Result
from grader.model.text import clip

_CONTEXT_LINES = 2
_LIKENESS_OF_AN_EDITED_LINE = 0.6


def handed_in(result: Result) -> dict[str, str]:
    """The files that can take a comment: those that were graded, and then the rest."""
    sources = result.staff.sources
    others = {name: text for name, text in result.staff.other_files.items() if name not in sources}
    return sources | others


def anchor_at(sources: Mapping[str, str], file: str, line: int) -> Anchor:
    return _anchor(_lines(sources[file]), file, line)


def follow(anchor: Anchor, sources: Mapping[str, str]) -> int | None:
    """The line's number now. None if it is gone, or if two lines could equally be it."""
    if anchor.file not in sources:
        return None
    lines = _lines(sources[anchor.file])
    if 0 < anchor.line <= len(lines) and _anchor(lines, anchor.file, anchor.line) == anchor:
        return anchor.line
    fits: dict[int, tuple[bool, int, bool]] = {}
    for number, text in enumerate(lines, 1):
        above, below = _context(lines, number)
        neighbours = _shared(above, anchor.above) + _shared(below, anchor.below)
        is_same = text.split() == anchor.text.split()
        if is_same and text and not anchor.repeated:
            fits[number] = True, neighbours, is_same
        elif neighbours and (is_same or _is_edit(anchor, text)):
            fits[number] = False, neighbours, is_same
    best_fit = max(fits.values(), default=None)
    best = [number for number, fit in fits.items() if fit == best_fit]
    return best[0] if len(best) == 1 else None


def excerpt_at(sources: Mapping[str, str], file: str, line: int) -> Excerpt:
    """As its student knows the line, which in a notebook is by its cell."""
    text = sources[file]
    return in_its_cell(Excerpt(file, line, _lines(text)[line - 1]), text.encode(errors="replace"))


def _anchor(lines: list[str], file: str, line: int) -> Anchor:
    text = lines[line - 1]
    is_repeated = sum(other.split() == text.split() for other in lines) > 1
    return Anchor(file, line, text, *_context(lines, line), is_repeated)


def _lines(source: str) -> list[str]:
    return [clip(line.rstrip()) for line in source.split("\n")]


def _context(lines: list[str], line: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Each side's nearest lines, the nearest first."""
    above = lines[max(line - 1 - _CONTEXT_LINES, 0) : line - 1]
    below = lines[line : line + _CONTEXT_LINES]
    return tuple(map(str.strip, reversed(above))), tuple(map(str.strip, below))


def _shared(now: tuple[str, ...], before: tuple[str, ...]) -> int:
    return sum(1 for new, old in zip(now, before, strict=False) if new and new == old)


def _is_edit(anchor: Anchor, text: str) -> bool:
    likeness = SequenceMatcher(None, anchor.text.strip(), text.strip()).ratio()
    return likeness >= _LIKENESS_OF_AN_EDITED_LINE
