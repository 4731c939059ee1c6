"""Examples in check-expect notation: their closed grammar, and code where that ends."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Literal, TypeAlias

from msgspec.structs import replace

from grader.model.cases import (
    AsReference,
    Attribute,
    Builtin,
    Call,
    Code,
    Collection,
    Compares,
    Constant,
    Equals,
    EqualsExactly,
    Expectation,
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
    as_number,
    children,
    from_number,
    name_key,
)
from grader.spec import folding, racket_literals
from grader.spec.document import Text
from grader.spec.draft import Draft, raises
from grader.spec.racket_code import RACKET, RacketCode
from grader.spec.racket_forms import HELP, is_only_for_code
from grader.spec.racket_forms import Form as Form
from grader.spec.racket_forms import form_at as form_at
from grader.spec.racket_forms import forms_of as forms_of
from grader.spec.racket_forms import skip_space as skip_space
from grader.spec.racket_forms import without_comments as without_comments
from grader.spec.racket_names import interface_name as interface_name
from grader.spec.racket_names import is_spelling_of_associated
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


class FormReader:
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

    def statement(self, form: Form) -> None:
        if self.takes_code and self.draft.is_constants:
            self.constant_or_helper(form)
        else:
            self.step(form)

    def constant_or_helper(self, form: Form) -> None:
        match form.head, form.items[1:]:
            case "define", [Form(atom=name), value] if name:
                expression = self.with_built_ins(value)
                # Helpers are whole in themselves, so one that uses a constant has its source too.
                self.code.add_helper(form)
                if _holds_code(expression):
                    self.code.forget_constant(name)
                else:
                    self.draft.add(Step(expression, self.draft.racket_names.defined(name)), None)
            case head, [_, *_] if head.startswith("define") or head in ("struct", "require"):
                self.code.add_helper(form)
            case _:
                self.step(form)

    def step(self, form: Form) -> None:
        draft, head = self.draft, form.head
        match head, form.items[1:]:
            case "define", [Form(atom=name), value] if name:
                draft.add(Step(self.with_built_ins(value), draft.racket_names.defined(name)), None)
            case "define", [Form(items=[Form(atom=name), *_]), _, *_] if name and self.takes_code:
                draft.add(Step(self.code.function(form), draft.racket_names.defined(name)), None)
            case "set!", [Form(atom=name), _] if self.takes_code and self.code.own_name(name):
                raise self.outside(form, f"give `{name}` its next value with `define`")
            case "check-expect", [call, expected]:
                draft.add(self.checked(call), self.exactly(expected))
            case "check-within", [call, expected, tolerance]:
                within = self.tolerance(tolerance)
                draft.add(self.checked(call), draft.equals(self.answer(expected), within))
            case "check-error", [call]:
                draft.add(self.checked(call), raises("", ""))
            case "check-error", [call, words] if isinstance(message := self.constant(words), str):
                draft.add(self.checked(call), raises("", f"^{re.escape(message)}$"))
            case "check-member-of", [call, *choices] if choices:
                step = self.checked(call)
                listed = folding.collection("list", [self.answer(each) for each in choices])
                draft.add(step, Compares(("in",), (None, self.operand(listed))))
            case "check-range", [call, low, high]:
                step = self.checked(call)
                draft.add(step, Compares(("<=", "<="), (self.bound(low), None, self.bound(high))))
            case "check-satisfied" | "check-random", [_, _] if not self.takes_code:
                raise self.not_closed(form)
            case "check-satisfied", [call, predicate]:
                code = self.code.satisfied(predicate, self.checked(call).expression)
                draft.add(Step(code), Equals(True))
            case "check-random", [call, expected]:
                step = Step(self.code.seeded(call, is_answer=False))
                draft.add(step, draft.equals(self.code.seeded(expected, is_answer=True)))
            case _ if head.startswith("check-") and not self.declared(head):
                raise self.outside(form)
            case _:
                draft.add(self.checked(form), AsReference())

    def answer(self, form: Form) -> Expression:
        self.is_answer = True
        expression = self.expression(form)
        self.is_answer = False
        return expression

    def operand(self, expression: Expression) -> Expression:
        expectation = self.draft.equals(expression)
        if isinstance(expectation, Equals):
            return Constant(expectation.value)
        return self.draft.resolved(expression)

    def bound(self, form: Form) -> Expression:
        """A decimal is exact, as it is in the teaching languages."""
        bound = self.operand(self.answer(form))
        if not isinstance(bound, Constant):
            return bound
        if as_number(bound.value) is None:
            raise self.outside(form, "the ends of a range are numbers")
        is_decimal = isinstance(bound.value, float)
        return Constant(from_number(Fraction(repr(bound.value)))) if is_decimal else bound

    def exactly(self, expected: Form) -> Expectation:
        """An answer that the reference has to work out keeps its tolerance."""
        expectation = self.draft.equals(self.answer(expected))
        if isinstance(expectation, Equals) and _has_exact_number(expectation.value):
            return EqualsExactly(expectation.value)
        return expectation

    def tolerance(self, form: Form) -> float:
        within = as_number(self.constant(form))
        if within is None or not 0 <= within < 1e300:
            raise self.outside(form, "a tolerance is a number, 0 or more")
        return float(within)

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
        return self.read_lending(form, "all") if _holds_code(found) else found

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
                return Constant(_arithmetic(head, [self.constant(item) for item in rest]))
            case "sqrt", [operand]:
                return Constant(_kept_inexact(folding.square_root(self.constant(operand))))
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


def _holds_code(expression: Expression) -> bool:
    return any(isinstance(part, Code) for part in walk(expression))


def _needing_one_name(part: Expression) -> Expression:
    return replace(part, needs_one=True) if isinstance(part, Code) and part.prefers else part


def _has_exact_number(value: Value) -> bool:
    if as_number(value) is not None:
        return not isinstance(value, Inexact)
    return any(map(_has_exact_number, children(value)))


def _arithmetic(head: str, values: list[Value]) -> Value:
    """Exact, as in the teaching languages, where 0.1 is a tenth."""
    operands = [_operand(head, value) for value in values]
    if len(operands) == 1 and head == "-":
        operands.insert(0, 0)
    elif len(operands) == 1 and head == "/":
        operands.insert(0, 1)

    def apply(left: Value, right: Value) -> Value:
        if head == "/" and isinstance(right, int) and right:
            return folding.operate("*", left, from_number(Fraction(1, right)))
        return folding.operate("**" if head == "expt" else head, left, right)

    return _kept_inexact(reduce(apply, operands))


def _operand(head: str, value: Value) -> Value:
    number = Fraction(repr(value)) if isinstance(value, float) else as_number(value)
    if number is None:
        raise folding.Unfoldable(f"`{head}` takes numbers")
    return from_number(number)


def _kept_inexact(number: Value) -> Value:
    """A bare float would stand for a written decimal, which the teaching languages make exact."""
    return Inexact(repr(number)) if isinstance(number, float) else number
