"""The statements of check-expect notation: definitions, and each kind of check."""

from __future__ import annotations

import re
from fractions import Fraction

from grader.model.cases import (
    AsReference,
    Compares,
    Constant,
    Equals,
    EqualsExactly,
    Expectation,
    Expression,
    Step,
)
from grader.model.values import (
    Inexact,
    Value,
    as_number,
    children,
    from_number,
)
from grader.spec import folding
from grader.spec.document import Text
from grader.spec.draft import Draft, raises
from grader.spec.racket_expressions import RacketExpressions, holds_code
from grader.spec.racket_forms import Form


class FormReader:
    def __init__(self, text: Text, draft: Draft) -> None:
        self.draft = draft
        self.read = RacketExpressions(text, draft)
        self.code = self.read.code
        self.takes_code = self.read.takes_code

    def statement(self, form: Form) -> None:
        if self.takes_code and self.draft.is_constants:
            self.constant_or_helper(form)
        else:
            self.step(form)

    def constant_or_helper(self, form: Form) -> None:
        match form.head, form.items[1:]:
            case "define", [Form(atom=name), value] if name:
                expression = self.read.with_built_ins(value)
                # Helpers are whole in themselves, so one that uses a constant has its source too.
                self.code.add_helper(form)
                if holds_code(expression):
                    self.code.forget_constant(name)
                else:
                    self.bind(name, expression)
            case head, [_, *_] if head.startswith("define") or head in ("struct", "require"):
                self.code.add_helper(form)
            case _:
                self.step(form)

    def bind(self, name: str, value: Expression) -> None:
        self.draft.add(Step(value, self.draft.racket_names.defined(name)), None)

    def step(self, form: Form) -> None:
        draft, head = self.draft, form.head
        match head, form.items[1:]:
            case "define", [Form(atom=name), value] if name:
                self.bind(name, self.read.with_built_ins(value))
            case "define", [Form(items=[Form(atom=name), *_]), _, *_] if name and self.takes_code:
                self.bind(name, self.code.function(form))
            case "set!", [Form(atom=name), _] if self.takes_code and self.code.own_name(name):
                raise self.read.outside(form, f"give `{name}` its next value with `define`")
            case "check-expect", [call, expected]:
                draft.add(self.read.checked(call), self.exactly(expected))
            case "check-within", [call, expected, tolerance]:
                within = self.tolerance(tolerance)
                draft.add(self.read.checked(call), draft.equals(self.read.answer(expected), within))
            case "check-error", [call]:
                draft.add(self.read.checked(call), raises("", ""))
            case "check-error", [call, words] if isinstance(text := self.read.constant(words), str):
                draft.add(self.read.checked(call), raises("", f"^{re.escape(text)}$"))
            case "check-member-of", [call, *choices] if choices:
                step = self.read.checked(call)
                listed = folding.collection("list", [self.read.answer(each) for each in choices])
                draft.add(step, Compares(("in",), (None, self.operand(listed))))
            case "check-range", [call, low, high]:
                step = self.read.checked(call)
                draft.add(step, Compares(("<=", "<="), (self.bound(low), None, self.bound(high))))
            case "check-satisfied" | "check-random", [_, _] if not self.takes_code:
                raise self.read.not_closed(form)
            case "check-satisfied", [call, predicate]:
                code = self.code.satisfied(predicate, self.read.checked(call).expression)
                draft.add(Step(code), Equals(True))
            case "check-random", [call, expected]:
                step = Step(self.code.seeded(call, is_answer=False))
                draft.add(step, draft.equals(self.code.seeded(expected, is_answer=True)))
            case _ if head.startswith("check-") and not self.read.declared(head):
                raise self.read.outside(form)
            case _:
                draft.add(self.read.checked(form), AsReference())

    def operand(self, expression: Expression) -> Expression:
        expectation = self.draft.equals(expression)
        if isinstance(expectation, Equals):
            return Constant(expectation.value)
        return self.draft.resolved(expression)

    def bound(self, form: Form) -> Expression:
        """A decimal is exact, as it is in the teaching languages."""
        bound = self.operand(self.read.answer(form))
        if not isinstance(bound, Constant):
            return bound
        if as_number(bound.value) is None:
            raise self.read.outside(form, "the ends of a range are numbers")
        is_decimal = isinstance(bound.value, float)
        return Constant(from_number(Fraction(repr(bound.value)))) if is_decimal else bound

    def exactly(self, expected: Form) -> Expectation:
        """An answer that the reference has to work out keeps its tolerance."""
        expectation = self.draft.equals(self.read.answer(expected))
        if isinstance(expectation, Equals) and _has_exact_number(expectation.value):
            return EqualsExactly(expectation.value)
        return expectation

    def tolerance(self, form: Form) -> float:
        within = as_number(self.read.constant(form))
        if within is None or not 0 <= within < 1e300:
            raise self.read.outside(form, "a tolerance is a number, 0 or more")
        return float(within)


def _has_exact_number(value: Value) -> bool:
    if as_number(value) is not None:
        return not isinstance(value, Inexact)
    return any(map(_has_exact_number, children(value)))
