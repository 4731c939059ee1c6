"""A pandas DataFrame: lists of its columns' labels, its rows' labels, and its rows.

A Series has one column, with no label. Types of column and names of axes decide nothing.
"""

from collections.abc import Callable

from grader.model.exhibits import Exhibit
from grader.model.kinds.base import Comparer, Kind
from grader.model.kinds.grids import Cells, as_label, grids
from grader.model.values import List, Opaque, Special, Value, children

_WRITTEN_ROWS = 8


class TableKind(Kind):
    def is_well_formed(self, value: Special) -> bool:
        match value.items:
            case List(columns), List(labels), List(rows) if len(labels) == len(rows):
                return all(isinstance(row, List) and len(row.items) == len(columns) for row in rows)
        return False

    def same(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        return all(map(comparer.same, _comparable(expected), _comparable(actual)))

    def same_in_any_order(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        """Rows keep their labels, unless the expected ones are mere row numbers."""
        if not comparer.same(as_label(expected.items[0]), as_label(actual.items[0])):
            return False
        if all(type(label) is int for label in _labels(expected)) and _is_numbered(expected):
            return comparer.same(expected.items[2], actual.items[2], unordered=True)
        return comparer.same(_labelled_rows(expected), _labelled_rows(actual), unordered=True)

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        columns, labels, rows = value.items
        is_cut = len(children(rows)) > _WRITTEN_ROWS
        shown = children(rows)[:_WRITTEN_ROWS]
        if value.kind == "series":
            shown = tuple(cell for row in shown for cell in children(row))
        arguments = [write(_listed(shown, is_cut=is_cut))]
        if value.kind != "series":
            arguments.append(f"columns={write(columns)}")
        if _labels(value) != tuple(range(len(children(rows)))):
            index = _listed(children(labels)[:_WRITTEN_ROWS], is_cut=is_cut)
            arguments.append(f"index={write(index)}")
        return f"pd.{'Series' if value.kind == 'series' else 'DataFrame'}({', '.join(arguments)})"

    def remark(self, expected: Special, actual: Special, comparer: Comparer) -> str:
        columns, labels, rows = _comparable(expected)
        found_columns, found_labels, found_rows = _comparable(actual)
        if not comparer.same(columns, found_columns):
            is_order = comparer.same(columns, found_columns, unordered=True)
            return "The columns are in another order." if is_order else "The columns differ."
        if len(children(rows)) != len(children(found_rows)):
            return f"I expected {_size(expected)}, and got {_size(actual)}."
        if not comparer.same(labels, found_labels) and comparer.same(rows, found_rows):
            return "The cells are right, but the index is not."
        return ""

    def exhibits(
        self,
        expected: Special,
        actual: Special,
        comparer: Comparer,
        write: Callable[[Value], str],
    ) -> tuple[Exhibit, ...]:
        return grids(_cells(expected), _cells(actual), comparer, write)

    def native(self, value: Special, convert: Callable[[Value], object]) -> object:
        """As `to_dict` gives it, but with lists for a frame's columns."""
        cells = _cells(value)
        if value.kind == "series":
            pairs = zip(cells.labels, cells.rows, strict=True)
            return {convert(label): convert(cell) for label, row in pairs for cell in row}
        return {
            convert(name): [convert(row[index]) for row in cells.rows]
            for index, name in enumerate(cells.columns)
        }


def _comparable(value: Special) -> tuple[Value, Value, Value]:
    columns, labels, rows = value.items
    return as_label(columns), as_label(labels), rows


def _labels(value: Special) -> tuple[Value, ...]:
    return children(value.items[1])


def _is_numbered(value: Special) -> bool:
    return set(_labels(value)) == set(range(len(_labels(value))))


def _labelled_rows(value: Special) -> List:
    _, labels, rows = map(children, _comparable(value))
    return List(tuple(map(List, zip(labels, rows, strict=True))))


def _listed(items: tuple[Value, ...], *, is_cut: bool) -> List:
    return List((*items, Opaque("…")) if is_cut else items)


def _size(value: Special) -> str:
    count = len(_labels(value))
    return "1 row" if count == 1 else f"{count:,} rows"


def _cells(value: Special) -> Cells:
    columns, labels, rows = map(children, value.items)
    if value.kind == "series":
        columns = (Opaque("value"),) * len(columns)
    return Cells(_size(value), columns, labels, [children(row) for row in rows])


KIND = TableKind()
