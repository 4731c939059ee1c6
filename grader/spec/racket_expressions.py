"""An expression in check-expect notation: the closed grammar, and code where that ends."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec.structs import replace

from grader.model.cases import (
    Attribute,
    Builtin,
    Call,
    Code,
    Collection,
    Constant,
    Expression,
    Index,
    Step,
    transform,
    walk,
)
from grader.model.errors import SpecError, spec_error
from grader.model.interface import FUNCTION
from grader.model.values import (
    Inexact,
    List,
    Value,
    name_key,
)
from grader.spec import folding, racket_arithmetic, racket_literals
from grader.spec.document import Text
from grader.spec.draft import Draft
from grader.spec.racket_code import RacketCode
from grader.spec.racket_forms import HELP, Form, is_only_for_code
from grader.spec.racket_names import interface_name, is_spelling_of_associated
from grader.spec.racket_reference import RACKET
from grader.spec.racket_scopes import free_names

_NAMES: dict[str, Value] = {
    "true": True, "false": False, "empty": List(()), "null": List(()),
    "pi": Inexact(repr(math.pi)), "e": Inexact(repr(math.e)),
}  # fmt: skip
_POSITIONS = {"first": 0, "second": 1, "third": 2}
_SYNTAX = {"lambda", "λ", "cond", "if", "and", "or", "let", "local", "define", "begin"}
_ONE_LANGUAGE = "write calls and values, not code, or narrow the objective's `languages` to Racket"


_Lending: TypeAlias = Literal["nothing", "common", "all"]
"""Which of Racket's own functions a call may mean, in place of one of the student's."""


class _NotClosed(SpecError):
    """A form that is outside the closed grammar, though it may be good Racket."""


class RacketExpressions:
    def __init__(self, text: Text, draft: Draft) -> None:
        self.text = text
        self.draft = draft
        self.takes_code = draft.takes_code(RACKET)
        self.code = RacketCode(text, draft)
        self.lending: _Lending = "common"
        self.is_answer = False
        self.is_data = False

    def outside(self, form: Form, help: str = HELP) -> SpecError:
        written = self.text.text[form.start : form.end].split("\n")[0][:60]
        return spec_error(
            self.text.place_at(form.start), f"an example cannot hold `{written}`", help
        )

    def not_closed(self, form: Form) -> _NotClosed:
        return _NotClosed(self.outside(form, _ONE_LANGUAGE).problems)

    def answer(self, form: Form) -> Expression:
        self.is_answer = True
        expression = self.expression(form)
        self.is_answer = False
        return expression

    def checked(self, form: Form) -> Step:
        if not self.takes_code or self.code.reaches_student(form):
            found = self.with_built_ins(form)
        else:
            # If `(remainder 5 2)` could mean Racket's own, an empty file would pass it.
            found = transform(self.read_lending(form, "nothing"), _needing_one_name)
        # With no interface, `(make-greeting "Ada")` as the call under test is a function.
        if isinstance(found, Call) and not self.draft.interface.signature(found.name):
            found = Call(interface_name(found.written), found.arguments, written=found.written)
        return Step(found)

    def with_built_ins(self, form: Form) -> Expression:
        """An example that holds code anyway may use any of Racket's own functions."""
        found = self.expression(form)
        return self.read_lending(form, "all") if holds_code(found) else found

    def read_lending(self, form: Form, lending: _Lending) -> Expression:
        self.lending = lending
        found = self.expression(form)
        self.lending = "common"
        return found

    def constant(self, form: Form) -> Value:
        found = self.draft.resolved(self.expression(form))
        if not isinstance(found, Constant):
            raise _NotClosed(self.outside(form, "only a constant can stand here").problems)
        return found.value

    def quoted(self, form: Form) -> Value:
        if form.is_vector_or_table or form.atom == "." or is_only_for_code(form.atom):
            raise self.not_closed(form)
        if not form.atom:
            return List(tuple(map(self.quoted, form.items)))
        literal = self.literal(form)
        return literal.value if literal else racket_literals.symbol(form.atom)

    def literal(self, form: Form) -> Constant | None:
        try:
            value = racket_literals.literal(form.atom)
        except racket_literals.BadLiteral as reason:
            raise self.outside(form, str(reason) or HELP) from None
        return None if value is None else Constant(value)

    def expression(self, form: Form) -> Expression:
        try:
            return self._expression(form)
        except _NotClosed:
            if not self.takes_code:
                raise
            return self.code.expression(form, self.calls_in(form))
        except folding.Unfoldable as reason:
            place = self.text.place_at(form.start)
            raise spec_error(place, str(reason), "write the value another way") from None

    def calls_in(self, form: Form) -> tuple[Expression, ...]:
        """The calls of declared functions in code, which give its holes their types."""
        if not self.draft.takes_holes:
            return ()
        free = set(free_names(form))
        calls = (
            self.expression(part)
            for item in form.items
            for part in item.walk()
            if part.head in free and self.declared(part.head) and set(free_names(part)) <= free
        )
        return tuple(call for call in calls if isinstance(call, Call))

    def _expression(self, form: Form) -> Expression:
        if is_only_for_code(form.atom):
            raise self.not_closed(form)
        if form.atom:
            return self.literal(form) or self.variable(form)
        if not form.items or (form.head and self.literal(form.items[0])):
            raise self.outside(form)
        head, rest = form.head, form.items[1:]
        if not head or form.is_vector_or_table or head in ("quasiquote", "unquote"):
            raise self.not_closed(form)
        if self.takes_code and self.code.is_own_function(head):
            raise self.not_closed(form)
        name = self.declared(head)
        if not name and (built_in := self.built_in(form, head, rest)):
            return built_in
        if not name and self.is_lent(head):
            raise self.not_closed(form)
        if any(item.atom.startswith("#:") for item in rest):
            raise self.not_closed(form)
        if not name and head.startswith("make-") and head[5:6].isalpha():
            if self.is_answer and self.takes_code and self.code.is_plain_function(head):
                raise self.not_closed(form)
            name = "".join(word[:1].upper() + word[1:] for word in re.split(r"\W", head[5:]))
        arguments = self.arguments(name, rest)
        return self.draft.record(Call(name or interface_name(head), arguments, written=head))

    def is_lent(self, head: str) -> bool:
        if self.draft.languages != (RACKET,):
            return False
        if self.is_answer or self.lending == "all":
            return self.code.lends_freely(head)
        return self.code.is_syntax(head) or (self.lending == "common" and self.code.lends(head))

    def arguments(self, name: str, forms: Sequence[Form]) -> tuple[Expression, ...]:
        interface, was_data = self.draft.interface, self.is_data
        signature = interface.signature(name)
        types = [parameter.type for parameter in signature.parameters] if signature else []
        arguments = []
        for index, form in enumerate(forms):
            if index < len(types):
                self.is_data = all(o.name != FUNCTION for o in interface.options(types[index]))
            arguments.append(self.expression(form))
        self.is_data = was_data
        return tuple(arguments)

    def variable(self, form: Form) -> Expression:
        draft = self.draft
        in_scope = {*draft.constants, *draft.variables}
        name = draft.racket_names.used(form.atom, in_scope)
        if form.atom in _NAMES and name not in in_scope:
            return Constant(_NAMES[form.atom])
        # Under `explore`, a name that is passed as data is a hole, even if it is `list`.
        is_hole = draft.takes_holes and self.is_data and not self.code.is_helper(form.atom)
        if self.takes_code and not is_hole and self.code.is_outer(form.atom):
            raise self.not_closed(form)
        return draft.name(name, self.text.place_at(form.start))

    def declared(self, head: str) -> str:
        """The interface's name for a function or a constructor."""
        interface = self.draft.interface
        if interface_name(head) in interface.functions:
            return interface_name(head)
        for name in interface.functions:
            if is_spelling_of_associated(head, name):
                return name
        made = name_key(head[5:]) if head.startswith("make-") else None
        return next((name for name in interface.records if name_key(name) == made), "")

    def built_in(self, form: Form, head: str, rest: tuple[Form, ...]) -> Expression | None:
        match head, rest:
            case "quote", [datum]:
                return folding.bounded(self.quoted(datum))
            case "list", _:
                return folding.collection("list", [self.expression(item) for item in rest])
            case "cons", [first, others]:
                return self.cons(form, first, others)
            case "+" | "-" | "*" | "/" | "expt", [_, *_]:
                return Constant(
                    racket_arithmetic.operate(head, [self.constant(item) for item in rest])
                )
            case "sqrt", [operand]:
                return Constant(racket_arithmetic.square_root(self.constant(operand)))
            case "length", [target]:
                return Builtin("len", self.expression(target))
            case _, [target] if head in _POSITIONS:
                return Index(self.expression(target), Constant(_POSITIONS[head]))
            case "posn-x" | "posn-y", [target]:
                return Attribute(self.expression(target), head[-1], "Posn")
            case _ if head in _SYNTAX:
                raise self.not_closed(form)
            case _, [target]:
                return self.selector(head, target)
        return None

    def cons(self, form: Form, first: Form, others: Form) -> Expression:
        match self.draft.resolved(self.expression(others)):
            case Constant(List(values)):
                items: Sequence[Expression] = [Constant(value) for value in values]
            case Collection("list", items):
                pass
            case _:
                help = "write the list out with `(list ...)`"
                raise _NotClosed(self.outside(form, help).problems)
        return folding.collection("list", [self.expression(first), *items])

    def selector(self, head: str, target: Form) -> Attribute | None:
        """`(chest-open? c)` is the field `is_open` of a `Chest` that the interface declares."""
        for name, record in self.draft.interface.records.items():
            for field in record.parameters:
                spelt = field.name.removeprefix("is_") if head.endswith("?") else field.name
                if name_key(head.rstrip("?")) == name_key(name + spelt):
                    return Attribute(self.expression(target), field.name, name)
        return None


def holds_code(expression: Expression) -> bool:
    return any(isinstance(part, Code) for part in walk(expression))


def _needing_one_name(part: Expression) -> Expression:
    return replace(part, needs_one=True) if isinstance(part, Code) and part.prefers else part
