"""Whether the types that a program chose fit the declared ones, and how their parts pair up."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.languages.rust.starter import Writer, choices
from grader.languages.rust.syntax import Declarations, Definition, Form, Function, Variant
from grader.model.interface import INTEGERS, NOTHING, Interface, Type
from grader.model.values import name_key

WHOLE = frozenset(sign + size for sign in "iu" for size in ("8", "16", "32", "64", "128", "size"))
POINTERS = frozenset({"&", "&mut", "Box", "Rc", "Arc", "RefCell", "Cow"})
_SEQUENCES = ("Vec", "[]", "VecDeque", "LinkedList")
_FORMS = {
    **dict.fromkeys(INTEGERS, WHOLE),
    **dict.fromkeys(("str", "Symbol", "Literal"), ("String", "str", "char")),
    "float": ("f64", "f32"),
    "bool": ("bool",),
    "None": ("()",),
    "list": _SEQUENCES,
    "tuple...": _SEQUENCES,
    "tuple": ("()",),
    "set": ("HashSet", "BTreeSet"),
    "dict": ("HashMap", "BTreeMap"),
}
_KINDS = {**dict.fromkeys(INTEGERS, "int"), "Symbol": "str", "tuple": "list", "tuple...": "list"}
_MAX_ALIASES = 20


class Arm(Struct, frozen=True):
    """A struct, or one variant of an enum, and the values that it stands for.

    `kind` is as the runtime's `Value::is` takes it. `fields` are in the order of the value's
    parts, unless the arm `wraps` the whole value in its one field.
    """

    variant: str
    kind: str
    fields: dict[str, Form] = {}
    wraps: bool = False


class Fit(Struct, frozen=True):
    """A function that fits. `result` is what it gives, less any `Result` around that."""

    function: Function
    parameters: tuple[Form, ...]
    result: Form
    fallible: bool
    generics: tuple[str, ...]


class Fitter:
    """`layouts` has the arms of each of the program's own types that fitted. A class has none."""

    def __init__(self, declared: Declarations, interface: Interface) -> None:
        self.declared = declared
        self.interface = interface
        self.layouts: dict[Form, dict[str, Arm]] = {}
        self.culprit = ""
        """The innermost of the program's own types that did not fit."""
        self._assumed: set[tuple[Form, Type, bool]] = set()
        self._open: set[str] = set()
        self._chosen: dict[str, Form] = {}

    def resolve(self, form: Form, depth: int = 0) -> Form:
        """The form with its aliases opened, and the program's own types under their full paths."""
        form = replace(form, arguments=tuple(self.resolve(each, depth) for each in form.arguments))
        own = self.own(form)
        if not own or depth > _MAX_ALIASES:
            return form
        if not own.meaning:
            return replace(form, path=own.module + form.name)
        if not own.source:  # It was imported under another name.
            return replace(form, name=own.meaning.name, path=own.meaning.name)
        known = dict(zip(own.generics, form.arguments, strict=False))
        return self.resolve(own.meaning, depth + 1).given(known)

    def own(self, form: Form) -> Definition | None:
        is_foreign = form.path.lstrip(":").startswith(("std::", "core::", "io::", "fmt::"))
        return None if is_foreign else self.declared.types.get(form.name)

    def spell(self, form: Form) -> str:
        """Source for a form, in which every lifetime is `'static`."""
        parts = [self.spell(argument) for argument in form.arguments]
        match form.name:
            case "&" | "&mut":
                return f"&'static {form.name[1:]} {parts[0]}"
            case "[]":
                return f"[{parts[0]}{f'; {form.path}' * bool(form.path)}]"
            case "()":
                return f"({''.join(f'{part},' for part in parts)})"
        own = self.own(form)
        parts[:0] = ["'static"] * (own.lifetimes if own else form.name == "Cow")
        return form.path + f"<{', '.join(parts)}>" * bool(parts)

    def usual(self, declared: Type) -> Form:
        """The type to choose where a function is generic. `&str` meets more bounds than String."""
        written = Writer(self.interface).type(declared, borrowed=declared.name == "str")
        written = written.replace("Hash", "std::collections::Hash").replace("&", "&'static ")
        return Form(written, (), written)

    def instance(self, name: str) -> Form:
        """A class's type. A generic one is given the types that its methods are declared with."""
        form = self.resolve(Form(name, (), name))
        own, declared = self.own(form), self.interface.classes[name]
        if not own or not own.generics:
            return form
        for key, signature in {"new": declared.constructor, **declared.methods}.items():
            if function := self.declared.functions.get(f"{form.name}.{key}"):
                self._open, self._chosen = {a.path for a in function.owner.arguments}, {}
                forms = (*function.parameters[function.has_self :], function.returns)
                types = (*(p.type for p in signature.parameters), signature.returns)
                for each, kind in zip(forms, types, strict=False):
                    if kind.name != name:
                        self.fits(self.resolve(each), kind)
                if self._open and self._open == self._chosen.keys():
                    return replace(form, arguments=function.owner.given(self._chosen).arguments)
        return form

    def function(
        self, function: Function, parameters: Sequence[Type], returns: Type, owner: Form | None
    ) -> Fit | None:
        known = {}
        if owner:
            written = (argument.path for argument in function.owner.arguments)
            known = {"Self": owner, **dict(zip(written, owner.arguments, strict=False))}
        *forms, result = (
            self.resolve(form.given(known)) for form in (*function.parameters, function.returns)
        )
        if fallible := result.name == "Result" and not self.own(result):
            result = result.arguments[0] if result.arguments else Form("()")
        self._open, self._chosen, self.culprit = set(function.generics), {}, ""
        if len(forms) != len(parameters):
            return None
        for position, (form, declared) in enumerate(zip(forms, parameters, strict=True)):
            if form.name == "impl":
                forms[position] = replace(self.usual(declared), name="impl")
            elif not self.fits(form, declared):
                return None
        if result.name == "Box" and result.arguments[:1] and result.arguments[0].name == "impl":
            result = result.arguments[0]
        given = Form("Vec", result.arguments) if result.name == "impl" else result
        if returns != NOTHING and not self.fits(given, returns, answer=True):
            return None
        generics = (self.spell(self._chosen.get(n, Form("_", (), "_"))) for n in function.generics)
        forms = [form.given(self._chosen) for form in forms]
        return Fit(function, tuple(forms), result.given(self._chosen), fallible, tuple(generics))

    def fits(self, form: Form, declared: Type, *, answer: bool = False) -> bool:
        """An `answer` may be any kind of number: whether 66.0 will do for 66 is the judge's."""
        options, own = choices(declared, self.interface), self.own(form)
        if form.path in self._open:
            self._chosen.setdefault(form.path, self.usual(declared))
            return True
        if own:
            return self._own_fits(form, own, declared, answer)
        if form.name in POINTERS and form.arguments:
            return self.fits(form.arguments[0], declared, answer=answer)
        if form.name == "Option" and form.arguments and declared.name != "Any":
            others = Type("union", tuple(option for option in options if option != NOTHING))
            others = others.arguments[0] if len(others.arguments) == 1 else others
            return NOTHING in options and self.fits(form.arguments[0], others, answer=answer)
        if any(option.name == "float" for option in options):
            options = [option for option in options if option.name not in INTEGERS]
        return all(self._plain_fits(form, option, answer) for option in options)

    def _plain_fits(self, form: Form, option: Type, answer: bool) -> bool:
        parts, name = form.arguments, form.name
        if (
            option.name == "Any"
            or name in ("?", "_")
            or name == form.path == self.usual(option).path
        ):
            return True  # The compiler has the last word.
        if answer and option.name in (*INTEGERS, "float"):
            return name in (*WHOLE, "f32", "f64")
        if option.name == "tuple" and name == "[]" and form.path:
            name, parts = "()", parts * len(option.arguments)
        return (
            name in _FORMS.get(option.name, ())
            and len(parts) == len(option.arguments)
            and all(
                self.fits(*pair, answer=answer)
                for pair in zip(parts, option.arguments, strict=True)
            )
        )

    def _own_fits(self, form: Form, own: Definition, declared: Type, answer: bool) -> bool:
        if (form, declared, answer) in self._assumed:
            return True
        options = choices(declared, self.interface)
        if len(options) == 1 and options[0].name in self.interface.classes:
            name = options[0].name
            return form.name == self.resolve(Form(name, (), name)).name
        before = dict(self.layouts), set(self._assumed)
        self._assumed.add((form, declared, answer))
        known = {"Self": form, **dict(zip(own.generics, form.arguments, strict=False))}
        unused = [
            Variant(each.name, {n: self.resolve(f.given(known)) for n, f in each.fields.items()})
            for each in own.variants
        ]
        arms = {}
        # Those that go by name choose first, and None takes what is left.
        for option in sorted(options, key=lambda o: (o == NOTHING, not self._is_named(o))):
            ranked = sorted(unused, key=lambda each: name_key(each.name) != self._key(option))
            arm = next(filter(None, (self._arm(form, v, option, answer) for v in ranked)), None)
            if not arm:
                self.layouts, self._assumed = before
                self.culprit = self.culprit or form.name
                return False
            arms[arm.kind] = arm
            if not (arm.wraps and option.values):
                unused = [each for each in unused if each.name != arm.variant]
        form = form.given(self._chosen)
        self.layouts[form] = arms | self.layouts.get(form, {})
        return True

    def _is_named(self, option: Type) -> bool:
        return bool(option.values) or option.name in self.interface.records

    def _key(self, option: Type) -> str:
        return name_key(str(option.values[0]) if option.values else option.name)

    def _arm(self, form: Form, variant: Variant, option: Type, answer: bool) -> Arm | None:
        kind = f"={option.values[0]}" if option.values else _KINDS.get(option.name, option.name)
        is_named = name_key(variant.name or form.name) == self._key(option)
        fields, record = variant.fields, self.interface.records.get(option.name)
        if not fields and variant.name and (option == NOTHING or (option.values and is_named)):
            return Arm(variant.name, kind)
        if (record and is_named) or (option.name == "tuple" and variant.name):
            types = [field.type for field in record.parameters] if record else option.arguments
            by_key = {name_key(name.removeprefix("r#")): name for name in fields}
            keys = [name_key(field.name) for field in record.parameters] if record else []
            # Fields that keep the interface's names go by them, and the others by their order.
            rest = iter([name for key, name in by_key.items() if key not in keys])
            if record and len(keys) == len(by_key):
                names = [by_key.get(key) or next(rest) for key in keys]
                fields = {name: fields[name] for name in names}
            pairs = zip(fields.values(), types, strict=False)
            if len(fields) == len(types) and all(self.fits(*p, answer=answer) for p in pairs):
                return Arm(variant.name, kind, fields)
        if variant.name and len(fields) == 1:
            culprit = self.culprit
            if self.fits(next(iter(fields.values())), option):
                return Arm(variant.name, kind, fields, wraps=True)
            self.culprit = culprit
        return None
