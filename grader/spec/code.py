"""What code in an example can draw on, in any language: helpers, and the reference's names.

A notation reads an example by the closed grammar as far as it can. Where `Draft.takes_code` allows,
each part that is left becomes a `Code` node, which carries the helpers that it needs and no others.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from msgspec import Struct

from grader.model.cases import Call, Code, Example, expressions
from grader.model.errors import Place, spec_error
from grader.model.spec import Files, Objective
from grader.model.values import name_key


class Helper(Struct, frozen=True):
    """An import or a definition under `constants`, in its language's own spelling.

    One that `defines` no known name, such as `from math import *`, goes with all code.
    """

    language: str
    source: str
    defines: tuple[str, ...]
    mentions: tuple[str, ...] = ()


class CodeContext:
    """One for each spec. `reference_in` gives a language's reference, or nothing.

    In a kit there is no reference to ask, and so any name may be the student's.
    """

    def __init__(
        self, reference_in: Callable[[str], Files] = lambda _: {}, *, in_kit: bool = False
    ) -> None:
        self.reference_in = reference_in
        self.in_kit = in_kit
        self.helpers: list[Helper] = []
        self.borrowed: dict[str, Place] = {}
        """The reference's definitions whose source an example carries, and where one does."""

    @contextmanager
    def with_helpers(self, more: Iterable[Helper]) -> Iterator[None]:
        count = len(self.helpers)
        self.helpers += more
        try:
            yield
        finally:
            del self.helpers[count:]

    def refuse_borrowed_tasks(self, objectives: Iterable[Objective]) -> None:
        """Students can read what is borrowed, so no example may ask them to write it."""
        asked = set(map(name_key, _students_names(objectives))) if self.borrowed else set()
        for name, place in self.borrowed.items():
            if name_key(name) in asked:
                message = f"students must write `{name}`, so the reference's cannot be shown here"
                raise spec_error(place, message, "define a predicate under `constants`")

    def has_helper(self, language: str, name: str) -> bool:
        return any(name in each.defines for each in self.helpers if each.language == language)

    def helpers_for(self, language: str, names: Iterable[str]) -> list[Helper]:
        """Those that code with these names needs, at any remove, in the order of the spec."""
        ours = [each for each in self.helpers if each.language == language]
        wanted = set(names)
        while True:
            found = [h for h in ours if not h.defines or not wanted.isdisjoint(h.defines)]
            mentioned = {name for helper in found for name in helper.mentions}
            if mentioned <= wanted:
                return found
            wanted |= mentioned


def _students_names(objectives: Iterable[Objective]) -> Iterator[str]:
    items = (item for each in objectives for item in (*each.examples, *each.hidden, *each.explore))
    steps = (step for item in items if isinstance(item, Example) for step in item.case.steps)
    for part in expressions(steps):
        if isinstance(part, Call):
            yield part.written or part.name
        elif isinstance(part, Code):
            yield from part.needs
