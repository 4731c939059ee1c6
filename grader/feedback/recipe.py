"""What is said of the design recipe, and the advice on style that comes with it."""

from grader.checks.source_results import (
    ContractIncomplete,
    ContractMiscounted,
    ContractMistyped,
    CopiedPurpose,
    IncompleteRecipe,
    NoFunctions,
    NotDefined,
    ParametersUnnamed,
    RecipeFailure,
    RecipeGap,
    RecipeResults,
    RepeatedCode,
    RepeatedNumber,
    StepMissing,
    StyleAdvice,
)
from grader.feedback.remarks import Feedback
from grader.feedback.source import add_failures, failure, flag, not_defined, note
from grader.model.results import Failure, Note

_MISSING = {
    "purpose": "has no purpose",
    "contract": "has no contract",
    "requirements": "does not state its requirements",
    "example": "has no example",
    "test": "has an example, but no test beside it",
}


def tell_of_recipe(result: RecipeResults, id: str, feedback: Feedback) -> None:
    add_failures(map(_failure, result.failures), id, feedback)
    feedback.advice += map(_note, result.advice)
    for comment in result.unclear:
        message = f"I could not understand “{comment.text}”, and took no mark for it."
        feedback.flags.append(flag(message, comment.location))


def _failure(found: RecipeFailure) -> Failure:
    match found:
        case IncompleteRecipe(function, gap, sample, location):
            return failure(f"{function} {_words(gap)}. It could look like this: {sample}", location)
        case NotDefined():
            return not_defined(found)
        case NoFunctions(file):
            return failure(f"I could not find any function in {file}.")


def _words(gap: RecipeGap) -> str:
    match gap:
        case StepMissing(step):
            return _MISSING[step]
        case ParametersUnnamed(names):
            return "has a purpose that does not name " + " or ".join(f"`{name}`" for name in names)
        case ContractIncomplete():
            return "has no full contract"
        case ContractMiscounted(parameters, in_contract):
            arguments = "argument" if parameters == 1 else "arguments"
            return f"takes {parameters} {arguments}, but its contract has {in_contract}"
        case ContractMistyped(written, parameter):
            role = "the result" if parameter is None else f"`{parameter}`"
            return f"has `{written}` in its contract for {role}"


def _note(advice: StyleAdvice) -> Note:
    match advice:
        case CopiedPurpose(function, location):
            message = f"The purpose of {function} repeats the task. Say it in your own words."
            return note(message, location, "copied_purpose")
        case RepeatedNumber(number, times, location):
            message = f"{number} appears {times} times. A constant would say what it means."
            return note(message, location, "repeated_number")
        case RepeatedCode(other_lines, location):
            lines = "line" if len(other_lines) == 1 else "lines"
            numbers = ", ".join(map(str, other_lines))
            message = f"This code comes again on {lines} {numbers}. A helper could hold it once."
            return note(message, location, "repeated_code")
