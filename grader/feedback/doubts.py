"""Wrong answers that may be right ones, for staff to look at."""

from collections.abc import Iterable, Iterator

import msgspec

from grader.checks.results import FailedCase
from grader.judge.equality import Equality, order, paired_parts
from grader.judge.records import dict_written_as
from grader.judge.verdict import bare_names
from grader.model.cases import Compares, Equals, Raises
from grader.model.observations import Raised, Returned
from grader.model.values import Dict, Record, Set, Value, children, name_key

_PATHS = ("PosixPath", "WindowsPath")


def unknown_classes(failed_cases: Iterable[FailedCase]) -> set[str]:
    """Classes whose objects failed, though we can only guess what fields they should have.

    With no reference or interface, `Money(2, 4)` is taken to have its arguments as its fields. A
    default argument or a further attribute makes that untrue of a right program.
    """
    return {
        expected.name
        for expected, actual, equality in _missed_records(failed_cases)
        if isinstance(actual, Record) and _is_laid_out_otherwise(expected, actual, equality)
    }


def library_classes(failed_cases: Iterable[FailedCase]) -> set[str]:
    """Names in an answer that we took for the student's classes, where Python's own were given."""
    names = set()
    for expected, actual, _ in _missed_records(failed_cases):
        if expected.name in ("Counter", "OrderedDict") and isinstance(actual, Dict):
            if dict_written_as(expected) is None:
                names.add(expected.name)
        elif expected.name == "Path" and isinstance(actual, Record) and actual.name in _PATHS:
            names.add(expected.name)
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


def _missed_records(failed_cases: Iterable[FailedCase]) -> Iterator[tuple[Record, Value, Equality]]:
    """Each record within an answer that was not met, with what stood in its place."""
    for failed in failed_cases:
        rule, event = failed.case.expectations[failed.step], failed.observation.event
        if isinstance(rule, Equals) and isinstance(event, Returned) and _has_record(rule.value):
            equality = Equality(rule)
            for expected, actual in _differing_parts(rule.value, event.value, equality):
                if isinstance(expected, Record):
                    yield expected, actual, equality


def _differing_parts(
    expected: Value, actual: Value, equality: Equality
) -> Iterator[tuple[Value, Value]]:
    if equality.same(expected, actual):
        return
    yield expected, actual
    wanted, found = paired_parts(expected, actual) or ((), ())
    if isinstance(expected, Dict | Set):
        wanted, found = sorted(wanted, key=order), sorted(found, key=order)
    if len(wanted) == len(found):
        for one, other in zip(wanted, found, strict=True):
            yield from _differing_parts(one, other, equality)


def _is_laid_out_otherwise(expected: Record, actual: Record, equality: Equality) -> bool:
    is_guessed = not expected.fields or not all(expected.fields)
    is_same_class = name_key(expected.name) == name_key(actual.name)
    return is_guessed and is_same_class and _has_other_fields(expected, actual, equality)


def _has_other_fields(expected: Record, actual: Record, equality: Equality) -> bool:
    """More of them, fewer, or the same ones in another order."""
    wanted, found = paired_parts(expected, actual) or ((), ())
    return len(wanted) != len(found) or equality.same(expected, actual, unordered=True)
