"""Values and steps as Rust source, in the types that the student chose, so that they compile."""

from collections.abc import Iterable, Mapping, Sequence

from grader.languages.rust import driver, syntax
from grader.languages.rust.fitting import POINTERS, Arm, Fit, Fitter
from grader.languages.rust.starter import identifier
from grader.languages.rust.syntax import Form
from grader.languages.writing import fold_repeats, shell_command
from grader.model import cases, values
from grader.model.cases import Call, Constant, Expression, Method, Step, Steps, Variable
from grader.model.conformance import bind, scopes, signature_of, type_of
from grader.model.interface import Interface, Type
from grader.model.values import Value, as_number, children

_UNKNOWN = Form("?")
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0"}
_FLOATS = {"nan": "NAN", "inf": "INFINITY", "-inf": "NEG_INFINITY"}
_BUILTINS = {
    "len": "{}.len()",
    "str": "{}.to_string()",
    "list": "Vec::from_iter({})",
    "sorted": "(|mut items: Vec<_>| {{ items.sort(); items }})(Vec::from_iter({}))",
}


class RustNotation:
    """`value` writes the result of the last `steps`, whose type tells `3` from `Some(3)`."""

    returns = ("return", "returned")
    names_errors = False

    def __init__(self, interface: Interface, file: str, source: bytes) -> None:
        self.interface = interface
        self.file = file
        own = syntax.Declarations(syntax.parse(source), {})
        # What the student has not written, or not so that it fits, is shown as the starter has it.
        self._fitters = [Fitter(each, interface) for each in (own, driver.wanted_of(interface))]
        self._fits: dict[str, Fit] = {}
        for fitter in reversed(self._fitters):
            for entry, signature in driver.signatures(interface):
                function = fitter.declared.functions.get(driver.rust_key(entry, fitter))
                if function and (fit := driver.fit_of(fitter, entry, signature, function)):
                    self._fits[entry] = fit
            for name in interface.records:
                fitter.fits(fitter.resolve(Form(name, (), name)), Type(name))
        self._layouts = self._fitters[1].layouts | self._fitters[0].layouts
        self._types: Mapping[str, Type] = {}
        self._forms: dict[str, Form] = {}
        self._result, self._is_fallible = _UNKNOWN, False

    def value(self, value: Value) -> str:
        written = self._value(value, _owned(self._result), typed=False)
        return f"Ok({written})" if self._is_fallible else written

    def _value(self, value: Value, form: Form, *, typed: bool = True) -> str:
        """Unless `typed`, it is as `{:?}` prints it, without `vec!`, `&` or `String::from`."""

        def each(items: Iterable[Value], forms: Sequence[Form]) -> list[str]:
            forms = forms or [_UNKNOWN]
            return [self._value(v, forms[n % len(forms)], typed=typed) for n, v in enumerate(items)]

        name, parts = form.name, form.arguments
        if isinstance(value, values.Opaque):
            return value.description
        if arm := self._arm(value, form):
            given = each([value] if arm[1].wraps else children(value), [*arm[1].fields.values()])
            return _built(*arm, given)
        if name == "Option" and value is not None:
            return f"Some({each([value], parts)[0]})"
        if name in POINTERS and parts:
            inner = each([value], parts)[0]
            return _pointer(form, inner) if typed else inner
        match value:
            case None:
                return "()" if name == "()" else "None"
            case bool():
                return str(value).lower()
            case str(words) | values.Symbol(words) | values.Char(words):
                if name == "char" and len(words) == 1:
                    return _quoted(words, "'")
                return (
                    f"String::from({_quoted(words)})"
                    if typed and name == "String"
                    else _quoted(words)
                )
            case values.List() | values.Tuple() | values.Set() | values.Dict():
                kind = type(value).__name__.lower()
                return _collection(kind, each(children(value), parts), form, typed)
            case values.Record(record, items):
                return f"{record}({', '.join(each(items, ()))})"
        number = as_number(value)
        if number is None or isinstance(value, values.Huge):
            return "<a huge number>" if number else "<unreadable>"
        if isinstance(number, int) and not (typed and name in ("f32", "f64")):
            return str(number)
        digits = f"{number}.0" if isinstance(number, int) else repr(number)
        if isinstance(value, values.Ratio):
            return f"{value.numerator}.0 / {value.denominator}.0"
        return (
            f"{'f32' if name == 'f32' else 'f64'}::{_FLOATS[digits]}"
            if digits in _FLOATS
            else digits
        )

    def _arm(self, value: Value, form: Form) -> tuple[Form, Arm] | None:
        kinds = [type(value).__name__.lower().replace("tuple", "list").replace("nonetype", "None")]
        if isinstance(value, values.Record):
            kinds = [value.name]
            if form == _UNKNOWN:
                form = self._form_of_record(value.name)
        elif isinstance(value, str | values.Symbol | values.Char):
            kinds = [f"={getattr(value, 'text', value)}", "str"]
        elif as_number(value) is not None:
            kinds.append("float")
        arms = self._layouts.get(form, {})
        arm = next((arms[kind] for kind in kinds if kind in arms), None)
        return (
            (form, arm) if arm and (arm.wraps or len(arm.fields) == len(children(value))) else None
        )

    def _form_of_record(self, name: str) -> Form:
        holders = (f for f, arms in self._layouts.items() if name in arms and not arms[name].wraps)
        return next(reversed([*holders]), _UNKNOWN)

    def steps(self, steps: Steps) -> list[str]:
        self._forms, self._changed = {}, set[str]()
        # A variable's type is that of the first parameter that it fills, so there are two passes.
        for _ in range(2):
            self._unread = [e.name for e in cases.expressions(steps) if isinstance(e, Variable)]
            lines: list[str] = []
            for step, types in scopes(steps, self.interface):
                self._types = types
                lines.append(self._step(step, is_last=len(lines) == len(steps) - 1))
        last = steps[-1].expression
        fit = self._fit(last)
        self._result, self._is_fallible = self._form(last), bool(fit and fit.fallible)
        return fold_repeats(lines, lambda n, body: f"for _ in 0..{n} {{ {' '.join(body)} }}")

    def _step(self, step: Step, *, is_last: bool) -> str:
        match step.expression:
            case cases.RunProgram():
                run = shell_command(f"./{self.file.removesuffix('.rs')}", step.stdin)
                return f"rustc --edition 2021 {self.file} && {run}"
            case Method(target, "__setattr__" | "__setitem__" as setter, (key, value)):
                self._change(target)
                place: Expression = cases.Index(target, key)
                if setter == "__setattr__" and isinstance(key, Constant):
                    place = cases.Attribute(target, str(key.value))
                given = self._argument(value, self._form(place))
                if _owned(self._form(target)).name.endswith("Map"):
                    form = _owned(self._form(target)).arguments[0]
                    return f"{self._source(target)}.insert({self._argument(key, form)}, {given});"
                return f"{self._source(place)} = {given};"
        expression, name = step.expression, step.binds
        if is_last or not name:
            return self._source(expression, bare=True) + ";" * (not is_last)
        if not isinstance(expression, Constant | cases.Collection):
            self._forms[name] = self._form(expression)
        source = self._argument(expression, self._forms.get(name, _UNKNOWN))
        return f"let {'mut ' * (name in self._changed)}{identifier(name)} = {source};"

    def _fit(self, expression: Expression) -> Fit | None:
        if isinstance(expression, Method | cases.Attribute):
            owner = type_of(expression.target, self._types, self.interface)
            return self._fits.get(f"{self.interface.options(owner)[0].name}.{expression.name}")
        return self._fits.get(expression.name) if isinstance(expression, Call) else None

    def _form(self, expression: Expression) -> Form:
        match expression:
            case _ if fit := self._fit(expression):
                return fit.result
            case Variable(name):
                return self._forms.get(name, _UNKNOWN)
            case cases.Index(target) if (holder := _owned(self._form(target))).name != "()":
                return (_UNKNOWN, *holder.arguments)[-1]
            case cases.Attribute(target, name):
                arms = self._layouts.get(_owned(self._form(target)), {}).values()
                return next((arm.fields[name] for arm in arms if name in arm.fields), _UNKNOWN)
        return _UNKNOWN

    def _change(self, expression: Expression) -> None:
        while isinstance(expression, cases.Attribute | cases.Index):
            expression = expression.target
        if isinstance(expression, Variable):
            self._changed.add(expression.name)

    def _argument(self, expression: Expression, form: Form) -> str:
        if isinstance(expression, Constant):
            return self._value(expression.value, form)
        is_lent, own = form.name in ("&", "&mut"), self._form(expression)
        if isinstance(expression, Variable) and own == _UNKNOWN:
            own = self._forms[expression.name] = _owned(form) if is_lent else form
        if form.name == "&mut":
            self._change(expression)
        if isinstance(expression, cases.Collection):
            forms = _owned(form).arguments or (_UNKNOWN,)
            items = [
                self._argument(x, forms[n % len(forms)]) for n, x in enumerate(expression.items)
            ]
            source = _collection(expression.kind, items, _owned(form), True)
        else:
            source = self._source(expression)
        if is_lent and own.name not in ("&", "&mut"):
            return f"{'&mut ' if form.name == '&mut' else '&'}{source}"
        is_needed_later = isinstance(expression, Variable) and expression.name in self._unread
        source += ".clone()" * (
            is_needed_later and own.name in ("Vec", "String", "HashMap", "HashSet")
        )
        return (
            f"Some({source})"
            if form.name == "Option" and own.name not in ("Option", "?")
            else source
        )

    def _source(self, expression: Expression, *, bare: bool = False) -> str:
        match expression:
            case Variable(name):
                self._unread.remove(name) if name in self._unread else None
                return identifier(name)
            case Call() | Method():
                fit = self._fit(expression)
                return self._call(expression, fit) + ".unwrap()" * bool(
                    fit and fit.fallible and not bare
                )
            case cases.Attribute(target, name):
                return f"{self._source(target)}.{identifier(name)}" + "()" * bool(
                    self._fit(expression)
                )
            case cases.Index(target, index):
                holder, source = _owned(self._form(target)), self._source(target)
                if holder.name.endswith("Map"):
                    key = self._argument(index, _UNKNOWN)
                    return f"{source}[{'&' * (not key.startswith(chr(34)))}{key}]"
                key = self._argument(index, _UNKNOWN)
                if holder.name == "()":
                    return f"{source}.{key}"
                return f"{source}[{f'{source}.len() - {key[1:]}' if key.startswith('-') else key}]"
            case cases.Builtin(name, target):
                is_kept = name in ("list", "sorted") and not isinstance(target, Call | Method)
                return _BUILTINS[name].format(self._source(target) + ".clone()" * is_kept)
        return self._argument(expression, _UNKNOWN)

    def _call(self, call: Call | Method, fit: Fit | None) -> str:
        signature = signature_of(call, self._types, self.interface)
        given = list(bind(call, signature).values() if signature else call.arguments)
        forms = list(fit.parameters if fit else ())
        if isinstance(call, Call) and call.name in self.interface.records:
            form = self._form_of_record(call.name)
            if arm := self._layouts.get(form, {}).get(call.name):
                return _built(form, arm, [*map(self._argument, given, arm.fields.values())])
        if isinstance(call, Method):
            if forms and forms.pop(0).name == "&mut":
                self._change(call.target)
            callee = f"{self._source(call.target)}.{identifier(call.name)}"
        else:
            callee = identifier(call.name)
            if call.name in self.interface.classes:
                own = self._fitters[0]
                callee = own.spell(own.instance(call.name)).replace("<", "::<", 1) + "::new"
        forms += [_UNKNOWN] * len(given)
        return f"{callee}({', '.join(map(self._argument, given, forms))})"


