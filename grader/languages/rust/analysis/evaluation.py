"""Following the code of a `#[test]`, with no need to compile it or the functions that it tests.

The grammar is closed: literals, variables, constants and helper functions, to which `control`
adds. A call of the spec's becomes a step, and gives a `StepResult` that stands for its answer.
Anything else raises one of `FOLLOWING_ERRORS`.
"""

import re
from abc import ABC, abstractmethod
from typing import Any, TypeAlias

from msgspec import Struct
from tree_sitter import Node

from grader.languages.analysis import Claim, Spot, StandIns
from grader.languages.rust.analysis import constants
from grader.languages.rust.analysis.answers import Asker, truth
from grader.languages.rust.analysis.definitions import DefinitionTable
from grader.languages.rust.analysis.recording import (
    MAX_ITEMS,
    CannotFollow,
    ErrValue,
    Leaving,
    StepResult,
    TestRecording,
    WorkBudget,
)
from grader.languages.rust.analysis.trees import FileTree, annotated, callee_of
from grader.languages.rust.syntax import inside, text
from grader.model import cases
from grader.model.cases import Call, Method
from grader.model.interface import Interface, associated_name
from grader.model.values import Dict, List, Record, Tuple

Variables: TypeAlias = dict[str, Any]
_WRAPPERS = {"Some", "Ok", "String.from", "Vec.from", "Box.new", "HashSet.from"}
_EMPTY = {"Vec.new": List(()), "String.new": ""}
_CONVERSIONS = {
    "as_ref", "as_slice", "as_str", "clone", "cloned", "collect", "copied", "expect", "into",
    "into_iter", "iter", "ok", "to_owned", "to_string", "to_vec", "unwrap",
}  # fmt: skip
_BYTES_PER_UNIT_OF_WORK = 100


class SuiteContext(Struct, frozen=True):
    """What all the tests of a program share."""

    table: DefinitionTable
    trees: dict[str, FileTree]
    stand_ins: StandIns
    interface: Interface
    budget: WorkBudget
    asker: Asker


def field(node: Node, name: str) -> Node:
    found = node.child_by_field_name(name)
    if found is None:
        raise CannotFollow
    return found


def parts_of(node: Node) -> list[Node]:
    return [part for part, _ in annotated(node) if part.type != "mutable_specifier"]


