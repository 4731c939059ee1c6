"""A student's `#[test]`s as cases with claims. What cannot be followed is reported as unread."""

import re
from contextlib import suppress
from typing import Any, NoReturn

from tree_sitter import Node

from grader.languages.analysis import Assertion, Claim
from grader.languages.rust.analysis import constants
from grader.languages.rust.analysis.control import ControlFlowEvaluator, compute
from grader.languages.rust.analysis.definitions import TEST_PREFIX
from grader.languages.rust.analysis.evaluation import SuiteContext, Variables, field
from grader.languages.rust.analysis.recording import (
    FOLLOWING_ERRORS,
    MIRRORED,
    CannotFollow,
    ErrValue,
    StepResult,
    TestEnded,
)
from grader.languages.rust.syntax import inside, text
from grader.model import cases

_COMPARING_MACROS = {"assert_eq": "==", "assert_ne": "!="}
_PANICKING_MACROS = ("panic", "unreachable")
_QUESTIONS = {"is_none": "==", "is_some": "!=", "is_err": "raises", "is_ok": "returns"}
_SHOULD_PANIC = re.compile(r"#\[\s*should_panic\b")
_EXPECTED_TEXT = re.compile(r'=\s*(r?#*".*"#*)', re.DOTALL)
_UNWRAP_WORDS = re.compile(r"unwrap|`Err`|`None`")


def extract(context: SuiteContext) -> list[Assertion]:
    table = context.table
    found: list[Assertion] = []
    for name, definition in table.definitions.items():
        if name.startswith(TEST_PREFIX) and table.nodes[name].type == "function_item":
            reader = _RustTestReader(context, definition.spot.file)
            found += reader.read(table.nodes[name], table.notes[name])
    return found


