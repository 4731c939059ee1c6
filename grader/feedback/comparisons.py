"""A failed comparison, such as `f(1) < 5`, in words."""

from collections.abc import Callable

from grader.judge.comparison import operands_of
from grader.model.cases import Compares
from grader.model.results import Failure
from grader.model.values import Value

_BEFORE_A_BOUND = {
    "==": "equal to", "!=": "other than", "<": "less than", "<=": "at most", ">": "greater than",
    ">=": "at least", "in": "in", "not in": "not in",
}  # fmt: skip
_AFTER_A_BOUND = {
    "==": "equal to", "!=": "other than", "<": "greater than", "<=": "at least", ">": "less than",
    ">=": "at most", "in": "that contains", "not in": "that does not contain",
}  # fmt: skip


def failed_comparison(
    subject: str,
    rule: Compares,
    observed: Value,
    verbs: tuple[str, str],
    shown: Callable[[Value], str],
) -> Failure:
    give, gave = verbs
    operands = [shown(each) for each in operands_of(rule, observed, lambda value: value)]
    actual = shown(observed)
    if wanted := _what_is_wanted(rule, operands):
        message = f"{subject} should {give} a value {wanted}, but it {gave} {actual}."
    else:
        links = zip(rule.operators, operands[1:], strict=False)
        claim = " ".join([*operands[:1], *(f"{symbol} {right}" for symbol, right in links)])
        truth = "false" if rule.negated else "true"
        message = f"{subject} {gave} {actual}, but {claim} should be {truth}."
    return Failure("wrong_value", message, actual=actual)


def _what_is_wanted(rule: Compares, operands: list[str]) -> str:
    """Of one value that stands beside its bounds. Empty for any other comparison."""
    if rule.negated or rule.operands.count(None) != 1:
        return ""
    position = rule.operands.index(None)
    phrases = []
    if position > 0:
        phrases.append(f"{_AFTER_A_BOUND[rule.operators[position - 1]]} {operands[position - 1]}")
    if position < len(rule.operators):
        phrases.append(f"{_BEFORE_A_BOUND[rule.operators[position]]} {operands[position + 1]}")
    return " and ".join(phrases)
