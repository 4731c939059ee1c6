"""What each name in a Python file means, by Python's rules of scope.

One pass, without recursion, collects what each scope binds and what is read. Names are resolved
only afterwards, since a binding anywhere in a function makes the name local throughout.
"""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from grader.languages.analysis import ANYTHING, TESTS, Definition, Spot, Use
from grader.languages.python.analysis import names as known

_LITERALS: dict[type, str] = {
    ast.List: "list", ast.ListComp: "list", ast.Dict: "dict", ast.DictComp: "dict",
    ast.Set: "set", ast.SetComp: "set", ast.Tuple: "tuple", ast.JoinedStr: "str",
}  # fmt: skip
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_NOT_CODE = ("annotation", "returns", "ctx", "op", "ops", "type_comment")
_VARIABLE = ("variable", "")


class Scope:
    def __init__(self, parent: Scope | None, kind: str, prefix: str = "") -> None:
        self.parent = parent
        self.kind = kind
        self.prefix = prefix
        self.bound: dict[str, tuple[str, str]] = {}
        """Each name's meaning: a `variable`, an `own` definition, or a module's `member`."""
        self.ends: dict[str, tuple[int, int]] = {}
        """At the top level: where the statement that first binds each name ends."""
        self.outer: dict[str, str] = {}


def is_main_guard(node: ast.stmt) -> bool:
    test = getattr(node, "test", None)
    sides = (test.left, *test.comparators) if isinstance(test, ast.Compare) else ()
    return not getattr(node, "orelse", None) and "__name__" in (getattr(s, "id", "") for s in sides)


def checks(node: ast.stmt) -> bool:
    """Whether a statement is an assertion, or only leads up to one."""
    match node:
        case ast.Assert():
            return True
        case ast.Expr(ast.Call(ast.Attribute(attr=name))):
            return name.startswith("assert")
        case ast.With([ast.withitem(ast.Call(ast.Attribute(attr=name) | ast.Name(id=name))), *_]):
            return "raises" in name.lower() or checks(node.body[-1])
        case ast.Try():
            parts = [node.body, node.orelse, *(handler.body for handler in node.handlers)]
            return any(checks(part[-1]) for part in parts if part)
        case ast.For() | ast.If() | ast.With() | ast.FunctionDef():
            return checks(node.body[-1])
    return False


def top_level(tree: ast.Module) -> list[ast.stmt]:
    """The statements of a file, with those under `if __name__ == "__main__"` among them."""
    return [
        statement
        for node in tree.body
        for statement in (node.body if isinstance(node, ast.If) and is_main_guard(node) else [node])
    ]


