"""One pass over a file, without recursion, that collects what each scope binds and what is read.

Names are resolved only afterwards, since a binding anywhere in a function makes the name local
throughout.
"""

import ast
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from grader.languages.analysis import (
    ANYTHING,
    TESTS,
    TOP_LEVEL,
    Definition,
    DefinitionKind,
    Spot,
    Use,
)
from grader.languages.python.analysis import names as known
from grader.languages.python.analysis.modules import OwnModules
from grader.languages.python.analysis.scopes import VARIABLE, NameMeaning, NameScope, Shadow
from grader.languages.python.analysis.statements import has_blanks, is_assertion, top_level

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BINDING_STATEMENTS = (*_FUNCTIONS, ast.ClassDef, ast.Assign, ast.Import, ast.ImportFrom)
_NOT_CODE = ("annotation", "returns", "ctx", "op", "ops", "type_comment")


class NameRead(NamedTuple):
    """A name or other expression, with the `attributes` that are read off it in turn."""

    file: str
    node: ast.expr
    attributes: list[ast.Attribute]
    scope: NameScope
    owner: str
    in_main: bool


class ImportedPath(NamedTuple):
    path: list[str]
    owner: str
    spot: Spot


class PythonFacts:
    """What has been collected of all of a student's files."""

    def __init__(self, modules: OwnModules) -> None:
        self.modules = modules
        self.uses: list[Use] = []
        self.definitions: dict[str, Definition] = {}
        self.nodes: dict[str, ast.stmt] = {}
        self.members: dict[str, list[str]] = {}
        """The student's own methods and attributes, each with the definitions that it may be."""
        self.reads: list[NameRead] = []
        self.called: set[ast.expr] = set()
        self.library_imports: list[ImportedPath] = []
        self.star_imports: dict[str, list[list[str]]] = {}
        """By file."""


