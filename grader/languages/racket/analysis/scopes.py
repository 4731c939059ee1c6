"""What each name in a Racket file means, by the binding forms that courses teach."""

from collections import ChainMap
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from grader.languages.analysis import ANYTHING, TESTS, TOP_LEVEL, Definition, Use
from grader.languages.racket.analysis.forms import LEVELS, Module, SourceForm
from grader.languages.racket.analysis.syntax import (
    GROUPS,
    LAMBDAS,
    NAMES,
    STRUCTS,
    as_definition,
    check_kind,
    has_blanks,
    is_tag,
    parameter_names,
    statements,
    symbols_in,
)

Bindings: TypeAlias = ChainMap[str, str]
"""Each bound name's definition, which is empty for a variable."""

_FREE = {"define", "else", "true", "false", "...", "..", ".", "=>", "_", "module+", "provide"}
_FREE_LIBRARIES = ("rackunit", "spd/tags")
_DYNAMIC = ("eval", "eval-syntax", "dynamic-require", "namespace-variable-value", "include", "load")
_LETS = {"let", "let*", "letrec", "let-values", "let*-values", "shared", "recur", "do"}
_SYNONYMS = {"λ": "lambda", "null": "empty"}
_MAX_PREFIXES = 9


class RacketNames:
    """The definitions and uses in some modules. Where two define a name, the later counts."""

    def __init__(self, modules: Sequence[Module]) -> None:
        self.uses: list[Use] = []
        self.definitions: dict[str, Definition] = {}
        self.forms: dict[str, SourceForm] = {}
        self._prefixes: list[str] = []
        declared = [self._declare_module(module) for module in modules]
        shared: dict[str, str] = {}
        for module, own in zip(modules, declared, strict=True):
            shared |= _seen_from_outside(module, own)
        for module, own in zip(modules, declared, strict=True):
            self._visit_module(module, ChainMap(own, shared))

    def _declare_module(self, module: Module) -> dict[str, str]:
        self.module = module
        bindings: Bindings = ChainMap()
        self._declare(module.forms, bindings, TOP_LEVEL)
        return dict(bindings)

    def _visit_module(self, module: Module, bindings: Bindings) -> None:
        self.module = module
        # A name that I do not know may come from a library that the rules allow, or a macro.
        self._may_have_unknown_names = module.level in (*LEVELS, "") or any(
            form.head.startswith(("require", "define-syntax")) for form in statements(module.forms)
        )
        # What a submodule defines hides nothing from the code around it.
        in_groups = bindings.new_child()
        groups = [form for form in module.forms if form.head in GROUPS]
        self._declare(statements(groups), in_groups, TOP_LEVEL, replaces=False)
        for form in module.forms:
            scope = in_groups if form.head in GROUPS else bindings
            for statement in statements([form]):
                is_test = check_kind(statement) and statement.head not in scope
                self._visit(statement, scope, TESTS if is_test else TOP_LEVEL)

    def _declare(
        self, forms: Iterable[SourceForm], scope: Bindings, owner: str, *, replaces: bool = True
    ) -> None:
        for form in forms:
            if name := as_definition(form).name:
                scope[name] = f"{owner}.{name}" if owner else name
                if replaces or scope[name] not in self.definitions:
                    self._define(scope[name], form, is_inner=bool(owner))
            elif form.head in STRUCTS and form.rest[1:]:
                _bind_variables(scope, _made_by_struct(form))
            elif form.head.startswith("define-"):
                _bind_variables(scope, symbols_in(form.rest[:1]))

    def _define(self, name: str, form: SourceForm, *, is_inner: bool) -> None:
        _, parameters, body = as_definition(form)
        spot = self.module.spot(form)
        self.forms[name] = form
        if parameters is None:
            self.definitions[name] = Definition(name, "constant", spot)
            return
        self.definitions[name] = Definition(
            name,
            "inner" if is_inner else "function",
            spot,
            tuple(parameter_names(parameters)),
            not is_inner and has_blanks(body, has_patterns=self.module.level not in (*LEVELS, "")),
        )

    def _use(self, name: str, form: SourceForm, owner: str, *also: str, maybe: str = "") -> None:
        """A use of something that the student did not define. `also` are its other names."""
        for prefix in self._prefixes[:_MAX_PREFIXES]:
            if name.startswith(prefix):
                name = name.removeprefix(prefix)
                break
        names = tuple(dict.fromkeys((name, _SYNONYMS.get(name, name), *also)))
        is_unknown = self._may_have_unknown_names and name not in NAMES and not also
        kind: Literal["free", "listed"] = "free" if name in _FREE or is_unknown else "listed"
        if name in _DYNAMIC:
            maybe = ANYTHING
        self.uses.append(Use(names, owner, self.module.spot(form), kind, (maybe,) if maybe else ()))

    def _visit(self, form: SourceForm, scope: Bindings, owner: str) -> None:
        if form.name:
            self._visit_name(form, scope, owner)
            return
        is_built_in = form.head and form.head not in scope
        if is_built_in and form.rest and self._visit_special(form, scope, owner):
            return
        for item in form.items or ():
            self._visit(item, scope, owner)

    def _visit_name(self, form: SourceForm, scope: Bindings, owner: str) -> None:
        if form.name not in scope:
            self._use(form.name, form, owner)
        elif definition := scope[form.name]:
            self.uses.append(Use((definition,), owner, self.module.spot(form), "own"))

    def _visit_body(self, forms: Sequence[SourceForm], scope: Bindings, owner: str) -> None:
        self._declare(forms, scope, owner or "<top>")
        for form in forms:
            self._visit(form, scope, owner)

    def _visit_special(self, form: SourceForm, scope: Bindings, owner: str) -> bool:
        """Whether this is a form that binds or quotes, which is then dealt with."""
        assert form.items
        head, (first, *others) = form.head, form.rest
        also: tuple[str, ...] = ()
        if head in (":", "provide") or is_tag(form):
            return True
        if head in ("quote", "quasiquote"):
            self._visit_quoted(form, scope, owner)
            return True
        if as_definition(form).name:
            self._visit_definition(form, scope, owner)
        elif head in LAMBDAS:
            self._visit_body(others, _with_variables(scope, symbols_in([first])), owner)
        elif head == "local":
            self._visit_body([*(first.items or ()), *others], scope.new_child(), owner)
        elif head in _LETS or head.split("/")[0] in ("for", "for*"):
            if first.name or head == "do" or head.startswith("for"):
                also = ("loop",)
            self._visit_bindings(head, form.rest, scope, owner)
        elif head in ("match", "case"):
            self._visit_clauses(form, scope, owner)
        elif head == "require":
            if all(each.name in _FREE_LIBRARIES for each in form.rest):
                return True
            self._visit_required(form.rest, owner)
        elif head not in STRUCTS:
            return False
        self._use(head, form.items[0], owner, *also)
        return True

    def _visit_quoted(self, form: SourceForm, scope: Bindings, owner: str) -> None:
        quoted = form.rest[0]
        if quoted.items:
            self._use(form.head, form, owner, maybe="list")
        elif quoted.items is not None:
            self._use("empty", form, owner, maybe="quote")
        if form.head == "quasiquote":
            for part in quoted.walk():
                if part.head in ("unquote", "unquote-splicing") and part.rest:
                    self._visit(part.rest[0], scope, owner)

    def _visit_definition(self, form: SourceForm, scope: Bindings, owner: str) -> None:
        name, parameters, body = as_definition(form)
        full_name = scope.get(name)
        inner = _with_variables(scope, parameter_names(parameters or ()))
        self._visit_body(body, inner, full_name or owner)
        if parameters is None and owner and full_name:
            # A local constant is worked out whether or not it is used.
            self.uses.append(Use((), owner, self.module.spot(form), "own", (full_name,)))

    def _visit_clauses(self, form: SourceForm, scope: Bindings, owner: str) -> None:
        subject, *clauses = form.rest
        self._visit(subject, scope, owner)
        for clause in clauses:
            if clause.items:
                bound = symbols_in(clause.items[:1]) if form.head == "match" else []
                self._visit_body(clause.rest, _with_variables(scope, bound), owner)

    def _visit_bindings(
        self, head: str, parts: Sequence[SourceForm], outer: Bindings, owner: str
    ) -> None:
        inner = outer.new_child()
        if loop_name := parts[0].name:
            _bind_variables(inner, [loop_name])
            parts = parts[1:]
        group_count = 2 if head.endswith("/fold") else 1
        groups, body = parts[:group_count], parts[group_count:]
        clauses = [clause.items for group in groups for clause in group.items or () if clause.items]
        if head in ("letrec", "shared", "do"):
            _bind_variables(inner, symbols_in(clause[0] for clause in clauses))
        for target, *values in clauses:
            for value in values:
                self._visit(value, outer if head in ("let", "let-values") else inner, owner)
            _bind_variables(inner, symbols_in([target]))
        self._visit_body(body, inner, owner)

    def _visit_required(self, required: Sequence[SourceForm], owner: str) -> None:
        for each in required:
            if each.head == "prefix-in" and each.rest:
                self._prefixes.append(each.rest[0].name)
                self._visit_required(each.rest[1:], owner)
            elif each.head in ("only-in", "rename-in", "except-in"):
                self._visit_required(each.rest[:1], owner)
                for pair in each.rest[1:]:
                    if pair.head:
                        self._use(pair.head, pair, owner)
            elif each.name not in _FREE_LIBRARIES:
                self._use(str(each).strip('"'), each, owner, "import")


def _bind_variables(scope: Bindings, names: Iterable[str]) -> None:
    scope.update(dict.fromkeys(names, ""))


def _with_variables(scope: Bindings, names: Iterable[str]) -> Bindings:
    return scope.new_child(dict.fromkeys(names, ""))


def _made_by_struct(form: SourceForm) -> list[str]:
    name = form.rest[0].name or form.rest[0].head
    made = [name, f"make-{name}", f"{name}?"]
    for field in symbols_in(form.rest[1:3]):
        made += f"{name}-{field}", f"set-{name}-{field}!"
    return made


def _seen_from_outside(module: Module, own: dict[str, str]) -> dict[str, str]:
    """A module's own `reverse` hides the built-in from other files only if it is provided."""
    provided = symbols_in(form for form in module.forms if form.head == "provide")
    if "all-defined-out" in provided:
        return own
    return {name: meaning for name, meaning in own.items() if name in provided or name not in NAMES}
