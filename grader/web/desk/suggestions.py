"""ARCHIE's advice, as suggestions that a marker may accept."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from msgspec import Struct

from grader.marks.applying import start_of
from grader.marks.edits import Comment
from grader.model.notebooks import cell_marker
from grader.model.results import Excerpt, Note, Result
from grader.model.rubric import RubricItem
from grader.web.desk.desk import Desk
from grader.web.desk.work import file_of


class Suggestion(Struct, frozen=True):
    """`index` is its place in the result's advice. `item` is the rubric's item for it, if any."""

    index: int
    text: str
    file: str
    line: int
    objective: str
    item: RubricItem | None


def suggestions(desk: Desk, result: Result) -> Iterator[Suggestion]:
    """Those that nobody has accepted yet."""
    comments = (each.change for each in desk.ledger.values(result.id, Comment))
    said = {(each.text, each.anchor.file if each.anchor else "") for each in comments}
    for index, note in enumerate(result.advice):
        file, line = place_in(result.staff.sources, note.source)
        if (note.message, file) not in said:
            objective, item = _item_for(note, file, desk, result)
            yield Suggestion(index, note.message, file, line, objective, item)


def place_in(sources: Mapping[str, str], excerpt: Excerpt | None) -> tuple[str, int]:
    """The file and line at which the desk shows an excerpt, or ("", 0). A notebook is one file."""
    if excerpt and not excerpt.cell and excerpt.file in sources:
        return excerpt.file, excerpt.line
    if excerpt and excerpt.cell:
        for name, text in sources.items():
            lines, marker = text.split("\n"), cell_marker(excerpt.cell)
            if PurePosixPath(name).stem == PurePosixPath(excerpt.file).stem and marker in lines:
                return name, lines.index(marker) + 1 + excerpt.line
    return "", 0


def _item_for(note: Note, file: str, desk: Desk, result: Result) -> tuple[str, RubricItem | None]:
    for objective in result.objectives:
        rubric = desk.rubrics.of(objective.id)
        if note.kind and file_of(rubric, result) == file:
            for item in rubric.items:
                if item.advice == note.kind and start_of(objective, rubric) is not None:
                    return objective.id, item
    return "", None
