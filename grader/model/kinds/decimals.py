"""A finite `Decimal`, as its text. It is a number, so the judge compares it as one."""

from collections.abc import Callable

from grader.model.kinds.base import Kind
from grader.model.values import Special, Value, as_number


class DecimalNumber(Kind):
    is_ordered = True

    def is_well_formed(self, value: Special) -> bool:
        return as_number(value) is not None

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        return f"Decimal({write(value.items[0])})"

    def native(self, value: Special, convert: Callable[[Value], object]) -> object:
        """A float, since a `check` could not add a `Decimal` to one."""
        return float(str(value.items[0]))


KIND = DecimalNumber()
