"""What an audit cannot look at. It must say so, or a clean report would promise too much."""

from collections.abc import Iterator

from grader import languages
from grader.model.bank import Bank
from grader.model.cases import Call, Example, Expression, Method, RunProgram, expressions
from grader.model.interface import Interface
from grader.model.spec import Spec


def unmutated_files(spec: Spec, bank: Bank) -> Iterator[str]:
    """Mutants are made of the first reference alone, and of its files that have cases."""
    oracle = languages.get(next(iter(spec.references)))
    for stem in dict.fromkeys(each.file for each in spec.objectives if not each.manual):
        objectives = [each for each in spec.objectives if each.file == stem]
        with_cases = [
            each for each in objectives if each.selections or bank.sections[each.id].items
        ]
        if not with_cases:
            yield f"{stem}: no objective has examples or explores it, so I made no mutants of it"
        elif not oracle.has_instrumentation:
            yield f"{stem}: I cannot make mutants in {oracle.title}, or see its branches"
        else:
            if any(each.selections for each in objectives):
                yield f"{stem}: I cannot see which of its branches a suite reaches"
            if not any(each.has_cases for each in objectives):
                yield f"{stem}: it has only suites, so I cannot search for a survivor's error"
            for objective in with_cases:
                if oracle.name not in objective.languages:
                    yield f"{objective.id}: it is not set in {oracle.title}, so it met no mutant"


def undeclared_calls(spec: Spec, stem: str) -> Iterator[str]:
    """What a file's examples run that has no types to draw inputs from."""
    for objective in spec.objectives:
        if objective.file != stem:
            continue
        for example in objective.entries:
            if isinstance(example, Example):
                for expression in expressions(example.case.steps):
                    if reason := _why_unsearchable(expression, spec.interface):
                        yield f"{stem}: {reason}"


def _why_unsearchable(expression: Expression, interface: Interface) -> str | None:
    if isinstance(expression, RunProgram):
        return "I cannot make up input for `program()`"
    if isinstance(expression, Call) and not interface.signature(expression.name):
        return f"`interface` does not declare `{expression.name}`"
    if isinstance(expression, Method) and not any(
        expression.name in owner.methods for owner in interface.classes.values()
    ):
        return f"`interface` does not declare the method `{expression.name}`"
    return None
