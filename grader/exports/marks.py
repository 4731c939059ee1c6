"""What new and filled gradebooks share."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec import Struct

from grader.model.submissions import Student


class Mark(Struct, frozen=True):
    """A submission's mark as a gradebook takes it. Where `text` is empty, nothing is written."""

    id: str
    student: Student
    text: str
    comments: tuple[str, ...] = ()


def mark_text(value: Fraction) -> str:
    """To five decimals, which is as many as any gradebook keeps, and never with an exponent."""
    return f"{float(value):.5f}".rstrip("0").rstrip(".")


def note_listing(heading: str, names: Sequence[str]) -> str:
    """A note that leaves nobody out."""
    return "\n  ".join([f"{heading}:", *names])
