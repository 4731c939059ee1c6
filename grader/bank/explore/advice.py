"""The `requires` that would rule out the inputs on which a reference fails."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

_ON_ONE_NAME = (
    "len({0}) > 0",
    "len({0}) > 1",
    "len({0}) > 2",
    "{0} != 0",
    "{0} >= 0",
    "{0} > 0",
    "{0} > 1",
    "{0} is not None",
    "all(item != 0 for item in {0})",
    "all(item >= 0 for item in {0})",
    "all(item > 0 for item in {0})",
    "all(len(item) > 0 for item in {0})",
)
_ON_TWO_NAMES = (
    "{0} <= {1}",
    "{0} < {1}",
    "{0} != {1}",
    "{0} in {1}",
    "0 <= {0} <= len({1})",
    "0 <= {0} < len({1})",
    "len({0}) == len({1})",
)


def suggested_condition(
    names: Sequence[str], failing: Sequence[Any], passing: Sequence[Any]
) -> str | None:
    """Of some usual conditions, the one that refuses all that failed and fewest that passed."""
    best = None
    # One that refuses most of the good inputs would be bad advice.
    most_allowed = len(passing) / 3
    for condition in _usual_conditions(names, failing):
        if _count_allowed(condition, names, failing) == 0:
            allowed = _count_allowed(condition, names, passing)
            if allowed is not None and allowed > most_allowed:
                best = condition
                most_allowed = allowed
    return best


def _usual_conditions(names: Sequence[str], failing: Sequence[Any]) -> Iterator[str]:
    for name in names:
        yield from (condition.format(name) for condition in _ON_ONE_NAME)
    for one, other in permutations(names, 2):
        yield from (condition.format(one, other) for condition in _ON_TWO_NAMES)
    for index, name in enumerate(names):
        if numbers := [native[index] for native in failing if type(native[index]) is int]:
            yield f"{name} < {min(numbers)}"


def _count_allowed(condition: str, names: Sequence[str], natives: Sequence[Any]) -> int | None:
    """None if the condition makes no sense of them, such as the `len` of a number."""
    try:
        test = eval(f"lambda {', '.join(names)}: {condition}", {})
        return sum(1 for native in natives if test(*native))
    except Exception:
        return None
