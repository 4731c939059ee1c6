"""A `deque`, as the list of its items. As in Python, its `maxlen` decides nothing."""

from collections.abc import Callable

from grader.model.kinds.base import Comparer, Kind
from grader.model.values import Special, Value


class Deque(Kind):
    def is_well_formed(self, value: Special) -> bool:
        return len(value.items) == 1

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        return f"deque({write(value.items[0])})"

    def same_in_any_order(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        return comparer.same(expected.items[0], actual.items[0], unordered=True)


KIND = Deque()
