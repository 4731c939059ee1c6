"""From what was found of each objective to its score, with the gates applied."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec import Struct, field
from msgspec.structs import replace

from grader.grading.trial import Tally
from grader.model.results import Failure, ObjectiveResult, as_score, exact
from grader.model.spec import Objective


class Findings(Struct):
    """What is known of one objective so far. `weight` counts all its items, tried or not.

    A `verdict` settles it without any: its file is absent, say, or the fault is ours.
    """

    objective: Objective
    weight: int = 0
    visible: Tally = field(default_factory=Tally)
    hidden: Tally = field(default_factory=Tally)
    failures: list[Failure] = []
    hidden_failures: list[Failure] = []
    verdict: Failure | None = None

    @property
    def is_blank(self) -> bool:
        if self.verdict:
            return self.verdict.outcome in ("grader_fault", "not_checked")
        return self.objective.manual

    @property
    def has_failed(self) -> bool:
        return not self.is_blank and bool(self.verdict or self.failures)


def mark(findings: Sequence[Findings]) -> tuple[ObjectiveResult, ...]:
    by_id = {found.objective.id: found for found in findings}
    results: dict[str, ObjectiveResult] = {}

    def result(id: str) -> ObjectiveResult:
        if id not in results:
            found = by_id[id]
            gates = [result(need) for need in found.objective.needs if need in by_id]
            results[id] = _own(found) if found.verdict else _gated(_own(found), gates)
        return results[id]

    return tuple(map(result, by_id))


def _own(found: Findings) -> ObjectiveResult:
    objective, visible, hidden = found.objective, found.visible, found.hidden
    passed = visible.passed + hidden.passed
    met = not (found.is_blank or found.has_failed) and passed == found.weight
    share = Fraction(met)
    kept_rules = not any(failure.outcome == "broke_rule" for failure in found.failures)
    if objective.partial and found.weight and kept_rules and not found.verdict:
        share = Fraction(passed, found.weight)
    return ObjectiveResult(
        id=objective.id,
        title=objective.title,
        met=met,
        score=None if found.is_blank else as_score(exact(objective.points) * share),
        max_score=as_score(exact(objective.points)),
        bonus=objective.bonus,
        failures=(found.verdict,) if found.verdict else tuple(found.failures),
        checked=0 if visible.ended else visible.checked,
        passed=0 if visible.ended else visible.passed,
        has_hidden=objective.has_hidden,
        hidden_checked=hidden.checked,
        hidden_failed=hidden.checked - hidden.passed,
    )


def _gated(own: ObjectiveResult, gates: list[ObjectiveResult]) -> ObjectiveResult:
    closed = [gate for gate in gates if not gate.met and gate.score is not None]
    faults = [f for gate in gates for f in gate.failures if f.outcome == "grader_fault"]
    if closed:
        titles = " and ".join(f"“{gate.title}”" for gate in closed)
        reason = Failure("gated", f"This scores 0 until you meet {titles}.")
    elif faults:
        reason = faults[0]
    else:
        return own
    nothing = dict.fromkeys(("checked", "passed", "hidden_checked", "hidden_failed"), 0)
    return replace(own, met=False, score=0 if closed else None, failures=(reason,), **nothing)
