"""A student's checks as cases, with no need of the functions that they test.

Each check is split into the calls of the spec's functions, and the `leaves` that make no such
call. A copy of the file that holds only the leaves, and what they need, works out their values.
The same copy applies the predicate of a `check-satisfied` to each answer, and meets nothing else
of the program that gave it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.languages.analysis import Ask, Assertion, Claim, Run, Spot, StandIns, State, Suite
from grader.languages.racket.analysis.forms import Module, SourceForm
from grader.languages.racket.analysis.syntax import (
    LAMBDAS,
    as_definition,
    check_kind,
    parameter_names,
    statements,
    symbols_in,
)
from grader.languages.racket.translation import spellings, structure
from grader.model import cases
from grader.model.cases import Call, Constant, Expression, Step, Variable, substitute
from grader.model.interface import Interface
from grader.model.observations import Event, Raised, Returned
from grader.model.spec import Files
from grader.model.values import List, Value, as_number, has_opaque

_MAX_CHECKS = 500
_MAX_PARTS = 200_000
_MAX_ACCIDENTS = 3
_MAX_TOLERANCE = 1e300
_EQUALITIES = ("expect", "random", "equal?", "eqv?", "eq?", "within", "=")
_OPERAND_COUNTS = {
    **dict.fromkeys(_EQUALITIES, 2),
    **dict.fromkeys(("within", "=", "range"), 3),
    **dict.fromkeys(("true", "false"), 1),
}
_PREDICATE_PLACES = {"satisfied": 1, "pred": 0}
_POSITIONS = {"first": 0, "car": 0, "second": 1, "third": 2}
_PLAIN_PATTERN = re.compile(r'#[rp]x"(?P<start>\^?)(?P<text>[^\\.*+?|()\[\]{}^$]*)(?P<end>\$?)"')
"""A regular expression that is only a text. No other of a student's is run outside the sandbox."""


class _CannotFollow(Exception):
    pass


class _SplitCheck(Struct, frozen=True):
    """In `operands`, each variable is the number of one of `leaves`."""

    form: SourceForm
    spot: Spot
    operands: list[Expression]
    leaves: list[SourceForm]
    predicate: SourceForm | None


