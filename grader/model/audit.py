"""What `archie audit` finds."""

from msgspec import Struct


class Suspect(Struct, frozen=True, kw_only=True):
    """A named fault, or else a mutant, in which the line `before` became `after`.

    `caught_by` are the ids of the objectives that get a wrong result from it, gates aside. If it
    keeps full marks all the same, `example` may tell it from the reference, under `objective`.
    """

    name: str
    language: str
    is_named: bool
    description: str = ""
    before: str = ""
    after: str = ""
    caught_by: tuple[str, ...] = ()
    survives: bool = False
    example: str = ""
    objective: str = ""


class Audit(Struct, frozen=True, kw_only=True):
    """`unreached` are sentences on branches of the reference, and `unsearched` say where no deeper
    search could be made. `never_alone` are the objectives that no suspect fails by itself.
    `sample` has explored cases as examples, and `explored` counts them all, both by objective."""

    suspects: tuple[Suspect, ...]
    unreached: tuple[str, ...]
    never_alone: tuple[str, ...]
    unsearched: tuple[str, ...]
    explored: dict[str, int]
    sample: dict[str, tuple[str, ...]]

    @property
    def is_sound(self) -> bool:
        """Whether no program that is known to be wrong keeps full marks."""
        return not any(suspect.example for suspect in self.suspects)