class _RustTestReader(ControlFlowEvaluator):
    def __init__(self, context: SuiteContext, file: str) -> None:
        super().__init__(context, file)
        self._unread: list[Node] = []

    def read(self, test: Node, notes: list[str]) -> list[Assertion]:
        recording = self.recording
        should_panic = next(filter(_SHOULD_PANIC.match, notes), None)
        try:
            with suppress(TestEnded):
                if isinstance(self.function_body(field(test, "body"), {}), ErrValue):
                    self._fail(test)
            if should_panic:
                self._expect_panic(test, should_panic)
        except FOLLOWING_ERRORS:
            self._unread.append(test)
        claims = recording.claims
        only_calls = all(claim.relation == "returns" and claim.value for _, claim in claims)
        if (only_calls and not recording.verdicts) or (should_panic and self._unread):
            claims = []
        case = (tuple(recording.steps),)
        found = [Assertion(spot, recording.about[each.index], case, each) for spot, each in claims]
        looked_at = frozenset().union(*(recording.about[each.index] for each in recording.answers))
        for spot, has_held in () if should_panic else dict.fromkeys(recording.verdicts):
            found.append(Assertion(spot, looked_at, case, "held" if has_held else "failed"))
        words = re.findall(r"\w+", text(test)) + re.findall(r"\w+::\w+", text(test))
        mentioned = frozenset(words).intersection(self.context.stand_ins)
        about = mentioned.union(*recording.about)
        return found + [Assertion(self.spot(part), about, (), "unread") for part in self._unread]

    def _expect_panic(self, test: Node, attribute: str) -> None:
        """All that such a test claims is that its last call fails."""
        if not all(has_held for _, has_held in self.recording.verdicts):
            raise CannotFollow  # The panic is the test's own.
        self.recording.claims = []
        if self.recording.steps:
            last = len(self.recording.steps) - 1
            claim = Claim(last, "raises", message=_expected_message(attribute, text(test)))
            self.recording.claims.append((self.spot(test), claim))

    def assertion(self, macro: str, call: Node, variables: Variables) -> None:
        macro = macro.removeprefix("debug_")
        if macro in _PANICKING_MACROS:
            self._fail(call)
        if macro != "assert" and macro not in _COMPARING_MACROS:
            raise CannotFollow
        given = inside(call, "arguments")
        try:
            if macro == "assert":
                self._condition(given[0], variables, holds=True)
            else:
                left, right = self._values(given[:2], variables)
                self._claim(call, left, _COMPARING_MACROS[macro], right)
        except FOLLOWING_ERRORS:
            self._unread.append(call)

    def _claim(self, node: Node, left: Any, relation: str, right: Any) -> None:
        recording = self.recording
        left, right = (self._with_parts_known(side, node) for side in (left, right))
        if isinstance(left, StepResult) or isinstance(right, StepResult) or not recording.answers:
            recording.add_claim(self.spot(node), left, relation, right)
        elif relation in ("raises", "returns"):
            has_held = isinstance(left, ErrValue) == (relation == "raises")
            recording.verdicts.append((self.spot(node), has_held))
        else:
            recording.verdicts.append((self.spot(node), compute(left, relation, right)))

    def _with_parts_known(self, value: Any, node: Node) -> Any:
        """A whole answer is left for the judge, which needs no asking now."""
        return value if isinstance(value, StepResult) else self.known(value, node)

    def _fail(self, node: Node) -> NoReturn:
        if not self.recording.answers:
            raise CannotFollow  # No answer led here, so it tells nothing of the program.
        self.recording.verdicts.append((self.spot(node), False))
        raise TestEnded

    def _condition(self, node: Node, variables: Variables, *, holds: bool) -> None:
        if node.type == "parenthesized_expression":
            self._condition(node.named_children[0], variables, holds=holds)
        elif node.type == "unary_expression" and text(node).startswith("!"):
            self._condition(node.named_children[0], variables, holds=not holds)
        elif node.type == "binary_expression" and holds:
            self._comparison(node, variables)
        elif node.type == "call_expression" and field(node, "function").type == "field_expression":
            self._question(node, variables, holds=holds)
        else:
            self._claim(node, self.value(node, variables), "==", holds)

    def _comparison(self, node: Node, variables: Variables) -> None:
        left, sign, right = field(node, "left"), text(field(node, "operator")), field(node, "right")
        if sign == "&&":
            self._condition(left, variables, holds=True)
            self._condition(right, variables, holds=True)
        elif sign in ("<", "<=") and text(left).endswith(").abs()"):
            self._closeness(node, variables)
        elif sign in MIRRORED:
            self._claim(node, self.value(left, variables), sign, self.value(right, variables))
        else:
            self._claim(node, self.value(node, variables), "==", True)

    def _closeness(self, node: Node, variables: Variables) -> None:
        """`(a - b).abs() < tolerance`."""
        bracketed = field(field(field(node, "left"), "function"), "value")
        difference = bracketed.named_children[0]
        if text(field(difference, "operator")) != "-":
            raise CannotFollow
        left, right = self._values(difference.named_children, variables)
        tolerance = float(self.value(field(node, "right"), variables))
        if isinstance(left, StepResult) or isinstance(right, StepResult):
            self.recording.add_claim(self.spot(node), left, "==", right, tolerance)
        else:
            self._claim(node, abs(left - right), text(field(node, "operator")), tolerance)

    def _question(self, call: Node, variables: Variables, *, holds: bool) -> None:
        """A method that gives a bool."""
        method = field(call, "function")
        receiver, name = field(method, "value"), text(field(method, "field"))
        is_in_interface = any(name in methods for methods in self.context.stand_ins.values())
        if name in _QUESTIONS and holds:
            self._claim(call, self.value(receiver, variables), _QUESTIONS[name], None)
        elif name == "is_empty" and not is_in_interface:
            self._claim(call, self._length(receiver, variables), "==" if holds else "!=", 0)
        else:
            self._claim(call, self.value(call, variables), "==", holds)

    def _length(self, node: Node, variables: Variables) -> Any:
        whole = self.value(node, variables)
        if isinstance(whole, StepResult):
            return self.recording.add_step(cases.Builtin("len", self.recording.expression(whole)))
        return len(whole if isinstance(whole, str) else whole.items)


def _expected_message(attribute: str, test: str) -> str | None:
    """What `should_panic` wants of the tested function's own error."""
    written = _EXPECTED_TEXT.search(attribute)
    if not written:
        return None
    message = constants.string(written[1])
    # The panic may be the test's own, when it unwraps an `Err`, and then so are the first words.
    if ".unwrap()" in test and _UNWRAP_WORDS.search(message):
        return None
    if any(message in words for words in re.findall(r'\.expect\(\s*"([^"]*)"', test)):
        return None
    return message
