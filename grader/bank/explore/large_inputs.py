"""Cases for `times_reference`: a few draws from the objective's `inputs`, however large.

They are for slow algorithms, which no small input shows. So nothing is searched for or shrunk.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.bank.explore.case_templates import CaseTemplate
from grader.bank.explore.generators.base import InvalidInput
from grader.bank.explore.spec_errors import refuse_inexpressible
from grader.bank.guard import Breach, Guard
from grader.bank.oracle import Oracle, question, settle
from grader.model.cases import Case
from grader.spec.folding import Unfoldable

_DRAWS = 12
_KEPT = 6
_MOST_CHARACTERS = 1_500_000
"""Of all the inputs drawn, as text. Each student is sent those that are kept."""


def large_cases(oracle: Oracle, template: CaseTemplate, draw: Callable[[], Any]) -> list[Case]:
    """From the smallest drawn to the largest, evenly, so that the first failure is a small one."""
    by_text: dict[str, Case] = {}
    for _ in range(_DRAWS):
        with suppress(InvalidInput, Unfoldable):
            native = draw()
            by_text[repr(native)] = template.case(native)
        if sum(map(len, by_text)) > _MOST_CHARACTERS:
            break
    drawn = [by_text[text] for text in sorted(by_text, key=len)]
    places = {(len(drawn) - 1) * n // (_KEPT - 1) for n in range(_KEPT)} if drawn else set()
    kept = [drawn[place] for place in sorted(places)]
    cases = []
    for case in Guard(template.interface, oracle.transcripts).sift(kept):
        if isinstance(case, Breach):
            continue
        [transcript] = oracle.transcripts([question(case)])
        answered = oracle.answered(case, transcript, template.place)
        cases.append(settle(answered, oracle.objective, template.interface))
    refuse_inexpressible(oracle, template.place, cases)
    return cases
