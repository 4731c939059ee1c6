"""One line of a `marks/<name>.jsonl`. These types are its stored format.

An edit is all that one key press did, so it is kept whole or not at all. Each of its changes gives
a new value to one slot, such as one student's judgement on one objective, and names the earlier
edits whose value there it `replaces`. No clock decides anything: values that nothing replaces
stand side by side, and if they differ, the markers disagree.
"""

from datetime import datetime
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

MARKS_FORMAT = 1

Points: TypeAlias = Annotated[float, Meta(ge=-1_000_000, le=1_000_000)]
Hours: TypeAlias = Annotated[float, Meta(gt=0, le=100_000)]
Slot: TypeAlias = tuple[str, ...]


class _Change(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """One that is `removed` leaves its slot empty."""

    replaces: tuple[str, ...] = ()
    removed: bool = False


class OnStudent(_Change, frozen=True, kw_only=True):
    """`digest` is that of the hand-in which the marker saw."""

    student: str
    digest: str = ""


class Judgement(OnStudent, frozen=True, kw_only=True, tag="judgement"):
    """`credit` adds to the items' points, and `score` stands in place of them all.

    `automatic_score` is what ARCHIE gave the objective when the marker judged it.
    """

    objective: str
    items: tuple[str, ...] = ()
    credit: Points = 0
    score: Points | None = None
    reason: str = ""
    done: bool = False
    automatic_score: float | None = None

    @property
    def slot(self) -> Slot:
        return "judgement", self.objective

    @property
    def verdict(self) -> tuple[frozenset[str], float, float | None]:
        """What two markers can disagree on."""
        return frozenset(self.items), self.credit, self.score


class Anchor(Struct, frozen=True, omit_defaults=True):
    """A line, with enough of the code around it to be found again in a later hand-in.

    One that is `repeated` had a twin in its file, so its text alone does not identify it.
    """

    file: str
    line: int
    text: str
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()
    repeated: bool = False


class Comment(OnStudent, frozen=True, kw_only=True, tag="comment"):
    id: str
    text: str
    anchor: Anchor | None = None
    private: bool = False

    @property
    def slot(self) -> Slot:
        return "comment", self.id


class TotalSet(OnStudent, frozen=True, kw_only=True, tag="total"):
    score: Points = 0
    reason: str = ""

    @property
    def slot(self) -> Slot:
        return ("total",)


class Excusal(OnStudent, frozen=True, kw_only=True, tag="excusal"):
    reason: str = ""

    @property
    def slot(self) -> Slot:
        return ("excusal",)


class Extension(OnStudent, frozen=True, kw_only=True, tag="extension"):
    hours: Hours = 24
    reason: str = ""

    @property
    def slot(self) -> Slot:
        return ("extension",)


class Settlement(OnStudent, frozen=True, kw_only=True, tag="settlement"):
    """A person has looked at the flag with this key. It holds for that hand-in alone."""

    flag: str

    @property
    def slot(self) -> Slot:
        return "settlement", self.flag


class ItemSet(_Change, frozen=True, kw_only=True, tag="item"):
    objective: str
    id: str
    text: str
    points: Points

    @property
    def slot(self) -> Slot:
        return "item", self.objective, self.id


class Split(_Change, frozen=True, kw_only=True, tag="split"):
    """`shares` has the ids of each marker's students, or of their objectives."""

    by: Literal["student", "objective"] = "student"
    shares: dict[str, tuple[str, ...]] = {}

    @property
    def slot(self) -> Slot:
        return ("split",)


Change: TypeAlias = (
    Judgement | Comment | TotalSet | Excusal | Extension | Settlement | ItemSet | Split
)


class Edit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """`summary` is for people to read. `undoes` is the id of an edit that no longer counts.

    `follows_torn_line` says that the line above was found half-written, and was never confirmed.
    """

    format: int
    id: str
    by: str
    at: Annotated[datetime, Meta(tz=True)]
    summary: str = ""
    changes: tuple[Change, ...] = ()
    undoes: str = ""
    follows_torn_line: bool = False
