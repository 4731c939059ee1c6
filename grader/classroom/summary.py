"""What `archie grade` says when it has finished."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean

from grader.classroom.outputs import Earlier
from grader.model.results import Results
from grader.reports.text import count, points

_LISTED = 20


def summary(
    results: Results, earlier: Mapping[str, Earlier], reused: int, out: Path
) -> Iterator[str]:
    students = results.submissions
    scores = [result.score for result in students if result.score is not None]
    unchanged = f" ({reused:,} unchanged since the last run)" * bool(reused)
    # While hand-ins wait for marks by hand, the only scores are the zeros of those who made none.
    any_marked = any(r.score is not None and not r.staff.absent for r in students)
    mean = f" The mean score is {points(round(fmean(scores), 2))}." if any_marked else ""
    yield f"Graded {count(len(students), 'submission')}{unchanged}.{mean}"
    if results.sandbox == "limits":
        yield "They ran with limits only, and no sandbox."
    if earlier:
        now = {result.id: result for result in students}
        moves = [
            f"{id}: {points(earlier[id].score)} -> {points(result.score)}"
            if id in earlier
            else f"{id}: new, {points(result.score)}"
            for id, result in now.items()
            if id not in earlier or earlier[id].score != result.score
        ]
        moves += [f"{id}: no longer in the class" for id in earlier if id not in now]
        yield from (
            _listed(f"{count(len(moves), 'mark')} moved:", moves) if moves else ["No mark moved."]
        )
    faults: dict[str, list[str]] = {}
    for result in students:
        for flag in result.staff.flags if result.faulted else ():
            if flag.kind == "grader_fault":
                faults.setdefault(flag.message, []).append(result.id)
    for reason, ids in list(faults.items())[:_LISTED]:
        whom = ", ".join(ids) if len(ids) <= 5 else count(len(ids), "submission")
        yield f"I could not grade {whom}, and left the marks blank: {reason}"
    if waiting := sum(r.score is None and not (r.faulted or r.staff.excused) for r in students):
        sheet = out / "adjustments.csv"
        yield f"Blank until marked by hand, in {sheet}: {count(waiting, 'submission')}."
    if flagged := sum(bool(result.staff.flags) for result in students):
        yield f"The class page lists {count(flagged, 'submission')} that a person should look at."
    if results.unplaced:
        yield from _listed("I could not place:", list(results.unplaced))
    yield f"Open {out / 'index.html'}"


def _listed(heading: str, lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - _LISTED:,} more"] * (len(lines) > _LISTED)
    return [heading, *(f"  {line}" for line in lines[:_LISTED] + more)]