class FileCollector:
    def __init__(self, facts: PythonFacts, file: str, *, only_tests: bool) -> None:
        self.facts = facts
        self.file = file
        self.only_tests = only_tests
        self.top = NameScope(None, "module")
        self._pending: list[tuple[Any, NameScope, str]] = []

    def collect(self, tree: ast.Module) -> None:
        statements = top_level(tree)
        outside_main = set(tree.body)
        last_assertion = max((n for n, s in enumerate(statements) if is_assertion(s)), default=-1)
        for number, node in enumerate(statements):
            self._statement = node
            self._in_main = node not in outside_main
            owner = self._owner_of(node, precedes_assertion=number < last_assertion)
            self._push([node], self.top, owner)
            while self._pending:
                self._visit(*self._pending.pop())

    def _owner_of(self, node: ast.stmt, *, precedes_assertion: bool) -> str:
        if self.only_tests or (is_assertion(node) and not isinstance(node, ast.FunctionDef)):
            return TESTS
        match node:
            case ast.Assign([ast.Name(name), *_], value) | ast.AnnAssign(ast.Name(name), _, value):
                self._define(name, "inner" if isinstance(value, ast.Lambda) else "constant", node)
                return name
            case ast.Expr(ast.Call(ast.Attribute())) if precedes_assertion:
                return TESTS  # It sets up an object for a test.
        return TOP_LEVEL

    def _spot(self, node: Any) -> Spot:
        return Spot(self.file, node.lineno, node.col_offset)

    def _define(
        self, name: str, kind: DefinitionKind, node: ast.stmt, parameters: Sequence[str] = ()
    ) -> None:
        blanks = isinstance(node, _FUNCTIONS) and has_blanks(node)
        definition = Definition(name, kind, self._spot(node), tuple(parameters), blanks)
        self.facts.definitions[name] = definition
        self.facts.nodes[name] = node

    def _bind(self, scope: NameScope, name: str, at: Any, meaning: NameMeaning = VARIABLE) -> None:
        """`at` is the node that binds it."""
        declared = scope.declared.get(name)
        if declared == "nonlocal":
            return
        holder = self.top if declared == "global" else scope
        if name in known.BUILTINS and holder.kind in ("module", "class"):
            self._note_shadow(holder, name, at, is_direct=holder is scope)
        if declared == "global":
            self.top.bound.setdefault(name, meaning)
            return
        if scope is self.top and meaning is VARIABLE and name in self.facts.definitions:
            meaning = NameMeaning("own", name)
        if scope.kind == "class":
            self.facts.members.setdefault(name, [])
        if meaning is not VARIABLE or name not in scope.bound:
            scope.bound[name] = meaning

    def _note_shadow(self, holder: NameScope, name: str, at: Any, *, is_direct: bool) -> None:
        statement = self._statement
        has_value = isinstance(statement, ast.AnnAssign) and statement.value is not None
        is_plain = has_value or isinstance(statement, _BINDING_STATEMENTS)
        if not is_direct:
            start = (0, 0)
        elif holder.kind == "class":
            start = (at.end_lineno + 1, 0)
        elif is_plain:
            start = (statement.end_lineno or 0, statement.end_col_offset or 0)
        else:
            start = (statement.lineno, statement.col_offset)
        shadow = holder.shadows.setdefault(name, Shadow(start))
        shadow.start = min(shadow.start, start)
        if not self._in_main:
            shadow.only_in_main = False
            shadow.is_certain |= is_direct and is_plain
        value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
        if not isinstance(at, ast.Name) or isinstance(value, ast.Lambda | ast.Name | ast.Attribute):
            shadow.may_be_function = True
        if isinstance(at, ast.Name) and isinstance(at.ctx, ast.Del):
            shadow.is_deleted = True

    def _push(self, nodes: Iterable[Any], scope: NameScope, owner: str) -> None:
        self._pending += [(node, scope, owner) for node in nodes if node is not None]

    def _read(
        self, node: ast.expr, attributes: list[ast.Attribute], scope: NameScope, owner: str
    ) -> None:
        self.facts.reads.append(NameRead(self.file, node, attributes, scope, owner, self._in_main))

    def _visit(self, node: Any, scope: NameScope, owner: str) -> None:
        kind = type(node)
        if kind in known.FORMS:
            self.facts.uses.append(Use(known.FORMS[kind], owner, self._spot(node)))
        elif kind in known.FREE_FORMS:
            self.facts.uses.append(Use(known.FREE_FORMS[kind], owner, self._spot(node), "free"))
        _VISITORS.get(kind, FileCollector._children)(self, node, scope, owner)

    def _children(self, node: ast.AST, scope: NameScope, owner: str) -> None:
        for field in node._fields:
            if field in _NOT_CODE:
                continue
            value = getattr(node, field)
            for child in value if type(value) is list else (value,):
                if isinstance(child, ast.AST) and type(child) is not ast.Constant:
                    self._pending.append((child, scope, owner))

    def _name(self, node: ast.Name, scope: NameScope, owner: str) -> None:
        if type(node.ctx) is ast.Load:
            self._read(node, [], scope, owner)
        else:
            self._bind(scope, node.id, node)

    def _attribute(self, node: ast.Attribute, scope: NameScope, owner: str) -> None:
        if type(node.ctx) is not ast.Load:
            self.facts.members.setdefault(node.attr, [])
        attributes = []
        base: ast.expr = node
        while isinstance(base, ast.Attribute):
            attributes.append(base)
            base = base.value
        self._read(base, attributes[::-1], scope, owner)
        if not isinstance(base, ast.Name):
            self._push([base], scope, owner)

    def _call(self, node: ast.Call, scope: NameScope, owner: str) -> None:
        self.facts.called.add(node.func)
        called = _last_name(node.func)
        if called == "getattr" and len(node.args) > 1:
            self._getattr(node, scope, owner)
        elif called == "namedtuple":
            texts = (str(part.value) for part in ast.walk(node) if isinstance(part, ast.Constant))
            for field in " ".join(texts).replace(",", " ").split():
                self.facts.members.setdefault(field, [])
        self._children(node, scope, owner)

    def _getattr(self, node: ast.Call, scope: NameScope, owner: str) -> None:
        target, name = node.args[:2]
        if isinstance(name, ast.Constant) and isinstance(name.value, str):
            attribute = ast.Attribute(target, name.value, ast.Load())
            self._push([ast.copy_location(attribute, node)], scope, owner)
        else:
            self.facts.uses.append(Use((), owner, self._spot(node), "free", (ANYTHING,)))

    def _subscript(self, node: ast.Subscript, scope: NameScope, owner: str) -> None:
        """`list[int]` is a type, and no use of the built-in."""
        if isinstance(node.value, ast.Name) and node.value.id in ("list", "dict", "set", "tuple"):
            self._push([node.slice], scope, owner)
        else:
            self._children(node, scope, owner)

    def _compare(self, node: ast.Compare, scope: NameScope, owner: str) -> None:
        if any(isinstance(operator, ast.In | ast.NotIn) for operator in node.ops):
            self.facts.uses.append(Use(("in",), owner, self._spot(node), "free"))
        self._children(node, scope, owner)

    def _lambda(self, node: ast.Lambda, scope: NameScope, owner: str) -> None:
        inner = NameScope(scope, "function", scope.prefix)
        inner.bound = dict.fromkeys(_parameter_names(node.args), VARIABLE)
        self._push([node.body], inner, owner)
        self._push([*node.args.defaults, *node.args.kw_defaults], scope, owner)

    def _function(self, node: ast.FunctionDef, scope: NameScope, owner: str) -> None:
        name = scope.prefix + node.name
        parameters = _parameter_names(node.args)
        inner = NameScope(scope, "function", f"{name}.")
        inner.bound = dict.fromkeys(parameters, VARIABLE)
        self._bind(scope, node.name, node, NameMeaning("own", name))
        if scope.kind == "class":
            self.facts.members.setdefault(node.name, []).append(name)
            self.facts.uses.append(Use((), owner, self._spot(node), "own", (name,)))
            if parameters[:1] in (["self"], ["cls"]):
                inner.bound[parameters.pop(0)] = NameMeaning("self", owner)
        self._define(name, self._kind_of(node, scope, owner), node, parameters)
        self._push(node.body, inner, name)
        self._push([*node.args.defaults, *node.args.kw_defaults, *node.decorator_list], scope, name)

    def _kind_of(self, node: ast.FunctionDef, scope: NameScope, owner: str) -> DefinitionKind:
        holder = self.facts.definitions.get(owner)
        if self.only_tests or (holder and holder.kind == "test"):
            return "test"
        if node.name.startswith("__") or node.name == "main":
            return "inner"
        if scope is not self.top:
            return "function" if holder and holder.kind == "type" else "inner"
        return "test" if node.name.startswith("test") or is_assertion(node) else "function"

    def _class(self, node: ast.ClassDef, scope: NameScope, owner: str) -> None:
        name = scope.prefix + node.name
        is_test_case = node.name.startswith("Test") or "TestCase" in map(_last_name, node.bases)
        self._define(name, "test" if self.only_tests or is_test_case else "type", node)
        self._bind(scope, node.name, node, NameMeaning("own", name))
        self._push(node.body, NameScope(scope, "class", f"{name}."), name)
        self._push([*node.decorator_list, *node.bases], scope, name)

    def _comprehension(self, node: Any, scope: NameScope, owner: str) -> None:
        inner = NameScope(scope, "comprehension", scope.prefix)
        for number, clause in enumerate(node.generators):
            self._push([clause.iter], inner if number else scope, owner)
            self._push([clause.target, *clause.ifs], inner, owner)
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self._push(results, inner, owner)

    def _walrus(self, node: ast.NamedExpr, scope: NameScope, owner: str) -> None:
        holder = scope
        while holder.kind == "comprehension" and holder.parent:
            holder = holder.parent
        self._bind(holder, node.target.id, node.target)
        self._push([node.value], scope, owner)

    def _capture(self, node: Any, scope: NameScope, owner: str) -> None:
        if name := node.rest if isinstance(node, ast.MatchMapping) else node.name:
            self._bind(scope, name, node)
        self._children(node, scope, owner)

    def _declare(self, node: ast.Global | ast.Nonlocal, scope: NameScope, owner: str) -> None:
        if scope is self.top:
            return
        for name in node.names:
            scope.declared[name] = "global" if isinstance(node, ast.Global) else "nonlocal"
            # The statements after this one were visited first.
            if scope.bound.pop(name, None):
                self._bind(scope, name, ast.copy_location(ast.Name(name, ast.Store()), node))

    def _import(self, node: ast.Import, scope: NameScope, owner: str) -> None:
        for alias in node.names:
            path = self.facts.modules.absolute(self.file, alias.name, 0)
            first, *rest = alias.name.split(".")
            bound = path if alias.asname else path[: len(path) - len(rest)]
            self._bind(scope, alias.asname or first, node, NameMeaning("member", ".".join(bound)))
            self._note_import(path, owner, alias)

    def _import_from(self, node: ast.ImportFrom, scope: NameScope, owner: str) -> None:
        module = self.facts.modules.absolute(self.file, node.module or "", node.level)
        for alias in node.names:
            if alias.name == "*":
                self.facts.star_imports.setdefault(self.file, []).append(module)
                self._note_import(module, owner, alias)
            else:
                path = [*module, alias.name]
                meaning = NameMeaning("member", ".".join(path))
                self._bind(scope, alias.asname or alias.name, node, meaning)
                self._note_import(path, owner, alias)

    def _note_import(self, path: list[str], owner: str, alias: ast.alias) -> None:
        if path and not self.facts.modules.follow(path):
            self.facts.library_imports.append(ImportedPath(path, owner, self._spot(alias)))


def _last_name(node: ast.expr) -> str:
    """`f` of both `f` and `module.f`."""
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else ""


def _parameter_names(given: ast.arguments) -> list[str]:
    listed = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
    return [parameter.arg for parameter in listed if parameter]


_VISITORS: dict[type, Callable[[FileCollector, Any, NameScope, str], None]] = {
    ast.Name: FileCollector._name,
    ast.Attribute: FileCollector._attribute,
    ast.Call: FileCollector._call,
    ast.Compare: FileCollector._compare,
    ast.Subscript: FileCollector._subscript,
    ast.ClassDef: FileCollector._class,
    ast.NamedExpr: FileCollector._walrus,
    ast.Lambda: FileCollector._lambda,
    ast.Import: FileCollector._import,
    ast.ImportFrom: FileCollector._import_from,
    ast.MatchMapping: FileCollector._capture,
    **dict.fromkeys((ast.ExceptHandler, ast.MatchAs, ast.MatchStar), FileCollector._capture),
    **dict.fromkeys(_FUNCTIONS, FileCollector._function),
    **dict.fromkeys(_COMPREHENSIONS, FileCollector._comprehension),
    **dict.fromkeys((ast.Global, ast.Nonlocal), FileCollector._declare),
}
