"""The interface: Python stub syntax, read into signatures and types."""

import ast
import builtins
from types import EllipsisType

from msgspec.structs import replace

from grader.model.errors import Problem, SpecError, spec_error
from grader.model.interface import (
    ANY,
    FUNCTION,
    NOTHING,
    SCALARS,
    Class,
    Interface,
    Parameter,
    Requirement,
    Signature,
    Type,
    associated_name,
)
from grader.model.values import Value
from grader.spec.document import Text
from grader.spec.draft import Draft
from grader.spec.fields import Problems, choose_from
from grader.spec.python_expressions import ExpressionReader
from grader.spec.syntax import Snippet

FROM_REFERENCE = "reference"
"""What stands in place of stubs, to have them read from the reference."""
_HELP = "write Python stubs under `interface: |`, such as `def f(n: int) -> int: ...`"
_CONDITION = "write one such as `requires(n >= 0)`"
_ARITIES = {"list": 1, "set": 1, "dict": 2}
_RUST_SCALARS = {"f64": "float", "String": "str"}
_RUST_GENERICS = {"Vec": "list", "Option": "optional", "HashMap": "dict", "HashSet": "set"}


def read_interface(text: Text, problems: Problems) -> Interface:
    snippet = Snippet(text, 0, text.text, _HELP)
    try:
        return _InterfaceReader(snippet, problems).read()
    except RecursionError:
        raise snippet.error(ast.Pass(), "the interface is nested too deeply", _HELP) from None


def unknown_names(requirement: Requirement, known: set[str], interface: Interface) -> list[Problem]:
    """A misspelt name in a `requires` would otherwise show only when it is evaluated."""
    try:
        compile(source := f"({requirement.text}\n)", "<requires>", "eval")
    except SyntaxError as error:
        raise spec_error(
            requirement.place, f"this is no condition: {error.msg}", _CONDITION
        ) from None
    nodes = list(ast.walk(ast.parse(source)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    visible = {*known, *local, *interface.records, *vars(builtins), "math"}
    return [
        Problem(
            requirement.place,
            f"`{node.id}` has no value in this `requires`",
            choose_from(node.id, sorted(known), "name") or "it can name only parameters",
        )
        for node in names
        if node.id not in visible
    ]


def _is_filler(node: ast.stmt) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass | ast.Import | ast.ImportFrom)


def _declared_name(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)]):
            return name
    return None


def _decorators(node: ast.FunctionDef) -> set[str]:
    return {each.id for each in node.decorator_list if isinstance(each, ast.Name)}


def _is_associated(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef) or node.name.startswith("__"):
        return False
    takes_self = [parameter.arg for parameter in node.args.args[:1]] == ["self"]
    return not takes_self and not _decorators(node).isdisjoint(("staticmethod", "classmethod"))


