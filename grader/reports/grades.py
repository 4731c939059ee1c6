"""`grades.csv`: one row for each submission, safe to open in a spreadsheet."""

import csv
import io
import re

from grader.model.results import Results, Score
from grader.reports.text import safe

_COLUMNS = ("id", "name", "score", "max_score")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA = re.compile(r"(^|[;\t\n])(?=[\s\"]*[-=+@＝＋－＠])")


def as_text(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return _FORMULA.sub(r"\1'", safe(cell))


def grades_csv(results: Results) -> bytes:
    ids = [objective.id for objective in results.mission.objectives]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_COLUMNS, *map(_column_title, ids)])
    for result in results.submissions:
        scores = {objective.id: objective.score for objective in result.objectives}
        marks = (result.score, result.max_score, *map(scores.get, ids))
        name = result.name or result.staff.student.name
        writer.writerow([as_text(result.id), as_text(name), *map(_number, marks)])
    # Excel reads accents only after a byte order mark, which some scripts trip over.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def _column_title(objective_id: str) -> str:
    return f"objective:{objective_id}" if objective_id in _COLUMNS else as_text(objective_id)


def _number(score: Score | None) -> str:
    return "" if score is None else f"{score:.10g}"