class Walk:
    """Adds one file's facts to those of the files before it."""

    def __init__(self, is_own_module: Callable[[str], bool]) -> None:
        self.is_own_module = is_own_module
        self.uses: list[Use] = []
        self.definitions: dict[str, Definition] = {}
        self.nodes: dict[str, ast.stmt] = {}
        self.members: dict[str, list[str]] = {}
        """The student's own methods and attributes, each with the definitions that it may be."""
        self._reads: list[tuple[str, Any, list[ast.Attribute], Scope, str]] = []
        self._stack: list[tuple[Any, Scope, str]] = []
        self._stars: dict[str, list[str]] = {}

    def add(self, file: str, tree: ast.Module, *, only_tests: bool) -> None:
        self.file, self.only_tests = file, only_tests
        self.top = Scope(None, "module")
        statements = top_level(tree)
        last = max((n for n, s in enumerate(statements) if checks(s)), default=-1)
        for number, node in enumerate(statements):
            self.end = node.end_lineno or 0, node.end_col_offset or 0
            if not isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
                self.end = node.lineno, node.col_offset
            self._stack.append((node, self.top, self._owner(node, before_check=number < last)))
            while self._stack:
                self._visit(*self._stack.pop())

    def _owner(self, node: ast.stmt, *, before_check: bool) -> str:
        if self.only_tests or (checks(node) and not isinstance(node, ast.FunctionDef)):
            return TESTS
        match node:
            case ast.Assign([ast.Name(name), *_], value) | ast.AnnAssign(ast.Name(name), _, value):
                self._define(name, "inner" if isinstance(value, ast.Lambda) else "constant", node)
                return name
            case ast.Expr(ast.Call(called)) if before_check:
                return TESTS if isinstance(called, ast.Attribute) else ""
        return ""

    def _spot(self, node: Any) -> Spot:
        return Spot(self.file, node.lineno, node.col_offset)

    def _define(self, name: str, kind: Any, node: ast.stmt, parameters: Sequence[str] = ()) -> None:
        self.definitions[name] = Definition(name, kind, self._spot(node), tuple(parameters))
        self.nodes[name] = node

    def _bind(self, scope: Scope, name: str, meaning: tuple[str, str] = _VARIABLE) -> None:
        if scope.outer.get(name) == "global":
            self.top.bound.setdefault(name, meaning)
        elif name not in scope.outer:
            if scope is self.top:
                scope.ends.setdefault(name, self.end)
                if meaning is _VARIABLE and name in self.definitions:
                    meaning = ("own", name)
            elif scope.kind == "class":
                self.members.setdefault(name, [])
            if meaning is not _VARIABLE or name not in scope.bound:
                scope.bound[name] = meaning

    def _push(self, nodes: Iterable[Any], scope: Scope, owner: str) -> None:
        self._stack += [(node, scope, owner) for node in nodes if node is not None]

    def _visit(self, node: Any, scope: Scope, owner: str) -> None:
        kind = type(node)
        if kind is ast.Name:
            if type(node.ctx) is ast.Load:
                self._reads.append((self.file, node, [], scope, owner))
            else:
                self._bind(scope, node.id)
            return
        if kind in known.FORMS:
            self.uses.append(Use(known.FORMS[kind], owner, self._spot(node)))
        elif kind in known.FREE_FORMS:
            self.uses.append(Use(known.FREE_FORMS[kind], owner, self._spot(node), "free"))
        if kind in _SPECIAL and _SPECIAL[kind](self, node, scope, owner):
            return
        for field in node._fields:
            if field not in _NOT_CODE:
                value = getattr(node, field)
                for child in value if type(value) is list else (value,):
                    if isinstance(child, ast.AST) and type(child) is not ast.Constant:
                        self._stack.append((child, scope, owner))

    def _attribute(self, node: Any, scope: Scope, owner: str) -> bool:
        if type(node.ctx) is not ast.Load:
            self.members.setdefault(node.attr, [])
        chain = []
        while type(node) is ast.Attribute:
            chain.append(node)
            node = node.value
        self._reads.append((self.file, node, chain[::-1], scope, owner))
        self._push([node] * (type(node) is not ast.Name), scope, owner)
        return True

    def _call(self, node: Any, scope: Scope, owner: str) -> None:
        called = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        if called == "getattr" and len(node.args) > 1:
            if isinstance(name := getattr(node.args[1], "value", None), str):
                found = ast.copy_location(ast.Attribute(node.args[0], name, ast.Load()), node)
                self._push([found], scope, owner)
            else:
                self.uses.append(Use((), owner, self._spot(node), "free", (ANYTHING,)))
        elif called == "namedtuple":
            texts = (str(part.value) for part in ast.walk(node) if isinstance(part, ast.Constant))
            for field in " ".join(texts).replace(",", " ").split():
                self.members.setdefault(field, [])

    def _subscript(self, node: Any, scope: Scope, owner: str) -> bool:
        """`list[int]` is a type, and no use of the built-in."""
        is_type = getattr(node.value, "id", "") in ("list", "dict", "set", "tuple")
        self._push([node.slice] * is_type, scope, owner)
        return is_type

    def _compare(self, node: Any, scope: Scope, owner: str) -> None:
        if any(isinstance(operator, ast.In | ast.NotIn) for operator in node.ops):
            self.uses.append(Use(("in",), owner, self._spot(node), "free"))

    def _function(self, node: Any, scope: Scope, owner: str) -> bool:
        given = node.args
        listed = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
        parameters = [parameter.arg for parameter in listed if parameter]
        inner = Scope(scope, "function", scope.prefix)
        inner.bound = dict.fromkeys(parameters, _VARIABLE)
        outside = [*given.defaults, *given.kw_defaults]
        if isinstance(node, ast.Lambda):
            self._push([node.body], inner, owner)
        else:
            name, kind = scope.prefix + node.name, "function"
            inner.prefix = f"{name}."
            self._bind(scope, node.name, ("own", name))
            if scope.kind == "class":
                self.members[node.name].append(name)
                self.uses.append(Use((), owner, self._spot(node), "own", (name,)))
                if parameters[:1] in (["self"], ["cls"]):
                    inner.bound[parameters.pop(0)] = ("self", owner)
            holder = getattr(self.definitions.get(owner), "kind", "")
            if (
                node.name.startswith("__")
                or (scope is not self.top and holder != "type")
                or node.name == "main"
            ):
                kind = "inner"
            if self.only_tests or holder == "test":
                kind = "test"
            elif scope is self.top and kind == "function":
                kind = "test" if node.name.startswith("test") or checks(node) else kind
            self._define(name, kind, node, parameters)
            owner, outside = name, outside + node.decorator_list
            self._push(node.body, inner, owner)
        self._push(outside, scope, owner)
        return True

    def _class(self, node: Any, scope: Scope, owner: str) -> bool:
        name = scope.prefix + node.name
        bases = [getattr(base, "attr", getattr(base, "id", "")) for base in node.bases]
        is_test = self.only_tests or node.name.startswith("Test") or "TestCase" in bases
        self._define(name, "test" if is_test else "type", node)
        self._bind(scope, node.name, ("own", name))
        self._push(node.body, Scope(scope, "class", f"{name}."), name)
        self._push([*node.decorator_list, *node.bases], scope, name)
        return True

    def _comprehension(self, node: Any, scope: Scope, owner: str) -> bool:
        inner = Scope(scope, "comprehension", scope.prefix)
        for number, clause in enumerate(node.generators):
            self._push([clause.iter], inner if number else scope, owner)
            self._push([clause.target, *clause.ifs], inner, owner)
        self._push((getattr(node, field, None) for field in ("elt", "key", "value")), inner, owner)
        return True

    def _walrus(self, node: Any, scope: Scope, owner: str) -> None:
        while scope.kind == "comprehension" and scope.parent:
            scope = scope.parent
        self._bind(scope, node.target.id)

    def _capture(self, node: Any, scope: Scope, owner: str) -> None:
        if name := getattr(node, "name", None) or getattr(node, "rest", None):
            self._bind(scope, name)

    def _declare(self, node: Any, scope: Scope, owner: str) -> None:
        if scope is not self.top:
            for name in node.names:
                scope.outer[name] = type(node).__name__.lower()
                if scope.bound.pop(name, None):
                    self._bind(scope, name)

    def _import(self, node: Any, scope: Scope, owner: str) -> bool:
        for alias in node.names:
            path = alias.name
            if isinstance(node, ast.Import):
                first = path.partition(".")[0]
                self._bind(
                    scope, alias.asname or first, ("member", path if alias.asname else first)
                )
            elif path == "*":
                self._stars.setdefault(self.file, []).append(path := node.module or "")
            else:
                path = f"{node.module}.{path}" if node.module else path
                self._bind(scope, alias.asname or alias.name, ("member", path))
            if not self.is_own_module(path.partition(".")[0]):
                self._member(path.split("."), owner, self._spot(alias), "import")
        return True

    def _member(self, path: list[str], owner: str, spot: Spot, *also: str) -> None:
        """A use of a module, or of something in one."""
        path = path[:6]
        if path[0] in ("builtins", "__builtins__") and path[1:]:
            self._builtin(path[1], owner, spot)
        elif path[0] not in known.TEST_MODULES:
            names = [".".join(path[:size]) for size in range(len(path), 0, -1)]
            names += [name for name in path[1:][-1:] if name not in known.BUILTINS]
            maybe = (ANYTHING,) if names[0] in known.DYNAMIC else tuple(path[1:][-1:])
            if path[0] in known.FREE_MODULES:
                self.uses.append(Use(tuple(names), owner, spot, "free"))
            else:
                self.uses.append(Use((*names, *also), owner, spot, "listed", maybe))

    def _builtin(self, name: str, owner: str, spot: Spot) -> None:
        thing = getattr(builtins, name, None)
        is_error = isinstance(thing, type) and issubclass(thing, BaseException)
        maybe = (ANYTHING,) * (name in known.DYNAMIC)
        self.uses.append(Use((name,), owner, spot, "free" if is_error else "listed", maybe))

    def resolve(self) -> None:
        for file, node, chain, scope, owner in self._reads:
            self.file = file
            receiver = _LITERALS.get(type(node), "")
            if isinstance(node, ast.Constant):
                receiver = type(node.value).__name__
            elif isinstance(node, ast.Name):
                chain, receiver = self._name(node, chain, scope, owner)
            for attribute in chain:
                self._method(attribute, receiver, owner)
                receiver = ""

    def _meaning(self, node: ast.Name, scope: Scope) -> tuple[str, str]:
        name, within = node.id, scope
        runs_at_once = True
        while within.parent:
            if name in within.bound and (within is scope or within.kind != "class"):
                return within.bound[name]
            runs_at_once &= within.kind != "function"
            within = within.parent
        # In `sorted = sorted`, the right side is still the built-in.
        early = runs_at_once and (node.lineno, node.col_offset) < within.ends.get(name, (0, 0))
        if name in within.bound and not (early and name in known.BUILTINS):
            return within.bound[name]
        stars = self._stars.get(self.file, [])
        if name in self.definitions and any(map(self.is_own_module, stars)):
            return "own", name
        if name in known.BUILTINS:
            return "builtin", name
        if name == "__builtins__":
            return "member", name
        library = [star for star in stars if not self.is_own_module(star)]
        # Of several modules, any one may hold it.
        is_member = len(library) == 1 and name[0] != "_"
        return ("member", f"{library[0]}.{name}") if is_member else _VARIABLE

    def _name(
        self, node: ast.Name, chain: list[ast.Attribute], scope: Scope, owner: str
    ) -> tuple[list[ast.Attribute], str]:
        """Record a name's use, and give the attributes still to look at with their owner's type."""
        kind, target = self._meaning(node, scope)
        if kind == "variable":
            return chain, ""
        spot = self._spot(node)
        if kind == "member":
            path = [*target.split("."), *(attribute.attr for attribute in chain)]
            if not self.is_own_module(path[0]):
                self._member(path, owner, spot)
                return [], ""
            if not path[1:]:
                return [], ""
            kind, target, chain = "own", path[1], chain[max(len(chain) + 2 - len(path), 0) :]
        if kind == "builtin":
            if chain and target in known.OWNERS.get(chain[0].attr, ()):
                return chain, target
            self._builtin(target, owner, spot)
        elif chain and (method := f"{target}.{chain[0].attr}") in self.definitions:
            self.uses.append(Use((method,), owner, spot, "own"))
            return chain[1:], ""
        elif kind == "own":
            # `f.calls += 1` inside `f` is no recursion.
            sure, maybe = ((), (target,)) if chain else ((target,), ())
            self.uses.append(Use(sure, owner, spot, "own", maybe))
        return chain, ""

    def _method(self, node: ast.Attribute, receiver: str, owner: str) -> None:
        name = node.attr
        offset = max((node.end_col_offset or 0) - len(name.encode(errors="replace")), 0)
        spot = Spot(self.file, node.end_lineno or node.lineno, offset)
        owners = (receiver,) if receiver else known.OWNERS.get(name, ())
        is_taken = name in known.BUILTINS or (name in sys.stdlib_module_names and not owners)
        names = (f".{name}",) if is_taken else (f".{name}", name)
        typed = (*(f"{each}.{name}" for each in owners), name)
        kind: Literal["listed", "free"] = "listed" if name in known.OWNERS else "free"
        if name in self.members and not receiver:
            self.uses.append(Use((), owner, spot, "own", tuple(self.members[name][:20])))
            # `self.items.sort()` is a list's, unless `items` is of the student's own class.
            if self.members[name] and owners and type(node.value) is not ast.Name:
                self.uses.append(Use((), owner, spot, "free", names + typed))
        elif len(set(owners) - {"deque", "frozenset"}) == 1:
            self.uses.append(Use(names + typed[:1], owner, spot, kind, typed[1:]))
        else:
            self.uses.append(Use(names, owner, spot, kind, typed))


_SPECIAL: dict[type, Callable[[Walk, Any, Scope, str], bool | None]] = {
    ast.Attribute: Walk._attribute,
    ast.Call: Walk._call,
    ast.Compare: Walk._compare,
    ast.Subscript: Walk._subscript,
    ast.ClassDef: Walk._class,
    ast.NamedExpr: Walk._walrus,
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda), Walk._function),
    **dict.fromkeys(_COMPREHENSIONS, Walk._comprehension),
    **dict.fromkeys((ast.ExceptHandler, ast.MatchAs, ast.MatchStar), Walk._capture),
    ast.MatchMapping: Walk._capture,
    **dict.fromkeys((ast.Global, ast.Nonlocal), Walk._declare),
    **dict.fromkeys((ast.Import, ast.ImportFrom), Walk._import),
}
