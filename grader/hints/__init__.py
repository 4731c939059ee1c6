"""Hints on evidence that mean the same in every language. Each language's mentor has the rest."""

from collections.abc import Sequence

from grader.judge.equality import Equality
from grader.languages.base import Notation
from grader.languages.clues import Clues, Mentor
from grader.model.cases import Call, Constant, Equals, Method, Step, Variable, expressions
from grader.model.observations import Returned
from grader.model.values import List, Tuple, as_number


def hint_for(clues: Clues, before: Sequence[Step], mentor: Mentor, notation: Notation) -> str:
    """`before` holds the steps of the case that led up to the one that failed."""
    return (
        _printed_or_returned(clues, notation)
        or _changed_argument(clues, before, notation)
        or _near_answer(clues)
        or mentor.hint(clues)
        or _symptom(clues)
    )


def _symptom(clues: Clues) -> str:
    """What can be said where the code did not show the cause."""
    if clues.gave_inexact_for_integer:
        return "The answer must be an integer, and yours is not of that type."
    if clues.after_others:
        return "Something is kept from one call to the next. Look for it outside the function."
    return ""


def _printed_or_returned(clues: Clues, notation: Notation) -> str:
    rule, give = clues.expectation, notation.returns[0]
    if isinstance(rule, Equals) and clues.gave_nothing and clues.printed.strip():
        last = clues.printed.strip().rsplit("\n", 1)[-1]
        if last in (rule.value, notation.value(rule.value)):
            return f"It printed the right answer. Printing a value does not {give} it."
    return ""


def _changed_argument(clues: Clues, before: Sequence[Step], notation: Notation) -> str:
    variable, rule = clues.step.expression, clues.expectation
    if not (isinstance(variable, Variable) and isinstance(rule, Equals) and clues.is_wrong_value):
        return ""
    start = next((step.expression for step in before if step.binds == variable.name), None)
    takers = [
        e for e in expressions(before) if isinstance(e, Call | Method) and variable in e.arguments
    ]
    if (
        len(takers) == 1
        and isinstance(start, Constant)
        and Equality(rule).same(rule.value, start.value)
    ):
        return (
            f"The call changed its argument, {variable.name}. Leave that as it was, and "
            f"{notation.returns[0]} a new value."
        )
    return ""


def _near_answer(clues: Clues) -> str:
    rule, event = clues.expectation, clues.event
    if not (isinstance(rule, Equals) and isinstance(event, Returned)):
        return ""
    expected, actual, same = rule.value, event.value, Equality(rule).same
    if isinstance(actual, str) and not isinstance(expected, str) and actual == str(expected):
        return "That is the right answer as a string. The quotes make it text."
    if isinstance(expected, bool) and as_number(actual) == int(expected):
        return "The answer must be a boolean, and yours is a number."
    if isinstance(actual, bool) and as_number(expected) == int(actual):
        return "The answer must be a number, and yours is a boolean."
    if isinstance(expected, List | Tuple) and isinstance(actual, List | Tuple):
        wanted, found = List(expected.items), List(actual.items)
        if same(wanted, found):
            kinds = [type(value).__name__.lower() for value in (actual, expected)]
            return f"The items are right, but they are in a {kinds[0]}, and I need a {kinds[1]}."
        if len(wanted.items) < 1000 and same(wanted, found, unordered=True):
            return "The items are right, but their order is not."
    return ""
