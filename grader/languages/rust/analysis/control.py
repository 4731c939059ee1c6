"""Following a test's branches, loops and closures.

Where the way depends on an answer, the steps so far are put to the program that the tests are
being tried on. So a test may take one way on the reference, and another on a fault.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from grader.languages.analysis import Claim
from grader.languages.rust.analysis import constants
from grader.languages.rust.analysis.answers import METHODS, are_equal, truth
from grader.languages.rust.analysis.evaluation import (
    RustEvaluator,
    Variables,
    bind,
    field,
    parts_of,
)
from grader.languages.rust.analysis.patterns import PatternMatcher
from grader.languages.rust.analysis.recording import (
    MAX_ITEMS,
    CannotFollow,
    ErrValue,
    Leaving,
    StepResult,
    TestEnded,
)
from grader.languages.rust.analysis.trees import bound_by, callee_of
from grader.languages.rust.syntax import descendants, inside, parse, text
from grader.model.values import List, Tuple

_ADAPTERS = ("all", "any", "filter", "map")
_ITERATES = re.compile(r"iter\(\)|\.windows\(|^\([^()]*\.\.")
# `collect` is followed as if it made a list, which these would make untrue.
_OTHER_COLLECTIONS = re.compile(r"Set\b|Map\b|(::<|: *)String\b")
_CHANGES = re.compile(r"\.push\(|&mut\b")


class _Closure(Struct, frozen=True):
    node: Node
    variables: Variables


class ControlFlowEvaluator(RustEvaluator):
    def value(self, node: Node, variables: Variables) -> Any:
        match node.type:
            case "if_expression":
                return self._if(node, variables)
            case "match_expression":
                subject = self.value(field(node, "value"), variables)
                return self._match(subject, inside(node, "body"), variables)
            case "for_expression" | "while_expression" | "loop_expression":
                return self._loop(node, variables)
            case "break_expression" | "continue_expression" | "return_expression":
                given = [self.value(part, variables) for part in parts_of(node)]
                raise Leaving(node.type.removesuffix("_expression"), *given)
            case "closure_expression":
                return self._closure(node, variables)
            case "let_declaration" if node.child_by_field_name("alternative"):
                if not self._binds(node, variables):
                    self.value(field(node, "alternative"), variables)
                return None
        return super().value(node, variables)

    def known(self, value: Any, node: Node, *, may_fail: bool = False) -> Any:
        """The value itself, with the answer in the place of each `StepResult`."""
        recording = self.recording
        if isinstance(value, List | Tuple):
            self.context.budget.spend(len(value.items))
            return type(value)(tuple(self.known(item, node) for item in value.items))
        if not isinstance(value, StepResult):
            return value
        if value not in recording.answers:
            recording.answers[value] = self.context.asker.answer(recording, value)
        answer = recording.answers[value]
        if may_fail:
            recording.verdicts.append((self.spot(node), True))
            return answer
        if isinstance(answer, ErrValue) and recording.has_hidden_errors:
            raise CannotFollow
        recording.claims.append((self.spot(node), Claim(value.index, "returns")))
        if isinstance(answer, ErrValue):
            raise TestEnded
        return answer

    def holds(self, node: Node, variables: Variables) -> bool:
        if node.type == "let_condition":
            return self._binds(node, variables)
        if node.type == "let_chain":
            return all(self.holds(part, variables) for part in parts_of(node))
        return truth(self.known(self.value(node, variables), node))

    def _binds(self, node: Node, variables: Variables) -> bool:
        subject = self.value(field(node, "value"), variables)
        return PatternMatcher(self, variables, node).matches(field(node, "pattern"), subject)

    def _if(self, node: Node, variables: Variables) -> Any:
        condition = field(node, "condition")
        with _own_names(_bound_in(condition), variables):
            if self.holds(condition, variables):
                return self.value(field(node, "consequence"), variables)
        otherwise = node.child_by_field_name("alternative")
        return self.value(parts_of(otherwise)[0], variables) if otherwise else None

    def _match(self, subject: Any, arms: list[Node], variables: Variables) -> Any:
        for arm in arms:
            pattern = field(arm, "pattern")
            with _own_names(bound_by(pattern), variables):
                if self._fits(pattern, subject, variables, arm):
                    return self.value(field(arm, "value"), variables)
        raise CannotFollow

    def _fits(self, pattern: Node, subject: Any, variables: Variables, place: Node) -> bool:
        guard = pattern.child_by_field_name("condition")
        if not PatternMatcher(self, variables, place).matches(pattern.children[0], subject):
            return False
        return guard is None or self.holds(guard, variables)

    def _loop(self, node: Node, variables: Variables) -> Any:
        pattern, condition = map(node.child_by_field_name, ("pattern", "condition"))
        rounds: Any = repeat(None, MAX_ITEMS)
        if pattern:
            whole = self.value(field(node, "value"), variables)
            rounds = (self.known(whole, node) if isinstance(whole, StepResult) else whole).items
        names = bound_by(pattern) + (_bound_in(condition) if condition else [])
        for item in rounds:
            with _own_names(names, variables):
                if pattern:
                    bind(pattern, item, variables)
                elif condition and not self.holds(condition, variables):
                    return None
                try:
                    self.value(field(node, "body"), variables)
                except Leaving as leaving:
                    if leaving.keyword == "return":
                        raise
                    if leaving.keyword == "break":
                        return leaving.value
        if not pattern:
            raise CannotFollow
        return None

    def _closure(self, node: Node, variables: Variables) -> _Closure:
        """It gets a copy of the variables, so one that changes any is not followed."""
        assigns = any("assignment" in part.type for part in descendants(node))
        if assigns or _CHANGES.search(text(node)):
            raise CannotFollow
        return _Closure(node, dict(variables))

    def _apply(self, closure: _Closure, *arguments: Any) -> Any:
        variables = dict(closure.variables)
        written = field(closure.node, "parameters").children
        parameters = [part for part in written if part.is_named or part.type == "_"]
        for parameter, argument in zip(parameters, arguments, strict=True):
            bind(parameter.child_by_field_name("pattern") or parameter, argument, variables)
        return self.function_body(field(closure.node, "body"), variables)

    def _call(self, node: Node, variables: Variables) -> Any:
        called = callee_of(node)
        if called and self.context.trees[self.file].is_macro(called):
            if text(called) == "matches":
                return self._matches_macro(node, variables)
        elif isinstance(closure := variables.get(text(called)), _Closure):
            return self._apply(closure, *self._values(inside(node, "arguments"), variables))
        return super()._call(node, variables)

    def _matches_macro(self, call: Node, variables: Variables) -> bool:
        """Its second argument was parsed as an expression, so it is parsed again as a pattern."""
        subject = inside(call, "arguments")[0]
        rest = (call.text or b"")[subject.end_byte - call.start_byte : -1].strip(b", \n")
        tree = parse(b"\n" * call.start_point[0] + b"match x { %b => () }" % rest)
        if tree.has_error or b" (" in rest:  # The space is where a macro within it had its `!`.
            raise CannotFollow
        pattern = next(part for part in descendants(tree) if part.type == "match_pattern")
        with _own_names(bound_by(pattern), variables):
            return self._fits(pattern, self.value(subject, variables), variables, call)

    def _binary(self, node: Node, variables: Variables) -> Any:
        left, sign, right = field(node, "left"), text(field(node, "operator")), field(node, "right")
        if sign == "&&":
            return self.holds(left, variables) and self.holds(right, variables)
        if sign == "||":
            return self.holds(left, variables) or self.holds(right, variables)
        one, other = self._values([left, right], variables)
        may_fail = isinstance(one, ErrValue) or isinstance(other, ErrValue)
        return compute(
            self.known(one, node, may_fail=may_fail),
            sign,
            self.known(other, node, may_fail=may_fail),
        )

    def _other_method(self, called: Node, target: Any, arguments: list[Any]) -> Any:
        name = text(field(called, "field"))
        if name in ("is_ok", "is_err"):
            has_failed = isinstance(self.known(target, called, may_fail=True), ErrValue)
            return has_failed == (name == "is_err")
        if name not in METHODS and name not in _ADAPTERS:
            raise CannotFollow
        around = _function_around(called)
        if "collect" in around and _OTHER_COLLECTIONS.search(around):
            raise CannotFollow
        target = self.known(target, called)
        if name in METHODS:
            return METHODS[name](target, *(self.known(each, called) for each in arguments))
        if not _ITERATES.search(text(field(called, "value"))):
            raise CannotFollow  # An `Option` has methods of these names too.
        return self._adapted(name, target, called, *arguments)

    def _adapted(self, name: str, whole: List, node: Node, closure: _Closure) -> Any:
        def test(item: Any) -> bool:
            return truth(self.known(self._apply(closure, item), node))

        if name == "map":
            return List(tuple(self._apply(closure, item) for item in whole.items))
        if name == "filter":
            return List(tuple(filter(test, whole.items)))
        return all(map(test, whole.items)) if name == "all" else any(map(test, whole.items))


def compute(left: Any, sign: str, right: Any) -> Any:
    if sign in ("==", "!="):
        return are_equal(left, right) == (sign == "==")
    return constants.calculate(left, sign, right)


def _bound_in(condition: Node) -> list[str]:
    lets = (part for part in descendants(condition) if part.type == "let_condition")
    return [name for each in lets for name in bound_by(each.child_by_field_name("pattern"))]


@contextmanager
def _own_names(names: list[str], variables: Variables) -> Iterator[None]:
    """What a pattern binds hides the variables of those names only for a while."""
    hidden = {name: variables[name] for name in names if name in variables}
    try:
        yield
    finally:
        variables.update(hidden)


def _function_around(node: Node) -> str:
    while node.parent and node.type != "function_item":
        node = node.parent
    return text(node)
