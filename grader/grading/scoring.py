"""From the evidence to each objective's score. This is a pure function, and the only place where
gates, partial marks and blanks are decided."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from msgspec import Struct

from grader.checks.results import CheckResult, Evidence, outcome_of_obstacle
from grader.model.outcomes import meaning
from grader.model.results import exact

_NOTHING = Fraction(0)


class ObjectiveScore(Struct, frozen=True, kw_only=True):
    """`points` of None is blank. The counts are those of `ObjectiveResult`.

    `closed_gates` are the objectives that it needs and that are lost. Short of any, `blanked_by`
    names the objective, itself or one that it needs, in which we failed.
    """

    points: Fraction | None
    met: bool = False
    closed_gates: tuple[str, ...] = ()
    blanked_by: str = ""
    checked: int = 0
    passed: int = 0
    hidden_checked: int = 0
    hidden_failed: int = 0

    @property
    def is_lost(self) -> bool:
        return self.points is not None and not self.met


def score(evidence: Mapping[str, Evidence]) -> dict[str, ObjectiveScore]:
    """Both are by objective id. More results can lower a score, but never open a closed gate."""
    scores: dict[str, ObjectiveScore] = {}
    for id in evidence:
        _score(id, evidence, scores)
    return scores


def is_gated(id: str, evidence: Mapping[str, Evidence]) -> bool:
    """Whether what is known so far leaves nothing for an objective's own checks to change."""
    return bool(evidence[id].objective.needs and _score(id, evidence, {}).closed_gates)


def _score(
    id: str, evidence: Mapping[str, Evidence], scores: dict[str, ObjectiveScore]
) -> ObjectiveScore:
    if id not in scores:
        # A gate that is not set in the student's language is open.
        needs = [need for need in evidence[id].objective.needs if need in evidence]
        gates = {need: _score(need, evidence, scores) for need in needs}
        scores[id] = _behind_gates(evidence[id], gates)
    return scores[id]


def _behind_gates(own: Evidence, gates: Mapping[str, ObjectiveScore]) -> ObjectiveScore:
    if own.obstacle:
        mark = meaning(outcome_of_obstacle(own.obstacle)).mark
        if mark == "lost":
            return ObjectiveScore(points=_NOTHING)
        return ObjectiveScore(points=None, blanked_by=own.objective.id if mark == "blank" else "")
    if closed := tuple(id for id, gate in gates.items() if gate.is_lost):
        return ObjectiveScore(points=_NOTHING, closed_gates=closed)
    for gate in gates.values():
        if gate.blanked_by:
            return ObjectiveScore(points=None, blanked_by=gate.blanked_by)
    if own.objective.manual:
        return ObjectiveScore(points=None)
    return _earned(own)


def _earned(own: Evidence) -> ObjectiveScore:
    met = not any(result.has_failed for result in own.results)
    full = exact(own.objective.points)
    points = full if met else _NOTHING
    if own.objective.partial and not any(result.broke_rule for result in own.results):
        weights = [result.weights for result in own.results]
        if at_stake := sum(total for total, _ in weights):
            points = full * sum((earned for _, earned in weights), Fraction()) / at_stake
    # A count would mislead where most items were never tried.
    visible = [result for result in own.results if not (result.hidden or result.cut_short)]
    visible_checked, visible_passed = _counts(visible)
    hidden_checked, hidden_passed = _counts([result for result in own.results if result.hidden])
    return ObjectiveScore(
        points=points,
        met=met,
        checked=visible_checked,
        passed=visible_passed,
        hidden_checked=hidden_checked,
        hidden_failed=hidden_checked - hidden_passed,
    )


def _counts(results: Sequence[CheckResult]) -> tuple[int, int]:
    return sum(result.checked for result in results), sum(result.passed for result in results)
