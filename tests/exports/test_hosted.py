"""Results for the services that run a grader themselves."""

import io
import json
import zipfile

import pytest
from made_results import WRONG, objective, result, results
from msgspec.structs import replace

from grader.exports import FORMATS, GRADEBOOKS, export
from grader.model.errors import InputError
from grader.model.results import Failure, Flag, Note, Staff
from grader.model.submissions import Student

HOSTS = ("gradescope", "markus-tester", "prairielearn")
MIXED = result(
    objective(0, WRONG, score=0.5),
    objective(1, met=False, score=0, has_hidden=True, hidden_checked=2, hidden_failed=1),
    replace(objective(2, bonus=True), title="First aim"),
    notes=(Note("I took a.py."),),
    staff=Staff(hidden_failures={"second": (replace(WRONG, call="dock(SECRET)"),)}),
)


def exported(submission, to):
    return [json.loads(line) for line in export(results(submission), to).data.splitlines()]


def columns(tests, *keys):
    return [tuple(test.get(key) for key in keys) for test in tests]


@pytest.mark.parametrize("host", HOSTS)
def test_students_read_their_failures_and_only_a_count_of_hidden_ones(host):
    text = export(results(MIXED), host).data.decode()
    assert "it returned [1, 67]" in text and "I took a.py." in text
    assert "1 of 2 hidden cases failed" in text and "SECRET" not in text


def test_gradescope():
    (made,) = exported(MIXED, "gradescope")
    assert (made["score"], made["output_format"]) == (1.5, "text")
    assert columns(made["tests"], "name", "score", "max_score", "status") == [
        ("First aim (first)", 0.5, 1, "failed"),
        ("Second aim", 0, 1, "failed"),
        ("First aim (third) (bonus)", 1, 0, "passed"),
    ]


def test_markus_tester():
    tests = exported(MIXED, "markus-tester")
    assert columns(tests, "marks_earned", "marks_total", "status", "time") == [
        (0.5, 1, "partial", None), (0, 1, "fail", None), (1, 0, "pass", None),
    ]  # fmt: skip
    assert len({test["name"] for test in tests}) == 3


def test_prairielearn():
    (made,) = exported(MIXED, "prairielearn")
    assert (made["gradable"], made["score"]) == (True, 0.75)
    assert columns(made["tests"], "points", "max_points") == [(0.5, 1), (0, 1), (1, 0)]
    assert exported(result(objective(2, bonus=True)), "prairielearn")[0]["score"] == 1
    loud = objective(0, *[replace(WRONG, call=f"f({n})", printed="日" * 9000) for n in range(50)])
    assert len(export(results(result(loud)), "prairielearn").data) < 10**6


def test_our_fault_is_no_score_anywhere():
    faulted = result(objective(0, Failure("grader_fault", "No room."), score=None))
    assert exported(faulted, "gradescope")[0].keys() == {"output", "output_format"}
    for_markus = export(results(faulted), "markus-tester")
    assert for_markus.data == b"" and "No room." in for_markus.notes
    (made,) = exported(faulted, "prairielearn")
    assert made["gradable"] is False and "score" not in made


def test_what_is_marked_by_hand_is_left_to_the_service():
    waiting = result(objective(0, met=False, score=None))
    (made,) = exported(waiting, "gradescope")
    assert "score" not in made and [test.get("score") for test in made["tests"]] == [None, 1, 1]
    assert len(exported(waiting, "markus-tester")) == 2
    assert exported(waiting, "prairielearn")[0]["score"] == 1


@pytest.mark.parametrize("host", HOSTS)
def test_a_class_is_not_one_submission(host):
    with pytest.raises(InputError, match="these results have 2"):
        export(results(MIXED, MIXED), host)


def test_with_every_objective_marked_by_hand_no_service_gets_a_score():
    waiting = result(*(objective(place, met=False, score=None) for place in range(3)))
    assert exported(waiting, "markus-tester") == []
    assert exported(waiting, "prairielearn")[0]["gradable"] is False
    assert "score" not in exported(waiting, "gradescope")[0]


@pytest.mark.parametrize("to", [*GRADEBOOKS, *FORMATS])
def test_no_export_holds_a_flag_or_its_traceback(to):
    flag = Flag("grader_fault", "SECRET went wrong.", traceback="File SECRET.py, line 1")
    staff = Staff(Student(ids={"username": "ada"}), flags=(flag,))
    fault = objective(0, Failure("grader_fault", "No room."), score=None)
    for submission in (result(fault, staff=staff), result(objective(0, WRONG), staff=staff)):
        made = export(results(submission), to)
        data = (
            zipfile.ZipFile(io.BytesIO(made.data)).read("ada.html")
            if to == "reports"
            else made.data
        )
        assert b"SECRET" not in data and "SECRET" not in str(made.notes)
