"""Fitting values and expressions to the types that an interface declares."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat

from grader.model.cases import (
    Attribute,
    Call,
    Code,
    Constant,
    Expression,
    Index,
    Method,
    Step,
    Variable,
)
from grader.model.interface import ANY, FIXED_WIDTH, INTEGERS, Interface, Signature, Type
from grader.model.values import (
    Char,
    Dict,
    List,
    Opaque,
    Record,
    Set,
    Special,
    Symbol,
    Tuple,
    Value,
    as_number,
    base_value,
    items_named,
    name_key,
)

_COLLECTIONS = ("list", "set", "tuple", "tuple...", "dict")
_FLOAT_BITS = 1000


class Misfit(Exception):
    """A value is not of its declared type, or a call does not fit its parameters."""


def conform(value: Value, declared: Type, interface: Interface, *, answer: bool = False) -> Value:
    """The value as its declared type has it, whichever language or notation it came from.

    Racket has lists for tuples, sets and dicts and false for None, and Python has strings for
    symbols. In an `answer`, a whole number in a float's place becomes a float, so that the
    integers left are exactly those that were declared.
    """
    options = interface.options(declared)
    names = {option.name for option in options}
    if value is False and "None" in names and names.isdisjoint(("bool", "Any")):
        value = None
    if isinstance(value, Record) and names.isdisjoint(("Any", *interface.records)):
        value = base_value(value)
    if isinstance(value, Special) and names.isdisjoint(("Any", *interface.classes)):
        value = base_value(value)
    # A value's own kind comes first, so that `list[int] | tuple[int, ...]` changes neither.
    own_kind = "str" if isinstance(value, Char) else type(value).__name__.lower()
    if answer and own_kind == "int" and "float" in names:
        own_kind = "float"
    for option in sorted(options, key=lambda option: option.name.rstrip(".") != own_kind):
        try:
            if option.name in interface.records:
                return _as_record(value, option.name, interface, answer)
            if answer and option.name in interface.classes and _is_object(value, interface):
                return value
            if isinstance(value, List | Tuple | Set | Dict) and option.name in _COLLECTIONS:
                return _as_collection(value, option, interface, answer)
            return _as_scalar(value, option, answer)
        except Misfit:
            continue
    raise Misfit(f"it is not of the type `{declared}`")


def _is_object(value: Value, interface: Interface) -> bool:
    if isinstance(value, Special):
        return value.kind in ("enum", "linked")
    return isinstance(value, Record) and value.name not in interface.records


def _as_scalar(value: Value, option: Type, answer: bool) -> Value:
    name, number = option.name, as_number(value)
    if name in INTEGERS and isinstance(number, int) and _is_in_range(number, name):
        return value
    match name, value:
        case ("Any", _) | ("None", None) | ("bool", bool()) | ("str", str() | Char()):
            return value
        case "float", _ if number is not None:
            fits_a_float = isinstance(value, int | Special) and abs(number) < 2**_FLOAT_BITS
            return float(number) if answer and fits_a_float else value
        case "char", str(text) | Char(text) if len(text) == 1:
            return value
        case "Callable", Opaque():
            return value
        case "Symbol", Symbol(text) | str(text):
            return Symbol(text)
        case "Literal", _ if any(type(v) is type(value) and v == value for v in option.values):
            return value
    raise Misfit


def _is_in_range(number: int, type_name: str) -> bool:
    if type_name in FIXED_WIDTH:
        low, high = FIXED_WIDTH[type_name]
        return low <= number <= high
    return number >= 0 or type_name != "Nat"


def _as_collection(value: Value, option: Type, interface: Interface, answer: bool) -> Value:
    types = option.arguments
    match option.name, value:
        case "list", List(items):
            return List(_each(items, repeat(types[0]), interface, answer))
        case "set", Set(items) | List(items):
            return Set(_each(items, repeat(types[0]), interface, answer))
        case "tuple...", Tuple(items) | List(items):
            return Tuple(_each(items, repeat(types[0]), interface, answer))
        case "tuple", Tuple(items) | List(items) if len(items) == len(types):
            return Tuple(_each(items, types, interface, answer))
        case "dict", Dict() | List():
            pairs = (_each(pair, types, interface, answer) for pair in _pairs(value))
            return Dict(tuple((key, item) for key, item in pairs))
    raise Misfit


def _pairs(value: Dict | List) -> Sequence[Sequence[Value]]:
    if isinstance(value, Dict):
        return value.pairs
    pairs = [item.items for item in value.items if isinstance(item, List) and len(item.items) == 2]
    if len(pairs) < len(value.items):
        raise Misfit
    return pairs


def _as_record(value: Value, name: str, interface: Interface, answer: bool) -> Value:
    if not isinstance(value, Record) or name_key(value.name) != name_key(name):
        raise Misfit
    fields = interface.records[name].parameters
    names = tuple(field.name for field in fields)
    items = items_named(value, names) or value.items
    if len(items) != len(fields):
        raise Misfit
    return Record(name, _each(items, (field.type for field in fields), interface, answer), names)


def _each(
    items: Iterable[Value], types: Iterable[Type], interface: Interface, answer: bool
) -> tuple[Value, ...]:
    typed = zip(items, types, strict=False)
    return tuple(conform(item, declared, interface, answer=answer) for item, declared in typed)


def has_integers(declared: Type, interface: Interface) -> bool:
    """Whether a type declares an integer somewhere, and leaves no part undeclared."""
    names = set(mentioned(declared, interface))
    return "Any" not in names and not names.isdisjoint(INTEGERS)


def mentioned(
    declared: Type, interface: Interface, seen: frozenset[str] = frozenset()
) -> Iterator[str]:
    """The names of a type and of all its parts."""
    yield declared.name
    inner = list(declared.arguments)
    if declared.name not in seen:
        if declared.name in interface.aliases:
            inner.append(interface.aliases[declared.name])
        elif declared.name in interface.records:
            inner += [field.type for field in interface.records[declared.name].parameters]
    for part in inner:
        yield from mentioned(part, interface, seen | {declared.name})


def bind(call: Call | Method, signature: Signature) -> dict[str, Expression]:
    """Every parameter's argument, in order, with defaults filled in."""
    names = [parameter.name for parameter in signature.parameters]
    wanted = f"`{signature.name}({', '.join(names)})`"
    if len(call.arguments) > len(names):
        raise Misfit(f"{wanted} is given {len(call.arguments)} arguments")
    given = dict(zip(names, call.arguments, strict=False))
    for name, argument in call.keywords:
        if name in given or name not in names:
            raise Misfit(f"{wanted} cannot take `{name}=` here")
        given[name] = argument
    for parameter in signature.parameters:
        if parameter.name not in given and not parameter.optional:
            raise Misfit(f"{wanted} is given no `{parameter.name}`")
    return {p.name: given.get(p.name, Constant(p.default)) for p in signature.parameters}


