"""Students grouped by the mistake that they made. A student may be in several groups.

Some mistakes have a name: one of the instructor's faults, or the id of a hint. The rest are known
by a symptom, such as a call with its wrong result. One mistake has many symptoms, so a symptom is
listed only if it accounts for an unmet objective that no commoner symptom does.
"""

import hashlib
import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from msgspec import Struct

from grader.model.outcomes import Outcome
from grader.model.results import Failure, ObjectiveResult, Result
from grader.model.text import clip

MistakeKind: TypeAlias = Literal["fault", "hint", "test", "call", "rule", "file"]
_Item = TypeVar("_Item")

_TITLE_CHARACTERS = 80
_FAULT_HINT_PREFIX = "fault:"
_ENDINGS: dict[Outcome, str] = {
    "wrong_value": "gives a wrong answer",
    "wrong_output": "prints the same wrong output",
    "did_not_raise": "does not signal an error",
    "timed_out": "runs out of time",
    "out_of_memory": "runs out of memory",
    "too_much_output": "prints too much",
    "crashed": "crashes",
    "missing": "needs a definition that is missing",
    "blocked": "tries something that the sandbox forbids",
    "not_started": "is not written yet",
}


class MistakeGroup(Struct, frozen=True, kw_only=True):
    """`title` is true of all `members`, who are students' ids. `id` is the same in every run.

    `failure` is an example, from the member `sample`. Its source line and its hint are that
    student's own. `objectives` are the ids of those in which the mistake showed.
    """

    id: str
    title: str
    members: tuple[str, ...]
    failure: Failure
    kind: MistakeKind
    sample: str
    is_hidden: bool
    objectives: tuple[str, ...]


class _Mistake(NamedTuple):
    """`details` tell apart two mistakes that one `title` would fit."""

    kind: MistakeKind
    title: str
    details: tuple[str | None, ...] = ()


class _Occurrence(NamedTuple):
    student: Result
    objective_id: str
    failure: Failure
    is_hidden: bool


def mistake_groups(results: Sequence[Result]) -> list[MistakeGroup]:
    """Named faults come first. Then each group is the one that adds the most students."""
    occurrences: dict[_Mistake, list[_Occurrence]] = defaultdict(list)
    for student in results:
        for occurrence in _occurrences(student):
            for mistake in _mistakes(occurrence):
                occurrences[mistake].append(occurrence)
    named = [mistake for mistake in occurrences if mistake.kind in ("fault", "hint")]
    groups = [_group(mistake, occurrences[mistake]) for mistake in named]
    already_named = {group.members for group in groups}
    for symptom in _telling_symptoms(occurrences):
        group = _group(symptom, occurrences[symptom])
        if group.members not in already_named:
            groups.append(group)
    return _in_teaching_order(groups)


def _occurrences(student: Result) -> Iterator[_Occurrence]:
    if student.staff.excused or student.staff.absent:
        return
    for objective in student.objectives:
        if objective.met:
            continue
        for failure in objective.failures:
            if _is_students_own(failure, objective):
                yield _Occurrence(student, objective.id, failure, is_hidden=False)
        for failure in student.staff.hidden_failures.get(objective.id, ()):
            if _is_students_own(failure, objective):
                yield _Occurrence(student, objective.id, failure, is_hidden=True)


def _is_students_own(failure: Failure, objective: ObjectiveResult) -> bool:
    """Not our fault, a closed gate, or a bonus that was left alone."""
    is_file_absent = failure.outcome == "missing" and not failure.call
    if failure.meaning.state == "idle" or is_file_absent:
        return not objective.bonus
    return failure.meaning.state == "failed"


def _mistakes(occurrence: _Occurrence) -> Iterator[_Mistake]:
    failure = occurrence.failure
    # A program of several files may behave like one named fault in each.
    for fault in filter(None, occurrence.student.staff.fault.split(", ")):
        yield _Mistake("fault", fault)
    if failure.hint_id and not failure.hint_id.startswith(_FAULT_HINT_PREFIX):
        yield _Mistake("hint", failure.hint_id.replace("_", " ").capitalize())
    yield _symptom(failure)


