"""Answers such as `Money(2, 4)`, whose class no interface declares.

The example gives only a constructor's arguments. The reference's own class says which fields they
make, and fills in the defaults.
"""

from msgspec.structs import replace

from grader.bank.oracle import Oracle
from grader.judge.records import is_comparable
from grader.model.cases import Call, Case, Collection, Constant, Equals, Expression, Step
from grader.model.observations import Returned
from grader.model.spec import SPEC_LANGUAGE
from grader.model.values import (
    Char,
    Dict,
    List,
    Ratio,
    Record,
    Set,
    Special,
    Symbol,
    Tuple,
    Value,
    as_number,
    children,
    is_its_value,
    parts_of,
)


def with_reference_objects(case: Case, oracle: Oracle) -> Case:
    """`case` is settled. Its answers change only where they hold an undeclared record."""
    if oracle.program.language.name != SPEC_LANGUAGE:
        return case
    declared = oracle.spec.interface.records
    records = {
        id(record): record
        for rule in case.expectations
        if isinstance(rule, Equals)
        for record in _outermost_records(rule.value)
        if _can_be_built(record, set(declared))
    }
    if not records:
        return case
    questions = [(Step(_construction(record), observed=True),) for record in records.values()]
    own, *transcripts = oracle.transcripts([case.steps, *questions])
    built = {
        key: _as_built(record, transcript[0].event.value)
        for (key, record), transcript in zip(records.items(), transcripts, strict=True)
        if isinstance(transcript[0].event, Returned)
    }
    expectations = tuple(
        replace(rule, value=_replaced(rule.value, built)) if isinstance(rule, Equals) else rule
        for rule in case.expectations
    )
    changed = Case(case.steps, expectations)
    # An answer may also list the fields themselves, where the constructor takes something else.
    judge = oracle.judge
    if not judge.check and judge.first_miss(changed, own) is not None:
        return case if judge.first_miss(case, own) is None else changed
    return changed


def _outermost_records(value: Value) -> list[Record]:
    if isinstance(value, Record):
        return [value]
    return [record for child in children(value) for record in _outermost_records(child)]


def _can_be_built(record: Record, declared: set[str]) -> bool:
    """The reference would turn another language's symbols and ratios into strings and floats."""
    if record.name in declared:
        return False
    return not any(isinstance(part, Symbol | Char | Ratio) for part in parts_of(record))


def _construction(value: Value) -> Expression:
    if not children(value) and not isinstance(value, Record):
        return Constant(value)
    parts = tuple(map(_construction, children(value)))
    match value:
        case Record(name, _, fields):
            named = list(zip(fields or ("",) * len(parts), parts, strict=True))
            arguments = tuple(part for field, part in named if not field)
            return Call(name, arguments, tuple((field, part) for field, part in named if field))
        case List():
            return Collection("list", parts)
        case Tuple():
            return Collection("tuple", parts)
        case Set():
            return Collection("set", parts)
    return Collection("dict", parts)


def _as_built(written: Record, built: Value) -> Value:
    if as_number(built) is not None or not is_comparable(built):
        return written
    if isinstance(built, Special) and built.kind == "enum" and not is_its_value(built):
        return written  # `Color(1)` asks for a value, and not for a name.
    if isinstance(built, Tuple):
        # A named tuple travels with no names, and a plain tuple must not pass for it.
        is_complete = len(written.items) == len(built.items)
        return written if is_complete else Record(written.name, built.items)
    return built


def _replaced(value: Value, built: dict[int, Value]) -> Value:
    match value:
        case Record():
            return built.get(id(value), value)
        case List(items) | Tuple(items) | Set(items):
            return replace(value, items=tuple(_replaced(item, built) for item in items))
        case Dict(pairs):
            return Dict(tuple((_replaced(k, built), _replaced(v, built)) for k, v in pairs))
    return value
