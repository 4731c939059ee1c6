"""A Python file that declares an interface and does nothing yet."""

import re
from textwrap import indent

from grader.languages.python.notation import PythonNotation
from grader.model.interface import INTEGERS, Interface, Parameter, Signature, Type


def write(interface: Interface) -> str:
    blocks = [
        *(_record(name, interface) for name in interface.records),
        *_aliases(interface),
        *(_class(name, interface) for name in interface.classes),
        *(_function(function, name) for name, function in interface.functions_of("").items()),
    ]
    body = "\n\n\n".join(blocks) + "\n"
    imports = _imports(interface, body)
    return f"{imports}\n\n\n{body}" if imports else body


def _imports(interface: Interface, body: str) -> str:
    lines = []
    if interface.records or interface.classes:
        lines += ["from __future__ import annotations", ""]
    if re.search(r"\bCallable\b", body):
        lines.append("from collections.abc import Callable")
    if interface.records:
        lines.append("from dataclasses import dataclass")
    if "Literal[" in body:
        lines.append("from typing import Literal")
    return "\n".join(lines).rstrip()


def _record(name: str, interface: Interface) -> str:
    record = interface.records[name]
    lines = [*_doc(record), *map(_parameter, record.parameters)]
    blocks = ["\n".join(lines) or "pass", *_static_methods(name, interface)]
    return f"@dataclass\nclass {name}:\n" + indent("\n\n".join(blocks), "    ")


def _static_methods(owner: str, interface: Interface) -> list[str]:
    functions = interface.functions_of(owner).items()
    return [f"@staticmethod\n{_function(function, name)}" for name, function in functions]


def _aliases(interface: Interface) -> list[str]:
    """A real union works with `isinstance`. Only one that names what comes later is quoted."""
    later = {*interface.aliases, *interface.classes}
    lines = []
    for name, meaning in interface.aliases.items():
        written = annotation(meaning)
        is_early = later.intersection(re.findall(r"\w+", written))
        lines.append(f"{name} = {written!r}" if is_early else f"{name} = {written}")
        later.discard(name)
    return lines


def _class(name: str, interface: Interface) -> str:
    declared = interface.classes[name]
    methods = _static_methods(name, interface)
    if declared.has_constructor:
        methods.insert(0, _function(declared.constructor, "__init__", "self"))
    methods += [_function(method, method.name, "self") for method in declared.methods.values()]
    return f"class {name}:\n" + indent("\n\n".join(methods), "    ")


def annotation(declared: Type) -> str:
    def plain(part: Type) -> Type:
        name = "int" if part.name in INTEGERS else part.name
        name = {"Symbol": "str", "char": "str", "Any": "object"}.get(name, name)
        return Type(name, tuple(map(plain, part.arguments)), part.values)

    return str(plain(declared))


def _parameter(parameter: Parameter) -> str:
    declared = f"{parameter.name}: {annotation(parameter.type)}"
    if not parameter.optional:
        return declared
    return f"{declared} = {PythonNotation('', seeded=False).value(parameter.default)}"


def _doc(signature: Signature) -> list[str]:
    """Comments rather than a docstring, which is the student's to write."""
    lines = [*signature.doc.splitlines(), *(f"Requires: {r.text}" for r in signature.requires)]
    return [f"# {part}".rstrip() for line in lines for part in line.splitlines()]


def _function(signature: Signature, name: str, *first: str) -> str:
    parameters = ", ".join([*first, *map(_parameter, signature.parameters)])
    returns = "None" if name == "__init__" else annotation(signature.returns)
    body = "\n".join([*_doc(signature), "raise NotImplementedError"])
    return f"def {name}({parameters}) -> {returns}:\n" + indent(body, "    ")
