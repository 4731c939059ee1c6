"""Natives whose order and text are the same in every process."""

from collections.abc import Iterator, Sized
from contextlib import suppress
from typing import Any

from grader.model.native import to_native
from grader.model.values import Value


class SortedSet(frozenset[Any]):
    """A set whose order owes nothing to hashes."""

    def __iter__(self) -> Iterator[Any]:
        return iter(in_order(list(frozenset.__iter__(self))))

    def __repr__(self) -> str:
        return f"{{*{list(self)}}}"


def in_order(items: list[Any], field: int | None = None) -> list[Any]:
    """Sorted, perhaps by one field of each. What has no order is sorted by its text."""
    # Between sets `<` means "subset", which does not put them in one order.
    if not any(isinstance(item, frozenset) for item in items):
        with suppress(TypeError, LookupError, ZeroDivisionError):
            if field is None:
                return sorted(items)
            return sorted(items, key=lambda item: item[field % len(item)])
    return sorted(items, key=repr)


def distinct(items: list[Any]) -> list[Any]:
    return list({repr(item): item for item in items}.values())


def length_or_zero(native: Any) -> int:
    return len(native) if isinstance(native, Sized) else 0


def native_of(value: Value) -> Any:
    """A value as generators hold it."""
    return _with_sorted_sets(to_native(value))


def _with_sorted_sets(native: Any) -> Any:
    match native:
        case frozenset():
            return SortedSet(map(_with_sorted_sets, native))
        case dict():
            return {_with_sorted_sets(key): _with_sorted_sets(item) for key, item in native.items()}
        case list():
            return list(map(_with_sorted_sets, native))
        case tuple():
            return tuple.__new__(type(native), map(_with_sorted_sets, native))
    return native
