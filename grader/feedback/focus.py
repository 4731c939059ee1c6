"""Shortening a pair of values without losing the place where they differ."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.judge.equality import Equality, aligned, members, order
from grader.model.values import AnyOrder, Dict, List, Opaque, Record, Set, Tuple, Value, children

_SHOWN_PARTS = 60
_NEIGHBOURS = 3
_GAP = Opaque("…")


def _is_small(value: Value) -> bool:
    level, count = [value], 0
    while level and count <= _SHOWN_PARTS:
        count += len(level)
        level = [part for item in level for part in children(item)[: _SHOWN_PARTS + 1]]
    return count <= _SHOWN_PARTS


def _with(value: Value, items: Sequence[Value]) -> Value:
    if isinstance(value, Dict):
        pairs = (item.items if isinstance(item, Tuple) else (item, item) for item in items)
        return Dict(tuple((pair[0], pair[-1]) for pair in pairs))
    assert isinstance(value, List | Tuple | Set | Record)
    return replace(value, items=tuple(items))


def shorten(value: Value, depth: int = 3) -> Value:
    if _is_small(value):
        return value
    if not depth:
        return _GAP
    if isinstance(value, Dict):
        pairs = [(shorten(k, 0), shorten(v, depth - 1)) for k, v in value.pairs[:8]]
        return Dict((*pairs, *[(_GAP, _GAP)] * (len(value.pairs) > 8)))
    items = children(value)
    return _with(
        value, [shorten(item, depth - 1) for item in items[:8]] + [_GAP] * (len(items) > 8)
    )


def focus(
    expected: Value, actual: Value, equality: Equality, unordered: bool = False
) -> tuple[Value, Value, int | None]:
    """Both values with the items far from their first difference left out, and that one's index."""
    found = aligned(expected, actual)
    if found is None:
        return shorten(expected), shorten(actual), None
    wanted = members(expected)
    unordered |= isinstance(expected, AnyOrder)
    small = _is_small(expected) and _is_small(actual)
    if isinstance(expected, Set | Dict) or (unordered and not small):
        wanted, found = sorted(wanted, key=order), sorted(found, key=order)
    if small:
        return _with(expected, wanted), _with(actual, found), None
    pairs = enumerate(zip(wanted, found, strict=False))
    index = next((n for n, pair in pairs if not equality.same(*pair)), min(len(wanted), len(found)))
    inner: Sequence[Value] = [
        shorten(x) for side in (wanted, found) for x in side[index : index + 1] or [None]
    ]
    if index < min(len(wanted), len(found)):
        inner = focus(wanted[index], found[index], equality)[:2]

    def window(items: Sequence[Value], centre: Value) -> list[Value]:
        start, stop = max(index - _NEIGHBOURS, 0), index + _NEIGHBOURS + 1
        near = [
            centre if n == index else shorten(x, 1) for n, x in enumerate(items[start:stop], start)
        ]
        return [_GAP] * bool(start) + near + [_GAP] * (len(items) > stop)

    place = index if isinstance(expected, List | Tuple) and not unordered else None
    return _with(expected, window(wanted, inner[0])), _with(actual, window(found, inner[1])), place
