"""A student's checks as cases, with no need of the functions that they test.

Each check is split into the calls of the spec's functions, and the `leaves` that make no such
call. A copy of the file that holds only the leaves, and what they need, works out their values.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from grader.languages.analysis import Check, Claim, Run, Spot, StandIns
from grader.languages.racket.analysis.forms import Form, Module
from grader.languages.racket.analysis.scopes import (
    Walk,
    defined,
    is_check,
    parameter_names,
    statements,
)
from grader.languages.racket.translation import spellings, structure
from grader.model import cases
from grader.model.cases import Call, Constant, Expression, Step, Variable, substitute
from grader.model.interface import Interface
from grader.model.observations import Returned
from grader.model.spec import Files
from grader.model.values import List, Value, as_number

_MAX_CHECKS = 500
_MAX_PARTS = 200_000
_MAX_ACCIDENTS = 3
_EQUALITIES = ("expect", "random", "equal?", "eqv?", "eq?", "within", "=")
_POSITIONS = {"first": 0, "car": 0, "second": 1, "third": 2}


class _Unread(Exception):
    pass


class Extraction:
    def __init__(self, module: Module, walk: Walk, stand_ins: StandIns, interface: Interface):
        self.module = module
        self.forms = walk.forms
        self.functions = {spelt: name for name in stand_ins for spelt in spellings(name)}
        self.records = {f"make-{structure(name)}": name for name in interface.records}
        self.fields = {
            f"{structure(name)}-{spelt}": (field.name, name)
            for name, record in interface.records.items()
            for field in record.parameters
            for spelt in spellings(field.name)
        }
        self.needs: dict[str, set[str]] = defaultdict(set)
        users: dict[str, set[str]] = defaultdict(set)
        for name, form in self.forms.items():
            for part in form.walk():
                self.needs[name].add(part.name)
                users[part.name].add(name)
        self.tainted = _closure(self.functions, users)
        self.room = _MAX_PARTS
        self.leaves: list[Form] = []

    def checks(self, files: Files, run: Run) -> list[Check]:
        found: list[Check] = []
        plans = []
        for form in [f for f in statements(self.module.forms) if is_check(f)][:_MAX_CHECKS]:
            self.leaves, spot = [], self.module.spot(form)
            try:
                if self._is_tainted(form):
                    plans.append((spot, form.head[6:], self._operands(form), self.leaves))
            except (_Unread, RecursionError):
                names = (self.functions.get(part.name) for part in form.walk())
                found.append(Check(spot, frozenset(filter(None, names)), (), "unread"))
        values = self._evaluate([leaves for *_, leaves in plans], files, run)
        for (spot, kind, operands, _), known in zip(plans, values, strict=True):
            found += _claims(spot, kind, operands, known)
        return found

    def _is_tainted(self, form: Form) -> bool:
        parts = list(form.walk())
        self.room -= len(parts)
        if self.room < 0:
            raise _Unread
        return any(part.name in self.tainted for part in parts)

    def _operands(self, form: Form) -> list[Expression]:
        kind, rest = form.head[6:], form.rest
        if kind == "exn" and rest[1:] and rest[1].head in ("lambda", "λ"):
            return [self._expression((rest[1].items or ())[-1])]
        count = {"within": 3, "=": 3, "range": 3, "error": 1, "true": 1, "false": 1}.get(kind)
        count = count or 2 * (kind in _EQUALITIES)
        if not 0 < count <= len(rest):
            raise _Unread
        return [self._expression(operand) for operand in rest[:count]]

    def _expression(self, form: Form) -> Expression:
        head = form.head
        if not self._is_tainted(form):
            self.leaves.append(form)
            return Variable(str(len(self.leaves) - 1))
        if (own := form.name or head) in self.forms and own not in self.functions:
            _, parameters, body = defined(self.forms[own])
            names = parameter_names(parameters or ())
            if len(body) == 1 and len(names) == len(form.rest):
                return self._expression(_given(body[0], dict(zip(names, form.rest, strict=True))))
            raise _Unread
        parts = tuple(map(self._expression, form.rest))
        if head in self.functions or head in self.records:
            return Call(self.functions.get(head) or self.records[head], parts)
        if head == "list":
            return cases.Collection("list", parts)
        if len(parts) == 1 and head in self.fields:
            return cases.Attribute(parts[0], *self.fields[head])
        if len(parts) == 1 and head in _POSITIONS:
            return cases.Index(parts[0], Constant(_POSITIONS[head]))
        if len(parts) == 1 and head in ("length", "string-length"):
            return cases.Builtin("len", parts[0])
        raise _Unread

    def _evaluate(
        self, groups: Sequence[Sequence[Form]], files: Files, run: Run
    ) -> list[Sequence[Value] | None]:
        """The values of each check's leaves, or None where working them out fails."""
        named = {part.name for leaves in groups for leaf in leaves for part in leaf.walk()}
        needed = _closure(named, self.needs)
        kept = [
            self.module.text(form.start, form.end)
            for form in statements(self.module.forms)
            if (defined(form)[0] in needed if defined(form)[0] else _declares(form))
        ]
        kept += (
            f"(define (archie-{number} archie-nothing) (list {' '.join(map(str, leaves))}))"
            for number, leaves in enumerate(groups)
        )
        folder = files | {self.module.file: "\n".join([self.module.header, *kept]).encode()}
        calls = [
            (Step(Call(f"archie_{number}", (Constant(0),)), observed=True),)
            for number in range(len(groups))
        ]
        events: list[Any] = []
        for _ in range(_MAX_ACCIDENTS):
            if rest := calls[len(events) :]:
                events += (seen.event for [seen] in run(folder, self.module.file, rest))
        events += [None] * (len(groups) - len(events))
        lists = (event.value if isinstance(event, Returned) else None for event in events)
        return [
            found.items if isinstance(found, List) and len(found.items) == len(leaves) else None
            for found, leaves in zip(lists, groups, strict=True)
        ]


