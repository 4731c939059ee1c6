"""A NumPy array, as nested lists. Its shape and its items decide, and its `dtype` does not."""

from collections.abc import Callable

from grader.model.exhibits import Exhibit
from grader.model.kinds.base import Comparer, Kind
from grader.model.kinds.grids import Cells, grids
from grader.model.values import List, Opaque, Special, Value, children


class Array(Kind):
    def is_well_formed(self, value: Special) -> bool:
        return len(value.items) == 1

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        return f"np.array({write(value.items[0])})"

    def same_in_any_order(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        return comparer.same(expected.items[0], actual.items[0], unordered=True)

    def remark(self, expected: Special, actual: Special, comparer: Comparer) -> str:
        wanted, found = _shape(expected.items[0]), _shape(actual.items[0])
        return "" if wanted == found else f"I expected the shape {wanted}, and got {found}."

    def exhibits(
        self,
        expected: Special,
        actual: Special,
        comparer: Comparer,
        write: Callable[[Value], str],
    ) -> tuple[Exhibit, ...]:
        wanted, found = _cells(expected.items[0]), _cells(actual.items[0])
        return grids(wanted, found, comparer, write) if wanted and found else ()


def _shape(nested: Value) -> tuple[int, ...]:
    if not isinstance(nested, List):
        return ()
    return (len(nested.items), *(_shape(nested.items[0]) if nested.items else ()))


def _cells(nested: Value) -> Cells | None:
    """The last axis runs across, and each row is labelled with its place on the others."""
    shape = _shape(nested)
    if not shape:
        return None
    rows: list[tuple[tuple[int, ...], Value]] = [((), nested)]
    for _ in shape[1:]:
        rows = [((*at, n), inner) for at, row in rows for n, inner in enumerate(children(row))]
    if any(len(children(row)) != shape[-1] for _, row in rows):
        return None  # An array of objects may hold lists of many lengths.
    labels = [Opaque(", ".join(map(str, at))) for at, _ in rows]
    return Cells(f"shape {shape}", range(shape[-1]), labels, [children(row) for _, row in rows])


KIND = Array()
