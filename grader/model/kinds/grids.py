"""The part of two tables that lies around their first difference, with the wrong cells marked."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.model.exhibits import ExhibitLabel, Grid
from grader.model.kinds.base import Comparer
from grader.model.text import clip
from grader.model.values import List, Opaque, Symbol, Tuple, Value, children

_SHOWN_ROWS = 10
_SHOWN_COLUMNS = 6
_CELL_CHARACTERS = 24
_GAP = "…"


class Cells(NamedTuple):
    """Each of the `rows` has a label, and a cell for each of the `columns`."""

    description: str
    columns: Sequence[Value]
    labels: Sequence[Value]
    rows: Sequence[Sequence[Value]]

    def at(self, row: int, column: int) -> Value:
        """Row -1 and column -1 are the headings."""
        if row < 0:
            return self.columns[column] if column >= 0 else Opaque("")
        return self.rows[row][column] if column >= 0 else self.labels[row]

    def has(self, row: int, column: int) -> bool:
        return row < len(self.rows) and column < len(self.columns)


def _same_label(expected: Value, actual: Value, comparer: Comparer) -> bool:
    """A heading of our own is opaque."""
    if isinstance(expected, Opaque):
        return expected == actual
    return comparer.same(as_label(expected), as_label(actual))


def as_label(value: Value) -> Value:
    """With its numbers as text, since a tolerance is for cells and not for a year or a rank."""
    if isinstance(value, List | Tuple):
        return replace(value, items=tuple(map(as_label, value.items)))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    return Symbol(str(int(value)) if value % 1 == 0 else f"{value:.9g}")


def grids(
    expected: Cells, actual: Cells, comparer: Comparer, write: Callable[[Value], str]
) -> tuple[Grid, Grid]:
    def differs(row: int, column: int) -> bool:
        if not expected.has(row, column) or not actual.has(row, column):
            return True
        wanted, found = expected.at(row, column), actual.at(row, column)
        if row < 0 or column < 0:
            return not _same_label(wanted, found, comparer)
        return not comparer.same(wanted, found)

    wrong = (place for place in _places(expected, actual) if differs(*place))
    first_row, first_column = next(wrong, (0, 0))

    def grid(label: ExhibitLabel, cells: Cells) -> Grid:
        rows = _window(first_row, len(cells.rows), _SHOWN_ROWS)
        columns = _window(first_column, len(cells.columns), _SHOWN_COLUMNS)
        texts = tuple(tuple(_text(cells, row, column, write) for column in columns) for row in rows)
        marked = tuple(
            (down, across)
            for down, row in enumerate(rows)
            for across, column in enumerate(columns)
            if row is not None and column is not None and differs(row, column)
        )
        return Grid(label, cells.description, texts, marked)

    return grid("expected", expected), grid("actual", actual)


def _places(expected: Cells, actual: Cells) -> Iterator[tuple[int, int]]:
    """In reading order, up to the first row and column that only one of them has."""
    for row in range(-1, max(len(expected.rows), len(actual.rows))):
        for column in range(-1, max(len(expected.columns), len(actual.columns))):
            yield row, column


def _window(centre: int, count: int, size: int) -> list[int | None]:
    """The heading's index, then those to show. None stands for what is left out."""
    start = max(0, min(centre - size // 2, count - size))
    stop = min(start + size, count)
    shown: list[int | None] = [-1]
    if start:
        shown.append(None)
    shown += range(start, stop)
    if stop < count:
        shown.append(None)
    return shown


def _text(cells: Cells, row: int | None, column: int | None, write: Callable[[Value], str]) -> str:
    if row is None or column is None:
        return _GAP
    cell = cells.at(row, column)
    if len(children(cell)) > _CELL_CHARACTERS:
        return _GAP
    return clip(write(cell), _CELL_CHARACTERS)