class RustEvaluator(ABC):
    def __init__(self, context: SuiteContext, file: str) -> None:
        self.context = context
        self.file = file
        self.recording = TestRecording(context.budget)
        self._definitions = context.table.nodes

    @abstractmethod
    def assertion(self, macro: str, call: Node, variables: Variables) -> None:
        """Follow a macro that is not one of the plain ones."""

    @abstractmethod
    def known(self, value: Any, node: Node, *, may_fail: bool = False) -> Any:
        """The value, with answers in the place of `StepResult`s. Unless it `may_fail`, an error
        ends the test."""

    @abstractmethod
    def _binary(self, node: Node, variables: Variables) -> Any: ...

    @abstractmethod
    def _other_method(self, called: Node, target: Any, arguments: list[Any]) -> Any:
        """One that is neither the spec's nor a mere conversion."""

    def function_body(self, body: Node, variables: Variables) -> Any:
        try:
            return self.value(body, variables)
        except Leaving as leaving:
            return leaving.value

    def spot(self, node: Node) -> Spot:
        return Spot(self.file, node.start_point[0] + 1)

    def value(self, node: Node, variables: Variables) -> Any:
        size = node.end_byte - node.start_byte + len(variables)
        self.context.budget.spend(1 + size // _BYTES_PER_UNIT_OF_WORK)
        match node.type:
            case "integer_literal" | "float_literal":
                return constants.number(text(node))
            case "boolean_literal":
                return text(node) == "true"
            case "string_literal" | "raw_string_literal" | "char_literal":
                return constants.string(text(node))
            case "identifier" | "scoped_identifier":
                return self._name(text(node), variables)
            case "parenthesized_expression" | "reference_expression" | "try_expression":
                return self.value(parts_of(node)[0], variables)
            case "binary_expression":
                return self._binary(node, variables)
            case "unary_expression" | "type_cast_expression":
                return self._operation(node, variables)
            case "array_expression" | "tuple_expression" | "unit_expression" | "range_expression":
                return self._sequence(node, variables)
            case "struct_expression":
                return self._record(node, variables)
            case "field_expression" | "index_expression":
                return self._part(node, variables)
            case "call_expression":
                return self._call(node, variables)
            case "block":
                return self._block(node, variables)
            case "expression_statement":
                return self._expression_statement(node, variables)
        self._statement(node, variables)
        return None

    def _values(self, nodes: list[Node], variables: Variables) -> list[Any]:
        return [self.value(node, variables) for node in nodes]

    def _statement(self, node: Node, variables: Variables) -> None:
        match node.type:
            case "let_declaration" | "const_item":
                pattern = node.child_by_field_name("pattern") or field(node, "name")
                bind(pattern, self.value(field(node, "value"), variables), variables)
            case "assignment_expression":
                bind(field(node, "left"), self.value(field(node, "right"), variables), variables)
            case "compound_assignment_expr":
                sides = self._values([field(node, "left"), field(node, "right")], variables)
                left, right = (self.known(side, node) for side in sides)
                sign = text(field(node, "operator")).removesuffix("=")
                bind(field(node, "left"), constants.calculate(left, sign, right), variables)
            case "use_declaration" | "function_item" | "empty_statement":
                pass
            case _:
                raise CannotFollow

    def _expression_statement(self, node: Node, variables: Variables) -> Any:
        found = self.value(parts_of(node)[0], variables)
        if isinstance(found, StepResult):
            # The test fails if this call panics. True tells it from a claim that was written.
            self.recording.claims.append((self.spot(node), Claim(found.index, "returns", True)))
        return found

    def _block(self, node: Node, variables: Variables) -> Any:
        outer_names = set(variables)
        shadowed: Variables = {}
        found = None
        try:
            for part in parts_of(node):
                if part.type == "let_declaration":
                    bound = re.findall(r"\w+", text(field(part, "pattern")))
                    for name in outer_names.intersection(bound):
                        shadowed.setdefault(name, variables[name])
                found = self.value(part, variables)
        finally:
            variables.update(shadowed)
        return found

    def _operation(self, node: Node, variables: Variables) -> Any:
        parts = parts_of(node)
        first = self.value(parts[0], variables)
        if node.type == "type_cast_expression":
            cast = float if text(parts[1]).startswith("f") else int
            return StepResult(first.index, cast) if isinstance(first, StepResult) else cast(first)
        match text(node)[0]:
            case "*":
                return first
            case "-":
                return -self.known(first, node)
            case "!":
                return not truth(self.known(first, node))
        raise CannotFollow

    def _sequence(self, node: Node, variables: Variables) -> List | Tuple:
        items = self._values(parts_of(node), variables)
        if node.type == "array_expression":
            return self._list(items, repeats=bool(node.child_by_field_name("length")))
        if node.type != "range_expression":
            return Tuple(tuple(items))
        low, high = (self.known(item, node) for item in items)
        numbers = range(low, high + 1 if "..=" in text(node) else high)
        if len(numbers) >= MAX_ITEMS:
            raise CannotFollow
        return self._list(list(numbers))

    def _list(self, items: list[Any], *, repeats: bool = False) -> List:
        if repeats:
            item, count = items
            items = [item] * min(count, MAX_ITEMS + 1)
        self.context.budget.spend(len(items))
        return List(tuple(items))

    def _name(self, written: str, variables: Variables) -> Any:
        if written in variables or written == "None":
            return variables.get(written)
        if (limit := constants.integer_limit(written)) is not None:
            return limit
        path, _, name = written.rpartition("::")
        if not path or name in self._definitions:
            return self.value(field(self._definitions[name], "value"), {})
        return constants.text_of_variant(name, self.context.interface)

    def _record(self, node: Node, variables: Variables) -> Record:
        name = text(field(node, "name")).rpartition("::")[2]
        if name == "Self":
            name = variables["Self"]
        fields = [each.name for each in self.context.interface.records[name].parameters]
        given: dict[str, Any] = {}
        for part in inside(node, "body"):
            found = self.value(part.named_children[-1], variables)
            if part.type == "base_field_initializer":
                given = dict(zip(fields, found.items, strict=True)) | given
            else:
                given[text(part.named_children[0]).removeprefix("r#")] = found
        return Record(name, tuple(given[each] for each in fields), tuple(fields))

    def _part(self, node: Node, variables: Variables) -> Any:
        holder, selector = parts_of(node)
        whole = self.value(holder, variables)
        if selector.type == "field_identifier":
            return self._attribute(whole, text(selector))
        key = self.value(selector, variables)
        if not isinstance(whole, StepResult):
            return whole.items[self.known(key, node)]
        target, index = map(self.recording.expression, (whole, key))
        return self.recording.add_step(cases.Index(target, index))

    def _attribute(self, whole: Any, name: str) -> Any:
        if not isinstance(whole, StepResult):
            return whole.items[whole.fields.index(name)]
        made_by = self.recording.steps[whole.index].expression
        interface = self.context.interface
        maker = interface.signature(made_by.name) if isinstance(made_by, Call) else None
        owner = interface.classes.get(maker.returns.name) if maker else None
        if owner and name not in owner.attributes:
            raise CannotFollow  # The reference's own fields are not the test's to read.
        return self.recording.add_step(cases.Attribute(self.recording.expression(whole), name))

    def _call(self, node: Node, variables: Variables) -> Any:
        called, given = callee_of(node), inside(node, "arguments")
        if called is None:
            raise CannotFollow
        if self.context.trees[self.file].is_macro(called):
            return self._macro(text(called), node, variables)
        if called.type == "field_expression":
            return self._method(called, given, variables)
        path = [part for part in text(called).split("::") if part not in ("super", "crate", "self")]
        name = ".".join(path[-2:])
        if entry := self._entry_called(path):
            return self._tested_call(entry, given, variables)
        if name == "Err" and self._is_variant(given[0]):
            return ErrValue(None)  # Neither its name nor what it holds is the error's text.
        arguments = self._values(given, variables)
        if name in self._definitions:
            return self._helper_call(self._definitions[name], path[0], arguments)
        if path[0] in self._definitions and path[-1][0].isupper():
            [wrapped] = arguments  # It is a variant of one of the program's enums.
            return wrapped
        return _library_call(name, arguments)

    def _entry_called(self, path: list[str]) -> str:
        """The spec's name for the function at a path, if the reference answers for it."""
        *owners, name = path[-2:]
        if not owners:
            spellings = [name]
        elif name == "new" and owners[0] not in self.context.interface.records:
            spellings = owners
        else:
            spellings = [associated_name(owners[0], each) for each in (name, f"{name}_")]
        return next((each for each in spellings if each in self.context.stand_ins), "")

    def _is_variant(self, node: Node) -> bool:
        """Whether it is one of an enum of the program's, with or without data."""
        path = re.match(r"(?:\w+::)*(\w+)::[A-Z]", text(node))
        return path is not None and path[1] in self._definitions

    def _tested_call(self, name: str, given: list[Node], variables: Variables) -> StepResult:
        recording = self.recording
        arguments = self._values(given, variables)
        lent: dict[str, StepResult] = {}
        for position, argument in enumerate(map(text, given)):
            variable = argument.removeprefix("&mut").strip()
            if argument.startswith("&mut") and variable in variables:
                held = recording.add_step(recording.expression(arguments[position]))
                arguments[position] = lent[variable] = held
        call = Call(name, tuple(map(recording.expression, arguments)))
        result = recording.add_step(call, observed=not self._makes_object(name))
        for variable, held in lent.items():
            variables[variable] = recording.add_step(recording.expression(held))
            recording.about[-1] |= recording.about[result.index]
        return result

    def _makes_object(self, name: str) -> bool:
        return bool(self.context.stand_ins[name]) or name in self.context.interface.classes

    def _helper_call(self, helper: Node, owner: str, arguments: list[Any]) -> Any:
        variables: Variables = {"Self": owner}
        for parameter, argument in zip(inside(helper, "parameters"), arguments, strict=True):
            bind(field(parameter, "pattern"), argument, variables)
        return self.function_body(field(helper, "body"), variables)

    def _method(self, called: Node, given: list[Node], variables: Variables) -> Any:
        receiver, name = field(called, "value"), text(field(called, "field"))
        target, *arguments = self._values([receiver, *given], variables)
        if isinstance(target, StepResult):
            return self._method_of_result(called, target, arguments)
        if name == "push":
            bind(receiver, self._list([*target.items, *arguments]), variables)
            return None
        if name == "len":
            return len(target.items)
        if name not in _CONVERSIONS:
            return self._other_method(called, target, arguments)
        if name == "to_string" and isinstance(target, int | float):
            raise CannotFollow
        return target

    def _method_of_result(self, called: Node, target: StepResult, arguments: list[Any]) -> Any:
        name = text(field(called, "field"))
        recording, stand_ins = self.recording, self.context.stand_ins
        receiver = recording.expression(target)
        if any(name in stand_ins.get(each, ()) for each in recording.about[target.index]):
            given = tuple(map(recording.expression, arguments))
            return recording.add_step(Method(receiver, name, given))
        if name == "len":
            return recording.add_step(cases.Builtin("len", receiver))
        if name not in _CONVERSIONS:
            return self._other_method(called, target, arguments)
        is_object = not recording.steps[target.index].observed
        if is_object and name in ("to_string", "clone"):
            raise CannotFollow
        recording.has_hidden_errors |= name == "ok"
        return target

    def _macro(self, name: str, call: Node, variables: Variables) -> List | None:
        if name == "vec":
            repeats = self.context.trees[self.file].repeats(field(call, "arguments"))
            return self._list(self._values(inside(call, "arguments"), variables), repeats=repeats)
        if name not in ("print", "println", "eprintln", "dbg"):
            self.assertion(name, call, variables)
        return None


def _library_call(name: str, arguments: list[Any]) -> Any:
    if name in _EMPTY:
        return _EMPTY[name]
    [only] = arguments
    if name == "Err":
        return ErrValue(only if isinstance(only, str) else None)
    if name == "HashMap.from":
        return Dict(tuple(pair.items for pair in only.items))
    if name not in _WRAPPERS:
        raise CannotFollow
    return only


def bind(pattern: Node, value: Any, variables: Variables) -> None:
    parts = [part for part in pattern.children if part.is_named or part.type == "_"]
    if pattern.type == "tuple_pattern":
        for part, item in zip(parts, value.items, strict=True):
            bind(part, item, variables)
    elif pattern.type in ("reference_pattern", "mut_pattern"):
        bind(parts[-1], value, variables)
    elif pattern.type in ("identifier", "_"):
        variables[text(pattern)] = value
    else:
        raise CannotFollow
