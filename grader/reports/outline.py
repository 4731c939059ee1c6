"""What a student's report says, and in what order. The page and the terminal both draw this."""

from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from grader.model.results import Failure, ObjectiveResult, View
from grader.reports.text import count, points

State: TypeAlias = Literal["failed", "fault", "gated", "idle", "by_hand", "unchecked", "met"]

# In the order in which objectives are listed. Each has a shape and a word, so none needs colour.
STATES: dict[State, tuple[str, str]] = {
    "failed": ("✗", "Not met"),
    "fault": ("!", "Not marked"),
    "gated": ("»", "Waiting"),
    "idle": ("○", "Not started"),
    "by_hand": ("…", "Marked by hand"),
    "unchecked": ("?", "Not checked here"),
    "met": ("✓", "Met"),
}
_RANKS = {state: rank for rank, state in enumerate(STATES)}
_HELD_UP = "I can check this once the problem above is mended."


class Entry(Struct):
    """An objective, with the failures to show at once, those that can wait, and other remarks."""

    result: ObjectiveResult
    state: State
    mark: str
    first: list[Failure]
    more: list[Failure]
    remarks: list[str]


class Outline(Struct):
    """`common` are failures of a whole file, said once."""

    state: State
    voice: str
    common: list[Failure]
    entries: list[Entry]


def state_of(objective: ObjectiveResult) -> State:
    if objective.met:
        return "met"
    if objective.failures:
        states = (failure.meaning.state for failure in objective.failures)
        state = min(states, key=_RANKS.__getitem__)
        return "fault" if state == "failed" and objective.score is None else state
    return "by_hand" if objective.score is None else "failed"


def outline(view: View) -> Outline:
    entries = [_entry(objective) for objective in view.objectives]
    entries.sort(key=lambda e: (e.state == "met", e.result.bonus, _RANKS[e.state]))
    owners: dict[Failure, Entry] = {}
    for entry in entries:
        for failure in filter(_is_common, entry.result.failures):
            owners.setdefault(failure, entry)
    common = [failure for failure, entry in owners.items() if not entry.result.bonus]
    # A bonus file that was not handed in is no reason to head the report with an alarm.
    for failure, entry in owners.items():
        if entry.result.bonus:
            entry.first.insert(0, failure)
    stopped = bool(common) and all(_HELD_UP in entry.remarks for entry in entries)
    for entry in entries:
        if _HELD_UP in entry.remarks and (stopped or entry.first):
            entry.remarks.remove(_HELD_UP)
    # Beginners obey every hint, and a later one is often about the same mistake as the first.
    lists = [common, *(e.first for e in entries), *(e.more for e in entries)]
    hinted = [(failures, n) for failures in lists for n, f in enumerate(failures) if f.hint]
    for failures, n in hinted[1:]:
        failures[n] = replace(failures[n], hint="")
    return Outline(*_verdict(view, entries, stopped), common, entries)


def _is_common(failure: Failure) -> bool:
    return not failure.call and failure.meaning.about_file


def _entry(objective: ObjectiveResult) -> Entry:
    state = state_of(objective)
    own = [failure for failure in objective.failures if not _is_common(failure)]
    # One error at one line is one mistake, however many calls run into it.
    distinct: dict[object, Failure] = {}
    for f in own:
        if f.call:
            distinct.setdefault((f.outcome, f.source, f.error) if f.source else f, f)
    calls = list(distinct.values())[: 1 if state == "idle" else None]
    first = calls[:1] + [failure for failure in own if not failure.call]
    remarks = []
    if len(own) < len(objective.failures):
        if state == "failed":
            remarks.append(_HELD_UP)
    elif calls and state != "idle":
        if objective.checked > 1:
            remarks.append(f"{objective.passed} of {objective.checked} checks passed.")
        if repeats := len(own) - len(first) - len(calls[1:]):
            remarks.append(f"The same happened in {count(repeats, 'more call')}.")
        if calls[0].explored:
            remarks.append("I found this call by trying inputs of my own.")
    if objective.hidden_failed and (own or not objective.failures):
        cases = count(objective.hidden_checked, "hidden case")
        remarks.append(f"{objective.hidden_failed} of {cases} failed.")
        if not own:
            remarks.append(
                "Every case that I can show you passed. Read the task again, and try edge cases."
            )
    elif objective.has_hidden and not objective.hidden_checked and state == "met":
        remarks.append("More will be checked when you hand in.")
    mark = f"{points(objective.score)}/{points(objective.max_score)}"
    mark = "no points" if mark == "0/0" else mark
    return Entry(objective, state, mark, first, calls[1:], remarks)


def _verdict(view: View, entries: list[Entry], stopped: bool) -> tuple[State, str]:
    """How things stand, and ARCHIE's few words on it."""
    states = [entry.state for entry in entries if not entry.result.bonus]
    states = states or [entry.state for entry in entries]
    if view.faulted and view.score is None:
        return "fault", (
            "Something went wrong on my side, not in your work. "
            "I have left the mark blank. Please tell your instructor."
        )
    if view.score is None and view.adjustments and "by_hand" not in states:
        return "by_hand", "Your mark is blank. The note from staff below says why."
    met, left = states.count("met"), sum(s in ("failed", "gated", "idle") for s in states)
    if left and not met and "failed" not in states and "idle" in states:
        return "idle", "I am standing by. Read the task, then try the first objective."
    if left and "failed" not in states:
        return "idle", f"I have found nothing wrong so far. {count(left, 'objective')} to go."
    if stopped:
        return "failed", "I could not try your work yet. Here is what stopped me."
    if left and not met:
        return "failed", "No objective is met yet. I suggest starting with the first one below."
    if left:
        start = "Only one to go." if left == 1 else "Start with the first one below."
        noun = "required objective" if len(states) < len(entries) else "objective"
        return "failed", f"I count {met} of {count(met + left, noun)} met. {start}"
    if not met:
        return "unchecked", "There is nothing that I can check here. Staff will mark your work."
    if met < len(states) or any(o.has_hidden and not o.hidden_checked for o in view.objectives):
        later = "Staff mark the rest." if "by_hand" in states else "More will be checked later."
        return "met", f"Everything that I can check here is met. {later}"
    if any(entry.state != "met" for entry in entries):
        return "met", "I find every required objective met. The bonus is there if you want it."
    return "met", "I find every objective met. All systems are nominal. Well done."
