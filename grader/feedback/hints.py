"""One hint for a failure. Those here mean the same in every language, and each language has more.

Beginners obey wrong advice too, so a hint is given only on evidence.
"""

from itertools import islice

from msgspec.structs import replace

from grader.checks.cases import ObjectiveCases
from grader.checks.results import FailedCase
from grader.feedback.arguments import step_that_changed
from grader.judge.equality import Equality
from grader.languages.base import Notation
from grader.languages.hints import FailureContext, Hint
from grader.model.cases import Call, Case, Equals, Step, Variable
from grader.model.conformance import scopes, signature_of
from grader.model.observations import Raised, Returned
from grader.model.results import Failure
from grader.model.spec import Fault, Limits
from grader.model.values import List, Tuple, as_number
from grader.run.meter import Budget
from grader.run.program import Program
from grader.run.runner import Runner

_SWAPPED_CASES = 12
_SWAPPED_SECONDS = 0.05
_MOST_REORDERED_ITEMS = 1000


def hint_for(
    failed: FailedCase, cases: ObjectiveCases, program: Program, runner: Runner
) -> Hint | None:
    """The first hint that the evidence supports, from the surest to the vaguest."""
    failure = _context(failed, cases, program)
    language = program.language
    notation = language.notation(program.interface, program.file, program.files[program.file])
    own_hints = language.hints()
    return (
        _printed_or_returned(failure, notation)
        or _changed_argument(failure, failed, notation)
        or _near_answer(failure)
        or (own_hints.hint(failure) if own_hints else None)
        or _symptom(failure)
        or _swapped_arguments(failed, cases, program, runner)
    )


def hint_of(fault: Fault) -> Hint:
    """The instructor's own hint, for a program that behaves like one of their named faults."""
    return Hint(f"fault:{fault.name}", fault.hint)


def with_hint(failure: Failure, hint: Hint) -> Failure:
    return replace(failure, hint=hint.text, hint_id=hint.id)


def _context(failed: FailedCase, cases: ObjectiveCases, program: Program) -> FailureContext:
    *_, (step, variables) = scopes(failed.case.up_to(failed.step).steps, cases.interface)
    expectation = failed.case.expectations[failed.step]
    if isinstance(expectation, Equals):
        # Under a `check`, the expected answer is only one of many, and so is no evidence.
        lowered = replace(expectation, value=cases.judge.expected(expectation))
        expectation = None if cases.judge.check else lowered
    return FailureContext(
        step=step,
        expectation=expectation,
        event=failed.observation.event,
        printed=failed.observation.printed,
        after_others=bool(failed.earlier),
        signature=signature_of(step.expression, variables, cases.interface),
        file=program.file,
        source=program.files[program.file].decode(errors="replace"),
    )


def _symptom(failure: FailureContext) -> Hint | None:
    """What can be said where the code did not show the cause."""
    if failure.gave_inexact_for_integer:
        return Hint(
            "not_an_integer", "The answer must be an integer, and yours is not of that type."
        )
    if failure.after_others:
        return Hint(
            "state_kept",
            "Something is kept from one call to the next. Look for it outside the function.",
        )
    return None


def _printed_or_returned(failure: FailureContext, notation: Notation) -> Hint | None:
    rule, give = failure.expectation, notation.returns[0]
    if isinstance(rule, Equals) and failure.gave_nothing and failure.printed.strip():
        last = failure.printed.strip().rsplit("\n", 1)[-1]
        if last in (rule.value, notation.value(rule.value)):
            return Hint(
                "printed_not_returned",
                f"It printed the right answer. Printing a value does not {give} it.",
            )
    return None


def _changed_argument(
    failure: FailureContext, failed: FailedCase, notation: Notation
) -> Hint | None:
    variable = failure.step.expression
    is_changed = failure.is_wrong_value and step_that_changed(failed.case, failed.step)
    if is_changed and isinstance(variable, Variable):
        return Hint(
            "changed_argument",
            f"The call changed its argument, {variable.name}. Leave that as it was, and "
            f"{notation.returns[0]} a new value.",
        )
    return None


def _near_answer(failure: FailureContext) -> Hint | None:
    rule, event = failure.expectation, failure.event
    if not (isinstance(rule, Equals) and isinstance(event, Returned)):
        return None
    expected, actual, same = rule.value, event.value, Equality(rule).same
    if isinstance(actual, str) and not isinstance(expected, str) and actual == str(expected):
        return Hint(
            "answer_as_string", "That is the right answer as a string. The quotes make it text."
        )
    if isinstance(expected, bool) and as_number(actual) == int(expected):
        return Hint("number_for_boolean", "The answer must be a boolean, and yours is a number.")
    if isinstance(actual, bool) and as_number(expected) == int(actual):
        return Hint("boolean_for_number", "The answer must be a number, and yours is a boolean.")
    if isinstance(expected, List | Tuple) and isinstance(actual, List | Tuple):
        wanted, found = List(expected.items), List(actual.items)
        if type(actual) is not type(expected) and same(wanted, found):
            given, needed = ("list", "tuple") if isinstance(actual, List) else ("tuple", "list")
            return Hint(
                "wrong_collection",
                f"The items are right, but they are in a {given}, and I need a {needed}.",
            )
        if len(wanted.items) < _MOST_REORDERED_ITEMS and same(wanted, found, unordered=True):
            return Hint("wrong_order", "The items are right, but their order is not.")
    return None


def _swapped_arguments(
    failed: FailedCase, cases: ObjectiveCases, program: Program, runner: Runner
) -> Hint | None:
    """The first few visible calls of two arguments all pass with those exchanged."""
    is_first_case = (failed.item, failed.number) == (0, 0)
    if not (is_first_case and isinstance(failed.observation.event, Raised | Returned)):
        return None
    visible = (case for item in cases.items(hidden=False).values() for case in item.cases)
    swapped = list(filter(None, map(_swapped, islice(visible, _SWAPPED_CASES))))
    if len({case.expectations for case in swapped}) < 2:
        return None
    limits = cases.objective.limits
    budget = Budget.under(Limits(_SWAPPED_SECONDS, limits.memory_mb))
    transcripts = runner.run_cases(program, [case.steps for case in swapped], limits, budget)
    misses = map(cases.judge.first_miss, swapped, transcripts)
    if len(transcripts) == len(swapped) and all(miss is None for miss in misses):
        return Hint(
            "arguments_swapped",
            "It gives the right answers if I pass the two arguments the other way round.",
        )
    return None


def _swapped(case: Case) -> Case | None:
    match case.steps:
        case [Step(Call(_, (one, other), ()) as call) as step]:
            swapped = replace(step, expression=replace(call, arguments=(other, one)))
            return Case((swapped,), case.expectations)
    return None
