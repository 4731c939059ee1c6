"""What a bank must settle of examples that hold code, before it asks for their answers."""

from msgspec.structs import replace

from grader.bank.oracle import Oracle
from grader.judge.comparison import is_plain, operands_of
from grader.judge.records import is_comparable
from grader.model.cases import (
    Call,
    Case,
    Code,
    Compares,
    ComparesUnconfirmed,
    ComparesUnlessObjects,
    Constant,
    Equals,
    Expression,
    Step,
    Variable,
    answer_of,
    walk,
)
from grader.model.errors import Place
from grader.model.observations import Returned
from grader.model.values import Opaque, Record, Special, Value, base_value


def with_comparisons_placed(case: Case, oracle: Oracle | None) -> Case:
    """Each comparison goes to the judge, unless the reference compares objects there."""
    steps, expectations = list(case.steps), list(case.expectations)
    undecided = {
        index: rule
        for index, rule in enumerate(expectations)
        if isinstance(rule, ComparesUnlessObjects)
    }
    seen = _values_on_reference(case, oracle) if oracle else {}
    for index, rule in undecided.items():
        has_objects = _has_objects(rule, *seen[index]) if index in seen else rule.looks_like_objects
        if has_objects and rule.whole:
            steps[index] = replace(steps[index], expression=rule.whole)
            expectations[index] = Equals(True)
        else:
            kind = Compares if oracle else ComparesUnconfirmed
            expectations[index] = kind(rule.operators, rule.operands, rule.negated)
    return Case(tuple(steps), tuple(expectations))


def _values_on_reference(case: Case, oracle: Oracle) -> dict[int, tuple[Value]]:
    observed = [isinstance(rule, ComparesUnlessObjects) for rule in case.expectations]
    steps = [replace(s, observed=seen) for s, seen in zip(case.steps, observed, strict=True)]
    [transcript] = oracle.transcripts([tuple(steps)])
    events = enumerate(observation.event for observation in transcript)
    return {index: (event.value,) for index, event in events if isinstance(event, Returned)}


def _has_objects(rule: Compares, observed: Value) -> bool:
    """Where `==` would serve, objects are compared by their fields as everywhere else."""
    # What the instructor's own code will give is taken to be plain.
    known = [Constant(0) if _is_unknown(each) else each for each in rule.operands]
    operands = operands_of(replace(rule, operands=tuple(known)), observed, lambda value: value)
    for operator, left, right in zip(rule.operators, operands, operands[1:], strict=False):
        if not is_comparable(left) or not is_comparable(right):
            return operator != "=="
        if operator in ("in", "not in"):
            if isinstance(base_value(right), Record | Special | Opaque):
                return True
        elif operator != "==" and not (is_plain(left) and is_plain(right)):
            return True
    return False


def _is_unknown(operand: Expression | None) -> bool:
    return operand is not None and not isinstance(operand, Constant)


def with_own_answers(case: Case, blank: Oracle, place: Place) -> Case:
    """With no reference, an answer such as `2 ** len(WORDS)` is worked out on an empty file."""
    expectations = list(case.expectations)
    for index, rule in enumerate(expectations):
        if (answer := answer_of(rule)) and needs_no_program(answer):
            [transcript] = blank.transcripts([(Step(answer, observed=True),)])
            alone = Case((Step(answer),), (rule,))
            [expectations[index]] = blank.answered(alone, transcript, place).expectations
    return Case(case.steps, tuple(expectations))


def needs_no_program(answer: Expression) -> bool:
    parts = list(walk(answer))
    for part in parts:
        if isinstance(part, Variable) or (isinstance(part, Code) and part.needs):
            return False
        if isinstance(part, Call) and "." not in part.name:
            return False
    return any(isinstance(part, Call | Code) for part in parts)
