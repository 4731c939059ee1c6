"""The functions and types that a Rust program declares, in its file and its modules."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from grader.languages.rust.syntax import (
    UNIT,
    ModulePlace,
    WrittenType,
    heading_of,
    inside,
    items,
    name_of,
    parse,
    text,
    written_type,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_MACRO_CALLS = ("macro_invocation", "expression_statement")
_MAX_MODULES = 1000  # With `#[path]`, a file can name itself.
_DERIVE = re.compile(r"#\[\s*derive\s*\((.*)\)", re.DOTALL)
_STANDARD_MODULES = {
    "cmp": "PartialEq PartialOrd Ord",
    "clone": "Clone",
    "convert": "From Into TryFrom AsRef",
    "default": "Default",
    "iter": "Iterator IntoIterator DoubleEndedIterator ExactSizeIterator",
    "ops": "Add Sub Mul Div Rem Neg Not Index AddAssign SubAssign MulAssign DivAssign",
    "str": "FromStr",
    "string": "ToString",
}
_STANDARD_PATHS = {
    trait: f"::std::{module}::{trait}"
    for module, traits in _STANDARD_MODULES.items()
    for trait in traits.split()
}
# The methods that a type has by deriving a trait, or by writing only what the trait requires.
_STANDARD_METHODS = b"""
trait PartialEq { fn eq(&self, other: &Self) -> bool {} fn ne(&self, other: &Self) -> bool {} }
trait PartialOrd {
    fn lt(&self, other: &Self) -> bool {} fn le(&self, other: &Self) -> bool {}
    fn gt(&self, other: &Self) -> bool {} fn ge(&self, other: &Self) -> bool {}
}
trait Clone { fn clone(&self) -> Self {} }
trait Default { fn default() -> Self {} }
trait ToString { fn to_string(&self) -> String {} }
"""


class DeclaredFunction(Struct, frozen=True):
    """A method's first parameter is its `self`. The fields from `owner` on are of its `impl`."""

    path: str
    heading: str
    parameters: tuple[WrittenType, ...]
    returns: WrittenType
    generics: tuple[str, ...] = ()
    has_self: bool = False
    owner: WrittenType = UNIT
    trait: WrittenType | None = None
    owner_generics: tuple[str, ...] = ()
    owner_heading: str = ""

    @property
    def whole_heading(self) -> str:
        """With that of its `impl`, where bounds may stand there."""
        if not self.owner.arguments:
            return self.heading
        return f"{self.owner_heading} {{ {self.heading} }}"


class Variant(Struct, frozen=True):
    """An enum's variant, or with no name a struct's body. A tuple's fields are named 0, 1..."""

    name: str
    fields: dict[str, WrittenType]


class DeclaredType(Struct, frozen=True):
    """A struct or an enum, or an alias and its `meaning`. `traits` are derived or implemented."""

    source: str
    generics: tuple[str, ...] = ()
    variants: tuple[Variant, ...] = ()
    meaning: WrittenType | None = None
    lifetimes: int = 0
    module: str = ""
    traits: frozenset[str] = frozenset()


