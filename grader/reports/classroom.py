"""The class page, for staff only: what to teach next, who needs a person, and every mark.

Rows past `PLAIN_ROWS` wait in a <template>, which a browser parses but does not lay out. Each
student's source and hidden failures wait as JSON, and are highlighted only when asked for.
"""

import base64
import hashlib
import json
import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from html import escape
from urllib.parse import quote

from markupsafe import Markup
from msgspec import Struct

from grader import languages
from grader.model.results import Failure, Result, Results, Score
from grader.reports import page_name
from grader.reports.outline import STATES, State, state_of
from grader.reports.templating import asset, environment
from grader.reports.terminal import failure_text
from grader.reports.text import points, safe

PLAIN_ROWS = 500
_BATCH_STUDENTS = 50
_MOST_GROUPS = 30


class Group(Struct):
    """Students whose programs fail alike. `members` are places in the class.

    `failures` has the smallest of each objective, and whether it is hidden. Groups often share
    their very smallest, and then the others tell them apart.
    """

    members: list[int]
    sample: Result
    failures: list[tuple[Failure, bool]]


def class_page(results: Results) -> str:
    students = results.submissions
    marked = [s for s in students if s.score is not None and not s.staff.excused]
    scores = [s.score or 0 for s in marked] if any(not s.staff.absent for s in marked) else []
    tenths = Counter(_tenth(student) for student in marked)
    groups = _groups(students)
    group_of = {place: n for n, group in enumerate(groups, 1) for place in group.members}
    ids = [aim.id for aim in results.mission.objectives]
    flagged = [(place, s) for place, s in enumerate(students) if s.staff.flags]
    flagged.sort(key=lambda pair: all(f.kind != "grader_fault" for f in pair[1].staff.flags))
    script_hash = base64.b64encode(hashlib.sha256(asset("class.js").encode()).digest()).decode()
    template = environment().get_template("class.html")
    parts = template.generate(
        results=results,
        mission=results.mission,
        marked=len(marked),
        mean=round(statistics.fmean(scores), 2) if scores else None,
        median=statistics.median(scores) if scores else None,
        all_met=sum(student.all_met for student in marked),
        histogram=[tenths[tenth] for tenth in range(11)],
        rates=_pass_rates(students),
        groups=groups[:_MOST_GROUPS],
        ungrouped=sum(len(group.members) for group in groups[_MOST_GROUPS:]),
        flagged=flagged,
        rows=[_row(place, s, ids, group_of.get(place, 0)) for place, s in enumerate(students)],
        batches=_batches(students),
        script_hash=f"sha256-{script_hash}",
        comment=_comment,
        link=_link,
        PLAIN_ROWS=PLAIN_ROWS,
        BATCH_STUDENTS=_BATCH_STUDENTS,
    )
    # One emoji would have Python hold the whole page at four bytes a character. Styles and
    # scripts cannot hold character references, so ours are written in ASCII.
    return "".join(part.encode("ascii", "xmlcharrefreplace").decode() for part in parts)


def _tenth(student: Result) -> int:
    share = (student.score or 0) / student.max_score if student.max_score else 1
    return max(0, min(10, int(share * 10 + 1e-9)))


def _pass_rates(students: Sequence[Result]) -> dict[str, tuple[int, int]]:
    """By objective: how many met it, of how many with a mark for it."""
    counted = (s for s in students if not s.staff.excused)
    tally = Counter((o.id, o.met) for s in counted for o in s.objectives if o.score is not None)
    return {id: (tally[id, True], tally[id, True] + tally[id, False]) for id, _ in list(tally)}


