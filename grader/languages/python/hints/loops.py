"""Loops and recursion that run too seldom, too often, or over a list that they change."""

import ast
import re

from grader.languages.hints import Hint
from grader.languages.python.hints.failing_function import FailingFunction
from grader.languages.python.hints.syntax import (
    always_leaves,
    assigned,
    assigned_names,
    calls,
    changes,
    functions,
    own_nodes,
)
from grader.model.observations import TimedOut

# `items`, `enumerate(items)`, `range(len(items))` or `range(0, len(items))`.
_ONCE_FOR_EACH_ITEM = re.compile(r"(?:enumerate|range)?\(?(?:0, )?(?:len\()?(?P<items>\w+)\)*")
_RANGE_OF_POSITIONS = re.compile(r"range\((?:\w+, )?len\((?P<items>\w+)\)(?P<one_more> \+ 1)?\)")
_CHOICES = (ast.If, ast.IfExp, ast.BoolOp, ast.Match, ast.Try)
_LOOPS = (ast.For, ast.While, ast.comprehension)
_MAY_END_A_LOOP = (ast.Break, ast.Return, ast.Raise, ast.Call, ast.Delete)


def never_ran(function: FailingFunction) -> Hint | None:
    name = function.undefined_name()
    if not (name and function.line):
        return None
    for loop in function.for_loops():
        over = _ONCE_FOR_EACH_ITEM.fullmatch(ast.unparse(loop.iter))
        sets_it = name in assigned_names(own_nodes([loop.target, *loop.body]))
        if over and sets_it and function.is_still_empty(over["items"]):
            return Hint(
                "loop_never_ran",
                f"{over['items']} is empty here, so the loop on line {loop.lineno} never runs, "
                f"and never sets {name}.",
            )
    return None


def index_past_the_end(function: FailingFunction) -> Hint | None:
    if not function.raised("IndexError"):
        return None
    picks = {ast.unparse(n) for n in function.on_the_line() if isinstance(n, ast.Subscript)}
    for loop in function.for_loops():
        over = _RANGE_OF_POSITIONS.fullmatch(ast.unparse(loop.iter))
        if not (over and function.stopped_in(loop)):
            continue
        position = ast.unparse(loop.target)
        index = position if over["one_more"] else f"{position} + 1"
        pick = f"{over['items']}[{index}]"
        if pick in picks:
            return Hint(
                "index_past_the_end",
                f"In the last round of the loop on line {loop.lineno}, {pick} is past the end.",
            )
    return None


def returns_in_first_round(function: FailingFunction) -> Hint | None:
    if not (function.failure.is_wrong_value and function.loops()) or function.empty_parameters():
        return None
    for loop in function.loops():
        goes_on = any(isinstance(node, ast.Continue) for node in own_nodes(loop.body))
        if always_leaves(loop.body, (ast.Return,)) and not goes_on:
            return Hint(
                "returns_in_first_round",
                f"The loop on line {loop.lineno} always returns in its first round, so it "
                "never has a second.",
            )
    return None


def removal_skips_items(function: FailingFunction) -> Hint | None:
    failure = function.failure
    if not failure.is_wrong_value or failure.gave_nothing:
        return None
    for loop in function.for_loops():
        name = ast.unparse(loop.iter)
        if name in _shortened_in(loop) and not function.empty_parameters():
            return Hint(
                "removal_skips_items",
                f"The loop on line {loop.lineno} removes items from {name} while it goes "
                f"through {name}, which makes it skip some.",
            )
    return None


def removal_outruns_range(function: FailingFunction) -> Hint | None:
    if not (function.raised("IndexError") and function.line):
        return None
    for loop in function.for_loops():
        over = ast.unparse(loop.iter)
        for name in _shortened_in(loop):
            if over.startswith("range(") and f"len({name})" in over:
                return Hint(
                    "removal_outruns_range",
                    f"The range on line {loop.lineno} is worked out once, but {name} gets shorter "
                    "inside that loop.",
                )
    return None


def _shortened_in(loop: ast.For) -> list[str]:
    made = changes(own_nodes(loop.body))
    return [change.target for change in made if change.method in ("remove", "pop", "del")]


def condition_never_changes(function: FailingFunction) -> Hint | None:
    if not isinstance(function.failure.event, TimedOut):
        return None
    for loop in function.nodes:
        if isinstance(loop, ast.While) and function.stopped_in(loop) and _cannot_end(loop):
            return Hint(
                "condition_never_changes",
                f"Nothing inside the loop on line {loop.lineno} changes whether "
                f"`{ast.unparse(loop.test)}` is true.",
            )
    return None


def _cannot_end(loop: ast.While) -> bool:
    inside = list(own_nodes(loop.body))
    if any(isinstance(node, _MAY_END_A_LOOP) for node in inside):
        return False
    if any(isinstance(node, ast.Call) and not calls(node, "len") for node in ast.walk(loop.test)):
        return False
    changed = {word for target in assigned(inside) for word in _words(target)} - {"self"}
    return changed.isdisjoint(_words(loop.test))


def _words(node: ast.AST) -> list[str]:
    return re.findall(r"\w+", ast.unparse(node))


def recursion_without_a_choice(function: FailingFunction) -> Hint | None:
    error = function.failure.error
    if not (error and error.cause == "recursion" and error.trace):
        return None
    name = error.trace[-1].function
    for definition in functions(ast.walk(function.tree)):
        if definition.name == name and _always_calls_itself(definition):
            return Hint(
                "no_base_case",
                f"{name} always calls itself. It needs a base case: an input that it answers "
                "directly.",
            )
    return None


def _always_calls_itself(definition: ast.FunctionDef) -> bool:
    inside = list(own_nodes(definition.body))
    has_a_choice = any(isinstance(node, _CHOICES + _LOOPS) for node in inside)
    return not has_a_choice and any(calls(node, definition.name) for node in inside)
