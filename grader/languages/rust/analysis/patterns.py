"""Matching a value against a pattern. `Some(x)` and `Ok(x)` are held as plain `x`."""

from typing import Any

from tree_sitter import Node

from grader.languages.rust.analysis import constants
from grader.languages.rust.analysis.answers import are_equal
from grader.languages.rust.analysis.evaluation import RustEvaluator, Variables, field
from grader.languages.rust.analysis.recording import CannotFollow, ErrValue
from grader.languages.rust.analysis.trees import bound_by
from grader.languages.rust.syntax import text


class PatternMatcher:
    """It binds names in `variables` as it goes. `place` is where the answers are looked at."""

    def __init__(self, evaluator: RustEvaluator, variables: Variables, place: Node) -> None:
        self._evaluator = evaluator
        self._variables = variables
        self._place = place

    def matches(self, pattern: Node, value: Any) -> bool:
        parts = [part for part in pattern.children if part.is_named or part.type == "_"]
        match pattern.type:
            case "_":
                return True
            case "identifier" if bound_by(pattern):
                self._variables[text(pattern)] = value
                return True
            case "reference_pattern" | "mut_pattern" | "ref_pattern":
                return self.matches(parts[-1], value)
            case "or_pattern":
                return any(self.matches(part, value) for part in parts)
            case "tuple_struct_pattern":
                [_, inner] = parts
                return self._matches_wrapped(text(field(pattern, "type")), inner, value)
            case "tuple_pattern":
                items = self._known(value).items if parts else ()
                return all(self.matches(*pair) for pair in list(zip(parts, items, strict=True)))
            case "range_pattern":
                low, high = map(self._constant, parts)
                last = "<=" if "..=" in text(pattern) else "<"
                number = self._known(value)
                return bool(low <= number and constants.calculate(number, last, high))
        return are_equal(self._known(value), self._constant(pattern))

    def _matches_wrapped(self, wrapper: str, inner: Node, value: Any) -> bool:
        if wrapper == "Some":
            value = self._known(value)
            return value is not None and self.matches(inner, value)
        if wrapper not in ("Ok", "Err"):
            raise CannotFollow
        value = self._evaluator.known(value, self._place, may_fail=True)
        if isinstance(value, ErrValue) != (wrapper == "Err"):
            return False
        if wrapper == "Ok":
            return self.matches(inner, value)
        # What an error holds is worded by the reference's language, so a test cannot look at it.
        if inner.type != "_" and not (inner.type == "identifier" and bound_by(inner)):
            raise CannotFollow
        self._variables.pop(text(inner), None)
        return True

    def _known(self, value: Any) -> Any:
        return self._evaluator.known(value, self._place)

    def _constant(self, node: Node) -> Any:
        if node.type == "negative_literal":
            return -constants.number(text(node).lstrip("- "))
        return self._evaluator.value(node, {})
