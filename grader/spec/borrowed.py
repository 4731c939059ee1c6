"""Calls in Python examples to what is not the student's to write.

In `total(range(4))` and `year_of(date(2020, 1, 2))`, only `total` and `year_of` are the student's.
A borrowed name is given its module, as `datetime.date`, and a worker looks there if the program has
no such function. Where a reference or an interface says what is the student's, a borrowed name is
always Python's own. A name is never borrowed if the interface declares it, the reference defines
it, or some example calls nothing else. Of several built-ins that stand alone, one must be the
student's. An error that `raises` names is Python's own if it is built in or `constants` import it
from the library, unless the assignment defines it.
"""

import builtins
import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from grader.model.cases import (
    Call,
    Case,
    Code,
    Constant,
    Example,
    Expectation,
    Expression,
    Method,
    Raises,
    RaisesImported,
    RaisesOwn,
    RunProgram,
    expressions,
    transform,
    with_answer,
)
from grader.model.spec import SPEC_LANGUAGE, Objective, Spec, Subject
from grader.model.values import Record, parts_of
from grader.spec.python_reference import ALWAYS_BUILT_IN, names_of_reference

_BUILT_IN = {name: "builtins" for name in vars(builtins) if not name.startswith("_")}


def can_be_borrowed(name: str) -> bool:
    """With no reference."""
    return name in _BUILT_IN or name in names_of_reference(()).modules


def reference_sources(spec: Spec) -> tuple[bytes, ...]:
    """Of the Python reference's files that students write too."""
    files = spec.references.get(SPEC_LANGUAGE, {})
    names = (stem + ".py" for stem in spec.stems(SPEC_LANGUAGE))
    return tuple(files[name] for name in names if name in files)


def with_borrowed_names(spec: Spec) -> Spec:
    borrower = _Borrower(spec)
    return replace(spec, objectives=tuple(map(borrower.objective, spec.objectives)))


