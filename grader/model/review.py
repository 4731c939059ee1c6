"""What an objective asks of a program's text, beside its answers."""

from msgspec import Struct

ALL = "all"
"""In `recipe`, every function that the student wrote."""


class Review(Struct, frozen=True):
    """The review keys of one objective. `forbid` and `allow` are by language, with their named
    lists opened."""

    forbid: dict[str, tuple[str, ...]] = {}
    allow: dict[str, tuple[str, ...]] = {}
    level: str = ""
    uses: dict[str, tuple[str, ...]] = {}
    recipe: tuple[str, ...] = ()
    student_tests: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()
