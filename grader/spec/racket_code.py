"""Racket source as a `Code` node, with a meaning found for each of its names.

A name is the example's own; else a constant or helper; else the student's, if the interface or the
reference has it; else Racket's. With no interface or reference to say, any name is the student's,
and one of Racket's is the student's if they define it.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from grader.model.cases import Call, Code, Constant, Expression
from grader.model.errors import Place, spec_error
from grader.model.values import name_key
from grader.spec import racket_literals
from grader.spec.code import Helper
from grader.spec.document import Text
from grader.spec.draft import Draft
from grader.spec.racket_forms import HELP, Form, is_only_for_code, without_comments
from grader.spec.racket_names import interface_name
from grader.spec.racket_reference import (
    BEGINNER,
    RACKET,
    TEACHPACKS,
    RacketReference,
    as_helper,
    built_ins,
    read_reference,
)
from grader.spec.racket_scopes import defined_by, free_names

_SYNTAX = frozenset(
    """and begin begin0 case cond define else if lambda let let* let-values letrec local match or
    parameterize quasiquote quote recur set! shared unless when with-handlers λ""".split()  # noqa: SIM905
)
_POSN = ("make-posn", "posn-x", "posn-y", "posn?")
_NEVER_TASKS = (
    "image-width", "image-height", "make-hash", "make-immutable-", "hash-ref", "hash-count",
    "vector-ref", "vector-length", "vector->list",
)  # fmt: skip
_ALWAYS_BUILT_IN = ("length", "list")
_RESULT = "%result"


class RacketCode:
    def __init__(self, text: Text, draft: Draft) -> None:
        self.text = text
        self.draft = draft
        self.context = draft.context

    @cached_property
    def reference(self) -> RacketReference:
        return read_reference(tuple(self.context.reference_in(RACKET).values()))

    @cached_property
    def knows_students_names(self) -> bool:
        if self.context.reference_in(RACKET) or self.context.in_kit:
            return self.reference.is_whole
        return bool(self.draft.interface.functions)

    def own_name(self, name: str) -> str:
        """The draft's name for a variable, a hole or a closed constant, or else nothing."""
        draft = self.draft
        in_scope = {*draft.constants, *draft.variables, *draft.holes}
        return draft.racket_names.known(name, in_scope)

    def is_helper(self, name: str) -> bool:
        return self.context.has_helper(RACKET, name)

    def is_declared(self, name: str) -> bool:
        interface = self.draft.interface
        if name in self.reference.defined or interface_name(name) in interface.functions:
            return True
        key = name_key(name.rstrip("?"))
        return any(
            key in (name_key(record), name_key(f"make{record}"))
            or key in (name_key(record + f.name.removeprefix("is_")) for f in fields.parameters)
            for record, fields in interface.records.items()
            if name.startswith("make-") or name.endswith("?") or name not in built_ins()
        )

    def is_syntax(self, name: str) -> bool:
        is_loop = name.startswith(("for/", "for*/")) and name in built_ins()
        return (name in _SYNTAX or is_loop) and not self.is_declared(name)

    def is_built_in(self, name: str) -> bool:
        return name in built_ins() and not self.is_declared(name)

    def is_plain_function(self, name: str) -> bool:
        """Whether the reference defines it, and not by defining a structure."""
        return name in self.reference.defined and name not in self.reference.of_structures

    def is_own_function(self, name: str) -> bool:
        """`(define area (area 3))` leaves `area` the student's function."""
        own = self.own_name(name)
        if not own:
            return self.is_helper(name)
        bound = [step.expression for step in self.draft.steps if step.binds == own]
        value = bound[-1] if bound else self.draft.constants.get(own)
        if isinstance(value, Call):
            return value.written != name and not self.is_declared(name)
        return value is not None and not isinstance(value, Constant)

    def is_outer(self, name: str) -> bool:
        """Whether a name has a meaning that only code can reach."""
        if self.own_name(name):
            return False
        if self.is_helper(name) or self.is_declared(name) or name in built_ins():
            return True
        if self.draft.takes_holes:
            return False
        return not self.knows_students_names or self._has_other_libraries()

    def _has_other_libraries(self) -> bool:
        return bool(self.reference.libraries or self.context.helpers_for(RACKET, ()))

    def lends(self, name: str) -> bool:
        """Whether a call that the closed grammar could read is of one of Racket's own functions.

        With nothing to say, most stay the student's: `count` and `flatten` are common tasks.
        """
        if name in _POSN or not self.is_built_in(name):
            return False
        is_common = built_ins()[name] == BEGINNER or name.startswith(_NEVER_TASKS)
        return self.knows_students_names or is_common

    def lends_freely(self, name: str) -> bool:
        """With nothing to say, `make-color` and the like are still the student's structures."""
        if name in _POSN:
            return False
        if name.startswith("make-") and built_ins().get(name) != "2htdp/image":
            return self.lends(name)
        return self.is_built_in(name) and (name != "make-color" or self.knows_students_names)

    def reaches_student(self, form: Form) -> bool:
        outer, _ = self._outer_names(free_names(form))
        has_own = any(map(self.own_name, free_names(form)))
        return has_own or not all(map(self.is_built_in, outer))

    def add_helper(self, form: Form) -> None:
        self._check_literals(form)
        if not defined_by(form) and form.head != "require":
            help = "write `(define name value)`"
            raise spec_error(self._place(form), "this is not a constant", help)
        self.context.helpers.append(as_helper(form, self.text.text))

    def forget_constant(self, name: str) -> None:
        self.draft.constants.pop(self.own_name(name), None)

    def expression(self, form: Form, calls: tuple[Expression, ...] = ()) -> Code:
        self._check_literals(form)
        code = self._resolved(self._source(form), free_names(form), self._place(form))
        return replace(code, calls=calls)

    def function(self, definition: Form) -> Code:
        code = self.expression(definition)
        return replace(code, source=f"(local [{code.source}] {defined_by(definition)[0]})")

    def seeded(self, form: Form, *, is_answer: bool) -> Code:
        """Both sides of `check-random` draw the same numbers."""
        code = self.expression(form)
        needs_one = bool(code.prefers) and not is_answer and not self.reaches_student(form)
        return replace(code, source=f"(begin (random-seed 0) {code.source})", needs_one=needs_one)

    def satisfied(self, predicate: Form, checked: Expression) -> Code:
        """The student's own predicate could accept anything. A kit's bank has settled that."""
        name = predicate.atom or predicate.head
        is_ours = self.own_name(name) or self.is_helper(name) or name in built_ins()
        if name and not is_ours and not self.context.in_kit:
            code = self._borrowed(predicate, name)
        else:
            code = self.expression(predicate)
        return replace(
            code,
            source=f"({code.source} {_RESULT})",
            inputs=(*code.inputs, (_RESULT, checked)),
            needs=tuple(each for each in code.needs if each != name),
            prefers=tuple(each for each in code.prefers if each in _POSN),
        )

    def _borrowed(self, predicate: Form, name: str) -> Code:
        """With the reference's own definition, if that is nothing for students to write."""
        tasks = self.draft.interface.functions
        helpers = [
            h for h in self.reference.predicates if interface_name(h.defines[0]) not in tasks
        ]
        if not any(name in helper.defines for helper in helpers):
            message = f"`{name}` would be the student's, and so cannot judge their result"
            raise spec_error(self._place(predicate), message, "define it under `constants`")
        with self.context.with_helpers(helpers):
            code = self.expression(predicate)
        for helper in helpers:
            if helper.source in code.helpers:
                self.context.borrowed[helper.defines[0]] = self._place(predicate)
        return code

    def _place(self, form: Form) -> Place:
        return self.text.place_at(form.start)

    def _source(self, form: Form) -> str:
        return without_comments(self.text.text[form.start : form.end])

    def _check_literals(self, form: Form) -> None:
        for part in form.walk():
            if part.atom in ("", ".") or is_only_for_code(part.atom):
                continue
            try:
                racket_literals.literal(part.atom)
            except racket_literals.BadLiteral as reason:
                message = f"an example cannot hold `{part.atom[:60]}`"
                raise spec_error(self._place(part), message, str(reason) or HELP) from None

    def _outer_names(self, free: Iterable[str]) -> tuple[list[str], list[Helper]]:
        """Those that the code or its helpers take from the student or from Racket."""
        others = [name for name in free if not self.own_name(name)]
        helpers = _latest(self.context.helpers_for(RACKET, others))
        mentioned = (name for helper in helpers for name in helper.mentions)
        names = dict.fromkeys((*others, *mentioned))
        return [n for n in names if not self.is_helper(n) and not self.is_syntax(n)], helpers

    def _resolved(self, source: str, free: Sequence[str], place: Place) -> Code:
        draft = self.draft
        # A helper may use one that is defined after it, so its names wait until it is used.
        unknown = [] if draft.is_constants else [n for n in free if not self.is_outer(n)]
        inputs = tuple(
            (name, draft.name(self.own_name(name) or draft.racket_names.defined(name), place))
            for name in free
            if name in unknown or self.own_name(name)
        )
        outer, helpers = self._outer_names(free)
        if not draft.is_constants:
            self._check_helpers_names(outer, place)
        needs = [name for name in outer if self._is_students(name)]
        lent = [name for name in outer if name not in needs]
        prefers = [name for name in lent if self._may_be_students(name, name in free)]
        libraries = (f"(require {module})" for module in self._libraries_for(lent))
        sources = dict.fromkeys((*libraries, *(helper.source for helper in helpers)))
        return Code(RACKET, source, inputs, tuple(sources), tuple(needs), tuple(prefers))

    def _check_helpers_names(self, names: Iterable[str], place: Place) -> None:
        for name in names:
            is_unknown = not (self._is_students(name) or name in built_ins())
            if is_unknown and not self._has_other_libraries():
                message = f"`{name}`, which a helper under `constants` uses, has no value"
                raise spec_error(place, message, "define it there in Racket, or mend the name")

    def _is_students(self, name: str) -> bool:
        if self.is_declared(name):
            return True
        return not (self.knows_students_names or name in built_ins() or self._has_other_libraries())

    def _may_be_students(self, name: str, is_in_example: bool) -> bool:
        if name in _POSN:
            return True
        if name in _ALWAYS_BUILT_IN:
            return False
        return not self.knows_students_names and (is_in_example or name not in built_ins())

    def _libraries_for(self, names: Sequence[str]) -> list[str]:
        modules = [built_ins().get(name) for name in names]
        teachpacks = [module for module in TEACHPACKS if module in modules]
        return [*teachpacks, *(self.reference.libraries if None in modules else ())]


def _latest(helpers: list[Helper]) -> list[Helper]:
    """Of a constant that is set twice, helpers see the second value."""
    return list({helper.defines or helper.source: helper for helper in helpers}.values())