def _symptom(failure: Failure) -> _Mistake:
    if failure.test:
        return _Mistake("test", f"Fails the test {failure.test}")
    if failure.call:
        return _failing_call(failure)
    if not failure.meaning.about_file:
        return _Mistake("rule", failure.message)
    if failure.error:
        # Line numbers differ between students who made the same slip.
        error = re.sub(r"(?<=line )\d+", "…", failure.error.partition("\n")[0])
        return _Mistake("file", f"Does not load: {error}")
    return _Mistake("file", failure.message)


def _failing_call(failure: Failure) -> _Mistake:
    ending = _ENDINGS.get(failure.outcome, "stops with an error")
    if failure.outcome == "wrong_value" and failure.actual is not None:
        ending = f"gives {clip(failure.actual, _TITLE_CHARACTERS)}"
    elif failure.outcome == "raised" and failure.error:
        # What follows the colon tends to name the student's own variables.
        kind_of_error = failure.error.partition("\n")[0].partition(": ")[0]
        ending = f"stops with an error: {clip(kind_of_error, _TITLE_CHARACTERS)}"
    steps = failure.call.replace("\n", "; ")
    if len(steps) > _TITLE_CHARACTERS:
        steps = clip(failure.call.rpartition("\n")[2], _TITLE_CHARACTERS)
    actual = failure.actual
    if failure.outcome == "wrong_output" and actual is None:
        actual = "".join(failure.dialogue) or failure.printed
    details = (failure.call, failure.stdin, failure.expected, actual)
    return _Mistake("call", f"{steps} {ending}", details)


def _telling_symptoms(occurrences: dict[_Mistake, list[_Occurrence]]) -> list[_Mistake]:
    symptoms = [mistake for mistake in occurrences if mistake.kind not in ("fault", "hint")]
    symptoms.sort(key=lambda symptom: (len(symptom.title), symptom.title))
    unmet = [
        {(each.student.id, each.objective_id) for each in occurrences[symptom]}
        for symptom in symptoms
    ]
    return [symptoms[index] for index, added in _by_most_added(unmet) if added]


def _in_teaching_order(groups: list[MistakeGroup]) -> list[MistakeGroup]:
    groups = sorted(groups, key=lambda group: (-len(group.members), group.kind != "hint", group.id))
    faults = [group for group in groups if group.kind == "fault"]
    others = [group for group in groups if group.kind != "fault"]
    with_a_fault = {member for group in faults for member in group.members}
    members = [set(group.members) - with_a_fault for group in others]
    return faults + [others[index] for index, _ in _by_most_added(members)]


def _by_most_added(sets: Sequence[set[_Item]]) -> Iterator[tuple[int, int]]:
    """Each set's index, with how many items it adds to those before it. Earlier sets win ties.

    This is greedy set cover. A count can only fall, so only the leader's needs checking again.
    """
    covered: set[_Item] = set()
    queue = [(-len(items), index) for index, items in enumerate(sets)]
    heapq.heapify(queue)
    while queue:
        negated_count, index = heapq.heappop(queue)
        added = len(sets[index] - covered)
        if added < -negated_count:
            heapq.heappush(queue, (-added, index))
        else:
            covered.update(sets[index])
            yield index, added


def _group(mistake: _Mistake, occurrences: list[_Occurrence]) -> MistakeGroup:
    candidates = occurrences
    if mistake.kind == "fault":
        hint_id = _FAULT_HINT_PREFIX + mistake.title
        candidates = [each for each in occurrences if each.failure.hint_id == hint_id] or candidates
    example = min(candidates, key=_example_order)
    digest = hashlib.sha256(ascii(tuple(mistake)).encode()).hexdigest()
    return MistakeGroup(
        id=f"{mistake.kind}-{digest[:12]}",
        title=mistake.title,
        members=tuple(dict.fromkeys(each.student.id for each in occurrences)),
        failure=example.failure,
        kind=mistake.kind,
        sample=example.student.id,
        is_hidden=example.is_hidden,
        objectives=tuple(dict.fromkeys(each.objective_id for each in occurrences)),
    )


def _example_order(occurrence: _Occurrence) -> tuple[bool, bool, int, int]:
    """The shortest program has the least besides the mistake."""
    call = occurrence.failure.call
    program_characters = sum(map(len, occurrence.student.staff.sources.values()))
    return not call, occurrence.is_hidden, program_characters, len(call)