class AssertionReader:
    """`forms` are the file's definitions by name."""

    def __init__(
        self,
        module: Module,
        forms: Mapping[str, SourceForm],
        stand_ins: StandIns,
        interface: Interface,
    ) -> None:
        self.module = module
        self.forms = forms
        self.functions = {spelt: name for name in stand_ins for spelt in spellings(name)}
        self.records = {f"make-{structure(name)}": name for name in interface.records}
        self.fields = {
            f"{structure(name)}-{spelt}": (field.name, name)
            for name, record in interface.records.items()
            for field in record.parameters
            for spelt in spellings(field.name)
        }
        self.needs = {name: set(symbols_in([form])) for name, form in forms.items()}
        users: dict[str, set[str]] = defaultdict(set)
        for name, needed in self.needs.items():
            for each in needed:
                users[each].add(name)
        self.callers = _reachable(self.functions, users)
        """The spec's functions, and each definition that leads to one."""
        self.parts_left = _MAX_PARTS

    def read(self, files: Files, run: Run) -> Suite:
        assertions, split = [], []
        for form in list(filter(check_kind, statements(self.module.forms)))[:_MAX_CHECKS]:
            spot = self.module.spot(form)
            try:
                if self._calls_spec(form):
                    leaves: list[SourceForm] = []
                    operands = [self._expression(each, leaves) for each in _operands(form)]
                    split.append(_SplitCheck(form, spot, operands, leaves, self._predicate(form)))
            except (_CannotFollow, RecursionError):
                called = self.functions.keys() & symbols_in([form])
                about = frozenset(self.functions[name] for name in called)
                assertions.append(Assertion(spot, about, (), "unread"))
        folder = files | {self.module.file: self._file_of_leaves(split).encode()}

        def call_copy(calls: Sequence[Call]) -> list[Event | None]:
            return _events(calls, folder, self.module.file, run)

        events = call_copy([Call(f"archie_{n}", (Constant(0),)) for n in range(len(split))])
        with_predicates: dict[int, Assertion] = {}
        for number, (check, event) in enumerate(zip(split, events, strict=True)):
            found = _assertions(check, _listed_values(event, check.leaves))
            if check.predicate and found[0].cases:
                with_predicates[number] = found[0]
            else:
                assertions += found
        return lambda ask: assertions + _settled(with_predicates, ask, call_copy)

    def _predicate(self, check: SourceForm) -> SourceForm | None:
        place = _PREDICATE_PLACES.get(check_kind(check))
        if place is None:
            return None
        if self._calls_spec(check.rest[place]):
            raise _CannotFollow
        return check.rest[place]

    def _calls_spec(self, form: SourceForm) -> bool:
        parts = list(form.walk())
        self.parts_left -= len(parts)
        if self.parts_left < 0:
            raise _CannotFollow
        return any(part.name in self.callers for part in parts)

    def _expression(self, form: SourceForm, leaves: list[SourceForm]) -> Expression:
        if not self._calls_spec(form):
            leaves.append(form)
            return Variable(str(len(leaves) - 1))
        head = form.head
        own = form.name or head
        if own in self.forms and own not in self.functions:
            return self._expression(_inlined(self.forms[own], form.rest), leaves)
        parts = tuple(self._expression(each, leaves) for each in form.rest)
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
        raise _CannotFollow

    def _file_of_leaves(self, checks: Sequence[_SplitCheck]) -> str:
        parts = [part for check in checks for part in (*check.leaves, check.predicate) if part]
        needed = _reachable(symbols_in(parts), self.needs)
        lines = [self.module.header]
        for form in statements(self.module.forms):
            name = as_definition(form).name
            if name in needed or (not name and _is_declaration(form)):
                lines.append(self.module.text(form.start, form.end))
        for number, check in enumerate(checks):
            # A function in Beginning Student must have a parameter.
            listed = " ".join(map(str, check.leaves))
            lines.append(f"(define (archie-{number} archie-nothing) (list {listed}))")
            if check.predicate:
                applied = f"({check.predicate} archie-answer)"
                lines.append(f"(define (archie-accepts-{number} archie-answer) {applied})")
        return "\n".join(lines)


def _events(calls: Sequence[Call], folder: Files, file: str, run: Run) -> list[Event | None]:
    """How each call ends. After too many accidents, the rest are not made."""
    steps = [(Step(call, observed=True),) for call in calls]
    events: list[Event | None] = []
    for _ in range(_MAX_ACCIDENTS):
        if pending := steps[len(events) :]:
            events += (seen.event for [seen] in run(folder, file, pending))
    return events + [None] * (len(calls) - len(events))


def _settled(
    by_number: Mapping[int, Assertion],
    ask: Ask,
    call_copy: Callable[[Sequence[Call]], list[Event | None]],
) -> list[Assertion]:
    """The checks that have predicates, each with how it goes on the answer that `ask` gives."""
    states: dict[int, State] = {}
    calls: dict[int, Call] = {}
    transcripts = ask([assertion.cases[0] for assertion in by_number.values()])
    for number, transcript in zip(by_number, transcripts, strict=True):
        answer = transcript[0].event if transcript else None
        if isinstance(answer, Returned) and not has_opaque(answer.value):
            calls[number] = Call(f"archie_accepts_{number}", (Constant(answer.value),))
        else:
            states[number] = "failed" if isinstance(answer, Raised) else "unanswered"
    states.update(zip(calls, map(_state_of_predicate, call_copy([*calls.values()])), strict=True))
    return [replace(assertion, result=states[number]) for number, assertion in by_number.items()]


def _state_of_predicate(event: Event | None) -> State:
    if isinstance(event, Returned):
        return "failed" if event.value is False else "held"
    return "failed" if isinstance(event, Raised) and not event.cause else "unread"