class _Borrower:
    def __init__(self, spec: Spec) -> None:
        self.reference = reference = names_of_reference(reference_sources(spec))
        self.spec = spec
        interface = spec.interface
        self.knows_students_names = bool(
            reference.exists or interface.functions or interface.classes
        )
        self.modules = {
            name: module
            for name, module in (_BUILT_IN | reference.modules).items()
            if name not in reference.defined and not interface.signature(name)
        }
        for name in set(self._tested_for_themselves(spec)):
            self.modules.pop(name, None)

    def objective(self, objective: Objective) -> Objective:
        objective = _with_examples(objective, self._with_own_errors)
        if objective.languages != (SPEC_LANGUAGE,):
            return objective
        functions = {
            name: tuple(transform(each, self.part) for each in offered)
            for name, offered in objective.functions.items()
        }
        return replace(_with_examples(objective, self.example), functions=functions)

    def _with_own_errors(self, example: Example) -> Example:
        def resolved(rule: Expectation) -> Expectation:
            if isinstance(rule, Raises) and rule.kind in _BUILT_IN and self._is_defined(rule.kind):
                return RaisesOwn(rule.kind, rule.match)
            if isinstance(rule, RaisesImported) and self._is_assignments(rule):
                return Raises(rule.kind, rule.match)
            return rule

        case = example.case
        return replace(example, case=Case(case.steps, tuple(map(resolved, case.expectations))))

    def _is_defined(self, name: str) -> bool:
        """Whether the assignment has a class of its own under this built-in's name."""
        return name in self.reference.imported or self._has_class(name)

    def _is_assignments(self, error: RaisesImported) -> bool:
        """Students may be asked to write a `queue.py`, or an `Empty`, of their own."""
        return error.module in self.spec.stems(SPEC_LANGUAGE) or self._has_class(error.kind)

    def _has_class(self, name: str) -> bool:
        spec = self.spec
        if spec.interface.signature(name):
            return True
        by_language = (spec.references, spec.starter)
        groups = (spec.provided, *(each.get(SPEC_LANGUAGE, {}) for each in by_language))
        sources = (data for files in groups for file, data in files.items() if file.endswith(".py"))
        heading = re.compile(rb"(?m)^[ \t]*class[ \t]+%b\b" % name.encode())
        return any(map(heading.search, sources))

    def example(self, example: Example) -> Example:
        def resolved(expression: Expression) -> Expression:
            return transform(expression, self.part)

        case = self._reaching_the_student(example.case)
        steps = tuple(replace(step, expression=resolved(step.expression)) for step in case.steps)
        expectations = tuple(with_answer(rule, resolved) for rule in case.expectations)
        return replace(example, case=Case(steps, expectations))

    def part(self, part: Expression) -> Expression:
        if not isinstance(part, Call) or part.written or part.name not in self.modules:
            return part
        module = self.modules[part.name]
        is_settled = self.knows_students_names or part.name in ALWAYS_BUILT_IN
        is_from_package = module == "builtins" and part.name in self.reference.imported
        if is_from_package or not is_settled:
            return replace(part, name=f"{module}.{part.name}")
        imports = () if module == "builtins" else (self.reference.imports[part.name],)
        function = Code(SPEC_LANGUAGE, part.name, helpers=imports)
        return Method(function, "__call__", part.arguments, part.keywords)

    def _reaching_the_student(self, case: Case) -> Case:
        """An empty file must not pass `max(map(lambda n: -n, [1])) == -1`."""
        if not set(_names_reached(case)) <= self.modules.keys():
            return case
        if self._leaves_a_choice(case):
            steps = (replace(s, expression=transform(s.expression, _as_code)) for s in case.steps)
            case = Case(tuple(steps), case.expectations)
        codes = [part for part in expressions(case.steps) if isinstance(part, Code)]
        preferred = (name for code in codes for name in code.prefers)
        names = tuple(dict.fromkeys((*_names_reached(case), *preferred)))

        def guarded(part: Expression) -> Expression:
            return replace(part, prefers=names, needs_one=True) if isinstance(part, Code) else part

        steps = (replace(s, expression=transform(s.expression, guarded)) for s in case.steps)
        return Case(tuple(steps), case.expectations)

    def _leaves_a_choice(self, case: Case) -> bool:
        """In `sum(range(4)) == 6`, nothing says which of the two the student writes."""
        names = set(_names_reached(case))
        if self.knows_students_names or _has_code(case) or len(names) < 2:
            return False
        return names <= _BUILT_IN.keys() and names.isdisjoint(ALWAYS_BUILT_IN)

    def _tested_for_themselves(self, spec: Spec) -> Iterator[str]:
        """If `abs(-1) == 1` could borrow `abs`, an empty file would pass it."""
        for objective in spec.objectives:
            takes_code = objective.languages == (SPEC_LANGUAGE,)
            for item in objective.entries:
                if isinstance(item, Subject):
                    yield item.name
                    continue
                if _has_code(item.case) or (takes_code and self._leaves_a_choice(item.case)):
                    continue
                names = set(_names_reached(item.case))
                if names <= self.modules.keys():
                    yield from names


def _with_examples(objective: Objective, change: Callable[[Example], Example]) -> Objective:
    explore = (change(item) if isinstance(item, Example) else item for item in objective.explore)
    return replace(
        objective,
        examples=tuple(map(change, objective.examples)),
        hidden=tuple(map(change, objective.hidden)),
        explore=tuple(explore),
    )


def _as_code(part: Expression) -> Expression:
    if not isinstance(part, Call):
        return part
    function = Code(SPEC_LANGUAGE, part.name, prefers=(part.name,))
    return Method(function, "__call__", part.arguments, part.keywords)


def _has_code(case: Case) -> bool:
    return any(isinstance(part, Code) for part in expressions(case.steps))


def _names_reached(case: Case) -> Iterator[str]:
    for part in expressions(case.steps):
        if isinstance(part, Call):
            yield part.name
        elif isinstance(part, Code):
            yield from part.needs
        elif isinstance(part, Constant):
            yield from (each.name for each in parts_of(part.value) if isinstance(each, Record))
        elif isinstance(part, RunProgram):
            yield "program"
