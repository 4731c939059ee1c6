"""A student's `#[test]`s as cases, with no need to compile them or the functions that they test.

A test is followed through a closed grammar: literals, variables, constants, helper functions,
loops over known items, and assertions. A call of the spec's becomes a step, and gives a `Result`
that stands for its answer. Whatever lies outside the grammar is reported as unread.
"""

import ast
import operator
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from grader.languages.analysis import Check, Claim, Spot, StandIns
from grader.languages.rust.analysis.scopes import Walk, annotated
from grader.languages.rust.syntax import inside, text
from grader.model import cases
from grader.model.cases import Call, Constant, Expression, Method, Step, Variable
from grader.model.interface import Interface
from grader.model.values import Dict, List, Record, Tuple, name_key

_MAX_WORK = 300_000
_MAX_STEPS = 2000
_MAX_SIZE = 20_000
_ERROR = object()
_OPERATORS: dict[str, Any] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "/": lambda a, b: a / b if isinstance(a, float) else int(Fraction(a, b)),
    "%": lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
}  # fmt: skip
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_WRAPPERS = {"Some", "Ok", "String.from", "Vec.from", "Box.new", "HashSet.from"}
_CONVERSIONS = {
    "as_ref", "as_slice", "as_str", "clone", "cloned", "collect", "copied", "expect", "into",
    "into_iter", "iter", "ok", "to_owned", "to_string", "to_vec", "unwrap",
}  # fmt: skip
_QUESTIONS = {
    "is_none": ("==", None), "is_some": ("!=", None),
    "is_err": ("raises", None), "is_ok": ("returns", None),
}  # fmt: skip
_UNREAD = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    SyntaxError,
)


class Result(Struct, frozen=True):
    """What the step at `index` gives."""

    index: int


def extract(
    walk: Walk, macros: Mapping[str, set[int]], stand_ins: StandIns, interface: Interface
) -> list[Check]:
    found: list[Check] = []
    work = _MAX_WORK
    for name, definition in walk.definitions.items():
        if name.startswith("<test") and walk.nodes[name].type == "function_item":
            file = definition.spot.file
            test = Test(walk, macros[file], file, stand_ins, interface, work)
            found += test.checks(name)
            work = test.work
    return found


