"""Steps as Rust source, in the types that the student chose, so that they compile in `main`."""

import json
from collections import Counter
from collections.abc import Mapping
from itertools import cycle

from grader.languages.rust import entries
from grader.languages.rust.fitting import INTEGER_TYPES, Arm, Fit
from grader.languages.rust.literals import built, is_slice
from grader.languages.rust.program_types import ProgramTypes, StarterTypes, types_of
from grader.languages.rust.starter import identifier
from grader.languages.rust.syntax import UNKNOWN, WrittenType
from grader.languages.writing import fold_repeats, runs_a_program, shell_command, show_file_command
from grader.model import cases
from grader.model.cases import Call, Constant, Expression, Method, Step, Steps, Variable
from grader.model.conformance import bind, scopes, signature_of, type_of
from grader.model.interface import Interface, Type
from grader.model.values import Record, Value

_REFERENCES = ("&", "&mut")
_COPIED = frozenset({*INTEGER_TYPES, "f32", "f64", "bool", "char", "&", "?"})
_CLONED = ("Vec", "VecDeque", "String", "HashMap", "HashSet", "BTreeMap", "BTreeSet")
_PRELUDE_TRAITS = ("Clone", "Default", "From", "Iterator", "ToString", "TryFrom")
_SORTED = "(|mut items: Vec<_>| {{ items.sort(); items }})({})"
_SORTED_FLOATS = "(|mut items: Vec<{0}>| {{ items.sort_by({0}::total_cmp); items }})({1})"


class RustNotation:
    """`value` writes the result of the last `steps`, whose type tells `3` from `Some(3)`."""

    returns = ("return", "returned")
    names_errors = False

    def __init__(self, interface: Interface, file: str, source: bytes) -> None:
        self._file = file
        self._program = types_of(StarterTypes.of(interface), source)
        self._result = UNKNOWN
        self._error: WrittenType | None = None
        self._is_whole_result = False

    def value(self, value: Value) -> str:
        match value:
            case Record("Ok", (inner,)) if self._is_whole_result:
                return f"Ok({self._program.results.write(inner, _owned(self._result))})"
            case Record("Err", (inner,)) if self._is_whole_result:
                return f"Err({self._error_value(inner)})"
        written = self._program.results.write(value, _owned(self._result))
        return f"Ok({written})" if self._error and not self._is_whole_result else written

    def _error_value(self, value: Value) -> str:
        error = self._error or UNKNOWN
        own = self._program.own.own(error)
        if own and isinstance(value, str) and value.isidentifier():
            return f"{error.path}::{value}"
        if own and isinstance(value, Record):
            for variant in own.variants:
                if variant.name == value.name and len(variant.fields) == len(value.items):
                    items = map(self._program.results.write, value.items, variant.fields.values())
                    return built(
                        error, Arm(variant.name, variant.name, variant.fields), list(items)
                    )
        return self._program.results.write(value, error)

    def steps(self, steps: Steps) -> list[str]:
        writer = _StepWriter(self._program, self._file)
        # A variable's type is that of the first parameter that it fills, so there are two passes.
        writer.write(steps)
        lines = writer.write(steps)
        last = _without_result(steps[-1].expression)
        fit = writer.fit(last)
        self._result = writer.type_of(last)
        self._error = fit.error if fit else None
        self._is_whole_result = last is not steps[-1].expression
        return fold_repeats(
            lines, lambda times, body: f"for _ in 0..{times} {{ {' '.join(body)} }}"
        )


