"""What the class page's Inspect button shows. It waits in the page as JSON until asked for."""

import base64
import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from markupsafe import Markup
from msgspec.structs import replace

from grader import languages
from grader.model.results import Failure, Flag, Result
from grader.reports.terminal import failure_text, note_text
from grader.reports.text import safe

BATCH_STUDENTS = 50


def comment_start(language: str) -> str:
    return languages.get(language).comment if language in languages.names() else ""


def inspection_batches(students: Sequence[Result], *, compress: bool) -> Iterator[Markup]:
    """Those of a large class must be compressed, or they would fill the browser's memory."""
    describe = lru_cache(maxsize=4096)(failure_text)
    for start in range(0, len(students), BATCH_STUDENTS):
        batch = [_details(each, describe) for each in students[start : start + BATCH_STUDENTS]]
        text = json.dumps(batch, separators=(",", ":"))
        if compress:
            yield Markup(base64.b64encode(zlib.compress(text.encode(), 1)).decode())
        else:
            yield Markup(text.replace("<", "\\u003c"))


def _details(student: Result, describe: Callable[[Failure], str]) -> dict[str, object]:
    staff, open_flags = student.staff, student.open_flags
    sections = {
        "Needs a human": [_flag_text(flag) for flag in open_flags],
        "Flags that staff settled": [_flag_text(f) for f in staff.flags if f not in open_flags],
        "Adjustments": [safe(text) for text in _staff_words(student)],
        "Notes on the hand-in": [
            *(note_text("Note", note) for note in student.notes),
            *(note_text("Warning", note) for note in student.warnings),
        ],
        "Behaves like the named fault": [safe(staff.fault)] if staff.fault else [],
        "Failures that the student sees": _first_failures(student, describe),
        "Hidden failures (staff only)": [
            f"{safe(objective.title)}: {describe(failure)}"
            for objective in student.objectives
            for failure in staff.hidden_failures.get(objective.id, ())
        ],
    }
    files = [*staff.sources.items()]
    files += [(f"{name} (not graded)", text) for name, text in staff.other_files.items()]
    return {
        "sections": [(title, items) for title, items in sections.items() if items],
        "files": [(safe(name), safe(text)) for name, text in files],
        "commentStart": comment_start(student.language),
    }


def _flag_text(flag: Flag) -> str:
    return safe(f"{flag.message}\n\n{flag.traceback}".rstrip())


def _staff_words(student: Result) -> Iterator[str]:
    yield from student.adjustments
    for objective in student.objectives:
        if objective.comment:
            yield f"{objective.title}: {objective.comment}"


def _first_failures(student: Result, describe: Callable[[Failure], str]) -> list[str]:
    """Each objective's first. One that stops several objectives is given once."""
    titles: dict[str, list[str]] = {}
    for objective in student.objectives:
        if objective.failures:
            # Its trace is not shown here, and is often all that differs from a classmate's.
            first = replace(objective.failures[0], trace=(), trace_source=())
            titles.setdefault(describe(first), []).append(safe(objective.title))
    return [f"{'; '.join(names)}: {text}" for text, names in titles.items()]
