"""Examples in check-expect notation: a small reader of S-expressions, and their closed grammar."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from msgspec import Struct

from grader.model.cases import (
    AsReference,
    Attribute,
    Builtin,
    Call,
    Collection,
    Constant,
    Equals,
    EqualsExactly,
    Expectation,
    Expression,
    Index,
    Step,
)
from grader.model.errors import SpecError, spec_error
from grader.model.values import (
    MAX_DEPTH,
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
from grader.spec.racket_names import interface_name as interface_name

_HELP = "write `(check-expect (f 1) 2)`, `(check-within (f 2) 1.41 0.01)` or `(check-error (f 0))`"
_SPACE = re.compile(r"(?:\s+|;[^\n]*|#(?=\s)[^\n]*|#\|.*?\|#)*", re.DOTALL)
_ATOM = re.compile(
    r"""
        "(?:\\.|[^\\"])*"                               # a string
      | \#\\(?:\w+|.)                                   # a character
      | (?:\|[^|]*\| | \\. | [^][(){}\s"';|`,\\])+      # a name or a number
    """,
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_NAMES: dict[str, Value] = {
    "true": True, "false": False, "empty": List(()), "null": List(()),
    "pi": Inexact(repr(math.pi)), "e": Inexact(repr(math.e)),
}  # fmt: skip
_POSITIONS = {"first": 0, "second": 1, "third": 2}
_SYNTAX = {"lambda", "λ", "cond", "if", "and", "or", "let", "local", "define", "begin"}


class Form(Struct, frozen=True):
    """An atom, or else a list of `items`."""

    start: int
    end: int
    atom: str = ""
    items: tuple[Form, ...] = ()


def skip_space(source: str, position: int) -> int:
    space = _SPACE.match(source, position)
    return space.end() if space else position


def form_at(text: Text, start: int, depth: int = 0) -> Form:
    source = text.text
    if depth > 2 * MAX_DEPTH:
        raise spec_error(text.place_at(start), "this is nested too deeply", "use `(list ...)`")
    opener = source[start : start + 1]
    if opener == "'":
        quoted = form_at(text, skip_space(source, start + 1), depth + 1)
        return Form(start, quoted.end, items=(Form(start, start, "quote"), quoted))
    if opener in _CLOSERS:
        items: list[Form] = []
        position = skip_space(source, start + 1)
        while not source.startswith(_CLOSERS[opener], position):
            if position == len(source):
                help = f"add a `{_CLOSERS[opener]}`"
                raise spec_error(text.place_at(start), f"this `{opener}` is never closed", help)
            items.append(form_at(text, position, depth + 1))
            position = skip_space(source, items[-1].end)
        return Form(start, position + 1, items=tuple(items))
    if atom := _ATOM.match(source, start):
        return Form(start, atom.end(), atom[0])
    raise spec_error(text.place_at(start), f"`{opener}` is not expected here", _HELP)


def forms_of(text: Text) -> list[Form]:
    forms: list[Form] = []
    while (start := skip_space(text.text, forms[-1].end if forms else 0)) < len(text.text):
        forms.append(form_at(text, start))
    return forms


def without_comments(source: str) -> str:
    kept, start = "", 0
    while (end := skip_space(source, start)) < len(source):
        space = source[start:end]
        if space.strip() and "\n" in space:
            column = end - source.rfind("\n", 0, end) - 1
            space = "\n" + " " * column
        elif space.strip():
            space = " "
        atom = _ATOM.match(source, end)
        start = atom.end() if atom else end + 1
        kept += space + source[end:start]
    return kept.strip()


class Reader:
    def __init__(self, text: Text, draft: Draft) -> None:
        self.text = text
        self.draft = draft

    def outside(self, form: Form, help: str = _HELP) -> SpecError:
        written = self.text.text[form.start : form.end].split("\n")[0][:60]
        return spec_error(
            self.text.place_at(form.start), f"an example cannot hold `{written}`", help
        )

    def statement(self, form: Form) -> None:
        draft = self.draft
        head = form.items[0].atom if form.items else ""
        match head, form.items[1:]:
            case "define", [Form(atom=name), value] if name:
                draft.add(Step(self.expression(value), draft.racket_names.defined(name)), None)
            case "check-expect", [call, expected]:
                draft.add(self.checked(call), self.exactly(expected))
            case "check-within", [call, expected, tolerance]:
                within = self.tolerance(tolerance)
                draft.add(self.checked(call), draft.equals(self.expression(expected), within))
            case "check-error", [call]:
                draft.add(self.checked(call), raises("", ""))
            case "check-error", [call, words] if isinstance(message := self.constant(words), str):
                draft.add(self.checked(call), raises("", f"^{re.escape(message)}$"))
            case _ if head.startswith("check-") and not self.declared(head):
                raise self.outside(form)
            case _:
                draft.add(self.checked(form), AsReference())

    def exactly(self, expected: Form) -> Expectation:
        """An answer that the reference has to work out keeps its tolerance."""
        expectation = self.draft.equals(self.expression(expected))
        if isinstance(expectation, Equals) and _has_exact_number(expectation.value):
            return EqualsExactly(expectation.value)
        return expectation

    def tolerance(self, form: Form) -> float:
        within = as_number(self.constant(form))
        if within is None or not 0 <= within < 1e300:
            raise self.outside(form, "a tolerance is a number, 0 or more")
        return float(within)

    def checked(self, form: Form) -> Step:
        found = self.expression(form)
        # With no interface, `(make-greeting "Ada")` as the call under test is a function.
        if isinstance(found, Call) and not self.draft.interface.signature(found.name):
            found = Call(interface_name(found.written), found.arguments, written=found.written)
        return Step(found)

    def constant(self, form: Form) -> Value:
        found = self.draft.resolved(self.expression(form))
        if not isinstance(found, Constant):
            raise self.outside(form, "only a constant can stand here")
        return found.value

    def quoted(self, form: Form) -> Value:
        if not form.atom:
            return List(tuple(map(self.quoted, form.items)))
        literal = self.literal(form)
        return literal.value if literal else racket_literals.symbol(form.atom)

    def literal(self, form: Form) -> Constant | None:
        try:
            value = racket_literals.literal(form.atom)
        except racket_literals.BadLiteral as reason:
            raise self.outside(form, str(reason) or _HELP) from None
        return None if value is None else Constant(value)

    def expression(self, form: Form) -> Expression:
        try:
            return self._expression(form)
        except folding.Unfoldable as reason:
            place = self.text.place_at(form.start)
            raise spec_error(place, str(reason), "write the value another way") from None

    def _expression(self, form: Form) -> Expression:
        if form.atom:
            return self.literal(form) or self.variable(form)
        if not form.items or not form.items[0].atom or self.literal(form.items[0]):
            raise self.outside(form)
        head, rest = form.items[0].atom, form.items[1:]
        name = self.declared(head)
        if not name and (built_in := self.built_in(form, head, rest)):
            return built_in
        if not name and head.startswith("make-") and head[5:6].isalpha():
            name = "".join(word[:1].upper() + word[1:] for word in re.split(r"\W", head[5:]))
        arguments = tuple(map(self.expression, rest))
        return self.draft.record(Call(name or interface_name(head), arguments, written=head))

    def variable(self, form: Form) -> Expression:
        draft = self.draft
        in_scope = {*draft.constants, *draft.variables}
        name = draft.racket_names.used(form.atom, in_scope)
        if form.atom in _NAMES and name not in in_scope:
            return Constant(_NAMES[form.atom])
        return draft.name(name, self.text.place_at(form.start))

    def declared(self, head: str) -> str:
        """The interface's name for a function or a constructor."""
        interface = self.draft.interface
        if interface_name(head) in interface.functions:
            return interface_name(head)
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
                raise self.outside(form, "an example holds calls and values, not code")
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
                raise self.outside(form, "write the list out with `(list ...)`")
        return folding.collection("list", [self.expression(first), *items])

    def selector(self, head: str, target: Form) -> Attribute | None:
        """`(chest-open? c)` is the field `is_open` of a `Chest` that the interface declares."""
        for name, record in self.draft.interface.records.items():
            for field in record.parameters:
                spelt = field.name.removeprefix("is_") if head.endswith("?") else field.name
                if name_key(head.rstrip("?")) == name_key(name + spelt):
                    return Attribute(self.expression(target), field.name, name)
        return None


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
