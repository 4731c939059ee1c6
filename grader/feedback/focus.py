"""Shortening a pair of values without losing the place where they differ."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from grader.judge.equality import Equality, order, paired_parts, shared_kind
from grader.judge.records import meant_beside
from grader.model.exhibits import Exhibit
from grader.model.kinds import as_special, kind_of
from grader.model.text import clip_pair
from grader.model.values import (
    AnyOrder,
    Dict,
    List,
    Opaque,
    Record,
    Set,
    Special,
    Tuple,
    Value,
    children,
    is_linked,
)

_SHOWN_PARTS = 60
_SHOWN_ITEMS = 8
_NEIGHBOURS = 3
_GAP = Opaque("…")


def _is_small(value: Value) -> bool:
    level, count = [value], 0
    while level and count <= _SHOWN_PARTS:
        count += len(level)
        level = [part for item in level for part in children(item)[: _SHOWN_PARTS + 1]]
    return count <= _SHOWN_PARTS


def _with_items(value: Value, items: Sequence[Value]) -> Value:
    if isinstance(value, Dict):
        pairs = (item.items if isinstance(item, Tuple) else (item, item) for item in items)
        return Dict(tuple((pair[0], pair[-1]) for pair in pairs))
    assert isinstance(value, List | Tuple | Set | Record)
    return replace(value, items=tuple(items))


def shorten(value: Value, depth: int = 3) -> Value:
    if _is_small(value):
        return value
    if isinstance(value, Special) and depth:
        kind = kind_of(value)
        return kind.shortened(value, lambda part: shorten(part, depth - 1)) if kind else _GAP
    if not depth:
        return _GAP
    if isinstance(value, Dict):
        pairs = [(shorten(k, 0), shorten(v, depth - 1)) for k, v in value.pairs[:_SHOWN_ITEMS]]
        if len(value.pairs) > _SHOWN_ITEMS:
            pairs.append((_GAP, _GAP))
        return Dict(tuple(pairs))
    items = [shorten(item, depth - 1) for item in children(value)[:_SHOWN_ITEMS]]
    if len(children(value)) > _SHOWN_ITEMS:
        items.append(_GAP)
    return _with_items(value, items)


def focus(
    expected: Value, actual: Value, equality: Equality, unordered: bool = False
) -> tuple[Value, Value, int | None]:
    """Both values with the items far from their first difference left out, and that one's index."""
    expected = meant_beside(expected, actual)
    parts = paired_parts(expected, actual)
    if parts is None:
        return shorten(expected), shorten(actual), None
    wanted, found = parts
    unordered = unordered or isinstance(expected, AnyOrder)
    are_small = _is_small(expected) and _is_small(actual)
    if isinstance(expected, Set | Dict) or (unordered and not are_small):
        wanted, found = sorted(wanted, key=order), sorted(found, key=order)
    if are_small:
        return _with_items(expected, wanted), _with_items(actual, found), None
    index = _first_difference(wanted, found, equality)
    shown_wanted, shown_found = _around(wanted, index), _around(found, index)
    if index < min(len(wanted), len(found)):
        shown_wanted[index], shown_found[index], _ = focus(wanted[index], found[index], equality)
    has_indexes = isinstance(expected, List | Tuple) and not unordered
    return (
        _with_items(expected, _with_gaps(shown_wanted, len(wanted))),
        _with_items(actual, _with_gaps(shown_found, len(found))),
        index if has_indexes else None,
    )


def exhibits_of(
    expected: Value, actual: Value, equality: Equality, write: Callable[[Value], str]
) -> tuple[str, tuple[Exhibit, ...]]:
    """A sentence and drawings, if the first difference lies in a value whose kind has any."""
    if is_linked(expected) or is_linked(actual):
        return _where_links_differ(expected, actual, equality, write), ()
    while not as_special(expected) and (parts := paired_parts(expected, actual)):
        wanted, found = parts
        if isinstance(expected, Set | Dict | AnyOrder):
            wanted, found = sorted(wanted, key=order), sorted(found, key=order)
        index = _first_difference(wanted, found, equality)
        if len(wanted) != len(found) or index == len(wanted):
            break
        expected, actual = wanted[index], found[index]
    one, other = as_special(expected), as_special(actual)
    if one is None or other is None or not (kind := shared_kind(one, other)):
        return "", ()
    return kind.remark(one, other, equality), kind.exhibits(one, other, equality, write)


def _where_links_differ(
    expected: Value, actual: Value, equality: Equality, write: Callable[[Value], str]
) -> str:
    from grader.judge.linked import first_mismatch

    mismatch = first_mismatch(expected, actual, equality.rule, unordered=equality.rule.unordered)
    if mismatch is None or not mismatch.links:
        return ""
    place = "1 link in" if mismatch.links == 1 else f"{mismatch.links:,} links in"
    if mismatch.is_wrong_link:
        return f"A link leads to the wrong object, {place}."
    wanted, found = clip_pair(write(shorten(mismatch.expected)), write(shorten(mismatch.actual)))
    return f"The first difference is {place}, where I expected {wanted} and found {found}."


def _first_difference(wanted: Sequence[Value], found: Sequence[Value], equality: Equality) -> int:
    shared = min(len(wanted), len(found))
    return next((n for n in range(shared) if not equality.same(wanted[n], found[n])), shared)


def _around(items: Sequence[Value], index: int) -> dict[int, Value]:
    """The item at `index` and its neighbours, shortened, by their indexes."""
    near = range(max(index - _NEIGHBOURS, 0), min(index + _NEIGHBOURS + 1, len(items)))
    return {n: shorten(items[n]) if n == index else shorten(items[n], 1) for n in near}


def _with_gaps(shown: dict[int, Value], count: int) -> list[Value]:
    items = list(shown.values())
    if count and 0 not in shown:
        items.insert(0, _GAP)
    if count and count - 1 not in shown:
        items.append(_GAP)
    return items
