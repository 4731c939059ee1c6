"""A student's report as text. This path imports nothing heavy, since students wait for it."""

import unicodedata
from collections.abc import Iterator, Sequence

from grader.model.results import AssignmentText, Excerpt, Failure, Note, ObjectiveResult, View
from grader.model.spec import for_language
from grader.reports.difference import LEGEND, DifferenceRow, compare
from grader.reports.exhibit_text import exhibit_text
from grader.reports.outline import Entry, outline
from grader.reports.text import (
    count,
    for_log,
    place,
    points,
    safe,
    signed,
    split_at_column,
    split_lines,
)
from grader.reports.trace_text import trace_text

_STYLES = {
    "failed": "1;31",
    "fault": "1;33",
    "met": "32",
    "strong": "1",
    "voice": "36",
    "expected": "1;4;32",
    "actual": "1;4;31",
}
_LABEL_COLUMNS = 10
_MORE_FAILURES = 2
_PRINTED_LINES = 20


def terminal_report(
    mission: AssignmentText, view: View, *, colour: bool, hints: bool = False, traces: bool = False
) -> str:
    report = outline(view)
    objective_hints = _objective_hints(mission, view)
    blocks = [
        _paint(safe(mission.title), "strong", colour),
        _paint(f"ARCHIE: {report.voice}", "voice", colour),
    ]
    blocks += [note_text("Note", note) for note in view.notes]
    blocks += [note_text("Warning", note) for note in view.warnings]
    blocks += [failure_text(failure, colour=colour) for failure in report.common]
    blocks.append(_listing(report.entries, objective_hints if hints else {}, colour, traces))
    blocks += comment_texts(view)
    blocks += [note_text("Advice (costs no marks)", note) for note in view.advice]
    has_trace = any(failure.trace for entry in report.entries for failure in entry.first)
    if traces and not has_trace and not view.all_met:
        blocks.append("I have no call to show you step by step.")
    general_hint = "" if view.all_met else for_language(mission.hint, view.language, "")
    if hints and general_hint:
        blocks.append(_instructors_hint(general_hint))
    elif not hints and (general_hint or objective_hints):
        blocks.append("Your instructor left a hint. Add --hints to read it.")
    if view.all_met and report.summary.state == "met" and mission.debrief:
        blocks.append(f"{_paint('Debrief', 'strong', colour)}\n{safe(mission.debrief).strip()}")
    blocks += [f"From staff: {safe(text)}" for text in view.adjustments]
    blocks += report.summary.notes
    # The total comes last, where the prompt leaves it in sight.
    score = "blank" if view.score is None else f"{points(view.score)}/{points(view.max_score)}"
    blocks.append(_paint(f"Score: {score}", "strong", colour))
    return for_log("\n\n".join(blocks) + "\n")


def _objective_hints(mission: AssignmentText, view: View) -> dict[str, str]:
    """The instructor's, by the id of each unmet objective that has one."""
    unmet = {objective.id for objective in view.objectives if not objective.met}
    hints = {each.id: for_language(each.hint, view.language, "") for each in mission.objectives}
    return {id: hint for id, hint in hints.items() if hint and id in unmet}


def _instructors_hint(hint: str) -> str:
    return "Instructor's hint: " + _indented(safe(hint), 2).removeprefix("  ")


def _listing(entries: Sequence[Entry], hints: dict[str, str], colour: bool, traces: bool) -> str:
    lines = []
    for entry in entries:
        lines.append(_heading(entry, colour))
        lines += [_indented(text, 4) for text in _entry_details(entry, colour, traces)]
        if hint := hints.get(entry.result.id):
            lines.append(_indented(_instructors_hint(hint), 4))
        if entry.first:
            lines.append("")
    return "\n".join(lines).rstrip()


def _heading(entry: Entry, colour: bool) -> str:
    sign, word = entry.label
    status = _paint(f"{sign} {word}", entry.state, colour)
    mark = f"bonus, {entry.mark}" if entry.result.bonus else entry.mark
    return f"{status}: {safe(entry.result.title)} ({mark})"


def _entry_details(entry: Entry, colour: bool, traces: bool) -> Iterator[str]:
    for failure in entry.first:
        yield failure_text(failure, colour=colour)
        if traces and failure.trace:
            yield trace_text(failure)
    for failure in entry.more[:_MORE_FAILURES]:
        yield "Also: " + failure_text(failure, colour=colour, brief=True)
    if untold := entry.more[_MORE_FAILURES:]:
        yield f"And {count(len(untold), 'more failure')}."
    if entry.remarks:
        yield " ".join(entry.remarks)
    yield from item_texts(entry.result)
    if entry.result.comment:
        yield _labelled("Staff:", safe(entry.result.comment), columns=7)


