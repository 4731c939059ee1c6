"""The reasons for which an item cannot be explored. Each function raises a SpecError or returns."""

from collections.abc import Sequence
from contextlib import closing

from grader import languages
from grader.bank.explore.advice import suggested_condition
from grader.bank.explore.attempts import TOO_MUCH_WORK, UNANSWERED, Attempt, Feature
from grader.bank.explore.case_templates import CaseTemplate, ClassTemplate
from grader.bank.explore.findings import SearchFindings
from grader.bank.oracle import Oracle, question, refuse_one_languages_values
from grader.bank.written import try_check
from grader.languages.base import Inexpressible
from grader.model.cases import AsReference, Case, Steps
from grader.model.errors import Place, SpecError, spec_error

_ALMOST_NO_INPUTS = 5
_ENOUGH_INPUTS = 20
_MOST_INPUTS_FOR_ADVICE = 1000


def refuse_failing_reference(
    oracle: Oracle, template: CaseTemplate, findings: SearchFindings
) -> None:
    """What the probed reference could not answer is put to the plain one, for its own words."""
    for feature in (UNANSWERED, TOO_MUCH_WORK):
        attempt = findings.smallest.get(feature)
        if not attempt:
            continue
        [transcript] = oracle.transcripts([question(attempt.case)])
        try:
            oracle.answered(attempt.case, transcript, template.place)
        except SpecError as error:
            [problem] = error.problems
            condition = _condition_against(feature, template, findings) or "..."
            help = problem.help.replace("requires(...)", f"requires({condition})")
            raise spec_error(problem.place, problem.message, help) from None
        if feature == UNANSWERED:
            raise _two_answers(oracle, template.place, attempt.case.steps)


def _condition_against(
    feature: Feature, template: CaseTemplate, findings: SearchFindings
) -> str | None:
    if isinstance(template, ClassTemplate):
        return None
    failing = [attempt.native for attempt in findings.failures if feature in attempt.features]
    passing = [attempt.native for attempt in findings.attempts[:_MOST_INPUTS_FOR_ADVICE]]
    return suggested_condition(template.generator.field_names, failing, passing)


def refuse_too_few_inputs(findings: SearchFindings, place: Place, *, are_given: bool) -> None:
    """Few inputs are all right where there are no others, as with two booleans."""
    usable = len(findings.attempts)
    refused = sum(findings.refusals.values())
    drawn = findings.draw_count
    if usable >= _ENOUGH_INPUTS or (usable and refused < drawn / 2):
        return
    if refused and (usable < _ALMOST_NO_INPUTS or refused > drawn * 0.9):
        [((strictest_place, text), _)] = findings.refusals.most_common(1)
        left = f"only {usable} of {drawn:,} inputs" if usable else "no input"
        help = "write it as plain bounds or a `Literal`, or make the inputs yourself with `inputs:`"
        if are_given:
            help = "make `inputs` meet it"
        raise spec_error(strictest_place, f"`requires({text})` leaves {left} to explore", help)
    if not usable:
        help = "give it smaller inputs of the declared types, whose answers do not turn on rounding"
        raise spec_error(place, "I found no input that is fair to explore", help)


def refuse_unconfirmed(oracle: Oracle, place: Place, case_by_attempt: dict[Attempt, Case]) -> None:
    """The plain reference must pass, as a student would, what the search says that it did."""
    steps = [case.steps for case in case_by_attempt.values()]
    with closing(oracle.transcripts(steps)) as transcripts:
        for transcript, (attempt, case) in zip(transcripts, case_by_attempt.items(), strict=True):
            try_check(oracle.objective.check, oracle.judge, oracle.notation, case)
            index = oracle.judge.first_miss(case, transcript)
            if index is None:
                continue
            failing_steps = case.steps[: index + 1]
            if attempt.case.expectations[index] in (None, AsReference()):
                raise _two_answers(oracle, place, failing_steps)
            message = f"the reference itself fails {oracle.shown(failing_steps)}"
            raise spec_error(place, message, "mend it, or add a `requires(...)` to the example")


def _two_answers(oracle: Oracle, place: Place, steps: Steps) -> SpecError:
    help = (
        "make it depend on its arguments alone, rule such input out with a `requires(...)`, "
        "or give the objective a `check`"
    )
    return spec_error(place, f"the reference gives two answers to {oracle.shown(steps)}", help)


def refuse_inexpressible(oracle: Oracle, place: Place, cases: Sequence[Case]) -> None:
    for case in cases:
        refuse_one_languages_values(oracle.objective, case, place)
    for language in map(languages.get, oracle.objective.languages):
        try:
            for case in cases:
                language.adapt(case.steps, oracle.spec.interface)
        except Inexpressible as reason:
            message = f"this cannot be explored in {language.title}: {reason}"
            raise spec_error(place, message, "narrow the objective's `languages`") from None
