"""What a marker chooses from. These types are stored in `results.json`."""

from typing import Literal, TypeAlias

from msgspec import Struct

RubricStart: TypeAlias = Literal["full", "zero"]


class RubricItem(Struct, frozen=True, omit_defaults=True):
    """`advice` is the kind of ARCHIE's advice that suggests this item."""

    id: str
    text: str
    points: float
    advice: str = ""


class Rubric(Struct, frozen=True, omit_defaults=True):
    """Only a manual objective has a `start`. The items of any other move its automatic score.

    `file` is the objective's file, without its suffix, and `needs` has the ids of its gates.
    """

    items: tuple[RubricItem, ...] = ()
    start: RubricStart | None = None
    file: str = ""
    needs: tuple[str, ...] = ()

    @property
    def is_manual(self) -> bool:
        return self.start is not None
