"""The rubrics as they stand: the spec's, under the items that were added or changed at the desk."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from grader.marks.edits import ItemSet
from grader.marks.ledger import CLASS, Ledger, Signed
from grader.model.rubric import Rubric, RubricItem


class Rubrics(Struct, frozen=True):
    """`disputed` has the rival versions of each item, by its objective's id and its own."""

    by_objective: dict[str, Rubric]
    disputed: dict[tuple[str, str], list[Signed[ItemSet]]]

    def of(self, objective: str) -> Rubric:
        return self.by_objective.get(objective, Rubric())


def current_rubrics(specified: Mapping[str, Rubric], ledger: Ledger) -> Rubrics:
    rubrics = dict(specified)
    # In the order in which they were first made, so that a change moves no item's digit.
    slots = ledger.standing(CLASS, ItemSet)
    disputed = {}
    for slot in sorted(slots, key=lambda slot: ledger.first_made(CLASS, slot)):
        versions = slots[slot]
        latest = versions[-1].change
        rubrics[latest.objective] = _with_item(rubrics.get(latest.objective, Rubric()), latest)
        if any(each.change.points != latest.points for each in versions):
            disputed[latest.objective, latest.id] = versions
    return Rubrics(rubrics, disputed)


def _with_item(rubric: Rubric, change: ItemSet) -> Rubric:
    items = {item.id: item for item in rubric.items}
    advice = items[change.id].advice if change.id in items else ""
    items[change.id] = RubricItem(change.id, change.text, change.points, advice)
    return replace(rubric, items=tuple(items.values()))
