"""Cases written back as the examples of a spec."""

from grader import languages
from grader.model.cases import (
    Case,
    Equals,
    Expectation,
    HoldsPart,
    Prints,
    PrintsPart,
    PrintsRoughly,
    Raises,
    RunProgram,
    Step,
    TextPattern,
)
from grader.model.interface import Interface
from grader.model.spec import SPEC_LANGUAGE


def as_example(case: Case, interface: Interface) -> str:
    """One line in Python notation, which serves every language."""
    notation = languages.get(SPEC_LANGUAGE).notation(interface, "", b"")

    def line(step: Step, expectation: Expectation) -> str:
        is_program = isinstance(step.expression, RunProgram)
        call = f"program(stdin={step.stdin!r})" if is_program else notation.steps((step,))[-1]
        match expectation:
            case Equals(value, unordered=True):
                return f"{call} == unordered({notation.value(value)})"
            case Equals(value, within, relative) if (within or relative) and not step.binds:
                options = _options(abs=within, rel=relative)
                return f"{call} == approx({notation.value(value)}{options})"
            case Equals(value) if not step.binds:
                return f"{call} == {notation.value(value)}"
            case Raises(kind) if not step.binds:
                return f"{call} == raises({kind})"
            case Raises(kind):
                return line(Step(step.expression), expectation)
            case HoldsPart(pattern):
                return f"{call} == {_part(pattern)}"
            case PrintsPart(pattern):
                return f"{call} == prints({_part(pattern)}{_options(stdin=step.stdin)})"
            case PrintsRoughly(text, ignore_case, ignore_trailing_space, ignore_space, within):
                options = _options(
                    stdin=step.stdin,
                    ignore_case=ignore_case,
                    ignore_trailing_space=ignore_trailing_space,
                    ignore_space=ignore_space,
                    within=within,
                )
                return f"{call} == prints({text!r}{options})"
            case Prints(text, ignore_case, ignore_trailing_space):
                options = _options(
                    stdin="" if is_program else step.stdin,
                    ignore_case=ignore_case,
                    ignore_trailing_space=ignore_trailing_space,
                )
                if is_program and not options:
                    return f"{call} == {text!r}"
                return f"{call} == prints({text!r}{options})"
        return call

    return "; ".join(map(line, case.steps, case.expectations))


def _part(pattern: TextPattern) -> str:
    word = "matches" if pattern.is_regex else "contains"
    options = _options(
        ignore_case=pattern.ignore_case, ignore_space=pattern.ignore_space, within=pattern.within
    )
    return f"{word}({pattern.text!r}{options})"


def _options(**options: object) -> str:
    return "".join(f", {name}={value!r}" for name, value in options.items() if value)
