"""Saved results in the forms that other systems take."""

import importlib
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from grader.model.errors import InputError
from grader.model.results import Results

GRADEBOOKS = ("canvas", "moodle", "brightspace", "blackboard", "markus", "csv")
FORMATS = {
    "reports": "feedback.reports_zip",
    "gradescope": "hosted.gradescope",
    "markus-tester": "hosted.markus_tester",
    "prairielearn": "hosted.prairielearn",
    "junit": "ci.junit",
    "github": "github.annotations",
    "github-summary": "github.summary",
}
"""Beside the gradebooks: the module and function, from Results to Export, of each format."""


class Export(Struct, frozen=True):
    """`notes` are for the instructor to read before uploading `data`."""

    data: bytes
    notes: tuple[str, ...] = ()


class GradebookOptions(Struct, frozen=True):
    """`path` is a downloaded gradebook to fill. `column` and `comments` are titles of columns."""

    path: Path | None = None
    column: str | None = None
    out_of: float | None = None
    comments: str | None = None


def export(
    results: Results,
    to: str,
    *,
    gradebook: Path | None = None,
    column: str | None = None,
    out_of: float | None = None,
    comments: str | None = None,
) -> Export:
    options = GradebookOptions(gradebook, column, out_of, comments)
    if to in GRADEBOOKS:
        from grader.exports.gradebooks import write_gradebook

        return write_gradebook(results, to, options)
    if to not in FORMATS:
        known = ", ".join((*GRADEBOOKS, *FORMATS))
        raise InputError(f"there is no format {to!r}\n  help: choose one of {known}")
    if options != GradebookOptions():
        names = "--gradebook, --column, --out-of or --comments"
        raise InputError(f"{to} is not a gradebook, so it has no {names}")
    module_name, _, function_name = FORMATS[to].partition(".")
    module = importlib.import_module(f"{__name__}.{module_name}")
    write: Callable[[Results], Export] = getattr(module, function_name)
    return write(results)
