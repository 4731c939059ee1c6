"""Racket's hash table. Its items are its constructor's name and a list of two-item lists.

As with `equal?`, tables differ if only one is mutable, or if they compare keys in different ways.
"""

from collections.abc import Callable

from grader.model.kinds.base import Comparer, Kind
from grader.model.values import List, Special, Value, children

_SHOWN_PAIRS = 20


class HashTable(Kind):
    def is_well_formed(self, value: Special) -> bool:
        match value.items:
            case (str(), List(pairs)):
                return all(isinstance(pair, List) and len(pair.items) == 2 for pair in pairs)
        return False

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        constructor, pairs = value.items
        if constructor in ("hash", "hasheq", "hasheqv"):
            parts = [write(part) for pair in children(pairs) for part in children(pair)]
            return f"({' '.join([str(constructor), *parts])})"
        return f"({constructor} {write(pairs)})"

    def same(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        if expected.items[0] != actual.items[0]:
            return False
        return comparer.same(expected.items[1], actual.items[1], unordered=True)

    def shortened(self, value: Special, shorten: Callable[[Value], Value]) -> Special:
        constructor, pairs = value.items
        shown = (List(tuple(map(shorten, children(p)))) for p in children(pairs)[:_SHOWN_PAIRS])
        return Special(value.kind, (constructor, List(tuple(shown))))

    def remark(self, expected: Special, actual: Special, comparer: Comparer) -> str:
        if expected.items[0] == actual.items[0]:
            return ""
        return f"The table must be of the sort that `{expected.items[0]}` makes."

    def native(self, value: Special, convert: Callable[[Value], object]) -> object:
        return convert(value.items[1])


KIND = HashTable()