def _declares(form: Form) -> bool:
    return form.head in ("require", "struct") or form.head.startswith("define-")


def _closure(names: Any, edges: dict[str, set[str]]) -> set[str]:
    found, pending = set(), list(names)
    while pending:
        if (name := pending.pop()) and name not in found:
            found.add(name)
            pending += edges.get(name, ())
    return found


def _given(form: Form, arguments: dict[str, Form]) -> Form:
    """A helper's body, with its arguments in the places of its parameters."""
    if form.items is None or form.head == "quote":
        return arguments.get(form.name, form)
    return replace(form, items=tuple(_given(item, arguments) for item in form.items))


def _claims(
    spot: Spot, kind: str, operands: list[Expression], values: Sequence[Value] | None
) -> list[Check]:
    parts = (part for operand in operands for part in cases.walk(operand))
    about = frozenset(part.name for part in parts if isinstance(part, Call))
    if values is None:
        return [Check(spot, about, (), "broken")]
    known = {str(number): Constant(value) for number, value in enumerate(values)}
    actual, *others = (substitute(operand, known) for operand in operands)
    if isinstance(actual, Constant) and kind in _EQUALITIES:
        actual, others[0] = others[0], actual
    steps = (Step(actual, observed=True),)
    given = [other.value for other in others if isinstance(other, Constant)]
    bound = as_number(given[-1]) if given and kind in ("within", "=") else None
    within = float(bound) if bound is not None and 0 <= bound < 1e300 else None
    if kind in ("error", "exn"):
        claims = [Claim(0, "raises")]
    elif kind in ("true", "false"):
        claims = [Claim(0, "==", kind == "true")]
    elif kind == "range" and len(given) == 2:
        claims = [Claim(0, ">=", given[0]), Claim(0, "<=", given[1])]
    elif kind == "range" or isinstance(actual, Constant):
        return [Check(spot, about, (), "unread")]
    elif isinstance(others[0], Constant):
        claims = [Claim(0, "==", given[0], within)]
    else:
        steps += (Step(others[0], observed=True),)  # type: ignore[assignment]
        claims = [Claim(0, "==", None, within, against=1)]
    return [Check(spot, about, (steps,), claim) for claim in claims]
