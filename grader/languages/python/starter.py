"""A Python file that declares an interface and does nothing yet."""

import re
from textwrap import indent

from grader.languages.python.notation import PythonNotation
from grader.model.interface import INTEGERS, Interface, Parameter, Signature, Type


def write(interface: Interface) -> str:
    blocks = [
        f"@dataclass\nclass {name}:\n"
        + indent("\n".join([*_doc(record), *map(_parameter, record.parameters)]) or "pass", "    ")
        for name, record in interface.records.items()
    ]
    later = {*interface.aliases, *interface.classes}
    for name, meaning in interface.aliases.items():
        # A real union works with `isinstance`. Only one that names what comes later is quoted.
        written = annotation(meaning)
        is_early = later.intersection(re.findall(r"\w+", written))
        blocks.append(f"{name} = {written!r}" if is_early else f"{name} = {written}")
        later.discard(name)
    for name, declared in interface.classes.items():
        methods = [_function(declared.constructor, "__init__", "self")]
        methods += [_function(method, method.name, "self") for method in declared.methods.values()]
        blocks.append(f"class {name}:\n" + indent("\n\n".join(methods), "    "))
    blocks += [_function(function, name) for name, function in interface.functions.items()]
    body = "\n\n\n".join(blocks) + "\n"
    imports = {
        "from __future__ import annotations\n\n": interface.records or interface.classes,
        "from dataclasses import dataclass\n": interface.records,
        "from typing import Literal\n": "Literal[" in body,
    }
    head = "".join(line for line, needed in imports.items() if needed).rstrip()
    return f"{head}\n\n\n{body}" if head else body


def annotation(declared: Type) -> str:
    def plain(part: Type) -> Type:
        name = "int" if part.name in INTEGERS else part.name
        name = {"Symbol": "str", "Any": "object"}.get(name, name)
        return Type(name, tuple(map(plain, part.arguments)), part.values)

    return str(plain(declared))


def _parameter(parameter: Parameter) -> str:
    default = PythonNotation("", seeded=False).value(parameter.default)
    return f"{parameter.name}: {annotation(parameter.type)}" + f" = {default}" * parameter.optional


def _doc(signature: Signature) -> list[str]:
    """Comments rather than a docstring, which is the student's to write."""
    lines = [*signature.doc.splitlines(), *(f"Requires: {r.text}" for r in signature.requires)]
    return [f"# {part}".rstrip() for line in lines for part in line.splitlines()]


def _function(signature: Signature, name: str, *first: str) -> str:
    parameters = ", ".join([*first, *map(_parameter, signature.parameters)])
    returns = "None" if name == "__init__" else annotation(signature.returns)
    body = "\n".join([*_doc(signature), "raise NotImplementedError"])
    return f"def {name}({parameters}) -> {returns}:\n" + indent(body, "    ")