def _owned(form: Form) -> Form:
    """The type of a variable that can be lent as `form`."""
    if form.name not in ("&", "&mut"):
        return form
    inner = form.arguments[0]
    if inner.name == "[]" and not inner.path:
        return Form("Vec", inner.arguments)
    return form if inner.name == "str" else inner


def _quoted(words: str, quote: str = '"') -> str:
    escapes = _ESCAPES | {quote: f"\\{quote}"}
    letters = (escapes.get(c) or (c if c.isprintable() else f"\\u{{{ord(c):x}}}") for c in words)
    return f"{quote}{''.join(letters)}{quote}"


def _pointer(form: Form, inner: str) -> str:
    unsized = form.arguments[0].name == "str" or form.arguments[0] == Form(
        "[]", form.arguments[0].arguments
    )
    if form.name == "&":
        return "&" * (form.arguments[0].name != "str") + inner
    return (
        f"&mut {inner}"
        if form.name == "&mut"
        else f"{form.path}::{'from' if unsized else 'new'}({inner})"
    )


def _collection(kind: str, items: list[str], form: Form, typed: bool) -> str:
    if kind == "dict":
        pairs = zip(items[::2], items[1::2], strict=True)
        items = [f"({key}, {item})" if typed else f"{key}: {item}" for key, item in pairs]
    inside = ", ".join(items)
    if form.name == "()" or (kind == "tuple" and not form.arguments):
        return f"({inside}{',' * (len(items) == 1)})"
    if not typed or form.name == "[]":
        return f"{{{inside}}}" if kind in ("set", "dict") else f"[{inside}]"
    usual = {"set": "HashSet", "dict": "HashMap"}.get(kind, "Vec")
    holder = form.path if form.arguments and form.path else usual
    return f"vec![{inside}]" if holder.endswith("Vec") else f"{holder}::from([{inside}])"


def _built(form: Form, arm: Arm, given: list[str]) -> str:
    path = form.path + f"::{arm.variant}" * bool(arm.variant)
    if not given:
        return path
    if "0" in arm.fields:
        return f"{path}({', '.join(given)})"
    fields = (f"{name}: {source}" for name, source in zip(arm.fields, given, strict=False))
    return f"{path} {{ {', '.join(fields)} }}"
