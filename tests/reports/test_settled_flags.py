"""Which of staff's changes take a student off the list of those who need a human."""

import pytest
from made_results import WRONG, objective, result

from grader.classroom.adjustments import TOTAL, Adjustments, Override, Recipient, Terms
from grader.model.results import Flag, Staff

FULL = Override(1, "")


@pytest.mark.parametrize(
    ("own", "everyone", "is_settled"),
    [
        (Terms(excused=""), Terms(), True),
        (Terms(overrides={TOTAL: FULL}), Terms(), True),
        (Terms(overrides={"first": FULL, "third": FULL}), Terms(), True),
        (Terms(overrides={"third": FULL}), Terms(), False),
        (Terms(), Terms(overrides={"first": FULL, "third": FULL}), False),
    ],
)
def test_only_a_decision_about_this_students_mark_settles_a_flag(own, everyone, is_settled):
    by_hand, staff = objective(2, met=False, score=None), Staff(flags=(Flag("files", "Which?"),))
    flagged = result(objective(0, WRONG), by_hand, staff=staff)
    adjustments = Adjustments(everyone=everyone, own={Recipient("ada"): own})
    adjusted = adjustments.apply(flagged, Recipient("ada"), Terms())
    assert adjusted.open_flags == (() if is_settled else staff.flags)
