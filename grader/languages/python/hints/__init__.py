"""Beginners' mistakes in Python: what an error means, and what the code shows of its cause.

Each known mistake is one small function, in a module by topic. It needs both the symptom and its
cause in the code, and gives a hint or nothing.
"""

from grader.languages.hints import FailureContext, Hint
from grader.languages.python.hints import classes, kinds, loops, names, returns, sharing
from grader.languages.python.hints.failing_function import FailingFunction
from grader.languages.python.hints.meanings import meaning

__all__ = ["hint", "meaning"]

# The more a mistake explains, the earlier it stands.
_MISTAKES = (
    classes.no_self_parameter,
    classes.attribute_without_self,
    classes.attribute_hides_method,
    classes.misspelt_init,
    classes.attribute_not_stored,
    names.parameters_swapped,
    loops.never_ran,
    names.misspelt,
    kinds.index_into_empty,
    loops.index_past_the_end,
    returns.result_of_in_place_method,
    returns.result_of_print,
    returns.no_return,
    returns.path_without_return,
    kinds.wrong_kind_on_the_line,
    returns.function_not_called,
    loops.recursion_without_a_choice,
    loops.condition_never_changes,
    kinds.true_division,
    sharing.class_attribute,
    sharing.mutable_default,
    loops.returns_in_first_round,
    loops.removal_skips_items,
    loops.removal_outruns_range,
)


def hint(failure: FailureContext) -> Hint | None:
    try:
        function = FailingFunction(failure)
        for mistake in _MISTAKES:
            if found := mistake(function):
                return found
    except (RecursionError, ValueError):
        pass  # Code too deep to walk, or a number too long to write, gets no hint.
    return None
