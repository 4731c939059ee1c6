"""A `complex`, as its two parts. A tolerance is for each part."""

from collections.abc import Callable

from grader.model.kinds.base import Kind
from grader.model.values import Special, Value, as_number


class ComplexNumber(Kind):
    def is_well_formed(self, value: Special) -> bool:
        return len(value.items) == 2 and None not in map(as_number, value.items)

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        return f"complex({', '.join(map(write, value.items))})"

    def from_other_kind(self, value: Value) -> Special | None:
        return None if as_number(value) is None else Special("complex", (value, 0.0))

    def native(self, value: Special, convert: Callable[[Value], object]) -> object:
        real, imaginary = (float(as_number(part) or 0) for part in value.items)
        return complex(real, imaginary)


KIND = ComplexNumber()