def signature_of(
    expression: Expression, variables: Mapping[str, Type], interface: Interface
) -> Signature | None:
    if isinstance(expression, Call):
        return interface.signature(expression.name)
    if isinstance(expression, Method):
        owner = interface.classes.get(type_of(expression.target, variables, interface).name)
        return owner.methods.get(expression.name) if owner else None
    return None


def type_of(expression: Expression, variables: Mapping[str, Type], interface: Interface) -> Type:
    """The declared type of an expression, or ANY."""
    match expression:
        case Variable(name):
            return variables.get(name, ANY)
        case Constant(Record(name)) if name in interface.records:
            return Type(name)
        case Attribute(target, name):
            return _attribute_type(type_of(target, variables, interface).name, name, interface)
        case Index(target, index):
            return _item_type(type_of(target, variables, interface), index)
    signature = signature_of(expression, variables, interface)
    return signature.returns if signature else ANY


def _attribute_type(owner: str, name: str, interface: Interface) -> Type:
    if owner in interface.records:
        fields = interface.records[owner].parameters
        return next((field.type for field in fields if field.name == name), ANY)
    if owner in interface.classes:
        return interface.classes[owner].attributes.get(name, ANY)
    return ANY


def _item_type(holder: Type, index: Expression) -> Type:
    if holder.name in ("list", "tuple...", "dict"):
        return holder.arguments[-1]
    if holder.name == "tuple" and isinstance(index, Constant):
        count = len(holder.arguments)
        if type(index.value) is int and -count <= index.value < count:
            return holder.arguments[index.value]
    return ANY


def scopes(steps: Iterable[Step], interface: Interface) -> Iterator[tuple[Step, dict[str, Type]]]:
    """Each step with the types of the variables that it can see."""
    variables: dict[str, Type] = {}
    for step in steps:
        yield step, variables
        if isinstance(step.expression, Code):
            variables = variables | dict.fromkeys(step.expression.sets, ANY)
        if step.binds:
            variables = {**variables, step.binds: type_of(step.expression, variables, interface)}
