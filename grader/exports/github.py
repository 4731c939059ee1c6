"""Annotations and a step summary for GitHub Actions."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from grader import languages
from grader.exports import Export
from grader.exports.ci import markers_remarks, objective_tests, remarks_on
from grader.model.results import Diagnosis, Excerpt, Failure, Results, View
from grader.reports.outline import Entry, outline
from grader.reports.terminal import item_texts, note_text
from grader.reports.text import count, inert, points, safe

_ANNOTATION_CHARACTERS = 4000
_DETAIL_CHARACTERS = 5000
_SUMMARY_BYTES = 900_000
"""GitHub drops a summary of over 1 MiB."""


def annotations(results: Results) -> Export:
    """In a class, each student's files are taken to be in a folder named by their id."""
    lines: list[str] = []
    is_class = len(results.submissions) > 1
    for result in results.submissions:
        folder, prefix = (f"{result.id}/", f"{result.id}: ") if is_class else ("", "")
        sources = {folder + name: text for name, text in result.staff.sources.items()}
        lines += annotations_of(result.view(), sources, prefix)
    return Export("".join(lines).encode())


def annotations_of(view: View, sources: Mapping[str, str], prefix: str = "") -> Iterator[str]:
    """`sources` are the student's files, by their paths in the repository."""
    told: set[Failure | None] = {None}
    for check in objective_tests(view):
        result, failure = check.entry.result, check.failure
        if check.verdict in ("failure", "error") and not (failure and failure in told):
            told.add(failure)
            title = result.title if not failure or failure in check.entry.first else "ARCHIE"
            place = _place(failure, view.language, sources) if failure else {}
            yield _command("error", prefix + title, place, check.text)
    for note in view.warnings:
        place = _quoted(note.source, sources) if note.source else {}
        yield _command("warning", prefix + "ARCHIE", place, note_text("Warning", note))
    for objective in view.objectives:
        if objective.items:
            yield _command("notice", prefix + objective.title, {}, "\n".join(item_texts(objective)))
    for note in view.comments:
        place = _quoted(note.source, sources) if note.source else {}
        yield _command("notice", f"{prefix}Marker's comment", place, note.message)


def _place(failure: Failure, language: str, sources: Mapping[str, str]) -> dict[str, str]:
    """The line that failed, or else the one that defines the function that was called."""
    if failure.source:
        return _quoted(failure.source, sources)
    last_line = failure.call.rpartition("\n")[2]
    for name in re.findall(r"[^\W\d][\w?!>-]*", last_line)[:20]:
        if found := _shallowest_definitions(name, language, sources):
            # Better no place than a guess between two.
            return found[0] if len(found) == 1 else {}
    return {}


def _shallowest_definitions(
    name: str, language_name: str, sources: Mapping[str, str]
) -> list[dict[str, str]]:
    language = languages.get(language_name)
    definition = re.compile(rf"\s*{language.defines}{re.escape(name)}(?![\w?!>-])")
    by_depth: dict[int, list[dict[str, str]]] = {}
    for path, text in sources.items():
        if path.lower().endswith(language.suffix):
            for number, line in enumerate(text.split("\n"), 1):
                if definition.match(line):
                    place = {"file": path, "line": str(number)}
                    by_depth.setdefault(path.count("/"), []).append(place)
    return by_depth[min(by_depth)] if by_depth else []


def _quoted(source: Excerpt, sources: Mapping[str, str]) -> dict[str, str]:
    """An excerpt has the name that the spec asks for, which may not be where the file is."""

    def has_the_line(path: str) -> bool:
        line = "".join(sources[path].split("\n")[source.line - 1 : source.line])
        return source.text.strip()[:40] in line

    def has_the_name(path: str) -> bool:
        return posixpath.basename(path) == source.file

    def rank(path: str) -> tuple[bool, bool, int]:
        return not has_the_line(path), not has_the_name(path), path.count("/")

    # A line of a provided file may be in none of them.
    likely = (path for path in sources if has_the_line(path) or has_the_name(path))
    path = min(likely, key=rank, default=source.file)
    if source.cell:
        return {"file": next((each for each in sources if each.endswith(".ipynb")), path)}
    return {"file": path, "line": str(source.line)}


def _command(level: str, title: str, place: dict[str, str], text: str) -> str:
    def escaped(value: str, marks: str) -> str:
        return re.sub(f"[%\r\n{marks}]", lambda found: f"%{ord(found[0]):02X}", inert(safe(value)))

    properties = ",".join(f"{k}={escaped(v, ':,')}" for k, v in (place | {"title": title}).items())
    return f"::{level} {properties}::{escaped(text[:_ANNOTATION_CHARACTERS], '')}\n"


def summary(results: Results | Diagnosis) -> Export:
    views = results.submissions
    blocks = [f"## {_inline(results.mission.title)}"]
    blocks += _student(views[0]) if len(views) == 1 else [_class(views), *_markers_remarks(views)]
    data = inert("\n\n".join(blocks) + "\n").encode()
    if len(data) > _SUMMARY_BYTES:
        data = data[: data.rindex(b"\n", 0, _SUMMARY_BYTES)] + "\n\n…\n".encode()
    return Export(data)


def _student(view: View) -> Iterator[str]:
    found = objective_tests(view)
    yield f"**{points(view.score)} of {points(view.max_score)}.** {outline(view).voice}"
    yield _table(("Result", "Objective", "Mark"), [_row(check.entry) for check in found])
    yield from map(_fenced, remarks_on(view))
    told = set()
    for check in found:
        if check.verdict != "passed" and check.entry.state in ("failed", "fault"):
            if check.text not in told:
                yield f"### {_inline(check.entry.result.title)}\n\n{_fenced(check.text)}"
            told.add(check.text)


def _row(entry: Entry) -> tuple[str, str, str]:
    title = f"{entry.result.title} (bonus)" if entry.result.bonus else entry.result.title
    return " ".join(entry.label), title, entry.mark


def _class(views: tuple[View, ...]) -> str:
    rows = [
        (
            view.id,
            f"{points(view.score)}/{points(view.max_score)}",
            ", ".join(objective.id for objective in view.objectives if objective.is_owed),
        )
        for view in views
    ]
    table = _table(("Submission", "Mark", "Not met"), rows)
    return (
        f"{sum(v.all_met for v in views)} of {count(len(views), 'submission')} met all.\n\n{table}"
    )


def _markers_remarks(views: tuple[View, ...]) -> Iterator[str]:
    for view in views:
        if remarks := markers_remarks(view):
            yield f"### {_inline(view.id)}"
            yield from map(_fenced, remarks)


def _table(heads: tuple[str, str, str], rows: list[tuple[str, str, str]]) -> str:
    lines = [heads, ("---",) * len(heads), *(map(_inline, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _inline(text: str) -> str:
    return re.sub(r"[][\\`*_<>|&~#!:@$]", r"\\\g<0>", " ".join(safe(text).split()))


def _fenced(text: str) -> str:
    text = text[:_DETAIL_CHARACTERS]
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}text\n{text}\n{fence}"
