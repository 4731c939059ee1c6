"""The review keys of an objective."""

from grader.model.errors import Problem
from grader.model.review import Review
from grader.spec.fields import Fields

REVIEW_KEYS = ("forbid", "allow", "level", "uses", "recipe", "student_tests", "faults")


def read_review(fields: Fields) -> Review | None:
    for key in REVIEW_KEYS:
        if key in fields:
            message = f"this ARCHIE cannot check `{key}` yet"
            fields.problems.append(Problem(fields.places[key], message, "remove the key"))
    return None
