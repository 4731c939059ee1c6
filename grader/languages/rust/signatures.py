"""The interface that a program's own signatures declare."""

from msgspec.structs import replace

from grader.languages.rust.declarations import Declarations, DeclaredFunction, DeclaredType, Variant
from grader.languages.rust.fitting import INTEGER_TYPES, POINTERS
from grader.languages.rust.syntax import WrittenType, inside, parse, text
from grader.model.interface import (
    ANY,
    FIXED_WIDTH,
    NOTHING,
    Class,
    Interface,
    Parameter,
    Signature,
    Type,
    associated_name,
)

_SCALARS = {
    "f32": "float", "f64": "float", "bool": "bool", "char": "char", "str": "str", "String": "str",
}  # fmt: skip
_COLLECTIONS = {
    **dict.fromkeys(("Vec", "[]", "VecDeque", "LinkedList", "impl"), ("list", 1)),
    **dict.fromkeys(("HashSet", "BTreeSet"), ("set", 1)),
    **dict.fromkeys(("HashMap", "BTreeMap"), ("dict", 2)),
}


def read(source: bytes) -> Interface:
    declared = Declarations.of_source(source)
    found = Interface({}, {}, {}, {})
    for name, function in declared.functions.items():
        if "." not in name:
            found.functions[name] = _signature(name, function, "")
    for name, own in declared.types.items():
        members = {
            key.partition(".")[2]: function
            for key, function in declared.functions.items()
            if key.startswith(f"{name}.")
        }
        _add_type(name, own, {key: each for key, each in members.items() if not each.trait}, found)
        if found.signature(name):
            _add_associated_functions(name, members, found)
    return found


def _add_associated_functions(
    owner: str, members: dict[str, DeclaredFunction], found: Interface
) -> None:
    for name, function in members.items():
        is_constructor = name == "new" and owner in found.classes
        if not function.has_self and not is_constructor:
            entry = associated_name(owner, name)
            found.functions[entry] = _signature(entry, function, owner)


def _is_class(name: str, functions: dict[str, DeclaredFunction]) -> bool:
    """Whether it has methods, and a function that makes one."""
    others = (each for each in functions.values() if not each.has_self)
    has_maker = "new" in functions or any(
        _signature(name, each, name).returns == Type(name) for each in others
    )
    return has_maker and any(each.has_self for each in functions.values())


def _add_type(
    name: str, own: DeclaredType, methods: dict[str, DeclaredFunction], found: Interface
) -> None:
    if own.meaning:
        found.aliases[name] = _type(own.meaning, "")
    elif _is_class(name, methods):
        found.classes[name] = _class(name, methods)
    elif [variant.name for variant in own.variants] == [""]:
        found.records[name] = _record(name, own.variants[0])
    elif own.variants and not any(variant.fields for variant in own.variants):
        found.aliases[name] = Type("Literal", values=tuple(each.name for each in own.variants))
    elif own.variants:
        options = tuple(_alternative(variant, found) for variant in own.variants)
        found.aliases[name] = Type("union", options)


def _alternative(variant: Variant, found: Interface) -> Type:
    if not variant.fields:
        return Type("Literal", values=(variant.name,))
    if list(variant.fields) == ["0"] and variant.fields["0"].name == variant.name:
        return Type(variant.name)
    found.records[variant.name] = _record(variant.name, variant)
    return Type(variant.name)


def _record(name: str, body: Variant) -> Signature:
    fields = tuple(
        Parameter(f"field_{field}" if field.isdigit() else field, _type(written, name))
        for field, written in body.fields.items()
    )
    return Signature(name, fields, Type(name))


def _class(name: str, functions: dict[str, DeclaredFunction]) -> Class:
    """Where some methods are `pub`, the others are the reference's own affair."""
    methods = {key: function for key, function in functions.items() if function.has_self}
    public = {key: each for key, each in methods.items() if each.heading.startswith("pub")}
    signatures = {key: _signature(key, each, name) for key, each in (public or methods).items()}
    if "new" not in functions:
        return Class(Signature(name, (), Type(name)), signatures, has_constructor=False)
    constructor = replace(_signature(name, functions["new"], name), returns=Type(name))
    return Class(constructor, signatures)


def _signature(name: str, function: DeclaredFunction, owner: str) -> Signature:
    pairs = list(zip(_parameter_names(function), function.parameters, strict=False))
    parameters = tuple(
        Parameter(parameter, _type(written, owner))
        for parameter, written in pairs[1 if function.has_self else 0 :]
    )
    returns = function.returns
    if returns.name == "Result" and returns.arguments:
        return Signature(name, parameters, _type(returns.arguments[0], owner), (), ("Exception",))
    return Signature(name, parameters, _type(returns, owner))


def _parameter_names(function: DeclaredFunction) -> list[str]:
    item = parse(f"{function.heading} {{}}".encode()).named_children[0]
    patterns = [text(each.child_by_field_name("pattern")) for each in inside(item, "parameters")]
    patterns += [""] * (len(function.parameters) - len(patterns))
    return [
        pattern if pattern.isidentifier() and pattern != "_" else f"input_{position}"
        for position, pattern in enumerate(patterns, 1)
    ]


def _type(written: WrittenType, owner: str) -> Type:
    name, parts = written.name, tuple(_type(each, owner) for each in written.arguments)
    if name in POINTERS and parts:
        return parts[0]
    if name in INTEGER_TYPES:
        unbounded = "Nat" if name.startswith("u") else "int"
        return Type(name if name in FIXED_WIDTH else unbounded)
    if name in _COLLECTIONS:
        kind, count = _COLLECTIONS[name]
        return Type(kind, parts) if len(parts) == count else ANY
    match name, parts:
        case "()", _:
            return Type("tuple", parts) if parts else NOTHING
        case "Option", [inner]:
            return Type("union", (inner, NOTHING))
        case "Self", _:
            return Type(owner)
    return Type(_SCALARS.get(name, name))
