"""Names that are misspelt, or in the wrong order."""

import builtins

from grader.languages.hints import Hint
from grader.languages.python.hints.failing_function import FailingFunction
from grader.model.errors import nearest


def misspelt(function: FailingFunction) -> Hint | None:
    name = function.undefined_name()
    if not (name and function.raised("NameError") and function.line):
        return None
    definitions = [getattr(node, "name", "") for node in function.tree.body]
    similar = nearest(name, [*function.variables(), *definitions])
    if not similar and name.title() in vars(builtins):
        similar = name.title()  # `true` and `none`, as other languages write them.
    if not similar:
        return None
    return Hint(
        "misspelt_name", f"There is no {name}, but there is {similar}. Is that the one you meant?"
    )


def parameters_swapped(function: FailingFunction) -> Hint | None:
    signature = function.failure.signature
    if not signature or len(signature.parameters) < 2:
        return None
    own = function.parameters_after_self()
    wanted = [parameter.name for parameter in signature.parameters]
    if own == wanted or sorted(own) != sorted(wanted):
        return None
    return Hint(
        "parameters_swapped",
        f"Your parameters are in the order {', '.join(own)}, and I call them as "
        f"{', '.join(wanted)}.",
    )
