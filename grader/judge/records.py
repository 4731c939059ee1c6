"""Which fields of an expected record decide, and which field of an actual one answers to each."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from grader.model.kinds import as_special, kind_of
from grader.model.values import (
    Dict,
    List,
    Number,
    Opaque,
    Ratio,
    Record,
    Set,
    Special,
    Tuple,
    Value,
    as_number,
    children,
    is_linked,
    items_named,
    name_key,
)


def deciding_part(record: Record) -> Record:
    """Without its private fields, unless it has no others: it would then equal all of its kind."""
    public = [index for index, name in enumerate(record.fields) if not name.startswith("_")]
    if len(public) in (0, len(record.fields)) or len(record.fields) != len(record.items):
        return record
    items = tuple(record.items[index] for index in public)
    return Record(record.name, items, tuple(record.fields[index] for index in public))


def is_comparable(expected: Value) -> bool:
    """Whether all that decides in an answer can be seen, so that some value could equal it."""
    if isinstance(expected, Special):
        if is_linked(expected):
            from grader.judge.linked import is_seen_whole

            return is_seen_whole(expected)
        kind = kind_of(expected)
        return kind is not None and all(map(is_comparable, kind.deciding_items(expected)))
    if isinstance(expected, Record):
        expected = deciding_part(expected)
    return not isinstance(expected, Opaque) and all(map(is_comparable, children(expected)))


def paired_fields(
    expected: Record | Tuple, actual: Record | Tuple
) -> tuple[Sequence[Value], Sequence[Value]] | None:
    """The items to compare, by name where `actual` has every name, and otherwise by position."""
    if not expected.name or name_key(expected.name) != name_key(actual.name):
        return None
    if as_special(expected) and expected.name != actual.name:
        return None  # A program's own `Deque` is not the library's.
    if isinstance(expected, Tuple):
        if isinstance(actual, Record) and len(actual.items) > len(expected.items):
            actual = deciding_part(actual)
        return expected.items, actual.items
    wanted = deciding_part(expected)
    if isinstance(actual, Record):
        named = items_named(actual, wanted.fields)
        if named is not None:
            return wanted.items, named
        if len(deciding_part(actual).items) == len(wanted.items):
            return wanted.items, deciding_part(actual).items
    if len(actual.items) == len(expected.items):
        return expected.items, actual.items
    return wanted.items, actual.items


def written_as_fraction(value: Value) -> Value:
    """A ratio as an example would give it, which no float equals. Any other value is itself."""
    if isinstance(value, Ratio):
        return Record("Fraction", (value.numerator, value.denominator))
    return value


def number_written_as(record: Record) -> Number | None:
    """What `Fraction(1, 3)` or `Decimal("0.1")` in an answer is, to a program that gives a number.

    It stays a record in the bank, since students may be asked to write a class of that name.
    """
    try:
        match record:
            case Record("Fraction", (int(numerator), int(denominator)), ()):
                return Fraction(numerator, denominator)
            case Record("Fraction", (int() | float() | str() as number,), ()):
                return Fraction(number)
            case Record("Decimal", (int() | float() | str() as number,), ()):
                exact = as_number(Special("decimal", (str(Decimal(number)),)))
                return float(number) if exact is None else exact
    except (ValueError, ArithmeticError):
        pass
    return None


def meant_beside(expected: Value, actual: Value) -> Value:
    """The answer, or the dict that it stands for if the program gave one."""
    if isinstance(expected, Record) and isinstance(actual, Dict):
        written = dict_written_as(expected)
        return expected if written is None else written
    return expected


def member_beside(expected: Value, actual: Value) -> Value:
    """Beside `Level(2)`, a member of an `IntEnum` of that name is as one of any other enum."""
    match expected, actual:
        case Record(name), Special("enum", (owner, names, value, True)) if owner == name:
            return Special("enum", (owner, names, value))
    return actual


def dict_written_as(record: Record) -> Dict | None:
    """What `Counter("aab")` or `OrderedDict([("a", 1)])` is, to a program that gives a dict.

    With named fields it is not taken so, or `{"count": 3}` would pass for a student's own class.
    """
    match record:
        case Record("Counter" | "OrderedDict", (), ()):
            return Dict(())
        case Record("Counter" | "OrderedDict", (Dict() as given,), ()):
            return given
        case Record("Counter", (str(items) | List(items) | Tuple(items) | Set(items),), ()):
            return Dict(tuple(Counter(items).items()))
        case Record("OrderedDict", (List(pairs) | Tuple(pairs),), ()):
            parts = [children(pair) for pair in pairs if isinstance(pair, List | Tuple)]
            if len(parts) == len(pairs) and all(len(each) == 2 for each in parts):
                return Dict(tuple({pair[0]: pair[1] for pair in parts}.items()))
    return None