class _StepWriter:
    """It learns the types of a case's variables, and which of them change, as it writes."""

    def __init__(self, program: ProgramTypes, file: str) -> None:
        self._program = program
        self._interface = program.interface
        self._literals = program.arguments
        self._file = file
        self._declared: Mapping[str, Type] = {}
        self._variable_types: dict[str, WrittenType] = {}
        self._changed: set[str] = set()
        self._uses_to_come: Counter[str] = Counter()

    def write(self, steps: Steps) -> list[str]:
        parts = cases.expressions(steps)
        self._uses_to_come = Counter(part.name for part in parts if isinstance(part, Variable))
        lines: list[str] = []
        for step, declared in scopes(steps, self._interface):
            self._declared = declared
            if isinstance(step.expression, cases.FileText) and runs_a_program(steps):
                lines.append(show_file_command(step.expression.path))
            else:
                lines.append(self._step(step, is_last=len(lines) == len(steps) - 1))
        return lines

    def fit(self, expression: Expression) -> Fit | None:
        if isinstance(expression, Method | cases.Attribute):
            return self._program.fits.get(f"{self._owner_of(expression)}.{expression.name}")
        return self._program.fits.get(expression.name) if isinstance(expression, Call) else None

    def _owner_of(self, member: Method | cases.Attribute) -> str:
        declared = type_of(member.target, self._declared, self._interface)
        return self._interface.options(declared)[0].name

    def type_of(self, expression: Expression) -> WrittenType:
        if fit := self.fit(expression):
            return fit.result
        match expression:
            case Variable(name):
                return self._variable_types.get(name, UNKNOWN)
            case cases.Index(target):
                holder = self._holder_type(target)
                if holder.name != "()" and holder.arguments:
                    return holder.arguments[-1]
            case cases.Attribute(target, name):
                arms = self._program.layouts.get(self._holder_type(target), {}).values()
                return next((arm.fields[name] for arm in arms if name in arm.fields), UNKNOWN)
        return UNKNOWN

    def _holder_type(self, expression: Expression) -> WrittenType:
        """The type of an expression whose parts are wanted, once `_holder` has unwrapped it."""
        written = _owned(self.type_of(expression))
        is_optional = written.name == "Option" and written.arguments
        return _owned(written.arguments[0]) if is_optional else written

    def _holder(self, expression: Expression, *, changes: bool = False) -> str:
        source = self._source(expression)
        if changes:
            self._mark_changed(expression)
        if _owned(self.type_of(expression)).name != "Option":
            return source
        if isinstance(expression, Call | Method):
            return f"{source}.unwrap()"
        return f"{source}.{'as_mut' if changes else 'as_ref'}().unwrap()"

    def _step(self, step: Step, *, is_last: bool) -> str:
        expression, name = _without_result(step.expression), step.binds
        match expression:
            case cases.RunProgram():
                run = shell_command(f"./{self._file.removesuffix('.rs')}", step)
                return f"rustc --edition 2021 {self._file} && {run}"
            case Method(target, "__setattr__", (Constant(field), value)):
                return self._assignment(cases.Attribute(target, str(field)), value)
            case Method(target, "__setitem__", (key, value)):
                return self._assignment(cases.Index(target, key), value)
        if is_last:
            return self._statement(expression, is_last=True)
        if not name:
            return f"{self._statement(expression, is_last=False)};"
        if not isinstance(expression, Constant | cases.Collection):
            self._variable_types[name] = self.type_of(expression)
        source = self._argument(expression, self._variable_types.get(name, UNKNOWN))
        keyword = "let mut" if name in self._changed else "let"
        return f"{keyword} {identifier(name)} = {source};"

    def _statement(self, expression: Expression, *, is_last: bool) -> str:
        if isinstance(expression, Call | Method):
            return self._call(expression)
        source = self._source(expression)
        # A bare place would be moved out of, which only a variable's last use allows.
        is_part = isinstance(expression, cases.Index | cases.Attribute) and not self.fit(expression)
        is_place = is_part or (isinstance(expression, Variable) and not is_last)
        return f"&{source}" if is_place and self.type_of(expression).name not in _COPIED else source

    def _assignment(self, place: cases.Attribute | cases.Index, value: Expression) -> str:
        self._mark_changed(place)
        given = self._argument(value, self.type_of(place))
        holder = self._holder_type(place.target)
        if isinstance(place, cases.Index) and holder.name.endswith("Map"):
            key = self._argument(place.index, holder.arguments[0])
            return f"{self._holder(place.target, changes=True)}.insert({key}, {given});"
        return f"{self._source(place)} = {given};"

    def _mark_changed(self, expression: Expression) -> None:
        while isinstance(expression, cases.Attribute | cases.Index):
            expression = expression.target
        if isinstance(expression, Variable):
            self._changed.add(expression.name)

    def _argument(self, expression: Expression, wanted: WrittenType) -> str:
        if isinstance(expression, Constant):
            return self._literals.write(expression.value, wanted)
        actual = self.type_of(expression)
        if isinstance(expression, Variable) and actual == UNKNOWN:
            actual = self._variable_types[expression.name] = _owned(wanted)
        if wanted.name == "&mut":
            self._mark_changed(expression)
        if isinstance(expression, cases.Collection):
            source = self._collection(expression, _owned(wanted))
        else:
            source = self._source(expression)
        if wanted.name in _REFERENCES and actual.name not in _REFERENCES:
            return f"&mut {source}" if wanted.name == "&mut" else f"&{source}"
        if self._needs_clone(expression, actual):
            source += ".clone()"
        if wanted.name == "String" and actual.name == "&":
            source += ".to_string()"
        if wanted.name == "Option" and actual.name not in ("Option", "?"):
            return f"Some({source})"
        return source

    def _needs_clone(self, expression: Expression, written: WrittenType) -> bool:
        if isinstance(expression, Variable):
            is_still_needed = self._uses_to_come[expression.name] > 0
        else:
            is_still_needed = isinstance(expression, cases.Index)
        own = self._program.own.own(written)
        is_moved = "Copy" not in own.traits if own else written.name in _CLONED
        # An object must stay itself, and one that a call has consumed is reported as such.
        is_data = written.name not in self._interface.classes
        return (
            is_still_needed and is_moved and is_data and self._program.has_trait(written, "Clone")
        )

    def _collection(self, collection: cases.Collection, written: WrittenType) -> str:
        types = cycle(written.arguments or (UNKNOWN,))
        items = list(map(self._argument, collection.items, types))
        return self._literals.collection(collection.kind, items, written)

    def _source(self, expression: Expression) -> str:
        match expression:
            case Variable(name):
                self._uses_to_come[name] -= 1
                return identifier(name)
            case cases.FileText(path):
                return f"std::fs::read_to_string({json.dumps(path, ensure_ascii=False)}).unwrap()"
            case Call() | Method():
                return self._call(expression) + self._unwrapping(self.fit(expression))
            case cases.Attribute(target, name):
                field = f"{self._holder(target)}.{identifier(name)}"
                return f"{field}()" if self.fit(expression) else field
            case cases.Index(target, index):
                return self._index(target, index)
            case cases.Builtin(name, target):
                return self._builtin(name, target)
        return self._argument(expression, UNKNOWN)

    def _unwrapping(self, fit: Fit | None) -> str:
        if not fit or not fit.error:
            return ""
        return ".unwrap()" if self._program.has_trait(fit.error, "Debug") else ".ok().unwrap()"

    def _index(self, target: Expression, index: Expression) -> str:
        holder, source = self._holder_type(target), self._holder(target)
        if holder.name.endswith("Map") and holder.arguments:
            key_type = holder.arguments[0]
            if _is_text(key_type):
                key_type = WrittenType.named("str")
            return f"{source}[{self._argument(index, WrittenType('&', (key_type,)))}]"
        key = self._argument(index, UNKNOWN)
        is_from_end = key.startswith("-")
        if holder.name == "()":
            return f"{source}.{len(holder.arguments) + int(key) if is_from_end else key}"
        if _is_text(holder) and is_from_end:
            return f"{source}.chars().nth_back({-int(key) - 1}).unwrap()"
        if _is_text(holder):
            return f"{source}.chars().nth({key}).unwrap()"
        return f"{source}[{source}.len() - {key[1:]}]" if is_from_end else f"{source}[{key}]"

    def _builtin(self, name: str, target: Expression) -> str:
        holder, source = self._holder_type(target), self._holder(target)
        if name == "str":
            return f"{source}.to_string()"
        if name == "len" and _is_text(holder):
            return f"{source}.chars().count()"
        if name == "len":
            return f"{source}.count()" if holder.name == "impl" else f"{source}.len()"
        if _is_text(holder):
            source += ".chars()"
        elif not isinstance(target, Call | Method):
            source += ".clone()"
        if holder.name.endswith("Map"):
            source += ".into_keys()"
        items = f"Vec::from_iter({source})"
        if name == "list":
            return items
        if holder.arguments and holder.arguments[0].name in ("f32", "f64"):
            return _SORTED_FLOATS.format(holder.arguments[0].name, items)
        return _SORTED.format(items)

    def _call(self, call: Call | Method) -> str:
        signature = signature_of(call, self._declared, self._interface)
        given = list(bind(call, signature).values() if signature else call.arguments)
        if isinstance(call, Method):
            return self._method_call(call, given)
        if call.name in self._interface.records:
            written = self._literals.type_of_record(call.name)
            if arm := self._program.layouts.get(written, {}).get(call.name):
                return built(written, arm, list(map(self._argument, given, arm.fields.values())))
        fit = self.fit(call)
        arguments = self._arguments(given, fit.parameters if fit else ())
        return f"{self._callee(call.name, fit)}({arguments})"

    def _callee(self, entry: str, fit: Fit | None) -> str:
        owner, name = entries.owner_and_name(entry, self._interface)
        if not owner:
            return fit.function.path if fit else identifier(name)
        own = self._program.own
        instance = own.instance(owner)
        holder = own.spell(instance) if instance.arguments else instance.path
        trait = fit.function.trait if fit else None
        if trait and not _is_in_scope(trait):
            return f"<{holder} as {own.spell(trait).removeprefix('::')}>::{identifier(name)}"
        return f"{holder.replace('<', '::<', 1)}::{identifier(name)}"

    def _method_call(self, call: Method, given: list[Expression]) -> str:
        fit = self.fit(call)
        types = fit.parameters if fit else (UNKNOWN,)
        if fit and (trait := self._trait_to_name(fit)):
            return f"{trait}::{fit.function.path}({self._arguments([call.target, *given], types)})"
        # A method that we cannot see may be in another file, and may take `&mut self`.
        is_unseen = fit not in self._program.own_fits.values()
        receiver = self._holder(call.target, changes=is_unseen or types[0].name == "&mut")
        return f"{receiver}.{identifier(call.name)}({self._arguments(given, types[1:])})"

    def _trait_to_name(self, fit: Fit) -> str:
        """The trait of a method that `a.method()` would miss, or might take from another."""
        trait = fit.function.trait
        if not trait:
            return ""
        if trait.name in ("PartialEq", "PartialOrd", "Ord"):
            own = self._program.own.own(_owned(fit.parameters[0]))
            return trait.name if own and "Iterator" in own.traits else ""
        return "" if _is_in_scope(trait) else trait.path.removeprefix("::")

    def _arguments(self, given: list[Expression], types: tuple[WrittenType, ...]) -> str:
        return ", ".join(map(self._argument, given, [*types, *[UNKNOWN] * len(given)]))


def _is_in_scope(trait: WrittenType) -> bool:
    return "::" not in trait.path or trait.name in _PRELUDE_TRAITS


def _without_result(expression: Expression) -> Expression:
    """In Rust a call gives its whole `Result` as it is."""
    is_result = isinstance(expression, cases.Builtin) and expression.name == "result"
    return cases.parts(expression)[0] if is_result else expression


def _owned(written: WrittenType) -> WrittenType:
    """The type of a variable that can be lent as this one."""
    if written.name not in _REFERENCES:
        return written
    inner = written.arguments[0]
    if is_slice(inner):
        return WrittenType("Vec", inner.arguments)
    return written if inner.name == "str" else inner


def _is_text(written: WrittenType) -> bool:
    if written.name in _REFERENCES:
        return _is_text(written.arguments[0])
    return written.name in ("String", "str")
