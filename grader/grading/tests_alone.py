"""A hand-in of tests with no solution, which is all that `student_tests` needs."""

import posixpath

from msgspec.structs import replace

from grader import languages
from grader.model.spec import Objective, Spec
from grader.model.submissions import Solution, Submission


def needs_only_tests(objective: Objective) -> bool:
    review = objective.review
    if review is None or objective.has_cases:
        return False
    return bool(review.student_tests) and not (review.has_rules or review.recipe)


def has_test_file(solution: Solution, file: str) -> bool:
    return any(name in solution.files for name in languages.get(solution.language).test_files(file))


def with_empty_solutions(spec: Spec, submission: Submission, found: Solution) -> Submission | None:
    """The submission with an empty file beside each such test file, if it has any."""
    if found.ambiguous or not found.absent:
        return None
    language = languages.get(found.language)
    tested = filter(needs_only_tests, spec.objectives_in(found.language))
    files, notes = dict(submission.files), list(submission.notes)
    for file in sorted({each.file + language.suffix for each in tested} & found.absent.keys()):
        name = posixpath.basename(file)
        names = language.test_files(name)
        tests = [path for path in submission.files if posixpath.basename(path) in names]
        if tests:
            nearest = min(tests, key=lambda path: (path.count("/"), path))
            files[posixpath.join(posixpath.dirname(nearest), name)] = b""
            notes.append(f"I found {nearest} but no {file}, so I took that file to be empty.")
    if files == submission.files:
        return None
    return replace(submission, files=files, notes=tuple(notes))
