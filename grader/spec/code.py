"""What code in an example can draw on, in any language: helpers, and the reference's names.

A notation reads an example by the closed grammar as far as it can. Where `Draft.takes_code` allows,
each part that is left becomes a `Code` node, which carries the helpers that it needs and no others.
"""

from collections.abc import Callable, Iterable

from msgspec import Struct

from grader.model.spec import Files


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
