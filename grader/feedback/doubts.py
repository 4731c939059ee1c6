"""Wrong answers that may be right ones, for staff to look at."""

from collections.abc import Collection, Iterable, Iterator

import msgspec

from grader.checks.results import FailedCase
from grader.judge.equality import Equality, order, paired_parts
from grader.judge.records import dict_written_as, number_written_as
from grader.judge.verdict import is_only_a_namesake
from grader.model.cases import Compares, Equals, Raises
from grader.model.observations import Raised, Returned
from grader.model.spec import Files
from grader.model.values import Dict, Record, Set, Tuple, Value, as_number, children, name_key

_PATHS = ("PosixPath", "WindowsPath")
_NUMBER_PARAMETERS = {"Fraction": ("numerator", "denominator"), "Decimal": ("value",)}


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


def classes_made_otherwise(
    failed_cases: Iterable[FailedCase], files: Files, declared: Collection[str]
) -> set[str]:
    """Classes whose objects, by the program's source, need not show the answer's arguments."""
    missed = [each for each in _missed_records(failed_cases) if each[0].name not in declared]
    if not missed:
        return set()
    from grader.feedback.constructors import ProgramClasses

    classes, names = ProgramClasses(files), set()
    for expected, actual, equality in missed:
        may_change = classes.may_change_arguments(expected.name)
        if isinstance(actual, Record | Tuple) and actual.name == expected.name:
            may_be_right = may_change
        elif actual is not None and classes.extends_built_in(expected.name):
            may_be_right = may_change or not _has_other_contents(expected, actual, equality)
        else:
            may_be_right = False
        if may_be_right:
            names.add(expected.name)
    return names


def _has_other_contents(expected: Record, actual: Value, equality: Equality) -> bool:
    """`[1]` is surely not `Stack([1, 2])`. Of `Stack("ab")` or `Stack(1, 2)` we cannot tell."""
    match expected:
        case Record(_, (given,), ()) if type(given) is type(actual):
            return not equality.same(given, actual, unordered=equality.rule.unordered)
    return False


def library_classes(failed_cases: Iterable[FailedCase]) -> set[str]:
    """Names in an answer that we took for the student's classes, where Python's own were given."""
    names = set()
    for expected, actual, _ in _missed_records(failed_cases):
        if expected.name in ("Counter", "OrderedDict") and isinstance(actual, Dict):
            if dict_written_as(expected) is None:
                names.add(expected.name)
        elif _is_path(expected, actual) or _is_number_by_keywords(expected, actual):
            names.add(expected.name)
    return names


def _is_path(expected: Record, actual: Value) -> bool:
    return expected.name == "Path" and isinstance(actual, Record) and actual.name in _PATHS


def _is_number_by_keywords(expected: Record, actual: Value) -> bool:
    """`Fraction(numerator=1, denominator=2)` is also just how a student's own class would look."""
    parameters = _NUMBER_PARAMETERS.get(expected.name, ())[: len(expected.items)]
    given = zip(parameters, expected.fields, expected.items, strict=False)
    named = {keyword or parameter: item for parameter, keyword, item in given}
    if not named or named.keys() != set(parameters):
        return False
    number = number_written_as(Record(expected.name, tuple(named[each] for each in parameters)))
    return number is not None and number == as_number(actual)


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
        match rule, event:
            case Raises(kind) as wanted, Raised() as raised if is_only_a_namesake(wanted, raised):
                names.add(kind)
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