def _operands(check: SourceForm) -> Sequence[SourceForm]:
    kind, given = check_kind(check), check.rest
    if kind == "error" and given:
        return given[:2]
    if kind in _PREDICATE_PLACES and len(given) >= 2:
        return [given[1 - _PREDICATE_PLACES[kind]]]
    if kind == "exn" and len(given) >= 2 and given[1].head in LAMBDAS and given[1].rest:
        return given[1].rest[-1:]
    if kind not in _OPERAND_COUNTS or len(given) < _OPERAND_COUNTS[kind]:
        raise _CannotFollow
    return given[: _OPERAND_COUNTS[kind]]


def _is_declaration(form: SourceForm) -> bool:
    return form.head in ("require", "struct") or form.head.startswith("define-")


def _reachable(starts: Iterable[str], edges: Mapping[str, set[str]]) -> set[str]:
    found: set[str] = set()
    pending = list(starts)
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending += edges.get(name, ())
    return found


def _inlined(definition: SourceForm, arguments: Sequence[SourceForm]) -> SourceForm:
    """A helper's body, with its arguments in the places of its parameters."""
    _, parameters, body = as_definition(definition)
    names = parameter_names(parameters or ())
    if len(body) != 1 or len(names) != len(arguments):
        raise _CannotFollow
    by_name = dict(zip(names, arguments, strict=True))

    def filled(form: SourceForm) -> SourceForm:
        if form.items is None or form.head == "quote":
            return by_name.get(form.name, form)
        return replace(form, items=tuple(map(filled, form.items)))

    return filled(body[0])


def _listed_values(event: Event | None, leaves: Sequence[SourceForm]) -> Sequence[Value] | None:
    value = event.value if isinstance(event, Returned) else None
    return value.items if isinstance(value, List) and len(value.items) == len(leaves) else None


def _assertions(check: _SplitCheck, values: Sequence[Value] | None) -> list[Assertion]:
    parts = (part for operand in check.operands for part in cases.walk(operand))
    about = frozenset(part.name for part in parts if isinstance(part, Call))
    if values is None:
        return [Assertion(check.spot, about, (), "broken")]
    known = {str(number): Constant(value) for number, value in enumerate(values)}
    actual, *others = (substitute(operand, known) for operand in check.operands)
    if isinstance(actual, Constant) and check_kind(check.form) in _EQUALITIES:
        actual, others[0] = others[0], actual
    claims = [] if isinstance(actual, Constant) else _claims(check.form, others)
    if not claims:
        return [Assertion(check.spot, about, (), "unread")]
    compared = [actual] if claims[0].against is None else [actual, others[0]]
    steps = tuple(Step(expression, observed=True) for expression in compared)
    return [Assertion(check.spot, about, (steps,), claim) for claim in claims]


def _claims(check: SourceForm, others: Sequence[Expression]) -> list[Claim]:
    """What a check says of its first operand. There are none where that cannot be followed."""
    kind = check_kind(check)
    given = [other.value for other in others if isinstance(other, Constant)]
    if kind in _PREDICATE_PLACES:
        return [Claim(0, "returns")]
    if kind == "error" and not others:
        return [Claim(0, "raises")]
    if kind == "error":
        texts = [value for value in given if isinstance(value, str)]
        return [Claim(0, "raises", message=text, is_whole_message=True) for text in texts]
    if kind == "exn":
        return [_raises_matching(check.rest[0])]
    if kind in ("true", "false"):
        return [Claim(0, "==", kind == "true")]
    if kind == "range":
        return [Claim(0, ">=", given[0]), Claim(0, "<=", given[1])] if len(given) == 2 else []
    within = _tolerance(given[-1]) if given and kind in ("within", "=") else None
    if isinstance(others[0], Constant):
        return [Claim(0, "==", given[0], within)]
    return [Claim(0, "==", None, within, against=1)]


def _raises_matching(pattern: SourceForm) -> Claim:
    plain = _PLAIN_PATTERN.fullmatch(pattern.text)
    if not plain:
        return Claim(0, "raises", says_more=pattern.name not in ("exn?", "exn:fail?"))
    is_whole = bool(plain["start"] and plain["end"])
    return Claim(0, "raises", message=plain["text"], is_whole_message=is_whole)


def _tolerance(value: Value) -> float | None:
    number = as_number(value)
    return float(number) if number is not None and 0 <= number < _MAX_TOLERANCE else None
