"""The class page, for staff only: what to teach next, who needs a person, and every mark.

Rows past `PLAIN_ROWS` wait in a <template>, which a browser parses but does not lay out.
"""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

from markupsafe import Markup
from msgspec import Struct

from grader.model.results import Result, Results, Score
from grader.reports.class_table import filters_matching, report_link, student_row
from grader.reports.inspection import BATCH_STUDENTS, comment_start, inspection_batches
from grader.reports.mistakes import MistakeGroup, mistake_groups
from grader.reports.states import state_of
from grader.reports.templating import asset, environment, script_digest

PLAIN_ROWS = 500
_SCRIPTS = ("highlight.js", "inspect.js", "class.js")


class _Scores(Struct, frozen=True):
    """Of the students who have a mark. `histogram` counts them in bands of a tenth."""

    count: int
    mean: Score | None
    median: Score | None
    histogram: list[int]


def class_page(results: Results) -> str:
    students = results.submissions
    groups = mistake_groups(students)
    filters = [filters_matching(student) for student in students]
    script = Markup("").join(map(asset, _SCRIPTS))
    template = environment().get_template("class.html")
    parts = template.generate(
        results=results,
        mission=results.mission,
        students_by_id={student.id: student for student in students},
        scores=_scores(students),
        filter_counts=Counter(name for names in filters for name in names),
        pass_rates=_pass_rates(students),
        flagged=_flagged(students),
        waiting=_waiting_by_objective(students),
        groups=groups,
        rows=_rows(results, filters, groups),
        batches=inspection_batches(students, compress=len(students) > PLAIN_ROWS),
        script=script,
        script_digest=script_digest(script),
        comment_start=comment_start,
        report_link=report_link,
        PLAIN_ROWS=PLAIN_ROWS,
        BATCH_STUDENTS=BATCH_STUDENTS,
    )
    # One emoji would have Python hold the whole page at four bytes a character. Styles and
    # scripts cannot hold character references, so ours are written in ASCII.
    return "".join(part.encode("ascii", "xmlcharrefreplace").decode() for part in parts)


def _scores(students: Sequence[Result]) -> _Scores:
    marked = [each for each in students if each.score is not None and not each.staff.excused]
    bands = Counter(map(_band, marked))
    histogram = [bands[band] for band in range(11)]
    if all(student.staff.absent for student in marked):
        return _Scores(len(marked), None, None, histogram)
    scores = [student.score or 0 for student in marked]
    mean = round(statistics.fmean(scores), 2)
    return _Scores(len(marked), mean, statistics.median(scores), histogram)


def _band(student: Result) -> int:
    share = (student.score or 0) / student.max_score if student.max_score else 1
    # A share of just seven tenths can come out a hair below 0.7.
    return max(0, min(10, int(share * 10 + 1e-9)))


def _pass_rates(students: Sequence[Result]) -> dict[str, tuple[int, int]]:
    """By objective: how many met it, of how many with a mark for it."""
    marked = [
        objective
        for student in students
        if not student.staff.excused
        for objective in student.objectives
        if objective.score is not None
    ]
    met = Counter(objective.id for objective in marked if objective.met)
    totals = Counter(objective.id for objective in marked)
    return {id: (met[id], total) for id, total in totals.items()}


def _flagged(students: Sequence[Result]) -> list[tuple[int, Result]]:
    """Each with their index in the class. Our own faults come first."""
    flagged = [(index, student) for index, student in enumerate(students) if student.open_flags]
    return sorted(flagged, key=lambda pair: not pair[1].faulted)


def _waiting_by_objective(students: Sequence[Result]) -> Counter[str]:
    """How many students wait for a mark by hand."""
    return Counter(
        objective.id
        for student in students
        if student.score is None and not student.staff.excused
        for objective in student.objectives
        if state_of(objective) == "by_hand"
    )


def _rows(
    results: Results, filters: Sequence[list[str]], groups: Sequence[MistakeGroup]
) -> list[Markup]:
    group_ids = defaultdict(list)
    for group in groups:
        for member in group.members:
            group_ids[member].append(group.id)
    objective_ids = [objective.id for objective in results.mission.objectives]
    return [
        student_row(index, student, objective_ids, filters[index] + group_ids[student.id])
        for index, student in enumerate(results.submissions)
    ]
