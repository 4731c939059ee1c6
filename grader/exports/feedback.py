"""A zip of the students' reports, named so that their system hands each to its owner."""

import re

from grader.exports import Export, moodle
from grader.exports.packing import zip_of
from grader.intake.groups import may_be_moodle_teams
from grader.model.results import Result, Results
from grader.reports import page_name
from grader.reports.student import student_page


def reports_zip(results: Results) -> Export:
    name_of = {"canvas": _canvas, "moodle": _moodle}.get(results.system, _plain)
    notes = []
    if moodle.is_by_teams(results):
        name_of = _plain
        notes.append(
            "These hand-ins look like teams', whose numbers Moodle would take for participants', "
            "so the reports are not named for its bulk upload."
        )
    elif may_be_moodle_teams([result.staff.student for result in results.submissions]):
        notes.append(
            "If these hand-ins are teams', do not upload this: Moodle would give each report to a "
            "stranger. Grade with a --roster that has a Group column."
        )
    names = [(name_of(result), result) for result in results.submissions]
    pages = (
        (name, student_page(results.mission, result.view(), is_final=True).encode())
        for name, result in names
        if name
    )
    if left_out := [result.id for name, result in names if not name]:
        reason = f"{results.system.title()} has no hand-in to attach a report to"
        notes.append(f"Left out, since {reason}: {', '.join(left_out)}")
    return Export(zip_of(pages), tuple(notes))


def _plain(result: Result) -> str:
    return page_name(result.id)


def _canvas(result: Result) -> str:
    """Canvas takes the first two numbers between underscores as the user and one of their files."""
    ids = result.staff.student.ids
    if "canvas_file" not in ids:
        return ""
    members_ids = {member.ids.get("canvas") for member in result.staff.student.members} - {None}
    if members_ids and ids.get("canvas") not in members_ids:
        return ""  # Whoever handed in for the group has a mark and a report of their own.
    if "canvas_anonymous" in ids:
        return f"anon_{ids['canvas_anonymous']}_{ids['canvas_file']}_report.html"
    name = re.sub(r"[\W\d_]", "", result.id)
    name = "student" if name in ("", "anon") else name
    return f"{name}_{ids['canvas']}_{ids['canvas_file']}_report.html"


def _moodle(result: Result) -> str:
    """Moodle splits at underscores, and takes the second part as the participant."""
    ids = result.staff.student.ids
    if "moodle" not in ids:
        return ""
    name = re.sub(r"[\W_]+", " ", ids.get("moodle_name") or result.staff.student.name).strip()
    return f"{name or 'Participant'}_{ids['moodle']}_assignsubmission_file_/report.html"
