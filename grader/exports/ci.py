"""Objectives as tests, which pytest and every CI format share, and JUnit XML of them.

A test fails exactly when its objective keeps `archie diagnose` from succeeding. All of it is made
from the student's view, since a CI log is often the student's to read.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypeAlias
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec import Struct

from grader.exports import Export
from grader.model.results import Diagnosis, Failure, Results, View
from grader.reports.outline import Entry, outline
from grader.reports.terminal import comment_texts, failure_text, item_texts, note_text
from grader.reports.text import safe

Verdict: TypeAlias = Literal["passed", "failure", "error", "skipped"]


class ObjectiveTest(Struct, frozen=True):
    """`message` is one line, and `text` is all that there is to say."""

    entry: Entry
    verdict: Verdict
    failure: Failure | None
    message: str
    text: str


def objective_tests(view: View) -> list[ObjectiveTest]:
    """One for each objective, the failures first."""
    return [_as_test(entry) for entry in outline(view).entries]


def _as_test(entry: Entry) -> ObjectiveTest:
    result = entry.result
    # Unlike a report, each test stands alone, so it repeats what stopped its whole file.
    own = {failure.message for failure in entry.first}
    common = [f for f in result.failures if not f.call and f.message not in own]
    failures = [*common, *entry.first]
    remarks = "" if common else " ".join(entry.remarks)
    blocks = [*map(failure_text, failures), *(f"Also: {failure_text(f)}" for f in entry.more)]
    text = "\n\n".join(filter(None, [*blocks, remarks, *item_texts(result), safe(result.comment)]))
    _, word = entry.label
    if entry.state == "idle":
        text = f"{word}: {text}"
    elif not text:
        text = f"{word}."
    first_failure = failures[0] if failures else None
    return ObjectiveTest(entry, _verdict(entry), first_failure, text.split("\n")[0], text)


def _verdict(entry: Entry) -> Verdict:
    if entry.result.met:
        return "passed"
    if entry.state == "fault":
        return "error"
    return "failure" if entry.result.is_owed else "skipped"


def remarks_on(view: View) -> list[str]:
    notes = [note_text("Note", note) for note in view.notes]
    notes += [note_text("Warning", note) for note in view.warnings]
    return notes + markers_remarks(view)


def markers_remarks(view: View) -> list[str]:
    """A test that passes has no text, so the items are said here too."""
    marked = (objective for objective in view.objectives if objective.items)
    items = ["\n".join([safe(each.title), *item_texts(each)]) for each in marked]
    return items + comment_texts(view)


def junit(results: Results | Diagnosis) -> Export:
    root = Element("testsuites", name=safe(results.mission.title))
    everything: list[ObjectiveTest] = []
    for view in results.submissions:
        found, name = objective_tests(view), safe(f"{results.mission.name}.{view.id}")
        suite = SubElement(root, "testsuite", _counts(found), name=name)
        for check in found:
            _add_case(suite, name, check)
        if remarks := remarks_on(view):
            SubElement(suite, "system-out").text = "\n\n".join(remarks)
        everything += found
    root.attrib |= _counts(everything)
    indent(root)
    # The same XML, but no longer a command if it is printed in a runner's log.
    text = tostring(root, "unicode").replace("::", ":&#58;").replace("[", "&#91;")
    return Export(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode())


def _add_case(suite: Element, suite_name: str, check: ObjectiveTest) -> None:
    case = SubElement(suite, "testcase", classname=suite_name, name=check.entry.result.id, time="0")
    if check.failure and (source := check.failure.source):
        case.set("file", safe(source.file))
        if not source.cell:
            case.set("line", str(source.line))
    if check.verdict != "passed":
        SubElement(case, check.verdict, message=check.message).text = check.text


def _counts(found: Sequence[ObjectiveTest]) -> dict[str, str]:
    tally = Counter(check.verdict for check in found)
    counts = {"failures": tally["failure"], "errors": tally["error"], "skipped": tally["skipped"]}
    return {key: str(n) for key, n in {"tests": len(found), **counts, "time": 0}.items()}
