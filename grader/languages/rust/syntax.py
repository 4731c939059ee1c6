"""What a Rust file declares, as tree-sitter reads it. Only rustc says whether it compiles."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_FOR_TESTS = re.compile(r"#\[\s*(test|cfg\s*\(\s*test\s*\))\s*\]")
_PREFIXES = ("attribute_item", "line_comment", "block_comment")


@cache
def _parser() -> Parser:
    import tree_sitter
    import tree_sitter_rust

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_rust.language()))


def parse(source: bytes) -> Node:
    return _parser().parse(source).root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def name_of(node: Node) -> str:
    return text(node.child_by_field_name("name")).removeprefix("r#")


def inside(node: Node, field: str) -> list[Node]:
    holder = node.child_by_field_name(field)
    return [n for n in holder.named_children if n.type not in _PREFIXES] if holder else []


def items(holder: Node) -> Iterator[tuple[Node, str]]:
    """The items of a file or a body that an ordinary build compiles, with their attributes."""
    attributes = ""
    for node in holder.named_children:
        if node.type not in _PREFIXES:
            if not _FOR_TESTS.search(attributes):
                yield node, attributes
            attributes = ""
        elif node.type == "attribute_item":
            attributes += text(node)


class Form(Struct, frozen=True):
    """A type as written, less its lifetimes. `path` is `name` with all that qualifies it.

    Besides a type's own, `name` may be `&`, `&mut`, `[]`, `()`, `impl` (with its `Item`, if it
    has one), or `?` for any other. An array is a `[]` whose `path` is its length.
    """

    name: str
    arguments: tuple[Form, ...] = ()
    path: str = ""

    def given(self, known: Mapping[str, Form]) -> Form:
        arguments = tuple(argument.given(known) for argument in self.arguments)
        return known.get(self.path) or replace(self, arguments=arguments)


UNIT = Form("()")


def form_of(node: Node | None) -> Form:
    if node is None:
        return UNIT
    field = node.child_by_field_name
    match node.type:
        case "primitive_type" | "type_identifier" | "scoped_type_identifier":
            return Form(name_of(node) or text(node), (), text(node))
        case "generic_type":
            parts = (part for part in inside(node, "type_arguments") if part.type != "lifetime")
            return replace(form_of(field("type")), arguments=tuple(map(form_of, parts)))
        case "type_binding":
            return form_of(field("type"))
        case "reference_type":
            mutable = any(part.type == "mutable_specifier" for part in node.children)
            return Form("&mut" if mutable else "&", (form_of(field("type")),))
        case "array_type":
            return Form("[]", (form_of(field("element")),), text(field("length")))
        case "tuple_type" | "unit_type":
            forms = tuple(form_of(n) for n in node.named_children if n.type not in _PREFIXES)
            is_bracketed = len(forms) == 1 and not any(n.type == "," for n in node.children)
            return forms[0] if is_bracketed else Form("()", forms)
        case "bounded_type":
            return form_of(node.named_children[0])
        case "abstract_type" | "dynamic_type":
            trait = form_of(field("trait"))
            return Form("impl", trait.arguments if trait.name.endswith("Iterator") else ())
    return Form("?")


class Function(Struct, frozen=True):
    """A method's first parameter is its `self`. `owner` is the type of its `impl`."""

    path: str
    heading: str
    parameters: tuple[Form, ...]
    returns: Form
    generics: tuple[str, ...] = ()
    owner: Form = UNIT
    has_self: bool = False


class Variant(Struct, frozen=True):
    """An enum's variant, or with no name a struct's body. A tuple's fields are named 0, 1..."""

    name: str
    fields: dict[str, Form]


class Definition(Struct, frozen=True):
    """A struct or an enum, or an alias and its `meaning`."""

    source: str
    generics: tuple[str, ...] = ()
    variants: tuple[Variant, ...] = ()
    meaning: Form | None = None
    lifetimes: int = 0
    module: str = ""
    is_copy: bool = False


