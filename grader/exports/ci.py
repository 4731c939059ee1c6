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
from grader.reports.outline import STATES, Entry, outline
from grader.reports.terminal import failure_text, note_text
from grader.reports.text import safe

Verdict: TypeAlias = Literal["passed", "failure", "error", "skipped"]


class Check(Struct, frozen=True):
    """`message` is one line, and `text` is all that there is to say."""

    entry: Entry
    verdict: Verdict
    failure: Failure | None
    message: str
    text: str


def checks(view: View) -> list[Check]:
    """One for each objective, the failures first."""
    plan = outline(view)
    found = []
    for entry in plan.entries:
        result = entry.result
        # Unlike a report, each test stands alone, so it repeats what stopped its whole file.
        own = {failure.message for failure in entry.first}
        common = [f for f in result.failures if not f.call and f.message not in own]
        failures = [*common, *entry.first]
        remarks = "" if common else " ".join(entry.remarks)
        blocks = [*map(failure_text, failures), *(f"Also: {failure_text(f)}" for f in entry.more)]
        text = "\n\n".join(filter(None, [*blocks, remarks, safe(result.comment)]))
        word = STATES[entry.state][1]
        text = f"{word}: {text}" if entry.state == "idle" else text or f"{word}."
        verdict: Verdict = "error" if entry.state == "fault" else "failure"
        if result.met:
            verdict = "passed"
        elif verdict == "failure" and not result.is_owed:
            verdict = "skipped"
        found.append(Check(entry, verdict, next(iter(failures), None), text.split("\n")[0], text))
    return found


def remarks_on(view: View) -> list[str]:
    notes = [note_text("Note", note) for note in view.notes]
    return notes + [note_text("Warning", note) for note in view.warnings]


def junit(results: Results | Diagnosis) -> Export:
    root = Element("testsuites", name=safe(results.mission.title))
    everything: list[Check] = []
    for view in results.submissions:
        found, name = checks(view), safe(f"{results.mission.name}.{view.id}")
        suite = SubElement(root, "testsuite", _counts(found), name=name)
        for check in found:
            case = SubElement(
                suite, "testcase", classname=name, name=check.entry.result.id, time="0"
            )
            if check.failure and (source := check.failure.source):
                case.set("file", safe(source.file))
                if not source.cell:
                    case.set("line", str(source.line))
            if check.verdict != "passed":
                SubElement(case, check.verdict, message=check.message).text = check.text
        if remarks := remarks_on(view):
            SubElement(suite, "system-out").text = "\n\n".join(remarks)
        everything += found
    root.attrib |= _counts(everything)
    indent(root)
    # The same XML, but no longer a command if it is printed in a runner's log.
    text = tostring(root, "unicode").replace("::", ":&#58;").replace("[", "&#91;")
    return Export(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode())


def _counts(found: Sequence[Check]) -> dict[str, str]:
    tally = Counter(check.verdict for check in found)
    counts = {"failures": tally["failure"], "errors": tally["error"], "skipped": tally["skipped"]}
    return {key: str(n) for key, n in {"tests": len(found), **counts, "time": 0}.items()}
