"""What the page asks to have done. Nothing here is stored."""

from typing import Literal, TypeAlias

from msgspec import Struct

from grader.marks.edits import Hours, Points


class Target(Struct, frozen=True):
    """A student as the marker saw them: the hand-in's `digest`, and the edits that stood.

    `file` and `line` are where a comment would go.
    """

    handle: str
    digest: str
    seen: frozenset[str] = frozenset()
    file: str = ""
    line: int = 0


class _Action(Struct, frozen=True, kw_only=True, tag_field="do"):
    pass


class ChooseItem(_Action, frozen=True, tag="item"):
    objective: str
    item: str
    on: bool
    also_done: bool = False


class GiveCredit(_Action, frozen=True, tag="credit"):
    objective: str
    points: Points
    reason: str = ""
    also_done: bool = False


class SetScore(_Action, frozen=True, tag="score"):
    objective: str
    score: Points | None
    reason: str = ""


class CallDone(_Action, frozen=True, tag="done"):
    objectives: tuple[str, ...]
    on: bool = True


class TakeSide(_Action, frozen=True, tag="side"):
    objective: str
    edit: str


class WriteComment(_Action, frozen=True, tag="comment"):
    """With an `id`, it rewords that comment."""

    text: str
    private: bool = False
    id: str = ""


class RemoveComment(_Action, frozen=True, tag="uncomment"):
    id: str


class AcceptAdvice(_Action, frozen=True, tag="accept"):
    index: int


class SetTotal(_Action, frozen=True, tag="total"):
    score: Points | None
    reason: str = ""


class Excuse(_Action, frozen=True, tag="excuse"):
    on: bool
    reason: str = ""


class Extend(_Action, frozen=True, tag="extend"):
    hours: Hours | None
    reason: str = ""


class SettleFlag(_Action, frozen=True, tag="settle"):
    flag: str


class DefineItem(_Action, frozen=True, tag="define"):
    """With no `id`, it is a new item."""

    objective: str
    text: str
    points: Points
    id: str = ""


class SplitWork(_Action, frozen=True, tag="split"):
    """`owners` has a marker for each objective that is not simply to be dealt out."""

    by: Literal["student", "objective"]
    markers: tuple[str, ...]
    owners: dict[str, str] = {}


class Undo(_Action, frozen=True, tag="undo"):
    """With no `edit`, it undoes this marker's last."""

    edit: str = ""


Judging: TypeAlias = ChooseItem | GiveCredit | SetScore | CallDone | TakeSide
Commenting: TypeAlias = WriteComment | RemoveComment | AcceptAdvice
Ruling: TypeAlias = SetTotal | Excuse | Extend | SettleFlag
StudentAction: TypeAlias = Judging | Commenting | Ruling


class ActionRequest(Struct, frozen=True):
    """`shown` is the handle of the student on the page. `many` is true after a preview."""

    shown: str
    action: StudentAction | DefineItem | SplitWork | Undo
    targets: tuple[Target, ...] = ()
    many: bool = False


class ListRequest(Struct, frozen=True):
    """`file` and `line` are the marker's place in the `shown` student's code."""

    shown: str
    list: tuple[str, ...]
    search: str = ""
    file: str = ""
    line: int = 0
    action: ChooseItem | GiveCredit | CallDone | WriteComment | None = None
