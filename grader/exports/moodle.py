"""What a gradebook and a zip of reports must both heed for Moodle."""

from grader.intake.groups import are_moodle_teams
from grader.model.results import Results

REGRADE_NOTE = (
    "When you upload it, tick “Allow updating records that have been modified more recently in "
    "Moodle than in the spreadsheet”. Otherwise Moodle skips whoever has a grade or feedback."
)


def is_by_teams(results: Results) -> bool:
    """A team's folder bears its group's number, which Moodle's importers take for a person's."""
    return are_moodle_teams([result.staff.student for result in results.submissions])
