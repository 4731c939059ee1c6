"""An interface as Rust: the starter file, and with it the signatures that reports ask for."""

import re
from textwrap import indent

from grader.languages.rust.exact import demands
from grader.model.interface import FIXED_WIDTH, NOTHING, Interface, Signature, Type
from grader.model.values import Symbol, Value, name_key

_PLAIN = {"int": "i64", "Nat": "u64", "float": "f64", "bool": "bool", "None": "()", "Any": "i64"}
_PLAIN |= {name: name for name in (*FIXED_WIDTH, "char")}
_KEYWORDS = """abstract async await become box const do dyn enum extern false final fn gen impl let
loop macro match mod move mut override priv pub ref static struct trait true type typeof unsafe
unsized use virtual where"""


def identifier(name: str) -> str:
    return f"r#{name}" if name in _KEYWORDS.split() else name


def member_name(name: str) -> str:
    """What Rust calls a type's function. Python cannot call one `from`."""
    return {"__len__": "len", "from_": "from"}.get(name, name)


def members_of(owner: str, interface: Interface) -> dict[str, Signature]:
    """All that belongs in a type's `impl`, by Rust's names."""
    members = interface.functions_of(owner)
    if declared := interface.classes.get(owner):
        constructor = {"new": declared.constructor} if declared.has_constructor else {}
        members = constructor | members | declared.methods
    return {member_name(name): each for name, each in members.items() if name != "__str__"}


