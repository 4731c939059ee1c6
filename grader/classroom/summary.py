"""What `archie grade` says when it has finished."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from grader.classroom.outputs import EarlierResult
from grader.model.results import Result, Results
from grader.reports.text import count, points

_LISTED = 20
_TELLING_CLASS_SIZE = 5


def summary(
    results: Results,
    earlier: Mapping[str, EarlierResult],
    reused: int,
    group_remarks: Sequence[str],
    out: Path,
) -> Iterator[str]:
    students = results.submissions
    yield _headline(students, reused)
    if results.sandbox == "limits":
        yield "They ran with limits only, and no sandbox."
    if earlier:
        moves = _moves(students, earlier)
        if not moves:
            yield "No mark moved."
        yield from _listed(f"{count(len(moves), 'mark')} moved:", moves)
    yield from _our_faults(students)
    if unmet := _met_by_nobody(students):
        yield f"Nobody met {', '.join(unmet)}. Check that the spec asks for what you meant."
    if waiting := sum(r.score is None and not (r.faulted or r.staff.excused) for r in students):
        yield f"Blank until marked by hand: {count(waiting, 'submission')}."
        yield f"To mark them at the desk, run: archie mark {out}"
    if flagged := sum(bool(result.open_flags) for result in students):
        yield f"The class page lists {count(flagged, 'submission')} that a person should look at."
    yield from _listed("By the roster's groups:", group_remarks)
    yield from _listed("I could not place:", results.unplaced)
    yield f"Open {out / 'index.html'}"


def _headline(students: Sequence[Result], reused: int) -> str:
    unchanged = f" ({reused:,} unchanged since the last run)" if reused else ""
    line = f"Graded {count(len(students), 'submission')}{unchanged}."
    # While hand-ins wait for marks by hand, the only scores are the zeros of those who made none.
    if any(result.score is not None and not result.staff.absent for result in students):
        mean = fmean(result.score for result in students if result.score is not None)
        line += f" The mean score is {points(round(mean, 2))}."
    return line


def _moves(students: Sequence[Result], earlier: Mapping[str, EarlierResult]) -> list[str]:
    moves = []
    for result in students:
        before = earlier.get(result.id) or earlier.get(result.staff.student.member_of)
        if not before:
            moves.append(f"{result.id}: new, {points(result.score)}")
        elif before.score != result.score:
            moves.append(f"{result.id}: {points(before.score)} -> {points(result.score)}")
    present = {id for result in students for id in (result.id, result.staff.student.member_of)}
    return moves + [f"{id}: no longer in the class" for id in earlier if id not in present]


def _met_by_nobody(students: Sequence[Result]) -> list[str]:
    """A slip in an example, such as a missing newline, fails every right program alike."""
    verdicts: dict[str, list[bool]] = {}
    for result in students:
        for objective in () if result.staff.absent else result.objectives:
            if objective.score is not None and not objective.bonus:
                verdicts.setdefault(objective.id, []).append(objective.met)
    return [
        f"`{id}`"
        for id, met in verdicts.items()
        if len(met) >= _TELLING_CLASS_SIZE and not any(met)
    ]


def _our_faults(students: Sequence[Result]) -> Iterator[str]:
    ids_by_reason: dict[str, list[str]] = {}
    for result in students:
        for flag in result.staff.flags:
            if flag.kind == "grader_fault" and result.faulted:
                ids_by_reason.setdefault(flag.message, []).append(result.id)
    for reason, ids in list(ids_by_reason.items())[:_LISTED]:
        whom = ", ".join(ids) if len(ids) <= 5 else count(len(ids), "submission")
        yield f"I could not grade {whom}, and left the marks blank: {reason}"


def _listed(heading: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield heading
    for line in lines[:_LISTED]:
        yield f"  {line}"
    if len(lines) > _LISTED:
        yield f"  and {len(lines) - _LISTED:,} more"
