"""What staff wrote to each student, for a column of a gradebook."""

import html
import re
from collections.abc import Iterator

from grader.exports.marks import Mark, note_listing
from grader.intake.tables import Row, Table
from grader.model.errors import InputError
from grader.model.results import ObjectiveResult, Result
from grader.reports.grades import as_text
from grader.reports.text import place, points, safe, signed

TAKES_COMMENTS = ("moodle", "csv")
# A spreadsheet may start a cell after the semicolon that ends `&gt;`, and take it for a formula.
_SIGNS_AFTER_SEMICOLON = re.compile(r"(?<=;)\s*[-=+@][-=+@\s]*")


def comments_on(result: Result) -> tuple[str, ...]:
    """Those of the student's own view, which holds no private note."""
    view = result.view()
    lines = [line for objective in view.objectives for line in _on_objective(objective)]
    for note in view.comments:
        lines.append(f"{place(note.source)}: {note.message}" if note.source else note.message)
    return (*lines, *view.adjustments)


def _on_objective(objective: ObjectiveResult) -> Iterator[str]:
    heading = f"{objective.title} ({points(objective.score)}/{points(objective.max_score)})"
    if objective.comment:
        yield f"{heading}: {objective.comment}"
    for item in objective.items:
        yield f"{heading}: {item.text} ({signed(item.points)})"


def write_comments(
    table: Table, system: str, title: str, cells: list[tuple[Row, Mark]], taken: set[int]
) -> list[str]:
    """`taken` are the columns of marks and ids. Gives notes for the instructor."""
    column = _column(table, title, taken)
    replaced = []
    for row, mark in cells:
        if not mark.comments:
            continue
        text = _cell_text(mark.comments, system, table.encoding)
        if row[column] not in ("", text):
            replaced.append(mark.id)
        table.put(row, column, text)
    notes = [f"Wrote the comments of staff in the column {table.header[column]!r}."]
    return [*notes, note_listing("Comments replaced", replaced)] if replaced else notes


def _column(table: Table, title: str, taken: set[int]) -> int:
    column = table.column(title)
    if column is not None and column not in taken:
        return column
    free = (name for at, name in enumerate(table.header.cells) if name and at not in taken)
    choices = "".join(f"\n    {name}" for name in free)
    message = f"there is no column for comments called {title!r}"
    raise table.error(table.header, message, f"add one, or give --comments one of these{choices}")


def _cell_text(comments: tuple[str, ...], system: str, encoding: str) -> str:
    text = safe("\n".join(comments))
    if system == "moodle":  # It takes the cell for HTML.
        text = html.escape(text, quote=False).encode("ascii", "xmlcharrefreplace").decode()
        text = _SIGNS_AFTER_SEMICOLON.sub(_as_references, text.replace("\n", "<br>"))
    return as_text(text).encode(encoding, "replace").decode(encoding)


def _as_references(found: re.Match[str]) -> str:
    return "".join(f"&#{ord(character)};" for character in found[0])


def check_takes_comments(system: str, has_gradebook: bool) -> None:
    if system not in TAKES_COMMENTS:
        help = "hand back the reports instead, with --to reports"
        raise InputError(f"I cannot write comments in a gradebook for {system}\n  help: {help}")
    if not has_gradebook:
        raise InputError("--comments names a column of a --gradebook, and there is none")
