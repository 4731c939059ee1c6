"""One kind of value used where another is needed."""

import ast
import re

from grader.languages.hints import Hint
from grader.languages.python.hints.failing_function import FailingFunction

_SEQUENCE_FOR_INTEGER = re.compile(r"'(list|tuple|str)' .* integer")
_NUMBER_FOR_ITERABLE = re.compile(r"'(int|float)' .* iterable")


def index_into_empty(function: FailingFunction) -> Hint | None:
    if not function.raised("IndexError"):
        return None
    for node in function.on_the_line():
        if not isinstance(node, ast.Subscript) or isinstance(node.slice, ast.Slice):
            continue
        name = ast.unparse(node.value)
        if function.is_still_empty(name):
            return Hint(
                "index_into_empty",
                f"{name} is empty here, so there is no {ast.unparse(node)}. What should "
                "happen when it is empty?",
            )
    return None


def true_division(function: FailingFunction) -> Hint | None:
    if not function.failure.gave_inexact_for_integer:
        return None
    for node in function.nodes:
        if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Div):
            return Hint(
                "true_division",
                f"The answer must be an integer, and the / on line {node.lineno} always gives "
                "a float. // gives a whole number.",
            )
    return None


def wrong_kind_on_the_line(function: FailingFunction) -> Hint | None:
    if not function.raised("TypeError"):
        return None
    for node in function.on_the_line():
        if found := _wrong_kind(node, function.error_message, function.variables()):
            return found
    return None


def _wrong_kind(node: ast.AST, message: str, variables: list[str]) -> Hint | None:
    match node:
        case ast.For(iter=ast.Call(ast.Name("len")) as call) if "'int'" in message:
            length = ast.unparse(call)
            return Hint(
                "loop_over_length",
                f"{length} is one number. To count up to it, loop over range({length}).",
            )
        case ast.Call(ast.Name("range"), [ast.Name(name)]) if _SEQUENCE_FOR_INTEGER.match(message):
            return Hint(
                "range_of_sequence",
                f"range needs a number. For the positions in {name}, write range(len({name})).",
            )
        case ast.For(iter=ast.Name(name)) if name not in variables and "'type'" in message:
            return Hint(
                "loop_over_type",
                f"{name} is the name of a type here, and not one of your variables.",
            )
        case ast.Subscript(ast.Attribute(_, name)) if "method' object is not sub" in message:
            return Hint(
                "square_brackets_for_call",
                f"To call {name}, use round brackets. Square ones pick an item.",
            )
        case ast.AugAssign(target, ast.Add(), ast.Name(item)) if _NUMBER_FOR_ITERABLE.match(
            message
        ):
            return Hint(
                "plus_equals_for_append",
                "+= adds all the items of another list. To add one item, write "
                f"{ast.unparse(target)}.append({item}).",
            )
    return None