def _groups(students: Sequence[Result]) -> list[Group]:
    alike = defaultdict(list)
    for place, student in enumerate(students):
        failing = any(not o.met and o.score is not None for o in student.objectives)
        if failing and student.staff.behaviour and not student.staff.excused:
            alike[student.staff.behaviour].append(place)
    groups = []
    for members in sorted(alike.values(), key=len, reverse=True):
        # The shortest program has the least besides the mistake.
        sample = min(
            (students[place] for place in members),
            key=lambda student: sum(map(len, student.staff.sources.values())),
        )
        failures = []
        for objective in sample.objectives:
            shown = [failure for failure in objective.failures if failure.outcome != "gated"]
            if found := shown or sample.staff.hidden_failures.get(objective.id):
                failures.append((min(found, key=_size), not shown))
        failures = sorted(dict.fromkeys(failures), key=lambda pair: _size(pair[0]))
        groups.append(Group(members, sample, failures))
    return groups


def _size(failure: Failure) -> tuple[bool, int]:
    return not failure.call, len(failure.call)


def _link(student: Result) -> str:
    return f"students/{quote(page_name(student.id))}"


def _comment(language: str) -> str:
    return languages.get(language).comment if language in languages.names() else ""


def _row(place: int, student: Result, ids: list[str], group: int) -> Markup:
    """Built here, not in the template, where the cells of a large class take ten times as long."""
    cells = {o.id: _cell(state_of(o), o.score) for o in student.objectives}
    staff = student.staff
    tags = ["blank" if student.score is None else "met" if student.all_met else "unmet"]
    tags += ["flagged"] * bool(staff.flags) + [f"group-{group}"] * bool(group)
    words = ["excused"] * staff.excused + ["late"] * staff.student.late
    words += ["adjusted"] * bool(student.adjustments and not staff.excused)
    words += ["needs a human"] * bool(staff.flags)
    name = escape(safe(student.name or staff.student.name))
    return Markup(
        f'<tr data-place="{place}" data-tags="{" ".join(tags)}"><th scope="row">'
        f'<a href="{_link(student)}">{escape(safe(student.id))}</a> <span>{name}</span>'
        f"{''.join(f' <small>{word}</small>' for word in words)}</th>"
        f'<td data-score="{"" if student.score is None else student.score}">'
        f"<b>{points(student.score)}</b>/{points(student.max_score)}</td>"
        f"{''.join(cells.get(id, '<td>n/a</td>') for id in ids)}</tr>"
    )


@lru_cache(maxsize=1024)
def _cell(state: State, score: Score | None) -> str:
    value = "" if score is None else score
    return f'<td class="{state}" data-score="{value}">{STATES[state][0]} {points(score)}</td>'


def _batches(students: Sequence[Result]) -> Iterator[Markup]:
    """Each student's file. Those of a large class are compressed, or they would fill the memory."""
    describe = lru_cache(maxsize=4096)(failure_text)
    for start in range(0, len(students), _BATCH_STUDENTS):
        files = [_file(student, describe) for student in students[start : start + _BATCH_STUDENTS]]
        text = json.dumps(files, separators=(",", ":"))
        if len(students) > PLAIN_ROWS:
            yield Markup(base64.b64encode(zlib.compress(text.encode(), 1)).decode())
        else:
            yield Markup(text.replace("<", "\\u003c"))


def _file(student: Result, describe: Callable[[Failure], str]) -> dict[str, object]:
    staff = student.staff
    sections = {
        "Needs a human": [safe(flag.message) for flag in staff.flags],
        "Adjustments": [safe(text) for text in student.adjustments]
        + [safe(f"{o.title}: {o.comment}") for o in student.objectives if o.comment],
        "Behaves like the named fault": [safe(staff.fault)] * bool(staff.fault),
        "Failures that the student sees": [
            safe(f"{o.title}: {o.failures[0].message}") for o in student.objectives if o.failures
        ],
        "Hidden failures (staff only)": [
            f"{safe(objective.title)}: {describe(failure)}"
            for objective in student.objectives
            for failure in staff.hidden_failures.get(objective.id, ())
        ],
    }
    return {
        "sections": [section for section in sections.items() if section[1]],
        "sources": [(safe(name), safe(text)) for name, text in staff.sources.items()],
        "comment": _comment(student.language),
    }
