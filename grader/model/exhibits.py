"""Values that a report draws, since their source would be hard to read."""

from typing import Literal, TypeAlias

from msgspec import Struct

ExhibitLabel: TypeAlias = Literal["expected", "actual", "difference"]


class Grid(Struct, frozen=True, tag="grid"):
    """The first row and the first column are headings. `marked` has each wrong row and column."""

    label: ExhibitLabel
    description: str
    rows: tuple[tuple[str, ...], ...]
    marked: tuple[tuple[int, int], ...] = ()


class Picture(Struct, frozen=True, tag="picture"):
    """A terminal shows only the `description`."""

    label: ExhibitLabel
    description: str
    png_base64: str


Exhibit: TypeAlias = Grid | Picture