class _InterfaceReader:
    def __init__(self, snippet: Snippet, problems: Problems) -> None:
        self.snippet = snippet
        self.problems = problems
        self.interface = Interface({}, {}, {}, {})
        others = (node for node in snippet.body if not isinstance(node, ast.FunctionDef))
        self.type_names = {name for node in others if (name := _declared_name(node))}
        self.visible: list[tuple[Requirement, set[str]]] = []

    def read(self) -> Interface:
        self.refuse_repeats(self.snippet.body)
        for node in self.snippet.body:
            with self.problems.caught():
                self.declaration(node)
        for requirement, known in self.visible:
            self.problems += unknown_names(requirement, known, self.interface)
        return self.interface

    def refuse_repeats(self, body: list[ast.stmt]) -> None:
        seen = set()
        for node in body:
            name = _declared_name(node)
            if name and name in seen:
                message = f"`{name}` is declared twice"
                self.problems.append(Problem(self.snippet.place(node), message, "remove one"))
            seen.add(name)

    def declaration(self, node: ast.stmt) -> None:
        match node:
            case ast.FunctionDef(name):
                self.interface.functions[name] = self.signature(node, node.args.args, set())
            case ast.ClassDef():
                self.record_or_class(node)
            case ast.Assign([ast.Name(name)], value):
                meaning = self.type(value)
                if any(option.name == name for option in self.interface.options(meaning)):
                    self.interface.aliases[name] = ANY
                    help = "a type can hold itself only within a list, tuple or record"
                    raise self.snippet.error(node, f"`{name}` is defined as itself", help)
                self.interface.aliases[name] = meaning
            case _ if not _is_filler(node):
                raise self.snippet.error(node, "this does not belong in an interface", _HELP)

    def record_or_class(self, node: ast.ClassDef) -> None:
        """A record has no methods, though it may have associated functions."""
        self.refuse_repeats(node.body)
        functions = [line for line in node.body if isinstance(line, ast.FunctionDef)]
        associated = list(filter(_is_associated, functions))
        for function in associated:
            self.associated_function(function, node.name)
        body = [line for line in node.body if line not in associated]
        has_fields = any(isinstance(line, ast.AnnAssign) for line in body)
        if not functions or (has_fields and functions == associated):
            self.interface.records[node.name] = self.record(node, body)
        else:
            self.interface.classes[node.name] = self.class_(node, body)

    def associated_function(self, node: ast.FunctionDef, owner: str) -> None:
        parameters = node.args.args[1:] if "classmethod" in _decorators(node) else node.args.args
        name = associated_name(owner, node.name)
        self.interface.functions[name] = replace(self.signature(node, parameters, set()), name=name)

    def record(self, node: ast.ClassDef, body: list[ast.stmt]) -> Signature:
        declared = [line for line in body if isinstance(line, ast.AnnAssign)]
        fields = tuple(
            self.parameter(self.snippet.written(line.target), line.annotation, line.value)
            for line in declared
        )
        others = [line for line in body if line not in declared]
        requires, _ = self.clauses(others, {field.name for field in fields})
        doc, place = ast.get_docstring(node) or "", self.snippet.place(node)
        return Signature(node.name, fields, Type(node.name), requires, (), doc, place)

    def class_(self, node: ast.ClassDef, body: list[ast.stmt]) -> Class:
        methods: dict[str, Signature] = {}
        attributes: dict[str, Type] = {}
        # A method's `requires` can ask about the object, and name what it was made with.
        makers = [n for n in body if isinstance(n, ast.FunctionDef) and n.name == "__init__"]
        state = {"self", *(parameter.arg for maker in makers for parameter in maker.args.args)}
        for line in body:
            match line:
                case ast.FunctionDef(name, ast.arguments(args=[ast.arg("self"), *parameters])):
                    known = set() if name == "__init__" else state
                    methods[name] = self.signature(line, parameters, known)
                case ast.FunctionDef(name):
                    help = f"write `def {name}(self, ...)`, or put `@staticmethod` above it"
                    raise self.snippet.error(line, "a method takes `self` first", help)
                case ast.AnnAssign(ast.Name(name), annotation):
                    attributes[name] = self.type(annotation)
                case _ if not _is_filler(line):
                    help = "a class holds methods; put a `requires` inside `__init__`"
                    raise self.snippet.error(line, "this does not belong in a class", help)
        made = methods.pop("__init__", Signature("", (), NOTHING, place=self.snippet.place(node)))
        doc = ast.get_docstring(node) or made.doc
        constructor = replace(made, name=node.name, returns=Type(node.name), doc=doc)
        results = (each.returns for each in self.interface.functions_of(node.name).values())
        has_other_maker = any(Type(node.name) in self.interface.options(each) for each in results)
        return Class(constructor, methods, attributes, bool(makers) or not has_other_maker)

    def signature(self, node: ast.FunctionDef, named: list[ast.arg], known: set[str]) -> Signature:
        given = node.args
        if given.vararg or given.kwarg or given.kwonlyargs or given.posonlyargs:
            help = "name each parameter, with no `*` or `/`"
            raise self.snippet.error(node, "an interface takes plain parameters", help)
        # Defaults belong to the last parameters.
        padded = [*(None for _ in named), *given.defaults]
        defaults = padded[len(given.defaults) :]
        parameters = tuple(
            self.parameter(parameter.arg, parameter.annotation, default)
            for parameter, default in zip(named, defaults, strict=True)
        )
        requires, raises = self.clauses(node.body, known | {p.name for p in parameters})
        returns = self.type(node.returns) if node.returns else NOTHING
        doc, place = ast.get_docstring(node) or "", self.snippet.place(node)
        return Signature(node.name, parameters, returns, requires, raises, doc, place)

    def parameter(self, name: str, kind: ast.expr | None, default: ast.expr | None) -> Parameter:
        declared = self.type(kind) if kind else ANY
        return Parameter(name, declared, bool(default), self.value(default) if default else None)

    def value(self, node: ast.expr) -> Value:
        return ExpressionReader(self.snippet, Draft(self.interface, {})).constant(node)

    def clauses(
        self, body: list[ast.stmt], known: set[str]
    ) -> tuple[tuple[Requirement, ...], tuple[str, ...]]:
        requires: list[Requirement] = []
        raises: list[str] = []
        for line in body:
            match line:
                case ast.Expr(ast.Call(ast.Name("requires"), [_, *_] as conditions, [])):
                    requires += [
                        Requirement(self.snippet.written(part), self.snippet.place(part))
                        for part in conditions
                    ]
                case ast.Expr(ast.Call(ast.Name("raises"), kinds, [])):
                    raises += [self.snippet.written(kind) for kind in kinds] or ["Exception"]
                case _ if not _is_filler(line):
                    help = "a body holds only `requires(...)`, `raises(...)`, a docstring or `...`"
                    self.problems.append(Problem(self.snippet.place(line), "this is code", help))
        self.visible += [(requirement, known) for requirement in requires]
        return tuple(requires), tuple(raises)

    def type(self, node: ast.expr) -> Type:
        try:
            return self._type(node)
        except SpecError as error:
            self.problems += error.problems
            return ANY

    def _type(self, node: ast.expr) -> Type:
        match node:
            case ast.Constant(None):
                return NOTHING
            case ast.Constant(str(quoted)):
                offset = self.snippet.offset_of(node) + 1
                inner = _InterfaceReader(
                    Snippet(self.snippet.text, offset, quoted, _HELP), self.problems
                )
                inner.type_names = self.type_names
                match inner.snippet.body:
                    case [ast.Expr(meaning)]:
                        return inner.type(meaning)
            case ast.Name(name) if name in SCALARS or name in self.type_names or name == "Any":
                return Type(name)
            case ast.Name(name) if name in _RUST_SCALARS:
                return Type(_RUST_SCALARS[name])
            case ast.Name("list" | "set" | "dict" as name):
                return Type(name, (ANY,) * _ARITIES[name])
            case ast.Name("Callable"):
                return Type(FUNCTION)
            case ast.Name("tuple"):
                return Type("tuple...", (ANY,))
            case ast.BinOp(left, ast.BitOr(), right):
                return _union([self.type(left), self.type(right)])
            case ast.Subscript(ast.Name(name), inside):
                parts = inside.elts if isinstance(inside, ast.Tuple) else [inside]
                if generic := self.generic(_RUST_GENERICS.get(name, name.lower()), parts):
                    return generic
        written = self.snippet.written(node)
        known = [*sorted(SCALARS), *sorted(self.type_names), "list[T]", "dict[K, V]", "set[T]"]
        raise self.snippet.error(
            node, f"unknown type `{written}`", choose_from(written, known, "type")
        )

    def generic(self, name: str, parts: list[ast.expr]) -> Type | None:
        match name, parts:
            case "literal", [_, *_]:
                return Type("Literal", values=tuple(map(self.value, parts)))
            case "callable", [ast.List(parameters), result]:
                return Type(FUNCTION, tuple(map(self.type, (*parameters, result))))
            case "callable", [ast.Constant(EllipsisType()), _]:
                return Type(FUNCTION)
            case "optional", [inner]:
                return _union([self.type(inner), NOTHING])
            case "union", [_, *_]:
                return _union([self.type(part) for part in parts])
            case "tuple", [inner, ast.Constant(EllipsisType())]:
                return Type("tuple...", (self.type(inner),))
        if name == "tuple" or _ARITIES.get(name) == len(parts):
            return Type(name, tuple(map(self.type, parts)))
        return None


def _union(parts: list[Type]) -> Type:
    flat = [
        inner for part in parts for inner in (part.arguments if part.name == "union" else [part])
    ]
    return Type("union", tuple(flat))
