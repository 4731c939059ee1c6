"""Fitting values and expressions to the types that an interface declares."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat

from grader.model.cases import (
    Attribute,
    Call,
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
    Record,
    Set,
    Symbol,
    Tuple,
    Value,
    as_number,
    name_key,
)


class Misfit(Exception):
    """A value is not of its declared type, or a call does not fit its parameters."""


def conform(value: Value, declared: Type, interface: Interface, *, answer: bool = False) -> Value:
    """The value as its declared type has it, whichever language or notation it came from.

    Racket has lists for tuples, sets and dicts and false for None, and Python has strings for
    symbols. In an `answer`, a whole number in a float's place becomes a float, so that the
    integers left are exactly those that were declared.
    """
    options = interface.options(declared)
    if value is False and not any(option.name in ("bool", "Any") for option in options):
        value = None if any(option.name == "None" for option in options) else value
    # A value's own kind comes first, so that `list[int] | tuple[int, ...]` changes neither.
    own = "str" if isinstance(value, Char) else type(value).__name__.lower()
    if answer and own == "int" and any(option.name == "float" for option in options):
        own = "float"
    for option in sorted(options, key=lambda option: option.name.rstrip(".") != own):
        try:
            return _conform(value, option, interface, answer)
        except Misfit:
            continue
    raise Misfit(f"it is not of the type `{declared}`")


def _conform(value: Value, option: Type, interface: Interface, answer: bool) -> Value:
    def each(items: Iterable[Value], types: Iterable[Type]) -> tuple[Value, ...]:
        pairs = zip(items, types, strict=False)
        return tuple(conform(item, kind, interface, answer=answer) for item, kind in pairs)

    name, arguments = option.name, option.arguments
    number = as_number(value)
    if name in INTEGERS and isinstance(number, int):
        low, high = FIXED_WIDTH.get(name, (0 if name == "Nat" else number, number))
        if low <= number <= high:
            return value
    match name, value:
        case ("Any", _) | ("None", None) | ("bool", bool()) | ("str", str() | Char()):
            return value
        case "float", _ if number is not None:
            whole = isinstance(value, int) and value.bit_length() < 1000
            return float(number) if answer and whole else value
        case "Symbol", Symbol(text) | str(text):
            return Symbol(text)
        case "Literal", _ if any(type(v) is type(value) and v == value for v in option.values):
            return value
        case "list", List(items):
            return List(each(items, repeat(arguments[0])))
        case "set", Set(items) | List(items):
            return Set(each(items, repeat(arguments[0])))
        case "tuple...", Tuple(items) | List(items):
            return Tuple(each(items, repeat(arguments[0])))
        case "tuple", Tuple(items) | List(items) if len(items) == len(arguments):
            return Tuple(each(items, arguments))
        case "dict", Dict(pairs):
            return Dict(tuple((k, v) for k, v in (each(pair, arguments) for pair in pairs)))
        case "dict", List(items):
            found = [
                item.items for item in items if isinstance(item, List) and len(item.items) == 2
            ]
            if len(found) == len(items):
                return Dict(tuple((k, v) for k, v in (each(pair, arguments) for pair in found)))
        case _, Record(found_name, items) if name in interface.records:
            fields = interface.records[name].parameters
            if name_key(found_name) == name_key(name) and len(items) == len(fields):
                items = each(items, (field.type for field in fields))
                return Record(name, items, tuple(field.name for field in fields))
    raise Misfit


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
            owner = type_of(target, variables, interface).name
            if owner in interface.records:
                fields = interface.records[owner].parameters
                return next((field.type for field in fields if field.name == name), ANY)
            if owner in interface.classes:
                return interface.classes[owner].attributes.get(name, ANY)
        case Index(target, index):
            holder = type_of(target, variables, interface)
            place = index.value if isinstance(index, Constant) and holder.name == "tuple" else None
            if type(place) is int and -len(holder.arguments) <= place < len(holder.arguments):
                return holder.arguments[place]
            if holder.name in ("list", "tuple...", "dict"):
                return holder.arguments[-1]
    signature = signature_of(expression, variables, interface)
    return signature.returns if signature else ANY


def scopes(steps: Iterable[Step], interface: Interface) -> Iterator[tuple[Step, dict[str, Type]]]:
    """Each step with the types of the variables that it can see."""
    variables: dict[str, Type] = {}
    for step in steps:
        yield step, variables
        if step.binds:
            variables = {**variables, step.binds: type_of(step.expression, variables, interface)}
