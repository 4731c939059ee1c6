"""The written examples of a spec, with the answers that they leave to the reference."""

from functools import partial

from msgspec import Struct

from grader import languages
from grader.bank.guard import Breach, Guard
from grader.bank.oracle import Oracle, Oracles, asks, judge_for, needs_reference, question, settle
from grader.judge.verdict import Judge
from grader.languages.base import Notation
from grader.model.bank import Item, Section
from grader.model.cases import (
    AsReference,
    Call,
    Case,
    Constant,
    Equals,
    Example,
    Expression,
    Method,
    parts,
    walk,
)
from grader.model.conformance import scopes, signature_of, type_of
from grader.model.errors import Problem, spec_error
from grader.model.interface import ANY
from grader.model.spec import Hook, Objective, Spec
from grader.model.text import clip
from grader.spec.checking import checks_nothing
from grader.spec.fields import Problems

# Each question about a step runs all those before it again.
_GUARDED_STEPS = 300


class _Answered(Struct):
    example: Example
    case: Case
    hidden: bool


def _callee(expression: Expression) -> str:
    return expression.name if isinstance(expression, Call | Method) else ""


def written_sections(
    spec: Spec, oracles: Oracles, problems: Problems, doubts: list[Problem]
) -> dict[str, Section]:
    answered: dict[str, list[_Answered]] = {objective.id: [] for objective in spec.objectives}
    for objective in spec.objectives:
        for index, example in enumerate((*objective.examples, *objective.hidden)):
            with problems.caught():
                case = _answer(spec, objective, example, oracles)
                answered[objective.id].append(
                    _Answered(example, case, index >= len(objective.examples))
                )
    # With no interface to say so, a procedure is what never returns anything but None.
    functions = {
        _callee(step.expression)
        for entries in answered.values()
        for entry in entries
        for step, expectation in zip(entry.case.steps, entry.case.expectations, strict=True)
        if isinstance(expectation, Equals) and expectation.value is not None
    }
    sections = {}
    for objective in spec.objectives:
        entries, fresh = answered[objective.id], False
        for entry in entries:
            entry.case = settle(
                _without_procedures(spec, entry, functions), objective, spec.interface
            )
            if not any(entry.case.expectations):
                problems += checks_nothing(entry.example.place).problems
        with problems.caught():
            if objective.check:
                language = languages.get(objective.languages[0])
                judge = judge_for(spec, objective, language.name)
                notation = language.notation(spec.interface, objective.file, b"")
                for entry in entries:
                    try_check(objective.check, judge, notation, entry.case)
            if entries and (oracle := oracles.of(objective)):
                fresh = _try_out(oracle, entries, doubts)
        items = (Item("hidden" if entry.hidden else "example", (entry.case,)) for entry in entries)
        sections[objective.id] = Section(tuple(items), fresh)
    return sections


def _answer(spec: Spec, objective: Objective, example: Example, oracles: Oracles) -> Case:
    case = example.case
    _guard(spec, objective, example, oracles)
    if not any(map(asks, case.expectations)):
        return case
    if oracle := oracles.of(objective):
        [transcript] = oracle.transcripts([question(case)])
        return oracle.answered(case, transcript, example.place)
    # A bare call that leads up to a check needs no answer.
    *leading, last = case.expectations
    expectations = (*(None if each == AsReference() else each for each in leading), last)
    if any(map(asks, expectations)):
        raise needs_reference(spec, example.place, "this example does not say what to expect")
    return Case(case.steps, expectations)


def _guard(spec: Spec, objective: Objective, example: Example, oracles: Oracles) -> None:
    """The `requires` that reading the spec could not check, since they take a run to know."""
    steps, interface = example.case.steps, spec.interface
    unknown = any(
        (signature := signature_of(part, variables, interface))
        and signature.requires
        and not all(isinstance(given, Constant) for given in parts(part))
        for step, variables in scopes(steps if len(steps) <= _GUARDED_STEPS else (), interface)
        for part in walk(step.expression)
    )
    if unknown and (oracle := oracles.of(objective)):
        [verdict] = Guard(interface, partial(oracle.transcripts, fresh=False)).sift([example.case])
        if isinstance(verdict, Breach) and verdict.is_certain and (broken := verdict.requirement):
            message = f"this example breaks `requires({broken.text})`"
            raise spec_error(example.place, message, f"mend it, or line {broken.place.line}")


def _without_procedures(spec: Spec, entry: _Answered, functions: set[str]) -> Case:
    expectations = list(entry.case.expectations)
    for index, (step, variables) in enumerate(scopes(entry.case.steps, spec.interface)):
        name = _callee(step.expression)
        is_bare = entry.example.case.expectations[index] == AsReference()
        undeclared = name and type_of(step.expression, variables, spec.interface) == ANY
        if is_bare and undeclared and name not in functions and expectations[index] == Equals(None):
            expectations[index] = None
    return Case(entry.case.steps, tuple(expectations))


def _try_out(oracle: Oracle, entries: list[_Answered], doubts: list[Problem]) -> bool:
    """Run the finished cases on the reference. True if each needs a load of its own."""
    judge, fresh = oracle.judge, False
    for hidden in (False, True):
        group = [entry for entry in entries if entry.hidden == hidden]
        transcripts = list(oracle.transcripts([entry.case.steps for entry in group]))
        for entry, transcript in zip(group, transcripts, strict=True):
            case, place = entry.case, entry.example.place
            if judge.first_miss(case, transcript) is None:
                continue
            [alone] = oracle.transcripts([case.steps])
            index = judge.first_miss(case, alone)
            if index is None:
                fresh = True
                continue
            shown = oracle.shown(case.steps[: index + 1])
            if entry.example.case.expectations[index] == AsReference():
                help = "make it depend on its arguments alone, or give the objective a `check`"
                raise spec_error(place, f"the reference gives two answers to {shown}", help)
            help = "students are held to the example; `archie verify` shows the difference"
            doubts.append(Problem(place, f"the reference itself fails {shown}", help))
    return fresh


def try_check(hook: Hook | None, judge: Judge, notation: Notation, case: Case) -> None:
    """A `check` that refuses the right answer would fail every student."""
    for index, rule in enumerate(case.expectations):
        if hook and isinstance(rule, Equals) and _callee(case.steps[index].expression):
            try:
                if judge.checked(case, index, rule.value, rule.value):
                    continue
                ending = "refuses the expected answer"
            except (Exception, SystemExit) as error:
                ending = f"raises {error!r}"
            shown = clip("; ".join(notation.steps(case.steps[: index + 1])))
            message = f"on {shown}, `{hook.name}` {ending}"
            raise spec_error(
                hook.place, message, "it takes (arguments, actual, expected), and gives a bool"
            )
