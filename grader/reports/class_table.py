"""The rows of the class page's table. A template would take ten times as long over their cells."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from urllib.parse import quote

from markupsafe import Markup

from grader.model.results import Result, Score
from grader.model.submissions import Student
from grader.reports import page_name
from grader.reports.states import UNMET_STATES, State, label_of, state_of, style_of
from grader.reports.templating import html_text
from grader.reports.text import points


def report_link(student: Result) -> str:
    return f"students/{quote(page_name(student.id))}"


def filters_matching(student: Result) -> list[str]:
    """The choices under "Show" that list this student, but for objectives and mistakes."""
    if student.staff.excused:
        return ["excused"]
    required = {state_of(objective) for objective in student.objectives if not objective.bonus}
    is_blank = student.score is None
    matches = {
        "unmet": not required.isdisjoint(UNMET_STATES),
        "met": required <= {"met", "unchecked"},
        "flagged": bool(student.open_flags),
        "waiting": is_blank and any(state_of(each) == "by_hand" for each in student.objectives),
        "blank": is_blank,
        "absent": student.staff.absent,
    }
    return [name for name, is_match in matches.items() if is_match]


def student_row(
    index: int, student: Result, objective_ids: Sequence[str], filters: Sequence[str]
) -> Markup:
    cells = {each.id: _objective_cell(state_of(each), each.score) for each in student.objectives}
    objective_cells = "".join(cells.get(id, "<td>n/a</td>") for id in objective_ids)
    return Markup(
        f'<tr data-index="{index}" data-filters="{" ".join(filters)}">'
        f"{_name_cell(student)}{_total_cell(student)}{objective_cells}</tr>"
    )


def _name_cell(student: Result) -> str:
    name = html_text(student.name or student.staff.student.name)
    other_names = html_text(" ".join(_other_names(student.staff.student)))
    attribute = f' data-also="{other_names}"' if other_names else ""
    labels = "".join(f" <small>{label}</small>" for label in _labels(student))
    return (
        f'<th scope="row"{attribute}><a href="{report_link(student)}">{html_text(student.id)}</a> '
        f"<span>{name}</span>{labels}</th>"
    )


def _other_names(student: Student) -> Iterator[str]:
    """What else staff may search for: other systems' ids, and the members of a group."""
    yield from student.ids.values()
    for member in student.members:
        yield member.name
        yield from member.ids.values()


def _labels(student: Result) -> Iterator[str]:
    if student.staff.absent:
        yield "no hand-in"
    if student.staff.student.late:
        yield "late"
    if student.staff.excused:
        yield "excused"
    elif student.adjustments:
        yield "adjusted"
    if student.open_flags:
        yield "needs a human"


def _total_cell(student: Result) -> str:
    mark = f"<b>{points(student.score)}</b>/{points(student.max_score)}"
    return f'<td data-score="{_sort_value(student.score)}">{mark}</td>'


@lru_cache(maxsize=1024)
def _objective_cell(state: State, score: Score | None) -> str:
    sign, _ = label_of(state, score)
    text = "to mark" if state == "by_hand" else points(score)
    return (
        f'<td class="{style_of(state, score)}" data-score="{_sort_value(score)}">{sign} {text}</td>'
    )


def _sort_value(score: Score | None) -> str:
    return "" if score is None else str(score)
