"""An interface as Rust: the starter file, and with it the signatures that reports ask for."""

import re
from textwrap import indent

from grader.model.interface import FIXED_WIDTH, NOTHING, Interface, Signature, Type
from grader.model.values import Symbol, name_key

_PLAIN = {"int": "i64", "Nat": "u64", "float": "f64", "bool": "bool", "None": "()", "Any": "i64"}
_PLAIN |= {name: name for name in FIXED_WIDTH}
_KEYWORDS = """abstract async await become box const do dyn enum extern false final fn gen impl let
loop macro match mod move mut override priv pub ref static struct trait true type typeof unsafe
unsized use virtual where"""


def identifier(name: str) -> str:
    return "r#" * (name in _KEYWORDS.split()) + name


def _camel(words: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", words))


def choices(declared: Type, interface: Interface) -> list[Type]:
    """A type's alternatives. Each text of a `Literal` is one, and its other values are types."""
    found = []
    for option in interface.options(declared):
        found += [option] * (option.name != "Literal")
        for value in option.values:
            if isinstance(value, str | Symbol):
                found.append(Type("Literal", values=(getattr(value, "text", value),)))
            else:
                found.append(NOTHING if value is None else Type(type(value).__name__))
    return list(dict.fromkeys(found))


class Writer:
    def __init__(self, interface: Interface) -> None:
        self.interface = interface
        self.enums: dict[str, str] = {}

    def type(self, declared: Type, *, borrowed: bool = False, within: str = "") -> str:
        """`within` is the record that holds it, which must not hold itself without a `Box`."""
        options = choices(declared, self.interface)
        others = [option for option in options if option != NOTHING]
        if len(others) == 1 and others[0].name != "Literal":
            written = self._single(others[0], borrowed, within)
        elif others:
            written = self._several(declared, others, borrowed, within)
        else:
            return "()"
        return f"Option<{written}>" if NOTHING in options else written

    def _several(self, declared: Type, options: list[Type], borrowed: bool, within: str) -> str:
        words = [str(option.values[0]) for option in options if option.values]
        names = [_camel(str(option.values[0] if option.values else option)) for option in options]
        # A union keeps its name when it is joined with None, or is written out again.
        name = next(
            (
                alias
                for alias, meaning in self.interface.aliases.items()
                if {*choices(meaning, self.interface)} - {NOTHING} == {*options}
            ),
            "",
        )
        are_names = all(map(str.isidentifier, names)) and len({*map(name_key, names)}) == len(names)
        if len(words) == len(options) and not (name and are_names):
            return "&str" if borrowed else "String"
        name = name or "Or".join(names)
        if name not in self.enums:
            self.enums[name] = ""
            variants = [
                variant if option.values else f"{variant}({self.type(option)})"
                for variant, option in zip(names, options, strict=True)
                if are_names or not option.values
            ] + ["Text(String)"] * bool(words and not are_names)
            derived = "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\n"
            heading = derived * (len(words) == len(options)) + f"enum {name}"
            self.enums[name] = _block(heading, [f"{variant}," for variant in variants])
        if len(words) == len(options):
            return name
        return f"Box<{name}>" if self._holds(declared, within, set()) else "&" * borrowed + name

    def _single(self, declared: Type, borrowed: bool, within: str) -> str:
        name, lend = declared.name, "&" * borrowed
        parts = [self.type(part, within=within * (name == "tuple")) for part in declared.arguments]
        match name:
            case "str" | "Symbol":
                return "&str" if borrowed else "String"
            case "list" | "tuple...":
                return f"&[{parts[0]}]" if borrowed else f"Vec<{parts[0]}>"
            case "set" | "dict":
                return f"{lend}{'HashSet' if name == 'set' else 'HashMap'}<{', '.join(parts)}>"
            case "tuple":
                return f"({', '.join(parts)}{',' * (len(parts) == 1)})"
        if self._holds(declared, within, set()):
            return f"Box<{name}>"
        return _PLAIN.get(name, lend + name)

    def _holds(self, declared: Type, record: str, seen: set[str]) -> bool:
        for option in self.interface.options(declared):
            parts = list(option.arguments) if option.name == "tuple" else []
            if option.name in self.interface.records and option.name not in seen:
                seen.add(option.name)
                parts = [field.type for field in self.interface.records[option.name].parameters]
            if option.name == record or any(self._holds(part, record, seen) for part in parts):
                return True
        return False

    def function(self, signature: Signature, name: str, receiver: str = "") -> str:
        # What returns nothing is there to change its arguments.
        changes = signature.returns == NOTHING
        parameters = [receiver] * bool(receiver)
        for parameter in signature.parameters:
            written = self.type(parameter.type, borrowed=True)
            if changes and not receiver and written.startswith("&") and written != "&str":
                written = f"&mut {self.type(parameter.type)}"
            parameters.append(f"{identifier(parameter.name)}: {written}")
        returns = self.type(signature.returns)
        returns = f"Result<{returns}, String>" if signature.raises else returns
        heading = f"fn {identifier(name)}({', '.join(parameters)})"
        return _block(heading + f" -> {returns}" * (returns != "()"), [*_doc(signature), "todo!()"])

    def blocks(self) -> list[str]:
        interface, blocks = self.interface, []
        for name, record in interface.records.items():
            fields = [
                f"{identifier(field.name)}: {self.type(field.type, within=name)},"
                for field in record.parameters
            ]
            blocks.append(_block(f"struct {name}", [*_doc(record), *fields]))
        for name, declared in interface.classes.items():
            fields = [f"{identifier(n)}: {self.type(t)}," for n, t in declared.attributes.items()]
            blocks.append(_block(f"struct {name}", fields or ["// Your fields go here."]))
            methods = [self.function(declared.constructor, "new")]
            methods += [
                self.function(method, key, "&mut self" if method.returns == NOTHING else "&self")
                for key, method in declared.methods.items()
                if key != "__str__"
                for key in [key.strip("_") if key == "__len__" else key]
            ]
            blocks.append(_block(f"impl {name}", ["\n\n".join(methods)]))
        blocks += [self.function(function, name) for name, function in interface.functions.items()]
        return [*self.enums.values(), *blocks]


def _block(heading: str, lines: list[str]) -> str:
    return f"{heading} {{\n" + "".join(indent(line, "    ") + "\n" for line in lines) + "}"


def _doc(signature: Signature) -> list[str]:
    """Plain comments, since the doc comment is the student's to write."""
    lines = [*signature.doc.splitlines(), *(f"Requires: {r.text}" for r in signature.requires)]
    return [f"// {part}".rstrip() for line in lines for part in line.splitlines()]


def write(interface: Interface) -> str:
    body = "\n\n".join([*Writer(interface).blocks(), "fn main() {}"])
    used = [f"use std::collections::{n};\n" for n in ("HashMap", "HashSet") if f"{n}<" in body]
    return "".join(["#![allow(unused)]\n\n", *used, "\n" * bool(used), body, "\n"])
