"""Functions that give back None, or something other than their answer."""

import ast
import re

from grader.languages.hints import Hint
from grader.languages.python.hints.failing_function import FailingFunction
from grader.languages.python.hints.syntax import (
    METHODS_THAT_GIVE_NONE,
    always_leaves,
    calls,
    change_made_by,
)
from grader.model.observations import Returned
from grader.model.values import Opaque

_OPERATIONS = (ast.BinOp, ast.UnaryOp, ast.Compare)
_DISPLAYS = (ast.List, ast.Tuple, ast.Dict, ast.Set, ast.ListComp, ast.JoinedStr)
_BUILTINS_WITH_A_VALUE = ("len", "list", "tuple", "int", "str", "sorted", "sum", "abs", "round")
_METHODS_WITH_A_VALUE = ("index", "count", "copy", "join")


def result_of_in_place_method(function: FailingFunction) -> Hint | None:
    for suspect in _may_be_none(function):
        for value in (suspect, *function.values_of(ast.unparse(suspect))):
            change = change_made_by(value)
            if change and change.method in METHODS_THAT_GIVE_NONE:
                return Hint(
                    "result_of_in_place_method",
                    f"On line {value.lineno}, {change.method} changes {change.target} itself and "
                    "gives back None.",
                )
    return None


def _may_be_none(function: FailingFunction) -> list[ast.expr]:
    if function.failure.gave_nothing:
        return [value for value in _returned(function) if value]
    if "NoneType" in function.error_message:
        return [node for node in function.on_the_line() if isinstance(node, ast.Name)]
    return []


def _returned(function: FailingFunction) -> list[ast.expr | None]:
    return [node.value for node in function.nodes if isinstance(node, ast.Return)]


def result_of_print(function: FailingFunction) -> Hint | None:
    if not (function.failure.gave_nothing and function.failure.printed):
        return None
    if not any(value and calls(value, "print") for value in _returned(function)):
        return None
    return Hint(
        "result_of_print", "print shows a value and gives back None. Return the value itself."
    )


def no_return(function: FailingFunction) -> Hint | None:
    if not (function.failure.gave_nothing and function.definition) or _returned(function):
        return None
    name = function.definition.name
    return Hint("no_return", f"{name} has no return of its own, so it always gives back None.")


def path_without_return(function: FailingFunction) -> Hint | None:
    definition = function.definition if function.failure.gave_nothing else None
    if not definition or always_leaves(definition.body):
        return None
    if not all(_is_never_none(value, function) for value in _returned(function)):
        return None
    for node in function.nodes:
        if isinstance(node, ast.Expr) and calls(node.value, definition.name):
            return Hint(
                "recursive_answer_dropped",
                f"Line {node.lineno} calls {definition.name} again, but does not return its "
                "answer.",
            )
    return Hint(
        "path_without_return",
        f"For this call, {definition.name} reaches its end without meeting a return, which gives "
        "None.",
    )


def _is_never_none(value: ast.expr | None, function: FailingFunction, depth: int = 2) -> bool:
    match value:
        case ast.Constant(constant):
            return constant is not None
        case ast.Name(name) if depth:
            values = function.values_of(name)
            return all(_is_never_none(each, function, depth - 1) for each in values)
        case ast.Call(ast.Name(name)):
            return name in _BUILTINS_WITH_A_VALUE
        case ast.Call(ast.Attribute(_, name)):
            return name in _METHODS_WITH_A_VALUE
    return isinstance(value, _OPERATIONS + _DISPLAYS)


def function_not_called(function: FailingFunction) -> Hint | None:
    match function.failure.event:
        case Returned(Opaque(description)) if re.search("function|method", description):
            return Hint(
                "function_not_called",
                "It returned a function itself. To call a function, put parentheses after its "
                "name.",
            )
    return None
