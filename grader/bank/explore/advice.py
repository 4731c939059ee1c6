"""The `requires` that would rule out the inputs on which a reference fails."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any


def _guesses(names: Sequence[str], failing: Sequence[Any]) -> Iterator[str]:
    for name in names:
        yield from (f"len({name}) {test}" for test in ("> 0", "> 1", "> 2"))
        yield from (f"{name} {test}" for test in ("!= 0", ">= 0", "> 0", "> 1", "is not None"))
        yield from (f"all(item {test} for item in {name})" for test in ("!= 0", ">= 0", "> 0"))
        yield f"all(len(item) > 0 for item in {name})"
    for one, other in permutations(names, 2):
        yield from (f"{one} {sign} {other}" for sign in ("<=", "<", "!=", "in"))
        yield from (f"0 <= {one} {sign} len({other})" for sign in ("<=", "<"))
        yield f"len({one}) == len({other})"
    for index, name in enumerate(names):
        numbers = [thing[index] for thing in failing if type(thing[index]) is int]
        yield from (f"{name} < {number}" for number in sorted(numbers)[:1])


def suggestion(names: Sequence[str], failing: Sequence[Any], passing: Sequence[Any]) -> str:
    """Of some usual conditions, the one that refuses all that failed and fewest that passed."""

    def allowed(guess: str, things: Sequence[Any]) -> int:
        try:
            test = eval(f"lambda {', '.join(names)}: {guess}", {})
            return sum(bool(test(*thing)) for thing in things)
        except Exception:
            return -1

    fitting = [guess for guess in _guesses(names, failing) if not allowed(guess, failing)]
    best = max(fitting, key=lambda guess: allowed(guess, passing), default="")
    return best if best and allowed(best, passing) > len(passing) / 3 else ""