class Declarations:
    """Methods are under `Type.name`. The outermost of two items with one name counts."""

    def __init__(self, root: Node, files: Mapping[str, bytes]) -> None:
        self.functions: dict[str, Function] = {}
        self.types: dict[str, Definition] = {}
        self.is_partial = root.has_error
        """Whether the file may declare more than is listed, as a macro can."""
        self._traits: dict[str, Node] = {}
        self._blocks: list[Node] = []
        modules = [(root, "")]
        for body, module in modules:
            for node, attributes in items(body):
                if node.type != "mod_item":
                    self._item(node, attributes, module)
                    continue
                inner = f"{module}{name_of(node)}::"
                stem = inner.replace("::", "/")[:-1]
                source = files.get(f"{stem}.rs") or files.get(f"{stem}/mod.rs", b"")
                modules.append((node.child_by_field_name("body") or parse(source), inner))
        for block in self._blocks:
            self._methods(block)

    def _item(self, node: Node, attributes: str, module: str) -> None:
        name = name_of(node)
        match node.type:
            case "function_item":
                self.functions.setdefault(name, _function(node, module))
            case "struct_item" | "enum_item" | "type_item":
                self.types.setdefault(name, _definition(node, attributes, module))
            case "trait_item":
                self._traits[name] = node
            case "impl_item":
                self._blocks.append(node)
            case "use_declaration":
                for old, new in re.findall(r"(\w+)\s+as\s+(\w+)", text(node)):
                    self.types.setdefault(new, Definition("", meaning=Form(old, (), new)))
                    self.is_partial = True
            case "macro_invocation" | "expression_statement":
                self.is_partial = True

    def _methods(self, block: Node) -> None:
        owner = form_of(block.child_by_field_name("type"))
        trait = form_of(block.child_by_field_name("trait")).name
        if trait == "Copy" and owner.name in self.types:
            self.types[owner.name] = replace(self.types[owner.name], is_copy=True)
        for holder in filter(None, (block, self._traits.get(trait))):
            for node, _ in items(holder.child_by_field_name("body") or holder):
                key = f"{owner.name}.{name_of(node)}"
                self.is_partial |= node.type in ("macro_invocation", "expression_statement")
                # A type's own method comes before a trait's.
                if node.type == "function_item" and (trait == "()" or key not in self.functions):
                    self.functions[key] = _function(node, "", owner)


def _generics(node: Node, kind: str = "type_parameter") -> tuple[str, ...]:
    return tuple(name_of(each) for each in inside(node, "type_parameters") if each.type == kind)


def _function(node: Node, module: str, owner: Form = UNIT) -> Function:
    field = node.child_by_field_name
    parameters, has_self = [], False
    for part in inside(node, "parameters"):
        form = form_of(part.child_by_field_name("type"))
        if part.type == "self_parameter":
            kinds, form = {child.type for child in part.children}, Form("Self", (), "Self")
            if "&" in kinds:
                form = Form("&mut" if "mutable_specifier" in kinds else "&", (form,))
        has_self |= "self" in (text(part.children[-1]), text(part.child_by_field_name("pattern")))
        parameters.append(form)
    heading = " ".join(text(node).removesuffix(text(field("body"))).split())
    path, returns = module + text(field("name")), form_of(field("return_type"))
    return Function(path, heading, tuple(parameters), returns, _generics(node), owner, has_self)


def _variant(name: str, node: Node) -> Variant:
    body = node.child_by_field_name("body")
    if body and body.type == "ordered_field_declaration_list":
        types = enumerate(body.children_by_field_name("type"))
        return Variant(name, {str(position): form_of(each) for position, each in types})
    fields = (each.child_by_field_name for each in inside(node, "body"))
    return Variant(name, {text(field("name")): form_of(field("type")) for field in fields})


def _definition(node: Node, attributes: str, module: str) -> Definition:
    source = " ".join(re.sub(r"//.*", "", text(node)).split()).replace(", }", " }")
    if node.type == "type_item":
        return Definition(
            source, _generics(node), meaning=form_of(node.child_by_field_name("type"))
        )
    if node.type == "enum_item":
        variants = tuple(_variant(name_of(each), each) for each in inside(node, "body"))
    else:
        variants = (_variant("", node),)
    lifetimes = len(_generics(node, "lifetime_parameter"))
    is_copy = bool(re.search(r"\bCopy\b", attributes))
    return Definition(source, _generics(node), variants, None, lifetimes, module, is_copy)
