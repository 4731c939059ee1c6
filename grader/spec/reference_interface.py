"""`interface: reference`: the types that the reference declares, for the names that a spec uses.

They are written out as a stub and read like any other interface. A kit gets the same stub.
"""

import keyword
import re
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from grader import languages
from grader.model.conformance import mentioned
from grader.model.errors import Place, spec_error
from grader.model.graphs import reachable
from grader.model.interface import (
    ANY,
    FUNCTION,
    SCALARS,
    Class,
    Interface,
    Parameter,
    Signature,
    Type,
    associated_name,
    split_name,
)
from grader.model.spec import SPEC_LANGUAGE, Files
from grader.model.values import name_key
from grader.spec.document import Items, Keys, Node, Text
from grader.spec.racket_names import interface_name

_BUILT_IN_TYPES = {
    *SCALARS,
    FUNCTION,
    "list",
    "set",
    "dict",
    "tuple",
    "tuple...",
    "union",
    "Literal",
}
_KEYS_WITH_NAMES = ("examples", "hidden", "explore", "functions", "uses", "recipe", "student_tests")


def stub_of_reference(
    reference_in: Callable[[str], Files], names: tuple[str, ...], users: list[Node], place: Place
) -> Text:
    """`names` are the spec's languages, and `users` are its constants and its objectives."""
    for name in sorted(names, key=lambda name: name != SPEC_LANGUAGE):
        found = list(map(languages.get(name).declared_interface, reference_in(name).values()))
        if found and None not in found:
            whole = _merged(each for each in found if each)
            used = _part_used(whole, {key for node in users for key in _keys_of_words(node)})
            if used != Interface():
                return Text(stub_of(used), place, ">")
    if not any(map(reference_in, names)):
        help = "say where it is with `reference:`, or write the interface out"
        raise spec_error(place, "there is no reference to read the interface from", help)
    help = "see that it runs, and give it annotations, signatures or contracts"
    raise spec_error(place, "the reference declares nothing that this spec uses", help)


def _merged(interfaces: Iterable[Interface]) -> Interface:
    whole = Interface({}, {}, {}, {})
    for each in interfaces:
        whole.functions.update({_spelt(name): f for name, f in each.functions.items()})
        whole.records.update(each.records)
        whole.classes.update(each.classes)
        whole.aliases.update(each.aliases)
    return whole


def _keys_of_words(node: Node) -> Iterator[str]:
    """As `name_key` has them. Prose is left out, since it may name the reference's own helpers."""
    if isinstance(node, Text):
        words = re.findall(r"\w+", node.text) + re.findall(r"[^\s()\[\]{},;'\"]+", node.text)
        yield from (name_key(interface_name(word.removeprefix("make-"))) for word in words)
        yield from (name_key(interface_name(word)) for word in words)
    elif isinstance(node, Items):
        for item in node.items:
            yield from _keys_of_words(item)
    elif isinstance(node, Keys):
        is_objective = any(key.text in ("title", "id") for key, _ in node.pairs)
        for key, value in node.pairs:
            if not is_objective:
                yield from _keys_of_words(key)
            if not is_objective or key.text in _KEYS_WITH_NAMES:
                yield from _keys_of_words(value)


def _part_used(whole: Interface, keys: set[str]) -> Interface:
    """The reference's own helpers are no part of the task."""
    names = (*whole.functions, *whole.records, *whole.classes)

    def types_in(name: str) -> list[str]:
        return [part for each in _types_of(name, whole) for part in mentioned(each, whole)]

    used = reachable((name for name in names if keys.issuperset(_keys_of_name(name))), types_in)
    return Interface(
        {name: each for name, each in whole.functions.items() if name in used},
        {name: each for name, each in whole.records.items() if name in used},
        {name: each for name, each in whole.classes.items() if name in used},
        {name: each for name, each in whole.aliases.items() if name in used},
    )


def _keys_of_name(name: str) -> set[str]:
    """An associated function is taken if the spec names both it and its type."""
    return {name_key(part) for part in split_name(name) if part}


def _types_of(name: str, interface: Interface) -> Iterator[Type]:
    if owner_name := split_name(name)[0]:
        yield Type(owner_name)
    signatures = [signature] if (signature := interface.signature(name)) else []
    if owner := interface.classes.get(name):
        signatures += owner.methods.values()
        yield from owner.attributes.values()
    for each in signatures:
        yield from (each.returns, *(parameter.type for parameter in each.parameters))


def stub_of(interface: Interface) -> str:
    writer = _StubWriter(interface)
    lines = [f"{name} = {writer.type(meaning)}" for name, meaning in interface.aliases.items()]
    for name, record in interface.records.items():
        body = [*map(writer.parameter, record.parameters), *writer.associated_functions(name)]
        lines += writer.block(f"class {name}:", body, record)
    for name, owner in interface.classes.items():
        lines += writer.class_(name, owner)
    for name, function in interface.functions_of("").items():
        lines += writer.function(name, function)
    return "".join(f"{line}\n" for line in lines)


def _spelt(name: str) -> str:
    owner, name = split_name(name)
    if owner:
        return associated_name(owner, _spelt(name))
    plain = name if name.isidentifier() else interface_name(name)
    return f"{plain}_" if keyword.iskeyword(plain) else plain


class _StubWriter:
    def __init__(self, interface: Interface) -> None:
        self.interface = interface
        self.known = {*_BUILT_IN_TYPES, *interface.records, *interface.classes, *interface.aliases}
        self.notation = languages.get(SPEC_LANGUAGE).notation(interface, "", b"")

    def type(self, declared: Type) -> Type:
        if declared.name not in self.known:
            return ANY
        return replace(declared, arguments=tuple(map(self.type, declared.arguments)))

    def parameter(self, parameter: Parameter) -> str:
        declared = f"{_spelt(parameter.name)}: {self.type(parameter.type)}"
        if not parameter.optional:
            return declared
        return f"{declared} = {self.notation.value(parameter.default)}"

    def block(self, heading: str, lines: Iterable[str], signature: Signature | None) -> list[str]:
        body = list(lines)
        if signature:
            body += [f"requires({each.text})" for each in signature.requires]
            body += [f"raises({kind})" for kind in signature.raises]
        return [heading, *(f"    {line}" for line in body)] if body else [f"{heading} ..."]

    def function(self, name: str, signature: Signature, *first: str) -> list[str]:
        parameters = ", ".join([*first, *map(self.parameter, signature.parameters)])
        returns = "" if name == "__init__" else f" -> {self.type(signature.returns)}"
        return self.block(f"def {_spelt(name)}({parameters}){returns}:", (), signature)

    def associated_functions(self, owner: str) -> Iterator[str]:
        for name, function in self.interface.functions_of(owner).items():
            yield from ("@staticmethod", *self.function(name, function))

    def class_(self, name: str, owner: Class) -> list[str]:
        lines = [f"{each}: {self.type(declared)}" for each, declared in owner.attributes.items()]
        if owner.has_constructor:
            lines += self.function("__init__", owner.constructor, "self")
        lines += self.associated_functions(name)
        for each, method in owner.methods.items():
            lines += self.function(each, method, "self")
        return self.block(f"class {name}:", lines, None)
