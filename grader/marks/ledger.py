"""What stands, given every marker's edits. The order in which they are added does not matter."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Generic, TypeVar

from msgspec import Struct

from grader.marks.edits import Change, Edit, OnStudent, Slot

C = TypeVar("C", covariant=True)
K = TypeVar("K")
CLASS = None
"""In place of a student's id, for what holds for everyone: items, and the split of the work."""


class Signed(Struct, Generic[C], frozen=True):
    change: C
    edit: Edit


def owner_of(change: Change) -> str | None:
    return change.student if isinstance(change, OnStudent) else CLASS


def in_time(edit: Edit) -> tuple[datetime, str]:
    return edit.at, edit.id


class Ledger:
    def __init__(self, edits: Iterable[Edit] = ()) -> None:
        self.edits: dict[str, Edit] = {}
        self.undone_by: dict[str, Edit] = {}
        self._slots: dict[str | None, dict[Slot, dict[str, Signed[Change]]]] = {}
        for edit in edits:
            self.add(edit)

    def add(self, edit: Edit) -> list[Change]:
        """Gives the changes that it makes or undoes. A copy of a known edit makes none."""
        if edit.id in self.edits:
            return []
        self.edits[edit.id] = edit
        for change in edit.changes:
            slots = self._slots.setdefault(owner_of(change), {})
            slots.setdefault(change.slot, {})[edit.id] = Signed(change, edit)
        if not edit.undoes:
            return list(edit.changes)
        self.undone_by[edit.undoes] = edit
        undone = self.edits.get(edit.undoes)
        return [*edit.changes, *(undone.changes if undone else ())]

    def students(self) -> list[str]:
        return [owner for owner in self._slots if owner is not CLASS]

    def knows(self, student: str) -> bool:
        return student in self._slots

    def edit_counts(self) -> dict[str, int]:
        """By marker. As their files only grow, so do these."""
        return dict(sorted(Counter(edit.by for edit in self.edits.values()).items()))

    def losses(self, earlier_counts: Mapping[str, int]) -> list[str]:
        """Warnings of work that once was in the folder, or in another marker's copy of it."""
        counts = self.edit_counts()
        found = [
            f"marks/ has {counts.get(marker, 0)} of the {number} edits by {marker} "
            "that the last reports held, so marks may be wrong until their file is back"
            for marker, number in earlier_counts.items()
            if counts.get(marker, 0) < number
        ]
        builders = {
            edit.by
            for edit in self.edits.values()
            for change in edit.changes
            if any(id not in self.edits for id in change.replaces)
        }
        if builders:
            names = " and ".join(sorted(builders))
            found.append(f"{names} built on edits that are not in marks/; is every file here?")
        return found

    def latest(
        self, owner: str | None, slot: Slot, is_known: Callable[[Edit], bool] = lambda _: True
    ) -> list[Signed[Change]]:
        """The changes to a slot that nothing has replaced or undone, removals too, oldest first.

        With `is_known`, it is the slot as it looks to one who knows of only some edits.
        """
        every = self._slots.get(owner, {}).get(slot, {})
        counted = [
            each for id, each in every.items() if id not in self.undone_by and is_known(each.edit)
        ]
        replaced: set[str] = set()
        pending = [id for each in counted for id in each.change.replaces]
        # An undone change in the middle of a chain must not bring back the one before it.
        while pending:
            id = pending.pop()
            if id in every and id not in replaced:
                replaced.add(id)
                pending += every[id].change.replaces
        left = [each for each in counted if each.edit.id not in replaced]
        return sorted(left, key=lambda each: in_time(each.edit))

    def first_made(self, owner: str | None, slot: Slot) -> tuple[datetime, str]:
        return min(in_time(each.edit) for each in self._slots[owner][slot].values())

    def standing(self, owner: str | None, kind: type[K]) -> dict[Slot, list[Signed[K]]]:
        """The values in each slot of a kind that is not empty."""
        found: dict[Slot, list[Signed[K]]] = {}
        for slot, every in self._slots.get(owner, {}).items():
            if not isinstance(next(iter(every.values())).change, kind):
                continue
            for each in self.latest(owner, slot):
                if not each.change.removed and isinstance(each.change, kind):
                    found.setdefault(slot, []).append(Signed(each.change, each.edit))
        return found

    def values(self, owner: str | None, kind: type[K]) -> list[Signed[K]]:
        """The values in all the slots of a kind, oldest first."""
        every = (each for slot in self.standing(owner, kind).values() for each in slot)
        return sorted(every, key=lambda each: in_time(each.edit))

    def history(self, student: str) -> list[Edit]:
        """Every edit that touched a student, oldest first."""
        ids = {id for every in self._slots.get(student, {}).values() for id in every}
        return sorted((self.edits[id] for id in ids), key=in_time)