def _camel(words: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", words))


def choices(declared: Type, interface: Interface) -> list[Type]:
    """A type's alternatives. Each text of a `Literal` is one, and its other values are types."""
    found = []
    for option in interface.options(declared):
        if option.name != "Literal":
            found.append(option)
        found += map(_literal_type, option.values)
    return list(dict.fromkeys(found))


def _literal_type(value: Value) -> Type:
    if isinstance(value, Symbol):
        value = value.text
    if isinstance(value, str):
        return Type("Literal", values=(value,))
    return NOTHING if value is None else Type(type(value).__name__)


def _variant_name(option: Type) -> str:
    return _camel(str(option.values[0] if option.values else option))


def _can_name_variants(options: list[Type]) -> bool:
    names = [_variant_name(option) for option in options]
    return all(map(str.isidentifier, names)) and len(set(map(name_key, names))) == len(names)


class StarterWriter:
    def __init__(self, interface: Interface) -> None:
        self.interface = interface
        self.enums: dict[str, str] = {}
        self.demands = demands.read(interface.exact_signatures)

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
        name = self._alias_of(options)
        are_all_texts = all(option.values for option in options)
        if are_all_texts and not (name and _can_name_variants(options)):
            return "&str" if borrowed else "String"
        name = name or "Or".join(map(_variant_name, options))
        if name not in self.enums:
            self.enums[name] = ""  # A variant may hold the enum itself.
            self.enums[name] = self._enum(name, options)
        if are_all_texts:
            return name
        if self._holds(declared, within, set()):
            return f"Box<{name}>"
        return f"&{name}" if borrowed else name

    def _alias_of(self, options: list[Type]) -> str:
        """A union keeps its name when it is joined with None, or is written out again."""
        for alias, meaning in self.interface.aliases.items():
            if set(choices(meaning, self.interface)) - {NOTHING} == set(options):
                return alias
        return ""

    def _enum(self, name: str, options: list[Type]) -> str:
        can_name_texts = _can_name_variants(options)
        variants = []
        for option in options:
            if not option.values:
                variants.append(f"{_variant_name(option)}({self.type(option)}),")
            elif can_name_texts:
                variants.append(f"{_variant_name(option)},")
        if not can_name_texts and any(option.values for option in options):
            variants.append("Text(String),")
        heading = f"enum {name}"
        if all(option.values for option in options):
            heading = f"#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\n{heading}"
        return _block(heading, variants)

    def _single(self, declared: Type, borrowed: bool, within: str) -> str:
        name = declared.name
        borrow = "&" if borrowed else ""
        # Only a tuple holds its parts in place. The other collections are boxes already.
        holder = within if name == "tuple" else ""
        parts = [self.type(part, within=holder) for part in declared.arguments]
        match name:
            case "str" | "Symbol":
                return "&str" if borrowed else "String"
            case "list" | "tuple...":
                return f"&[{parts[0]}]" if borrowed else f"Vec<{parts[0]}>"
            case "set" | "dict":
                return f"{borrow}{'HashSet' if name == 'set' else 'HashMap'}<{', '.join(parts)}>"
            case "tuple":
                return tuple_of(parts)
        if self._holds(declared, within, set()):
            return f"Box<{name}>"
        return _PLAIN.get(name, borrow + name)

    def _holds(self, declared: Type, record: str, seen: set[str]) -> bool:
        for option in self.interface.options(declared):
            parts = list(option.arguments) if option.name == "tuple" else []
            if option.name in self.interface.records and option.name not in seen:
                seen.add(option.name)
                parts = [field.type for field in self.interface.records[option.name].parameters]
            if option.name == record or any(self._holds(part, record, seen) for part in parts):
                return True
        return False

    def _heading(self, signature: Signature, name: str, receiver: str) -> str:
        # What returns nothing is there to change its arguments.
        changes_arguments = signature.returns == NOTHING and not receiver
        parameters = [receiver] if receiver else []
        for parameter in signature.parameters:
            written = self.type(parameter.type, borrowed=True)
            if changes_arguments and written.startswith("&") and written != "&str":
                written = f"&mut {self.type(parameter.type)}"
            parameters.append(f"{identifier(parameter.name)}: {written}")
        returns = self.type(signature.returns)
        if signature.raises:
            returns = f"Result<{returns}, String>"
        heading = f"fn {identifier(name)}({', '.join(parameters)})"
        return heading if returns == "()" else f"{heading} -> {returns}"

    def _function(self, signature: Signature, key: str, receiver: str = "") -> str:
        """`key` is its name, or `Type.name`."""
        # It is written in any case, for the enums that it needs.
        heading = self._heading(signature, key.rpartition(".")[2], receiver)
        body = ["todo!()"]
        if demand := self.demands.functions.get(key):
            heading = demand.heading
            if demand.gives_iterator:
                body = ["todo!();", "std::iter::empty() // Until there is an iterator of your own."]
        return _block(heading, [*_doc(signature), *body])

    def blocks(self) -> list[str]:
        blocks = []
        for name in (*self.interface.records, *self.interface.classes):
            blocks += [self.demands.types.get(name) or self._struct(name), *self._impls(name)]
        functions = self.interface.functions_of("").items()
        blocks += [self._function(function, name) for name, function in functions]
        enums = (self.demands.types.get(name, source) for name, source in self.enums.items())
        blocks = [*enums, *blocks]
        return [*self.demands.other_types_for(blocks), *blocks]

    def _struct(self, name: str) -> str:
        if record := self.interface.records.get(name):
            types = {field.name: self.type(field.type, within=name) for field in record.parameters}
            comments = _doc(record)
        else:
            attributes = self.interface.classes[name].attributes
            types = {field: self.type(kind) for field, kind in attributes.items()}
            comments = [] if types else ["// Your fields go here."]
        fields = [f"{identifier(field)}: {written}," for field, written in types.items()]
        return _block(f"struct {name}", [*comments, *fields])

    def _impls(self, owner: str) -> list[str]:
        """There are several where the demanded signatures have several bounds."""
        by_heading: dict[str, list[str]] = {}
        for name, member in members_of(owner, self.interface).items():
            key = f"{owner}.{name}"
            demand = self.demands.functions.get(key)
            functions = by_heading.setdefault(demand.impl if demand else f"impl {owner}", [])
            functions.append(self._function(member, key, self._receiver(owner, member)))
        return [_block(heading, ["\n\n".join(each)]) for heading, each in by_heading.items()]

    def _receiver(self, owner: str, member: Signature) -> str:
        declared = self.interface.classes.get(owner)
        if not declared or member not in declared.methods.values():
            return ""
        return "&mut self" if member.returns == NOTHING else "&self"


def tuple_of(parts: list[str]) -> str:
    return f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"


def _block(heading: str, lines: list[str]) -> str:
    return f"{heading} {{\n" + "".join(indent(line, "    ") + "\n" for line in lines) + "}"


def _doc(signature: Signature) -> list[str]:
    """Plain comments, since the doc comment is the student's to write."""
    lines = [*signature.doc.splitlines(), *(f"Requires: {r.text}" for r in signature.requires)]
    return [f"// {part}".rstrip() for line in lines for part in line.splitlines()]


def write(interface: Interface) -> str:
    writer = StarterWriter(interface)
    body = "\n\n".join([*writer.blocks(), "fn main() {}"])
    imports = "\n".join(writer.demands.imports_for(body))
    return "\n\n".join(filter(None, ["#![allow(unused)]", imports, body])) + "\n"
