"""The interface that a program's own annotations declare."""

import ast
import builtins
from collections.abc import Iterator
from contextlib import suppress
from types import EllipsisType

from msgspec.structs import replace

from grader.model.errors import Place
from grader.model.interface import (
    ANY,
    FUNCTION,
    NOTHING,
    Class,
    Interface,
    Parameter,
    Requirement,
    Signature,
    Type,
    associated_name,
)
from grader.model.native import from_native
from grader.model.values import Value
from grader.storage.text import python_tree

_SCALARS = ("int", "float", "bool", "str", "Nat")
_ARITIES = {"list": 1, "set": 1, "dict": 2}
# As a result, one of these may be many things.
_ABSTRACT = {"Sequence": "list", "Iterable": "list", "Mapping": "dict"}
_PLAIN_BASES = ("object", "NamedTuple", "ABC")


class _Undeclarable(Exception):
    """An interface has no way to say this, as with `*args`."""


def read(source: bytes) -> Interface:
    tree = python_tree(source)
    return _Reader(tree.body).interface() if tree else Interface()


def _last_name(node: ast.expr) -> str:
    """`List` of `typing.List`, and `dataclass` of `dataclass(frozen=True)`."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
        case ast.Call(inner) | ast.Subscript(inner):
            return _last_name(inner)
    return ""


class _Reader:
    def __init__(self, body: list[ast.stmt]) -> None:
        self.body = body
        self.classes = {node.name: node for node in body if isinstance(node, ast.ClassDef)}
        self.assigned: dict[str, ast.expr] = {}
        for node in body:
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    if value:
                        self.assigned[name] = value

    def interface(self) -> Interface:
        found = Interface({}, {}, {}, {})
        for node in self.body:
            try:
                if isinstance(node, ast.FunctionDef):
                    found.functions[node.name] = self.signature(node, is_method=False)
                elif isinstance(node, ast.ClassDef):
                    self.add_class(node, found)
            except _Undeclarable:
                continue
        for name, value in self.assigned.items():
            is_type = isinstance(value, ast.Subscript | ast.BinOp | ast.Name)
            if is_type and name not in _SCALARS and (meaning := self.type(value)) != ANY:
                found.aliases[name] = meaning
        return found

    def lineage(self, node: ast.ClassDef) -> list[ast.ClassDef]:
        """A class after those that it derives from."""
        earlier: list[ast.ClassDef] = []
        for name in map(_last_name, node.bases):
            if name in self.classes and self.classes[name].lineno < node.lineno:
                earlier = self.lineage(self.classes[name]) + earlier
            elif name not in _PLAIN_BASES:
                raise _Undeclarable
        return [*earlier, node]

    def add_class(self, node: ast.ClassDef, found: Interface) -> None:
        lines = [line for owner in self.lineage(node) for line in owner.body]
        functions = {line.name: line for line in lines if isinstance(line, ast.FunctionDef)}
        fields = tuple(self.fields(lines)) if _makes_own_constructor(node) else ()
        constructor = Signature(node.name, fields, Type(node.name))
        if maker := functions.get("__init__"):
            made = self.signature(maker, is_method=True)
            constructor = replace(made, name=node.name, returns=Type(node.name))
        methods, attributes = self.members(functions)
        found.functions.update(self.associated_functions(node.name, functions))
        bases = {_last_name(base) for other in self.classes.values() for base in other.bases}
        is_alone = node.name not in bases and len(self.lineage(node)) == 1
        has_defaults = any(each.optional for each in constructor.parameters)
        is_data = _only_keeps_arguments(maker) and not has_defaults if maker else bool(fields)
        if is_alone and is_data and not methods and not attributes:
            found.records[node.name] = constructor
            return
        attributes |= {field.name: field.type for field in fields if field.name[0] != "_"}
        found.classes[node.name] = Class(constructor, methods, attributes)

    def fields(self, lines: list[ast.stmt]) -> Iterator[Parameter]:
        for line in lines:
            match line:
                case ast.AnnAssign(ast.Name(name), kind, default) if _last_name(kind) != "ClassVar":
                    yield self.parameter(name, kind, default)

    def members(
        self, functions: dict[str, ast.FunctionDef]
    ) -> tuple[dict[str, Signature], dict[str, Type]]:
        methods, attributes = {}, {}
        for name, function in functions.items():
            decorators = set(map(_last_name, function.decorator_list))
            if name.startswith("_") and name != "__len__":
                continue
            if "property" in decorators:
                attributes[name] = self.result(function)
            elif decorators.isdisjoint(("staticmethod", "classmethod", "setter", "deleter")):
                try:
                    methods[name] = self.signature(function, is_method=True)
                except _Undeclarable:
                    continue
        return methods, attributes

    def associated_functions(
        self, owner: str, functions: dict[str, ast.FunctionDef]
    ) -> Iterator[tuple[str, Signature]]:
        for name, function in functions.items():
            decorators = set(map(_last_name, function.decorator_list))
            if name.startswith("_") or decorators.isdisjoint(("staticmethod", "classmethod")):
                continue
            with suppress(_Undeclarable):
                signature = self.signature(function, is_method="classmethod" in decorators)
                if function.returns and _last_name(function.returns) == "Self":
                    signature = replace(signature, returns=Type(owner))
                yield associated_name(owner, name), signature

    def signature(self, node: ast.FunctionDef, *, is_method: bool) -> Signature:
        given = node.args
        if given.vararg or given.kwarg or given.kwonlyargs:
            raise _Undeclarable
        named = [*given.posonlyargs, *given.args]
        defaults = [*[None] * (len(named) - len(given.defaults)), *given.defaults]
        pairs = list(zip(named, defaults, strict=True))[1 if is_method else 0 :]
        parameters = tuple(self.parameter(p.arg, p.annotation, default) for p, default in pairs)
        requires = tuple(_opening_assertions(node, {each.name for each in parameters}))
        raised = (n.exc for n in ast.walk(node) if isinstance(n, ast.Raise) and n.exc)
        raises = tuple(dict.fromkeys(filter(None, map(_last_name, raised))))
        return Signature(node.name, parameters, self.result(node), requires, raises)

    def result(self, node: ast.FunctionDef) -> Type:
        if node.returns and _last_name(node.returns) in _ABSTRACT:
            return ANY
        if node.returns:
            return self.type(node.returns)
        returned = (n.value for n in ast.walk(node) if isinstance(n, ast.Return))
        yields = any(isinstance(n, ast.Yield | ast.YieldFrom) for n in ast.walk(node))
        return ANY if yields or any(returned) else NOTHING

    def parameter(self, name: str, kind: ast.expr | None, default: ast.expr | None) -> Parameter:
        declared = self.type(kind) if kind else ANY
        return Parameter(name, declared, bool(default), self.value(default) if default else None)

    def value(self, node: ast.expr) -> Value:
        written = self.assigned.get(node.id, node) if isinstance(node, ast.Name) else node
        try:
            return from_native(ast.literal_eval(written))
        except (ValueError, TypeError):
            raise _Undeclarable from None

    def type(self, node: ast.expr) -> Type:
        """ANY for what an interface has no word for."""
        name = _last_name(node)
        match node:
            case ast.Constant(None):
                return NOTHING
            case ast.Constant(str(quoted)):
                try:
                    return self.type(ast.parse(quoted, mode="eval").body)
                except (SyntaxError, ValueError):
                    return ANY
            case ast.BinOp(left, ast.BitOr(), right):
                return _union([self.type(left), self.type(right)])
            case ast.Name() if name in (*_SCALARS, *self.classes, *self.assigned):
                return Type(name)
            case ast.Name() | ast.Attribute():
                return self.generic(name, [])
            case ast.Subscript(_, inside):
                return self.generic(
                    name, inside.elts if isinstance(inside, ast.Tuple) else [inside]
                )
        return ANY

    def generic(self, name: str, parts: list[ast.expr]) -> Type:
        kind = _ABSTRACT.get(name, name.lower())
        match kind, parts:
            case "literal", [_, *_] if all(isinstance(part, ast.Constant) for part in parts):
                return Type("Literal", values=tuple(map(self.value, parts)))
            case "optional", [inner]:
                return _union([self.type(inner), NOTHING])
            case "union", [_, *_]:
                return _union([self.type(part) for part in parts])
            case "callable", [ast.List(parameters), result]:
                return Type(FUNCTION, tuple(map(self.type, (*parameters, result))))
            case "callable", _:
                return Type(FUNCTION)
            case "tuple", []:
                return Type("tuple...", (ANY,))
            case "tuple", [inner, ast.Constant(EllipsisType())]:
                return Type("tuple...", (self.type(inner),))
            case _, [] if kind in _ARITIES:
                return Type(kind, (ANY,) * _ARITIES[kind])
        if kind == "tuple" or _ARITIES.get(kind) == len(parts):
            return Type(kind, tuple(map(self.type, parts)))
        return ANY


def _union(parts: list[Type]) -> Type:
    return ANY if ANY in parts else Type("union", tuple(parts))


def _makes_own_constructor(node: ast.ClassDef) -> bool:
    marks = map(_last_name, (*node.decorator_list, *node.bases))
    return not {"dataclass", "NamedTuple"}.isdisjoint(marks)


def _statements(function: ast.FunctionDef) -> list[ast.stmt]:
    return function.body[1:] if ast.get_docstring(function) is not None else function.body


def _only_keeps_arguments(maker: ast.FunctionDef) -> bool:
    wanted = [f"self.{each.arg} = {each.arg}" for each in maker.args.args[1:]]
    return sorted(map(ast.unparse, _statements(maker))) == sorted(wanted)


def _opening_assertions(function: ast.FunctionDef, parameters: set[str]) -> Iterator[Requirement]:
    for line in _statements(function):
        if not isinstance(line, ast.Assert):
            return
        names = [node for node in ast.walk(line.test) if isinstance(node, ast.Name)]
        local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        if {name.id for name in names} <= {*parameters, *local, *vars(builtins)}:
            yield Requirement(ast.unparse(line.test), Place())
