"""The `keys()` or the `items()` of a dict: the name of its class, and a list of what it holds.

As in Python, it equals a set of the same things, and no list.
"""

from collections.abc import Callable

from grader.model.kinds.base import Comparer, Kind
from grader.model.values import List, Set, Special, Value, children


class DictView(Kind):
    def is_well_formed(self, value: Special) -> bool:
        return [type(item) for item in value.items] == [str, List]

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        return f"{value.items[0]}({write(value.items[1])})"

    def same(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        return comparer.same(self.plain(expected), self.plain(actual))

    def plain(self, value: Special) -> Value:
        return Set(children(value.items[1]))


KIND = DictView()
