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
    suspects: tuple[Suspect, ...]
    unreached: tuple[str, ...]
    """A sentence for each branch of the reference that no case reaches."""
    never_alone: tuple[str, ...]
    """The objectives that no suspect fails without failing another."""
    unsearched: tuple[str, ...]
    """A sentence for each place where a wrong program could have escaped the audit."""
    explored: dict[str, int]
    """How many explored cases each objective has."""
    sample: dict[str, tuple[str, ...]]
    """Some of those, as examples."""

    @property
    def is_sound(self) -> bool:
        """Whether no program that is known to be wrong keeps full marks."""
        return not any(suspect.example for suspect in self.suspects)
