"""Learning now which steps a failure can be shown without, since grading has no reference."""

from collections.abc import Sequence
from functools import partial

from grader.bank.guard import Guard
from grader.bank.oracle import Oracle
from grader.model.bank import Item
from grader.model.cases import Case

_LONGEST = 30


def cuttable(oracle: Oracle, cases: tuple[Case, ...], *, is_guarded: bool, is_deep: bool) -> Item:
    """A deep item has so many small cases that it needs no cuts."""
    run = partial(oracle.transcripts, fresh=False)
    guard = Guard(oracle.spec.interface, run)

    def passing(shorter: Sequence[Case]) -> list[bool]:
        """Whether each is allowed, and still has the reference's answers."""
        sifted = guard.sift(shorter) if is_guarded else shorter
        allowed = [case for case in sifted if isinstance(case, Case)]
        transcripts = list(run([case.steps for case in allowed]))
        misses = map(oracle.judge.first_miss, allowed, transcripts)
        return [isinstance(case, Case) and next(misses) is None for case in sifted]

    def sound(offered: list[list[int]]) -> list[list[int]]:
        pairs = zip(cases, offered, strict=True)
        verdicts = iter(passing([case.cut(bits) for case, cuts in pairs for bits in cuts]))
        return [[bits for bits in cuts if next(verdicts)] for cuts in offered]

    def leading(case: Case) -> list[tuple[int, str]]:
        steps = enumerate(case.steps[:-1] if len(case.steps) <= _LONGEST else ())
        return [(n, getattr(step.expression, "name", "")) for n, step in steps if not step.binds]

    names = dict.fromkeys(name for c in cases for n, name in leading(c) if c.expectations[n])
    readers = tuple(
        name
        for name in names
        if name and all(passing([less for c in cases if (less := c.without(name)) != c]))
    )
    if is_deep:
        return Item("explore", cases, readers)
    singles = sound([[1 << n for n, name in leading(c) if name not in readers] for c in cases])
    # All that are needless by themselves, or all but the one that the program gets wrong.
    wholes = ([sum(cuts), *(sum(cuts) - bit for bit in cuts)] for cuts in singles)
    several = sound([[bits for bits in cuts if bits.bit_count() > 1] for cuts in wholes])
    cuts = tuple((*many, *one) for many, one in zip(several, singles, strict=True))
    return Item("explore", cases, readers, cuts if any(cuts) else ())
