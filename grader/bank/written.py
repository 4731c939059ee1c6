"""The written examples of a spec, with the answers that they leave to the reference."""

from functools import partial

from msgspec import Struct

from grader import languages
from grader.bank.guard import Breach, Guard
from grader.bank.objects import with_reference_objects
from grader.bank.oracle import (
    Oracle,
    Oracles,
    asks,
    judge_for,
    needs_reference,
    question,
    refuse_one_languages_values,
    settle,
    shown_steps,
    with_loose_output,
)
from grader.judge.verdict import CheckRaised, Judge
from grader.languages.base import Notation
from grader.model.bank import Item, Section
from grader.model.cases import (
    AsReference,
    Call,
    Case,
    Code,
    ComparesUnlessObjects,
    Constant,
    Equals,
    Example,
    Expression,
    HoldsPart,
    Method,
    answer_of,
    parts,
    walk,
)
from grader.model.conformance import scopes, signature_of, type_of
from grader.model.errors import Problem, spec_error
from grader.model.interface import ANY, Interface, Type
from grader.model.spec import Hook, Objective, Spec
from grader.spec.checking import checks_nothing
from grader.spec.effects import may_check_values
from grader.spec.fields import Problems

# Each question about a step runs all those before it again.
_GUARDED_STEPS = 300


class _Answered(Struct):
    example: Example
    case: Case
    hidden: bool


def _callee(expression: Expression) -> str:
    if isinstance(expression, Code):
        return expression.source
    return expression.name if isinstance(expression, Call | Method) else ""


def written_sections(
    spec: Spec, oracles: Oracles, problems: Problems, doubts: list[Problem]
) -> dict[str, Section]:
    answered = {
        objective.id: _answered_examples(spec, objective, oracles, problems)
        for objective in spec.objectives
    }
    functions = _functions_with_results([each for group in answered.values() for each in group])
    sections = {}
    for objective in spec.objectives:
        entries = answered[objective.id]
        _settle(spec, objective, entries, functions)
        for entry in entries:
            if not any(entry.case.expectations):
                problems += checks_nothing(entry.example.place).problems
        fresh = False
        with problems.caught():
            oracle = oracles.of(objective) if entries else None
            if oracle:
                for entry in entries:
                    entry.case = with_reference_objects(entry.case, oracle)
            _try_check_on_answers(spec, objective, entries)
            if oracle:
                fresh = _try_on_reference(oracle, entries, doubts)
        items = (Item("hidden" if entry.hidden else "example", (entry.case,)) for entry in entries)
        sections[objective.id] = Section(tuple(items), fresh)
    return sections


def _answered_examples(
    spec: Spec, objective: Objective, oracles: Oracles, problems: Problems
) -> list[_Answered]:
    entries = []
    for examples, hidden in ((objective.examples, False), (objective.hidden, True)):
        for example in examples:
            with problems.caught():
                case = _answer(spec, objective, example, oracles)
                refuse_one_languages_values(objective, case, example.place)
                entries.append(_Answered(example, case, hidden))
    return entries


def _functions_with_results(entries: list[_Answered]) -> set[str]:
    """With no interface to say so, a procedure is what never returns anything but None."""
    return {
        _callee(step.expression)
        for entry in entries
        for step, expectation in zip(entry.case.steps, entry.case.expectations, strict=True)
        if isinstance(expectation, Equals) and expectation.value is not None
    }


def _settle(
    spec: Spec, objective: Objective, entries: list[_Answered], functions: set[str]
) -> None:
    for entry in entries:
        entry.case = settle(_without_procedures(spec, entry, functions), objective, spec.interface)
    # Only now is it known which bare calls check a value.
    has_values = any(
        isinstance(rule, Equals | HoldsPart) for e in entries for rule in e.case.expectations
    )
    if not has_values and not may_check_values(objective.explore, spec.interface):
        for entry in entries:
            entry.case = with_loose_output(entry.case, objective)


def _try_check_on_answers(spec: Spec, objective: Objective, entries: list[_Answered]) -> None:
    if not objective.check:
        return
    language = languages.get(objective.languages[0])
    judge = judge_for(spec, objective, language.name)
    notation = language.notation(spec.interface, objective.file, b"")
    for entry in entries:
        try_check(objective.check, judge, notation, entry.case)


def _answer(spec: Spec, objective: Objective, example: Example, oracles: Oracles) -> Case:
    case = example.case
    _guard(spec, objective, example, oracles)
    oracle = oracles.of(objective)
    if any(isinstance(rule, ComparesUnlessObjects) for rule in case.expectations):
        from grader.bank.code_answers import with_comparisons_placed

        case = with_comparisons_placed(case, oracle)
    if not oracle and any(map(answer_of, case.expectations)):
        from grader.bank.code_answers import with_own_answers

        case = with_own_answers(case, oracles.blank(objective), example.place)
    if not any(map(asks, case.expectations)):
        return case
    if oracle:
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
    if len(steps) > _GUARDED_STEPS:
        return
    unknown = any(
        _has_unchecked_requirement(part, variables, interface)
        for step, variables in scopes(steps, interface)
        for part in walk(step.expression)
    )
    if unknown and (oracle := oracles.of(objective)):
        [verdict] = Guard(interface, partial(oracle.transcripts, fresh=False)).sift([example.case])
        if isinstance(verdict, Breach) and verdict.is_certain and (broken := verdict.requirement):
            message = f"this example breaks `requires({broken.text})`"
            raise spec_error(example.place, message, f"mend it, or line {broken.place.line}")


def _has_unchecked_requirement(
    part: Expression, variables: dict[str, Type], interface: Interface
) -> bool:
    signature = signature_of(part, variables, interface)
    if not signature or not signature.requires:
        return False
    return not all(isinstance(given, Constant) for given in parts(part))


def _without_procedures(spec: Spec, entry: _Answered, functions: set[str]) -> Case:
    expectations = list(entry.case.expectations)
    for index, (step, variables) in enumerate(scopes(entry.case.steps, spec.interface)):
        name = _callee(step.expression)
        is_bare = entry.example.case.expectations[index] == AsReference()
        undeclared = name and type_of(step.expression, variables, spec.interface) == ANY
        if is_bare and undeclared and name not in functions and expectations[index] == Equals(None):
            expectations[index] = None
    return Case(entry.case.steps, tuple(expectations))


def _try_on_reference(oracle: Oracle, entries: list[_Answered], doubts: list[Problem]) -> bool:
    """Run the finished cases on the reference. True if each needs a load of its own."""
    judge, fresh = oracle.judge, False
    for hidden in (False, True):
        judge.start_afresh()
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
    for index in range(len(case.steps)):
        if not hook or not judge.is_checked(case, index):
            continue
        try:
            if judge.check_accepts_answer(case, index):
                continue
            ending = "refuses the expected answer"
        except CheckRaised as raised:
            ending = f"raises {raised.error!r}"
        message = f"on {shown_steps(notation, case.steps[: index + 1])}, `{hook.name}` {ending}"
        help = "it takes (arguments, actual, expected), and gives a bool"
        raise spec_error(hook.place, message, help)
