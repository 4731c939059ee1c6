"""Names, values and steps in Racket's own shapes, for the worker and for reports alike.

A translated step holds only constants, variables, calls and code. A call's `written` lists the
spellings that the program may have used, and its `name` is empty if it is one of Racket's own.
"""

import re
from collections.abc import Mapping
from functools import lru_cache

from msgspec.structs import replace

from grader.languages.base import Inexpressible
from grader.model import cases
from grader.model.cases import Call, Constant, Expression, Steps
from grader.model.conformance import Misfit, bind, scopes, type_of
from grader.model.interface import Interface, Type, split_name
from grader.model.values import (
    AnyOrder,
    Dict,
    List,
    Node,
    Record,
    Set,
    Special,
    Tuple,
    Value,
    name_key,
)

# No teaching language lets a file define these.
BUILT_IN = """
abs acos add1 angle append asin assoc atan boolean? car cdr ceiling char? complex? conjugate cons
cons? cos cosh denominator e eighth empty? eq? equal? error even? exact? exit exp explode expt
false? fifth first floor format fourth gcd identity image? implode inexact? integer-sqrt integer?
lcm length list list-ref list? log magnitude make-list make-string max member member? min modulo
negative? not null null? number? numerator odd? pi positive? quotient random range rational? real?
remainder remove remove-all replicate rest reverse round second seventh sgn sin sinh sixth sqr sqrt
string string-append string-length string? sub1 substring symbol? tan third zero?
"""


def spellings(name: str) -> list[str]:
    """`is_removed` is `removed?`. The others are what check-expect notation also reads as it."""
    owner, name = split_name(name)
    if owner:
        # Its structure's name comes first, as a selector's does.
        return [f"{structure(owner)}-{each}" for each in spellings(name.rstrip("_"))]
    plain = name.replace("_", "-")
    found = [f"{plain[3:]}?", f"{plain}?"] if name.startswith("is_") else [plain, f"{plain}!"]
    return list(dict.fromkeys([*found, found[0].replace("-to-", "->")]))


def function_spellings(name: str) -> list[str]:
    """`is_empty` is first of all `is-empty?`, since a teaching language has `empty?` already."""
    found = spellings(name)
    return found[::-1] if name.startswith("is_") and found[0] in BUILT_IN.split() else found


@lru_cache(maxsize=1000)
def structure(name: str) -> str:
    """`GameState` is `game-state`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", name).lower()


def lower(value: Value) -> Value:
    match value:
        case None:
            return False
        case Tuple(items):
            return List(items)
        case Set(items):
            return AnyOrder(items)
        case Dict(pairs):
            return AnyOrder(tuple(map(List, pairs)))
    return value


def _argument(value: Value) -> Value:
    """A bank asks this of every input that it tries, so the commonest kinds come first."""
    if not isinstance(value, Node):
        return False if value is None else value
    if isinstance(value, Record):
        return Record(f"make-{structure(value.name)}", tuple(map(_argument, value.items)))
    if isinstance(value, List | Tuple | Set):
        return List(tuple(map(_argument, value.items)))
    if isinstance(value, Dict):
        return List(tuple(List(tuple(map(_argument, pair))) for pair in value.pairs))
    if isinstance(value, Special):
        return replace(value, items=tuple(map(_argument, value.items)))
    return value


def translate(steps: Steps, interface: Interface) -> Steps:
    return tuple(
        replace(step, expression=_translate(step.expression, variables, interface))
        for step, variables in scopes(steps, interface)
    )


def _translate(
    whole: Expression, variables: Mapping[str, Type], interface: Interface
) -> Expression:
    def part(expression: Expression) -> Expression:
        return _translate(expression, variables, interface)

    def own(name: str, *arguments: Expression) -> Call:
        return Call("", arguments, written=name)

    def kind(expression: Expression) -> str:
        options = interface.options(type_of(expression, variables, interface))
        return next((option.name for option in options if option.name != "None"), "Any")

    match whole:
        case Constant(value):
            return Constant(_argument(value))
        case cases.Variable() | cases.RunProgram() | cases.FileText():
            return whole
        case cases.Code(inputs=inputs):
            return replace(whole, inputs=tuple((n, part(each)) for n, each in inputs), calls=())
        case Call(name) if interface.classes.keys().isdisjoint((name, split_name(name)[0])):
            is_capitalised = split_name(name)[1][:1].isupper() and not whole.written
            is_record = name in interface.records or is_capitalised
            names = [f"make-{structure(name)}"] if is_record else function_spellings(name)
            arguments = tuple(map(part, _positions(whole, interface)))
            return Call(name, arguments, written=whole.written or " ".join(names))
        case cases.Attribute(target, field, record):
            record = record or kind(target)
            if record not in interface.records and name_key(record) != "posn":
                raise Inexpressible(f"Racket needs the interface to say what has a `.{field}`")
            names = [f"{structure(record)}-{each}" for each in spellings(field)]
            return Call(field, (part(target),), written=" ".join(names))
        case cases.Collection("dict", items):
            pairs = zip(map(part, items[::2]), map(part, items[1::2]), strict=True)
            return own("list", *(own("list", *pair) for pair in pairs))
        case cases.Collection(_, items):
            return own("list", *map(part, items))
        case cases.Index(target, key) if kind(target) == "dict" or _is_key(key):
            return own("second", own("assoc", part(key), part(target)))
        case cases.Index(target, Constant(int(index))) if index < 0 and kind(target) != "str":
            return own("list-ref", own("reverse", part(target)), Constant(-index - 1))
        case cases.Index(target, index) if not _is_negative(index):
            return own(
                "string-ith" if kind(target) == "str" else "list-ref", *map(part, (target, index))
            )
        case cases.Builtin("len", target):
            return own("string-length" if kind(target) == "str" else "length", part(target))
        case cases.Builtin("list", target) if kind(target) not in ("str", "dict"):
            return part(target)
        case cases.Builtin(name):
            raise Inexpressible(f"Racket has nothing that stands for `{name}(...)` here")
        case cases.Index():
            raise Inexpressible("Racket does not count from the end of a string")
    raise Inexpressible("Racket's teaching languages have no classes, methods or assignment")


def _is_key(index: Expression) -> bool:
    return isinstance(index, Constant) and not isinstance(index.value, int)


def _is_negative(index: Expression) -> bool:
    return isinstance(index, Constant) and isinstance(index.value, int) and index.value < 0


def _positions(call: Call, interface: Interface) -> tuple[Expression, ...]:
    if signature := interface.signature(call.name):
        try:
            return tuple(bind(call, signature).values())
        except Misfit as misfit:
            raise Inexpressible(str(misfit)) from None
    if call.keywords:
        raise Inexpressible(
            f"Racket needs the interface to say where `{call.keywords[0][0]}=` goes"
        )
    return call.arguments
