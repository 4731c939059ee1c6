"""What each name in a Racket file means, by the binding forms that courses teach."""

from collections import ChainMap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from msgspec.structs import replace

from grader.languages.analysis import ANYTHING, TESTS, Definition, Use
from grader.languages.racket.analysis.forms import LEVELS, Form, Module

NAMES = frozenset(Path(__file__).with_name("names.txt").read_text(encoding="utf-8").split())
"""What the teaching languages provide, and the commonest of `#lang racket`."""
Scope: TypeAlias = ChainMap[str, str]
"""Each bound name's definition, which is empty for a variable."""

_FREE = {"define", "else", "true", "false", "...", "..", ".", "=>", "_", "module+", "provide"}
_LETS = {"let", "let*", "letrec", "let-values", "let*-values", "shared", "recur", "do"}
_STRUCTS = ("define-struct", "struct")
_RACKUNIT = ("equal?", "eqv?", "eq?", "=", "true", "false", "exn", "pred", "not-equal?")
_SAME = {"λ": "lambda", "null": "empty"}


def is_check(form: Form) -> bool:
    return form.head.startswith("check-") and (form.head in NAMES or form.head[6:] in _RACKUNIT)


def statements(forms: Iterable[Form]) -> list[Form]:
    """Top-level forms, with those of test modules and test cases among them."""
    found = []
    for form in forms:
        is_group = form.head in ("module+", "test-case", "test-suite")
        found += statements(form.rest[1:]) if is_group else [form]
    return found


def defined(form: Form) -> tuple[str, Sequence[Form] | None, Sequence[Form]]:
    """The name that a form defines, its parameters if it is a function, and its body."""
    if form.head not in ("define", "define/contract") or not form.rest:
        return "", None, ()
    target, *body = form.rest
    while target.items and target.items[0].items:  # As in `(define ((f a) b) ...)`.
        target = replace(target, items=target.items[0].items + target.rest)
    if target.items:
        return target.head, target.rest, body
    if len(body) == 1 and body[0].head in ("lambda", "λ") and body[0].rest:
        return target.name, body[0].rest[0].items or (), body
    return target.name, None, body


def _symbols(forms: Iterable[Form]) -> dict[str, str]:
    return {part.name: "" for form in forms for part in form.walk() if part.name}


def parameter_names(parameters: Iterable[Form]) -> list[str]:
    return [name for each in parameters if (name := each.name or each.head) not in ("", ".")]