class Declarations:
    """Methods are under `Type.name`. The outermost of two items with one name counts."""

    def __init__(self, root: Node, file: str, files: Mapping[str, bytes]) -> None:
        self.functions: dict[str, DeclaredFunction] = {}
        self.types: dict[str, DeclaredType] = {}
        self.is_partial = root.has_error
        """Whether the file may declare more than is listed, as a macro can."""
        self._traits: dict[str, tuple[Node, str]] = {}
        self._trait_methods: dict[str, list[DeclaredFunction]] = {}
        self._impl_blocks: list[Node] = []
        self._read_modules(root, ModulePlace.of_root(file), files)
        for block in self._impl_blocks:
            self._add_methods(block)
        for name, declared in self.types.items():
            self._add_standard_methods(name, declared)

    @classmethod
    def of_source(cls, source: bytes) -> Declarations:
        return cls(parse(source), "", {})

    def functions_called(self, name: str) -> list[DeclaredFunction]:
        """A type has several of one name if it has a trait several times, as it may `From`."""
        function = self.functions.get(name)
        if function and function.trait and name in self._trait_methods:
            return self._trait_methods[name]
        return [function] if function else []

    def module_of(self, name: str) -> str:
        """What comes before the name of a type or a trait, in its path from the top of the file."""
        if name in self._traits:
            return self._traits[name][1]
        return self.types[name].module if name in self.types else ""

    def _read_modules(self, root: Node, place: ModulePlace, files: Mapping[str, bytes]) -> None:
        modules = [(root, "", place)]
        for body, module, place in modules:
            for node, attributes in items(body):
                if node.type != "mod_item":
                    self._add_item(node, attributes, module)
                elif len(modules) < _MAX_MODULES and (at := place.child(node, attributes, files)):
                    inner = node.child_by_field_name("body") or parse(files[at.file])
                    modules.append((inner, f"{module}{name_of(node)}::", at))

    def _add_item(self, node: Node, attributes: Sequence[str], module: str) -> None:
        name = name_of(node)
        match node.type:
            case "function_item":
                self.functions.setdefault(name, _function(node, module))
            case "struct_item" | "enum_item" | "type_item":
                self.types.setdefault(name, _declared_type(node, attributes, module))
            case "trait_item":
                self._traits.setdefault(name, (node, module))
            case "impl_item":
                self._impl_blocks.append(node)
            case "use_declaration":
                for old, new in re.findall(r"(\w+)\s+as\s+(\w+)", text(node)):
                    self.types.setdefault(new, DeclaredType("", meaning=WrittenType(old, (), new)))
                    self.is_partial = True
            case kind if kind in _MACRO_CALLS:
                self.is_partial = True

    def _add_methods(self, block: Node) -> None:
        owner = written_type(block.child_by_field_name("type"))
        members = inside(block, "body")
        if owner.name in _generics(block) or any(each.type in _MACRO_CALLS for each in members):
            self.is_partial = True
        trait = self._trait_of(block)
        if trait and (declared := self.types.get(owner.name)):
            self.types[owner.name] = replace(declared, traits=declared.traits | {trait.name})
        if trait and trait.name in self._traits:
            members += inside(self._traits[trait.name][0], "body")
        associated = {
            f"Self::{name_of(member)}": written_type(member.child_by_field_name("type"))
            for member in members
            if member.type == "type_item"
        }
        owner_generics, owner_heading = _generics(block), heading_of(block)
        for member in members:
            if member.type == "function_item":
                function = _function(member, "")
                method = replace(
                    function,
                    parameters=tuple(each.given(associated) for each in function.parameters),
                    returns=function.returns.given(associated),
                    owner=owner,
                    trait=trait,
                    owner_generics=owner_generics,
                    owner_heading=owner_heading,
                )
                self._add_method(f"{owner.name}.{name_of(member)}", method)

    def _add_method(self, key: str, method: DeclaredFunction) -> None:
        """A type's own method comes before a trait's."""
        if method.trait:
            self.functions.setdefault(key, method)
            self._trait_methods.setdefault(key, []).append(method)
        else:
            self.functions[key] = method

    def _trait_of(self, block: Node) -> WrittenType | None:
        """The trait that an `impl` is for, under a path that holds at the top of the file."""
        written = block.child_by_field_name("trait")
        if written is None:
            return None
        trait = written_type(written)
        if trait.name in self._traits:
            return replace(trait, path=self._traits[trait.name][1] + trait.name)
        return replace(trait, path=_STANDARD_PATHS.get(trait.name, trait.path))

    def _add_standard_methods(self, name: str, declared: DeclaredType) -> None:
        traits = {"ToString" if trait == "Display" else trait for trait in declared.traits}
        for trait, function in _standard_methods() if traits else ():
            if trait in traits and trait not in self._traits:
                self.functions.setdefault(f"{name}.{function.path}", function)


@cache
def _standard_methods() -> list[tuple[str, DeclaredFunction]]:
    methods = []
    for node, _ in items(parse(_STANDARD_METHODS)):
        trait = WrittenType(name_of(node), (), _STANDARD_PATHS[name_of(node)])
        for member in inside(node, "body"):
            methods.append((trait.name, replace(_function(member, ""), trait=trait)))
    return methods


def _generics(node: Node, kind: str = "type_parameter") -> tuple[str, ...]:
    return tuple(name_of(each) for each in inside(node, "type_parameters") if each.type == kind)


def _function(node: Node, module: str) -> DeclaredFunction:
    field = node.child_by_field_name
    parameters = inside(node, "parameters")
    return DeclaredFunction(
        path=module + text(field("name")),
        heading=heading_of(node),
        parameters=tuple(map(_parameter_type, parameters)),
        returns=written_type(field("return_type")),
        generics=_generics(node),
        has_self=any(map(_is_self, parameters)),
    )


def _is_self(parameter: Node) -> bool:
    pattern = parameter.child_by_field_name("pattern")
    return parameter.type == "self_parameter" or text(pattern) == "self"


def _parameter_type(parameter: Node) -> WrittenType:
    if parameter.type != "self_parameter":
        return written_type(parameter.child_by_field_name("type"))
    tokens = {child.type for child in parameter.children}
    owner = WrittenType.named("Self")
    if "&" not in tokens:
        return owner
    return WrittenType("&mut" if "mutable_specifier" in tokens else "&", (owner,))


def _variant(name: str, node: Node) -> Variant:
    body = node.child_by_field_name("body")
    if body and body.type == "ordered_field_declaration_list":
        types = enumerate(body.children_by_field_name("type"))
        return Variant(name, {str(position): written_type(each) for position, each in types})
    fields = (each.child_by_field_name for each in inside(node, "body"))
    return Variant(name, {text(field("name")): written_type(field("type")) for field in fields})


def _declared_type(node: Node, attributes: Sequence[str], module: str) -> DeclaredType:
    source = " ".join(re.sub(r"//.*", "", text(node)).split()).replace(", }", " }")
    if node.type == "type_item":
        meaning = written_type(node.child_by_field_name("type"))
        return DeclaredType(source, _generics(node), meaning=meaning)
    if node.type == "enum_item":
        variants = tuple(_variant(name_of(each), each) for each in inside(node, "body"))
    else:
        variants = (_variant("", node),)
    derived = " ".join(found[1] for found in map(_DERIVE.match, attributes) if found)
    return DeclaredType(
        source,
        _generics(node),
        variants,
        lifetimes=len(_generics(node, "lifetime_parameter")),
        module=module,
        traits=frozenset(re.findall(r"\w+", derived)),
    )
