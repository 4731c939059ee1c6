"""Wrong answers that may be right ones, for staff to look at."""

from collections.abc import Iterable

import msgspec

from grader.checks.results import FailedCase
from grader.judge.equality import Equality, paired_parts
from grader.judge.verdict import bare_names
from grader.model.cases import Compares, Equals, Raises
from grader.model.observations import Raised, Returned
from grader.model.values import Record, Value, children, name_key


def unknown_classes(failed_cases: Iterable[FailedCase]) -> set[str]:
    """Classes whose objects failed, though we can only guess what fields they should have.

    With no reference or interface, `Money(2, 4)` is taken to have its arguments as its fields. A
    default argument or a further attribute makes that untrue of a right program.
    """
    names = set()
    for failed in failed_cases:
        rule, event = failed.case.expectations[failed.step], failed.observation.event
        if isinstance(rule, Equals) and isinstance(event, Returned) and _has_record(rule.value):
            names |= _laid_out_otherwise(rule.value, event.value, Equality(rule))
    return names


def objects_for_plain_data(failed_cases: Iterable[FailedCase]) -> set[str]:
    """Classes whose objects stood under `<` or `in`, where their own methods were not asked."""
    names = set()
    for failed in failed_cases:
        rule, event = failed.case.expectations[failed.step], failed.observation.event
        if isinstance(rule, Compares) and isinstance(event, Returned):
            is_several = rule.operands.count(None) > 1
            operands = children(event.value) if is_several else [event.value]
            names |= {each.name for each in operands if isinstance(each, Record)}
    return names


def own_errors(failed_cases: Iterable[FailedCase]) -> set[str]:
    """Errors that were asked for as Python's own, where the program raised a namesake."""
    names = set()
    for failed in failed_cases:
        rule, event = failed.case.expectations[failed.step], failed.observation.event
        if isinstance(rule, Raises) and isinstance(event, Raised):
            is_namesake = rule.kind in bare_names(event) and rule.kind not in event.ancestors
            if is_namesake:
                names.add(rule.kind)
    return names


def _has_record(value: Value) -> bool:
    """Far quicker than to walk a large value. A string's own quotes would be escaped."""
    return b'["record",' in msgspec.json.encode(value)


def _laid_out_otherwise(expected: Value, actual: Value, equality: Equality) -> set[str]:
    if equality.same(expected, actual):
        return set()
    if isinstance(expected, Record) and isinstance(actual, Record):
        is_guessed = not expected.fields or not all(expected.fields)
        is_same_class = name_key(expected.name) == name_key(actual.name)
        if is_guessed and is_same_class and _has_other_fields(expected, actual, equality):
            return {expected.name}
    wanted, found = paired_parts(expected, actual) or ((), ())
    if len(wanted) != len(found):
        return set()
    pairs = zip(wanted, found, strict=True)
    return {name for one, other in pairs for name in _laid_out_otherwise(one, other, equality)}


def _has_other_fields(expected: Record, actual: Record, equality: Equality) -> bool:
    """More of them, fewer, or the same ones in another order."""
    wanted, found = paired_parts(expected, actual) or ((), ())
    return len(wanted) != len(found) or equality.same(expected, actual, unordered=True)
