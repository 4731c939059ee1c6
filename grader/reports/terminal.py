"""A student's report as text. This path imports nothing heavy, since students wait for it."""

import unicodedata

from grader.model.results import AssignmentText, Excerpt, Failure, Note, View
from grader.model.spec import for_language
from grader.reports.difference import LEGEND, compare
from grader.reports.outline import STATES, outline
from grader.reports.text import count, for_log, place, pointed, points, safe

__all__ = ["failure_text", "note_text", "safe", "terminal_report"]

_STYLES = {"failed": "1;31", "fault": "1;33", "met": "32", "strong": "1", "voice": "36"}
_STYLES |= {"expected": "1;4;32", "actual": "1;4;31"}
_LABEL_WIDTH = 10
_MORE_FAILURES = 2


def terminal_report(
    mission: AssignmentText, view: View, *, colour: bool, hints: bool = False
) -> str:
    plan = outline(view)
    aims = {aim.id: aim for aim in mission.objectives}
    blocks = [_paint(safe(mission.title), "strong", colour)]
    blocks += [note_text("Note", note) for note in view.notes]
    blocks += [note_text("Warning", note) for note in view.warnings]
    blocks += [_failure(failure, colour) for failure in plan.common]
    unasked = False
    listing = ""
    for entry in plan.entries:
        result, (sign, word) = entry.result, STATES[entry.state]
        lines = [_failure(failure, colour) for failure in entry.first]
        for failure in entry.more[:_MORE_FAILURES]:
            lines.append("Also: " + _failure(failure, colour, brief=True))
        if untold := len(entry.more[_MORE_FAILURES:]):
            lines.append(f"And {count(untold, 'more failure')}.")
        if entry.remarks:
            lines.append(" ".join(entry.remarks))
        if result.comment:
            lines.append(_labelled("Staff:", safe(result.comment), 7))
        hint = for_language(aims[result.id].hint, view.language, "") if result.id in aims else ""
        if hint and not result.met:
            unasked = True
            lines += [_labelled("Instructor's hint:", safe(hint), 0)] * hints
        status = _paint(f"{sign} {word}", entry.state, colour)
        listing += f"{status}: {safe(result.title)} ({'bonus, ' * result.bonus}{entry.mark})\n"
        listing += "".join(_labelled("", text, 4) + "\n" for text in lines)
        listing += "\n" * bool(entry.first)
    blocks.append(listing.rstrip())
    blocks += [note_text("Advice (costs no marks)", note) for note in view.advice]
    hint = "" if view.all_met else for_language(mission.hint, view.language, "")
    if hint and hints:
        blocks.append(_labelled("Instructor's hint:", safe(hint), 0))
    elif (hint or unasked) and not hints:
        blocks.append("Your instructor left a hint. Add --hints to read it.")
    if view.all_met and plan.state == "met" and mission.debrief:
        blocks.append(f"{_paint('Debrief', 'strong', colour)}\n{safe(mission.debrief).strip()}")
    blocks += [f"From staff: {safe(text)}" for text in view.adjustments]
    # The total comes last, where the prompt leaves it in sight.
    score = "blank" if view.score is None else f"{points(view.score)}/{points(view.max_score)}"
    blocks.insert(1, _paint(f"ARCHIE: {plan.voice}", "voice", colour))
    blocks.append(_paint(f"Score: {score}", "strong", colour))
    return for_log("\n\n".join(blocks) + "\n")


def failure_text(failure: Failure, *, colour: bool = False) -> str:
    """One failure in full, with no newline at its end."""
    return _failure(failure, colour)


def _failure(failure: Failure, colour: bool, brief: bool = False) -> str:
    """When `brief`, leave out a call and values that the sentence already holds."""
    lines = []
    if failure.call and not (brief and failure.call in failure.message):
        lines.append(_labelled("run" if failure.test else "call", safe(failure.call)))
    if failure.test_source and not brief:
        lines.append(_labelled("test", _test_lines(failure.test_source)))
    if failure.stdin:
        lines.append(_labelled("input", safe(failure.stdin)))
    told = all(text in failure.message for text in (failure.expected, failure.actual) if text)
    rows = () if brief and told else compare(failure)
    # One line of carets is enough where it sits beneath both values.
    paired = len(rows) == 2 and any(marked for _, marked in rows[1][1])
    for label, pieces in rows:
        text = "".join(_paint(run, label, colour and marked) for run, marked in pieces)
        lines.append(_labelled(label, text))
        if label == "actual" or not paired:
            under = "".join(("^" if marked else " ") * _width(run) for run, marked in pieces)
            lines += [_labelled("", under.rstrip())] * ("^" in under)
    if failure.outcome == "wrong_output" and rows:
        lines.append(_labelled("", f"({LEGEND})"))
    if failure.printed:
        lines.append(_labelled("printed", safe(failure.printed)))
    lines += _evidence(failure.source, failure.error)
    text = "\n".join([safe(failure.message), *(_labelled("", line, 2) for line in lines)])
    if failure.hint:
        text += "\n" + _paint(f"Hint: {safe(failure.hint)}", "voice", colour)
    return text


def _test_lines(source: Excerpt) -> str:
    lines = [safe(place(source))]
    for number, line in enumerate(safe(source.text).split("\n"), source.line):
        lines.append(f"{'>' if number == source.marked_line else ' '} {line}")
    return "\n".join(lines)


def note_text(kind: str, note: Note) -> str:
    lines = (_labelled("", line, 2) for line in _evidence(note.source, note.error))
    return "\n".join([f"{kind}: {safe(note.message)}", *lines])


def _evidence(source: Excerpt | None, error: str) -> list[str]:
    lines = []
    if source:
        before, word, after = pointed(source)
        lines.append(_labelled("at", f"{safe(place(source))}\n{before}{word}{after}"))
        lines += [_labelled("", " " * _width(before) + "^" * _width(word))] * bool(word)
    return lines + [_labelled("error", safe(error))] * bool(error)


def _labelled(label: str, text: str, width: int = _LABEL_WIDTH) -> str:
    """`text` in a column of its own, so that no line of it can pass for one of ours."""
    lead = f"{label} ".ljust(width) if label else " " * width
    return lead + text.rstrip("\n").replace("\n", "\n" + " " * (width or 2))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (character for character in text if not unicodedata.combining(character))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in spacing)


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour and style in _STYLES else text
