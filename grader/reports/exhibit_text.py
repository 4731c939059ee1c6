"""Tables for a terminal. Of a picture, only its description is given."""

from collections.abc import Callable, Iterator

from grader.model.exhibits import Exhibit, Grid
from grader.reports.text import safe


def exhibit_text(exhibit: Exhibit, width_of: Callable[[str], int]) -> str:
    """A wrong cell stands between `>` and `<`, which need no colour."""
    lines = [safe(exhibit.description)]
    if isinstance(exhibit, Grid):
        lines += _lines(exhibit, width_of)
    return "\n".join(lines)


def _lines(grid: Grid, width_of: Callable[[str], int]) -> Iterator[str]:
    rows = [
        [
            f">{safe(text)}<" if (down, across) in grid.marked else f" {safe(text)} "
            for across, text in enumerate(row)
        ]
        for down, row in enumerate(grid.rows)
    ]
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=False)]
    for row in rows:
        padded = zip(row, widths, strict=False)
        yield " ".join(" " * (width - width_of(text)) + text for text, width in padded).rstrip()
