"""Reading an objective's `rubric` and `rubric_from`."""

from typing import get_args

from grader.model.errors import Problem, spec_error
from grader.model.results import NoteKind
from grader.model.rubric import Rubric, RubricItem, RubricStart
from grader.spec import fields as read
from grader.spec.document import Items, Node
from grader.spec.fields import Fields, Problems, choose_from

RUBRIC_KEYS = ("rubric", "rubric_from")
_ITEM_KEYS = ("id", "text", "points", "advice")
_ADVICE_KINDS = tuple(kind for kind in get_args(NoteKind) if kind)


def read_rubric(fields: Fields, *, manual: bool) -> Rubric | None:
    items = fields.get("rubric", lambda node: _items(node, fields.problems), ())
    if manual:
        usual: RubricStart = "full" if any(item.points < 0 for item in items) else "zero"
        return Rubric(items, fields.get("rubric_from", _start, usual))
    if "rubric_from" in fields:
        message = "`rubric_from` does nothing here, as the items move the automatic score"
        help = "remove it, or make this objective `manual`"
        fields.problems.append(Problem(fields.places["rubric_from"], message, help))
    return Rubric(items) if items else None


def _start(node: Node) -> RubricStart:
    word = read.text(node)
    if word not in ("full", "zero"):
        raise spec_error(node.place, f"`{word}` will not do here", "write `full` or `zero`")
    return "full" if word == "full" else "zero"


def _items(node: Node, problems: Problems) -> tuple[RubricItem, ...]:
    if not isinstance(node, Items):
        help = "write one `- {id: ..., text: ..., points: -1}` for each item"
        raise spec_error(node.place, "`rubric` is a list", help)
    items: dict[str, RubricItem] = {}
    for entry in node.items:
        with problems.caught():
            item = _item(Fields(entry, _ITEM_KEYS, problems))
            if item.id and item.id in items:
                message = f"an earlier item has the id `{item.id}` too"
                raise spec_error(entry.place, message, "give one of them another `id`")
            items[item.id] = item
    return tuple(items.values())


def _item(fields: Fields) -> RubricItem:
    # Marks refer to an item by its id, so one made from its text would be lost at a rewording.
    fields.require("id", "id: a_word")
    fields.require("text", "text: What the student reads")
    fields.require("points", "points: -1")
    return RubricItem(
        id=fields.get("id", read.identifier, ""),
        text=fields.get("text", read.text, ""),
        points=fields.get("points", read.number(-1_000_000, 1_000_000), 0),
        advice=fields.get("advice", _advice, ""),
    )


def _advice(node: Node) -> str:
    kind = read.text(node)
    if kind not in _ADVICE_KINDS:
        help = choose_from(kind, _ADVICE_KINDS, "kind")
        raise spec_error(node.place, f"unknown kind of advice `{kind}`", help)
    return kind