def item_texts(objective: ObjectiveResult) -> list[str]:
    """The items of the rubric that a marker chose."""
    texts = (f"{safe(item.text)} ({signed(item.points)})" for item in objective.items)
    return [_labelled("Marker:", text, columns=8) for text in texts]


def comment_texts(view: View) -> list[str]:
    return [note_text("Marker's comment", note) for note in view.comments]


def failure_text(failure: Failure, *, colour: bool = False, brief: bool = False) -> str:
    """With no newline at its end. When `brief`, what the sentence already holds is not repeated."""
    lines = [safe(failure.message)]
    lines += [_indented(text, 2) for text in _failure_details(failure, colour, brief)]
    if failure.hint:
        lines.append(_paint(f"Hint: {safe(failure.hint)}", "voice", colour))
    return "\n".join(lines)


def _failure_details(failure: Failure, colour: bool, brief: bool) -> Iterator[str]:
    def is_repeat(*texts: str | None) -> bool:
        return brief and all(text in failure.message for text in texts if text)

    if failure.call and not is_repeat(failure.call):
        yield _labelled("run" if failure.test else "call", safe(failure.call))
    if failure.test_source and not brief:
        yield _labelled("test", _test_lines(failure.test_source))
    if failure.dialogue:
        yield _labelled("terminal", safe("".join(failure.dialogue)) or "(nothing)")
    if failure.stdin:
        yield _labelled("input", safe(failure.stdin))
    if not is_repeat(failure.expected, failure.actual) and (rows := compare(failure)):
        yield from _comparison(rows, colour)
        if failure.outcome == "wrong_output":
            yield _labelled("", f"({LEGEND})")
    for exhibit in failure.exhibits:
        label = "differs" if exhibit.label == "difference" else exhibit.label
        yield _labelled(label, exhibit_text(exhibit, lambda text: len(_beneath(text, " "))))
    if failure.printed:
        shown, rest = split_lines(safe(failure.printed), _PRINTED_LINES)
        yield _labelled("printed", f"{shown}… and more" if rest else shown)
    yield from _source_and_error(failure.source, failure.error, has_call=bool(failure.call))


def _comparison(rows: Sequence[DifferenceRow], colour: bool) -> Iterator[str]:
    # One line of carets is enough where it sits beneath both values.
    shares_carets = len(rows) == 2 and any(piece.is_marked for piece in rows[1].pieces)
    for label, pieces in rows:
        painted = (_paint(text, label, colour and is_marked) for text, is_marked in pieces)
        yield _labelled(label, "".join(painted))
        if shares_carets and label != "actual":
            continue
        carets = "".join(_beneath(text, "^" if is_marked else " ") for text, is_marked in pieces)
        if carets.strip():
            yield _labelled("", carets.rstrip())


def _test_lines(source: Excerpt) -> str:
    lines = [safe(place(source))]
    for number, line in enumerate(safe(source.text).split("\n"), source.line):
        lines.append(f"{'>' if number == source.marked_line else ' '} {line}")
    return "\n".join(lines)


def note_text(kind: str, note: Note) -> str:
    details = _source_and_error(note.source, note.error, has_call=False)
    return "\n".join([f"{kind}: {safe(note.message)}", *(_indented(text, 2) for text in details)])


def _source_and_error(source: Excerpt | None, error: str, *, has_call: bool) -> Iterator[str]:
    if source:
        before, word, after = split_at_column(source, keep_indent=bool(error) and not has_call)
        yield _labelled("at", f"{safe(place(source))}\n{before}{word}{after}")
        if word:
            yield _labelled("", _beneath(before, " ") + _beneath(word, "^"))
    if error:
        yield _labelled("error", safe(error))


def _labelled(label: str, text: str, columns: int = _LABEL_COLUMNS) -> str:
    """`text` in a column of its own, so that no line of it can pass for one of ours."""
    return label.ljust(columns) + _indented(text, columns)[columns:]


def _indented(text: str, columns: int) -> str:
    indent = " " * columns
    return indent + text.rstrip("\n").replace("\n", "\n" + indent)


def _beneath(text: str, character: str) -> str:
    """A run of `character` that is as wide on a terminal as `text`."""
    columns = len(text) if text.isascii() else sum(map(_columns_of, text))
    return character * columns


def _columns_of(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour and style in _STYLES else text