class Test:
    def __init__(
        self,
        walk: Walk,
        macros: set[int],
        file: str,
        stand_ins: StandIns,
        interface: Interface,
        work: int,
    ) -> None:
        self.walk, self.macros, self.file = walk, macros, file
        self.stand_ins, self.interface, self.work = stand_ins, interface, work
        self.steps: list[Step] = []
        self.about: list[frozenset[str]] = []
        self.claims: list[tuple[Spot, Claim]] = []
        self.unread: list[Node] = []

    def checks(self, name: str) -> list[Check]:
        node = self.walk.nodes[name]
        try:
            self.value(node.child_by_field_name("body"), {})
        except _UNREAD:
            self.unread.append(node)
        if any("should_panic" in note for note in self.walk.notes[name]):
            ends = [] if self.unread or not self.steps else [Claim(len(self.steps) - 1, "raises")]
            self.claims = [(self._spot(node), claim) for claim in ends]
        elif all(claim.relation == "returns" and claim.value for _, claim in self.claims):
            self.claims = []  # Calls alone check nothing.
        case = (tuple(self.steps),)
        found = [Check(spot, self.about[claim.index], case, claim) for spot, claim in self.claims]
        named = frozenset(re.findall(r"\w+", text(node))) & frozenset(self.stand_ins)
        named = named.union(*self.about)
        return found + [Check(self._spot(part), named, (), "unread") for part in self.unread]

    def _spot(self, node: Node) -> Spot:
        return Spot(self.file, node.start_point[0] + 1)

    def _step(self, expression: Expression, *, observed: bool = True) -> Result:
        if len(self.steps) >= _MAX_STEPS:
            raise OverflowError
        self.work -= 20
        parts = list(cases.walk(expression))
        earlier = (self.about[int(p.name[1:])] for p in parts if isinstance(p, Variable))
        called = frozenset(p.name for p in parts if isinstance(p, Call))
        self.about.append(called.union(*earlier))
        self.steps.append(Step(expression, f"v{len(self.steps)}", observed))
        return Result(len(self.steps) - 1)

    def _plain(self, value: Any) -> Any:
        """A value of the model. To build one out of itself again and again is refused."""
        pending = [value]
        for count, part in enumerate(pending):
            if count > _MAX_SIZE or isinstance(part, Result) or part is _ERROR:
                raise TypeError
            pending += (
                (item for pair in part.pairs for item in pair) if isinstance(part, Dict) else ()
            )
            pending += getattr(part, "items", ())
        self.work -= len(pending)
        return value

    def _expression(self, value: Any) -> Expression:
        return (
            Variable(f"v{value.index}")
            if isinstance(value, Result)
            else Constant(self._plain(value))
        )

    def value(self, node: Any, names: dict[str, Any]) -> Any:
        self.work -= 1 + (node.end_byte - node.start_byte + len(names)) // 100
        if self.work < 0:
            raise OverflowError
        field, kind = node.child_by_field_name, node.type
        parts = [part for part, _ in annotated(node) if part.type != "mutable_specifier"]
        match kind:
            case "integer_literal" | "float_literal":
                digits = re.sub(r"_|[iu](\d+|size)$|(?<!0x)f(32|64)$", "", text(node)[:100])
                is_float = kind == "float_literal" or text(node).endswith(("f32", "f64"))
                return (
                    float(digits) if is_float else int(digits, 0 if digits[1:2].isalpha() else 10)
                )
            case "boolean_literal":
                return text(node) == "true"
            case "string_literal" | "char_literal":
                return _string(text(node))
            case "identifier" | "scoped_identifier":
                return self._name(text(node), names)
            case "block":
                return self._block(parts, names)
            case "let_declaration":
                return self._bind(field("pattern"), self.value(field("value"), names), names)
            case "const_item":
                return self._bind(field("name"), self.value(field("value"), names), names)
            case "assignment_expression":
                return self._bind(field("left"), self.value(field("right"), names), names)
            case "compound_assignment_expr" | "binary_expression":
                left, right = (self.value(field(side), names) for side in ("left", "right"))
                sign = text(field("operator"))
                if not all(isinstance(n, int | float) and abs(n) < 1e40 for n in (left, right)):
                    raise TypeError
                if kind == "binary_expression":
                    return _OPERATORS[sign](left, right)
                return self._bind(field("left"), _OPERATORS[sign[0]](left, right), names)
            case "unary_expression":
                found = self.value(parts[0], names)
                signs: dict[str, Any] = {
                    "-": operator.neg,
                    "!": {True: False, False: True}.__getitem__,
                }
                return found if text(node)[0] == "*" else signs[text(node)[0]](found)
            case "parenthesized_expression" | "reference_expression" | "try_expression":
                return self.value(parts[0], names)
            case "type_cast_expression":
                found, wanted = self.value(parts[0], names), text(parts[1])
                return (
                    found
                    if isinstance(found, Result)
                    else (float if wanted[0] == "f" else int)(found)
                )
            case "expression_statement":
                if isinstance(found := self.value(parts[0], names), Result):
                    self.claims.append((self._spot(node), Claim(found.index, "returns", True)))
                return found
            case "array_expression" | "tuple_expression" | "unit_expression":
                items = [self.value(part, names) for part in parts]
                return self._listed(items, repeats=bool(field("length")), is_tuple=kind[0] != "a")
            case "range_expression":
                low, high = (self.value(part, names) for part in parts)
                self.work -= (size := len(numbers := range(low, high + ("..=" in text(node)))))
                return List(tuple(numbers if size < _MAX_SIZE else None))  # type: ignore[arg-type]
            case "for_expression":
                for item in self.value(field("value"), names).items:
                    self._bind(field("pattern"), item, names)
                    self.value(field("body"), names)
                return None
            case "struct_expression":
                return self._record(node, names)
            case "field_expression" | "index_expression":
                return self._part(node, parts, names)
            case "call_expression":
                return self._call(node, names)
            case "use_declaration" | "function_item" | "empty_statement":
                return None
        raise TypeError

    def _block(self, parts: list[Node], names: dict[str, Any]) -> Any:
        outer, found = dict(names), None
        shadowed: dict[str, Any] = {}
        for part in parts:
            if part.type == "let_declaration":
                bound = re.findall(r"\w+", text(part.child_by_field_name("pattern")))
                shadowed = {n: names[n] for n in bound if n in outer} | shadowed
            found = self.value(part, names)
        names |= shadowed
        return found

    def _bind(self, pattern: Any, value: Any, names: dict[str, Any]) -> None:
        parts = [part for part in pattern.children if part.is_named or part.type == "_"]
        if pattern.type == "tuple_pattern":
            for part, item in zip(parts, value.items, strict=True):
                self._bind(part, item, names)
        elif pattern.type in ("reference_pattern", "mut_pattern"):
            self._bind(parts[-1], value, names)
        elif pattern.type in ("identifier", "_"):
            names[text(pattern)] = value
        else:
            raise TypeError

    def _listed(self, items: list[Any], *, repeats: bool, is_tuple: bool = False) -> Any:
        if repeats:
            items = items[:1] * min(items[1], _MAX_SIZE + 1)
        self.work -= len(items)
        return (Tuple if is_tuple else List)(tuple(items))

    def _name(self, written: str, names: dict[str, Any]) -> Any:
        *path, name = written.split("::")
        if written in names or written == "None":
            return names.get(written)
        if limit := re.fullmatch(r"([iu])(8|16|32|64)::(MAX|MIN)", written):
            top = 2 ** (int(limit[2]) - (limit[1] == "i"))
            return top - 1 if limit[3] == "MAX" else -top * (limit[1] == "i")
        if not path or name in self.walk.nodes:
            return self.value(self.walk.nodes[name].child_by_field_name("value"), {})
        # An enum's variant that holds nothing stands for a text of the interface.
        signatures = (*self.interface.functions.values(), *self.interface.records.values())
        pending = [*self.interface.aliases.values(), *(s.returns for s in signatures)]
        pending += (parameter.type for each in signatures for parameter in each.parameters)
        for declared in pending:
            pending += declared.arguments
        return {name_key(str(v)): v for each in pending for v in each.values}[name_key(name)]

    def _record(self, node: Node, names: dict[str, Any]) -> Record:
        name = text(node.child_by_field_name("name")).rpartition("::")[2]
        name = names.get("Self", name) if name == "Self" else name
        fields = [field.name for field in self.interface.records[name].parameters]
        given: dict[str, Any] = {}
        for part in inside(node, "body"):
            found = self.value(part.named_children[-1], names)
            if part.type == "base_field_initializer":
                given = dict(zip(fields, found.items, strict=True)) | given
            else:
                given[text(part.named_children[0]).removeprefix("r#")] = found
        return Record(name, tuple(given[field] for field in fields), tuple(fields))

    def _part(self, node: Node, parts: list[Node], names: dict[str, Any]) -> Any:
        whole = self.value(parts[0], names)
        is_field = parts[1].type == "field_identifier"
        key = text(parts[1]) if is_field else self.value(parts[1], names)
        if not isinstance(whole, Result):
            return whole.items[whole.fields.index(key) if is_field else key]
        target = self._expression(whole)
        if not is_field:
            return self._step(cases.Index(target, self._expression(key)))
        owner = self.interface.classes.get(getattr(self.steps[whole.index].expression, "name", ""))
        if owner and key not in owner.attributes:
            raise TypeError  # The reference's own fields are not the test's to read.
        return self._step(cases.Attribute(target, key))

    def _call(self, node: Node, names: dict[str, Any]) -> Any:
        called: Any = node.child_by_field_name("function")
        called = (
            called.child_by_field_name("function") if called.type == "generic_function" else called
        )
        given = inside(node, "arguments")
        if called.end_byte in self.macros:
            return self._macro(node, text(called), given, names)
        if called.type == "field_expression":
            return self._method(called, given, names)
        path = [p for p in text(called).split("::") if p not in ("super", "crate", "self")]
        name, values = ".".join(path[-2:]), [self.value(part, names) for part in given]
        if name.removesuffix(".new") in self.stand_ins:
            changed = {}
            for number, part in enumerate(given):
                if text(part).startswith("&mut") and (variable := text(part)[4:].strip()) in names:
                    values[number] = changed[variable] = self._step(
                        self._expression(values[number])
                    )
            call = Call(name.removesuffix(".new"), tuple(map(self._expression, values)))
            result = self._step(call, observed=not name.endswith(".new"))
            for variable, held in changed.items():
                names[variable] = self._step(self._expression(held))
                self.about[-1] |= self.about[result.index]
            return result
        if name in self.walk.nodes:
            helper, inner = self.walk.nodes[name], {"Self": path[0]}
            for parameter, value in zip(inside(helper, "parameters"), values, strict=True):
                self._bind(parameter.child_by_field_name("pattern"), value, inner)
            return self.value(helper.child_by_field_name("body"), inner)
        if name in ("Err", "Vec.new", "String.new"):
            return {"Err": _ERROR, "Vec.new": List(()), "String.new": ""}[name]
        if name == "HashMap.from":
            return Dict(tuple(pair.items for pair in values[0].items))
        if name not in _WRAPPERS and not (path[0] in self.walk.nodes and path[-1][0].isupper()):
            raise TypeError
        [only] = values
        return only

    def _method(self, called: Node, given: list[Node], names: dict[str, Any]) -> Any:
        receiver, name = called.named_children[0], text(called.named_children[-1])
        target, values = self.value(receiver, names), [self.value(part, names) for part in given]
        if isinstance(target, Result):
            if any(name in self.stand_ins.get(each, ()) for each in self.about[target.index]):
                arguments = tuple(map(self._expression, values))
                return self._step(Method(self._expression(target), name, arguments))
            if name == "len":
                return self._step(cases.Builtin("len", self._expression(target)))
            if name in ("to_string", "clone") and not self.steps[target.index].observed:
                raise TypeError
        elif name == "push":
            return self._bind(
                receiver, self._listed([*target.items, *values], repeats=False), names
            )
        elif name == "len":
            return len(target.items)
        if name not in _CONVERSIONS or (name == "to_string" and isinstance(target, int | float)):
            raise TypeError
        return target

    def _macro(self, node: Any, name: str, given: list[Node], names: dict[str, Any]) -> Any:
        if name == "vec":
            repeats = node.child_by_field_name("arguments").start_byte + 1 in self.macros
            return self._listed([self.value(part, names) for part in given], repeats=repeats)
        if name in ("print", "println", "eprintln", "dbg"):
            return None
        kind = {"assert": "", "assert_eq": "==", "assert_ne": "!="}[name.removeprefix("debug_")]
        try:
            if kind:
                self._claim(node, self.value(given[0], names), kind, self.value(given[1], names))
            else:
                self._condition(given[0], names, holds=True)
        except _UNREAD:
            self.unread.append(node)
        return None

    def _condition(self, node: Any, names: dict[str, Any], *, holds: bool) -> None:
        field, written = node.child_by_field_name, text(node)
        sign = text(field("operator"))
        method = field("function") if node.type == "call_expression" else None
        name = text(method.child_by_field_name("field")) if method else ""
        if node.type == "parenthesized_expression" or (
            written[0] == "!" and not sign and not method
        ):
            self._condition(node.named_children[0], names, holds=holds == (written[0] != "!"))
        elif sign == "&&" and holds:
            self._condition(field("left"), names, holds=True)
            self._condition(field("right"), names, holds=True)
        elif sign in ("<", "<=") and holds and text(field("left")).endswith(").abs()"):
            gap = field("left").named_children[0].named_children[0].named_children[0]
            if text(gap.child_by_field_name("operator")) != "-":
                raise TypeError
            left, right = (self.value(part, names) for part in gap.named_children)
            self._claim(node, left, "==", right, float(self.value(field("right"), names)))
        elif sign in _MIRRORED and holds:
            self._claim(
                node, self.value(field("left"), names), sign, self.value(field("right"), names)
            )
        elif method and name in _QUESTIONS and holds:
            self._claim(node, self.value(method.named_children[0], names), *_QUESTIONS[name])
        elif method and name == "is_empty" and not any(name in m for m in self.stand_ins.values()):
            whole = self._expression(self.value(method.named_children[0], names))
            self._claim(node, self._step(cases.Builtin("len", whole)), "==" if holds else "!=", 0)
        else:
            self._claim(node, self.value(node, names), "==", holds)

    def _claim(
        self, node: Node, left: Any, relation: Any, right: Any, within: float | None = None
    ) -> None:
        if not isinstance(left, Result):
            if not isinstance(right, Result):
                return
            left, right, relation = right, left, _MIRRORED[relation]
        if right is _ERROR:
            claim = Claim(left.index, "raises" if relation == "==" else "returns")
        elif isinstance(right, Result):
            claim = Claim(left.index, relation, None, within, right.index)
        else:
            claim = Claim(left.index, relation, self._plain(right), within)
        if claim.relation not in ("raises", "returns") and not self.steps[left.index].observed:
            raise TypeError
        self.claims.append((self._spot(node), claim))


def _string(literal: str) -> str:
    """Python's escapes are Rust's, but for these two."""
    body = re.sub(r"\\\n\s*", "", literal[1:-1])
    body = re.sub(r"\\u\{(\w+)\}", lambda found: f"\\U{found[1]:0>8}", body)
    quote = literal[0] * 3
    # To encode it refuses half of a surrogate pair, as rustc would.
    return str(ast.literal_eval(f"{quote}{body} {quote}"))[:-1].encode().decode()
