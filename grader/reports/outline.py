"""What a student's report says, and in what order. The page and the terminal both draw this."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.model.results import Failure, ObjectiveResult, View
from grader.reports.states import State, label_of, rank_of, state_of, style_of
from grader.reports.summary import Summary, summary_of
from grader.reports.text import count, points


class Entry(Struct):
    """An objective, with the failures to show at once, those that can wait, and other remarks."""

    result: ObjectiveResult
    state: State
    mark: str
    first: list[Failure]
    more: list[Failure]
    remarks: list[str]

    @property
    def label(self) -> tuple[str, str]:
        return label_of(self.state, self.result.score)

    @property
    def style(self) -> str:
        return style_of(self.state, self.result.score)


class Outline(Struct):
    """`common` are failures of a whole file, said once."""

    summary: Summary
    common: list[Failure]
    entries: list[Entry]

    @property
    def voice(self) -> str:
        return self.summary.voice


def outline(view: View, *, is_final: bool = False) -> Outline:
    """A report `is_final` if staff made it, and so gives a mark and promises no more checks."""
    entries = _in_order([_entry(objective, is_final) for objective in view.objectives])
    common = _place_file_failures(entries)
    is_stopped = _is_stopped(common, entries)
    for entry in entries:
        if _is_held_up(entry) and not is_stopped:
            entry.remarks.insert(0, "I can check this once the problem above is mended.")
    _keep_one_hint([common, *(e.first for e in entries), *(e.more for e in entries)])
    return Outline(summary_of(view, is_stopped=is_stopped, is_final=is_final), common, entries)


def _in_order(entries: list[Entry]) -> list[Entry]:
    """What is most worth doing next comes first."""
    has_unstarted = any(entry.state == "idle" and not entry.result.bonus for entry in entries)

    def order(entry: Entry) -> tuple[bool, bool, int, bool]:
        # A rule about how functions are written cannot be kept until they are written.
        can_wait = has_unstarted and entry.state == "failed" and _only_breaks_rules(entry.result)
        rank = rank_of("idle" if can_wait else entry.state)
        return entry.state == "met", entry.result.bonus, rank, can_wait

    return sorted(entries, key=order)


def _only_breaks_rules(objective: ObjectiveResult) -> bool:
    failures = objective.failures
    return bool(failures) and not any(failure.call or _is_of_file(failure) for failure in failures)


def _is_of_file(failure: Failure) -> bool:
    return not failure.call and failure.meaning.about_file


def _place_file_failures(entries: Sequence[Entry]) -> list[Failure]:
    """Those that head the report. A bonus file's is no cause for alarm, and joins its entry."""
    owners: dict[Failure, Entry] = {}
    for entry in entries:
        for failure in filter(_is_of_file, entry.result.failures):
            owners.setdefault(failure, entry)
    common = []
    for failure, entry in owners.items():
        if entry.result.bonus:
            entry.first.insert(0, failure)
        else:
            common.append(failure)
    return common


def _is_stopped(common: Sequence[Failure], entries: Sequence[Entry]) -> bool:
    """Whether a problem with a file left nothing to be tried."""
    if not any(failure.meaning.state == "failed" for failure in common):
        return False
    return not any(entry.state == "met" or _has_failing_call(entry) for entry in entries)


def _has_failing_call(entry: Entry) -> bool:
    return entry.state == "failed" and any(failure.call for failure in entry.first)


def _is_held_up(entry: Entry) -> bool:
    """Whether its only failures are told elsewhere."""
    return entry.state == "failed" and bool(entry.result.failures) and not entry.first


def _keep_one_hint(failure_lists: Sequence[list[Failure]]) -> None:
    """Beginners obey every hint, and a later one is often about the same mistake as the first."""
    has_hinted = False
    for failures in failure_lists:
        for index, failure in enumerate(failures):
            if failure.hint and has_hinted:
                failures[index] = replace(failure, hint="")
            elif failure.hint:
                has_hinted = True


def _entry(objective: ObjectiveResult, is_final: bool) -> Entry:
    state = state_of(objective)
    own = [failure for failure in objective.failures if not _is_of_file(failure)]
    calls = _distinct_calls(own)
    if state == "idle":
        calls = calls[:1]
    first = calls[:1] + [failure for failure in own if not failure.call]
    remarks: list[str] = []
    if calls and state != "idle" and len(own) == len(objective.failures):
        remarks += _remarks_on_calls(objective, calls)
    if objective.hidden_failed and (own or not objective.failures):
        remarks += _remarks_on_hidden_cases(objective)
    elif objective.met and objective.has_hidden and not (objective.hidden_checked or is_final):
        remarks.append("More will be checked when you hand in.")
    return Entry(objective, state, _mark(objective), first, calls[1:], remarks)


def _distinct_calls(failures: Sequence[Failure]) -> list[Failure]:
    """One error at one line is one mistake, however many calls run into it."""
    distinct: dict[object, Failure] = {}
    for failure in failures:
        if not failure.call:
            continue
        sameness = (failure.outcome, failure.source, failure.error) if failure.source else failure
        distinct.setdefault(sameness, failure)
    return list(distinct.values())


def _remarks_on_calls(objective: ObjectiveResult, shown: Sequence[Failure]) -> Iterator[str]:
    if objective.checked > 1:
        yield f"{objective.passed} of {objective.checked} checks passed."
    failing_calls = [failure for failure in objective.failures if failure.call]
    if repeats := len(failing_calls) - len(shown):
        yield f"The same happened in {count(repeats, 'more call')}."
    if shown[0].explored:
        yield "I found this call by trying inputs of my own."


def _remarks_on_hidden_cases(objective: ObjectiveResult) -> Iterator[str]:
    yield f"{objective.hidden_failed} of {count(objective.hidden_checked, 'hidden case')} failed."
    if not objective.failures:
        yield "Every case that I can show you passed. Read the task again, and try edge cases."


def _mark(objective: ObjectiveResult) -> str:
    if objective.score == 0 and objective.max_score == 0:
        return "no points"
    return f"{points(objective.score)}/{points(objective.max_score)}"