class Walk:
    def __init__(self, modules: Sequence[Module]) -> None:
        self.uses: list[Use] = []
        self.definitions: dict[str, Definition] = {}
        self.forms: dict[str, Form] = {}
        self._prefixes: list[str] = []
        top: Scope = ChainMap()
        for self.module in modules:
            self._declare(statements(self.module.forms), top, "")
        for self.module in modules:
            forms = statements(self.module.forms)
            # A name that I do not know may come from a library that the rules allow, or a macro.
            self._is_open = self.module.level in (*LEVELS, "") or any(
                form.head.startswith(("require", "define-syntax")) for form in forms
            )
            for form in forms:
                self._visit(form, top, TESTS if is_check(form) and form.head not in top else "")

    def _declare(self, forms: Iterable[Form], scope: Scope, owner: str) -> None:
        for form in forms:
            name, parameters, _ = defined(form)
            if name:
                kind: Any = "constant" if parameters is None else "inner" if owner else "function"
                scope[name] = name = f"{owner}.{name}" if owner else name
                names = tuple(parameter_names(parameters or ()))
                self.definitions[name] = Definition(name, kind, self.module.spot(form), names)
                self.forms[name] = form
            elif form.head in _STRUCTS and form.rest[1:]:
                name = form.rest[0].name or form.rest[0].head
                made = [name, f"make-{name}", f"{name}?"]
                for field in _symbols(form.rest[1:3]):
                    made += f"{name}-{field}", f"set-{name}-{field}!"
                scope.update(dict.fromkeys(made, ""))
            elif form.head.startswith("define-"):
                scope.update(_symbols(form.rest[:1]))

    def _use(self, name: str, form: Form, owner: str, *also: str, maybe: str = "") -> None:
        name = next((name.removeprefix(p) for p in self._prefixes[:9] if name.startswith(p)), name)
        names = tuple(dict.fromkeys((name, _SAME.get(name, name), *also)))
        is_free = name in _FREE or (self._is_open and name not in NAMES and not also)
        maybe = ANYTHING if name in ("eval", "dynamic-require") else maybe
        spot = self.module.spot(form)
        self.uses.append(
            Use(names, owner, spot, "free" if is_free else "listed", (maybe,) * bool(maybe))
        )

    def _body(self, forms: Sequence[Form], scope: Scope, owner: str) -> None:
        self._declare(forms, scope, owner or "<top>")
        for form in forms:
            self._visit(form, scope, owner)

    def _visit(self, form: Form, scope: Scope, owner: str) -> None:
        if form.name and form.name not in scope:
            self._use(form.name, form, owner)
        elif form.name and scope[form.name]:
            self.uses.append(Use((scope[form.name],), owner, self.module.spot(form), "own"))
        elif form.items and not (
            form.head and form.head not in scope and self._special(form, scope, owner)
        ):
            for item in form.items:
                self._visit(item, scope, owner)

    def _special(self, form: Form, scope: Scope, owner: str) -> bool:
        """Whether this is a form that binds or quotes, which is then dealt with."""
        assert form.items
        head, rest = form.head, form.rest
        first = rest[0] if rest else form
        also: tuple[str, ...] = ()
        name, parameters, body = defined(form)
        if head in (":", "provide") or not rest:
            return bool(rest)
        if head in ("quote", "quasiquote"):
            if first.items is not None:
                word, other = (head, "list") if first.items else ("empty", "quote")
                self._use(word, form, owner, maybe=other)
            for part in first.walk() if head == "quasiquote" else ():
                if part.head in ("unquote", "unquote-splicing") and part.rest:
                    self._visit(part.rest[0], scope, owner)
            return True
        if name:
            inner = scope.new_child(dict.fromkeys(parameter_names(parameters or ()), ""))
            self._body(body, inner, scope.get(name) or owner)
            if parameters is None and owner and scope.get(name):
                self.uses.append(Use((), owner, self.module.spot(form), "own", (scope[name],)))
        elif head in ("lambda", "λ"):
            self._body(rest[1:], scope.new_child(_symbols([first])), owner)
        elif head == "local":
            self._body([*(first.items or ()), *rest[1:]], scope.new_child(), owner)
        elif head in _LETS or head.split("/")[0] in ("for", "for*"):
            also = ("loop",) * (bool(first.name) or head == "do" or head.startswith("for"))
            self._bindings(head, rest, scope.new_child(), owner)
        elif head in ("match", "case"):
            self._visit(first, scope, owner)
            for clause in (clause for clause in rest[1:] if clause.items):
                bound = _symbols((clause.items or ())[: head == "match"])
                self._body(clause.rest, scope.new_child(bound), owner)
        elif head == "require":
            self._require(rest, owner)
        elif head not in _STRUCTS:
            return False
        self._use(head, form.items[0], owner, *also)
        return True

    def _bindings(self, head: str, rest: Sequence[Form], inner: Scope, owner: str) -> None:
        outer = inner.parents
        if rest[0].name:
            inner[rest[0].name], rest = "", rest[1:]
        count = 2 if head.endswith("/fold") else 1
        clauses = [clause for group in rest[:count] for clause in group.items or () if clause.items]
        if head in ("letrec", "shared", "do"):
            inner.update(_symbols((clause.items or ())[0] for clause in clauses))
        for clause in clauses:
            for value in clause.rest:
                self._visit(value, outer if head in ("let", "let-values") else inner, owner)
            inner.update(_symbols((clause.items or ())[:1]))
        self._body(rest[count:], inner, owner)

    def _require(self, specs: Sequence[Form], owner: str) -> None:
        for spec in specs:
            if spec.head == "prefix-in" and spec.rest:
                self._prefixes.append(spec.rest[0].name)
                self._require(spec.rest[1:], owner)
            elif spec.head in ("only-in", "rename-in", "except-in"):
                self._require(spec.rest[:1], owner)
                for renamed in (pair for pair in spec.rest[1:] if pair.head):
                    self._use(renamed.head, renamed, owner)
            elif spec.name != "rackunit":
                self._use(str(spec).strip('"'), spec, owner, "import")
