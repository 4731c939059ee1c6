"""Whether the types that a program chose fit the declared ones, and how their parts pair up."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.languages.rust.declarations import (
    Declarations,
    DeclaredFunction,
    DeclaredType,
    Variant,
)
from grader.languages.rust.starter import StarterWriter, choices, members_of
from grader.languages.rust.syntax import UNIT, WrittenType
from grader.model.interface import INTEGERS, NOTHING, Interface, Signature, Type
from grader.model.values import name_key

_WIDTHS = ("8", "16", "32", "64", "128", "size")
INTEGER_TYPES = frozenset(sign + width for sign in "iu" for width in _WIDTHS)
POINTERS = frozenset({"&", "&mut", "Box", "Rc", "Arc", "RefCell", "Cow"})
_SEQUENCES = ("Vec", "[]", "VecDeque", "LinkedList")
_RUST_TYPES = {
    **dict.fromkeys(INTEGERS, INTEGER_TYPES),
    **dict.fromkeys(("str", "char", "Symbol", "Literal"), ("String", "str", "char")),
    "float": ("f64", "f32"),
    "bool": ("bool",),
    "None": ("()",),
    "list": _SEQUENCES,
    "tuple...": _SEQUENCES,
    "tuple": ("()",),
    "set": ("HashSet", "BTreeSet"),
    "dict": ("HashMap", "BTreeMap"),
}
_KINDS = {
    **dict.fromkeys(INTEGERS, "int"),
    "char": "str",
    "Symbol": "str",
    "tuple": "list",
    "tuple...": "list",
}
_MAX_ALIASES = 20
_INFERRED = WrittenType.named("_")


class Arm(Struct, frozen=True):
    """A struct, or one variant of an enum, and the values that it stands for.

    `kind` is as the runtime's `Value::is` takes it. `fields` are in the order of the value's
    parts, unless the arm `wraps` the whole value in its one field. One that has fields beyond
    those can be read as a result, but not built.
    """

    variant: str
    kind: str
    fields: dict[str, WrittenType] = {}
    wraps: bool = False
    has_more_fields: bool = False


class Fit(Struct, frozen=True):
    """A function that fits. `result` is what it gives, less any `Result`, which has `error`.

    `generics` are the source of its type arguments. `spelled` is that of each parameter's type,
    where rustc could not infer it, and otherwise `_`.
    """

    function: DeclaredFunction
    parameters: tuple[WrittenType, ...]
    result: WrittenType
    error: WrittenType | None
    generics: tuple[str, ...]
    spelled: tuple[str, ...]


class Fitter:
    """`layouts` has the arms of each of the program's own types that fitted. A class has none."""

    def __init__(self, declared: Declarations, interface: Interface) -> None:
        self.declared = declared
        self.interface = interface
        self.layouts: dict[WrittenType, dict[str, Arm]] = {}
        self.unfit_type = ""
        """The innermost of the program's own types that did not fit."""
        self._assumed: set[tuple[WrittenType, Type, bool]] = set()
        self._type_parameters: set[str] = set()
        self._chosen: dict[str, WrittenType] = {}
        self._instances: dict[str, WrittenType] = {}

    def resolve(self, written: WrittenType, depth: int = 0) -> WrittenType:
        """The type with its aliases opened, and the program's own types under their full paths."""
        arguments = tuple(self.resolve(each, depth) for each in written.arguments)
        written = replace(written, arguments=arguments)
        own = self.own(written)
        if not own or depth > _MAX_ALIASES:
            return written
        if not own.meaning:
            return replace(written, path=own.module + written.name)
        if not own.source:  # It was imported under another name.
            return replace(written, name=own.meaning.name, path=own.meaning.name)
        known = dict(zip(own.generics, arguments, strict=False))
        return self.resolve(own.meaning, depth + 1).given(known)

    def resolve_name(self, name: str) -> WrittenType:
        return self.resolve(WrittenType.named(name))

    def own(self, written: WrittenType) -> DeclaredType | None:
        is_foreign = written.path.lstrip(":").startswith(("std::", "core::", "io::", "fmt::"))
        return None if is_foreign else self.declared.types.get(written.name)

    def spell(self, written: WrittenType) -> str:
        """Source for a type, in which every lifetime is `'static`."""
        parts = [self.spell(argument) for argument in written.arguments]
        match written.name:
            case "&" | "&mut":
                return f"&'static {written.name[1:]} {parts[0]}"
            case "[]":
                return f"[{parts[0]}; {written.path}]" if written.path else f"[{parts[0]}]"
            case "()":
                return f"({''.join(f'{part},' for part in parts)})"
        if own := self.own(written):
            parts = ["'static"] * own.lifetimes + parts
        elif written.name == "Cow":
            parts = ["'static", *parts]
        return f"{written.path}<{', '.join(parts)}>" if parts else written.path

    def usual(self, declared: Type) -> WrittenType:
        """The type to choose where a function is generic. `&str` meets more bounds than String."""
        source = StarterWriter(self.interface).type(declared, borrowed=declared.name == "str")
        source = source.replace("Hash", "std::collections::Hash").replace("&", "&'static ")
        return WrittenType.named(source)

    def instance(self, name: str) -> WrittenType:
        """A class's or a record's type. A generic one is given the types that its functions are
        declared with."""
        if name not in self._instances:
            self._instances[name] = self._instance(name)
        return self._instances[name]

    def _instance(self, name: str) -> WrittenType:
        written = self.resolve_name(name)
        own = self.own(written)
        if not own or not own.generics:
            return written
        for key, signature in members_of(name, self.interface).items():
            function = self.declared.functions.get(f"{written.name}.{key}")
            if function and (arguments := self._owner_arguments(function, signature)):
                return replace(written, arguments=arguments)
        return written

    def _owner_arguments(
        self, method: DeclaredFunction, signature: Signature
    ) -> tuple[WrittenType, ...]:
        """The arguments of a generic type, if this one of its functions settles them all."""
        self._type_parameters, self._chosen, self._assumed = set(method.owner_generics), {}, set()
        types = [*(parameter.type for parameter in signature.parameters), signature.returns]
        result, _ = self._split_result(self.resolve(method.returns))
        # From the end, since the interface leaves out a method's `self`.
        pairs = list(zip([*method.parameters, result][::-1], types[::-1], strict=False))
        for written, declared in reversed(pairs):
            self.fits(self.resolve(written.given({"Self": method.owner})), declared)
        if self._type_parameters != self._chosen.keys():
            return ()
        return self.resolve(method.owner).given(self._chosen).arguments

    def function(
        self,
        function: DeclaredFunction,
        types: Sequence[Type],
        returns: Type,
        owner: WrittenType | None,
    ) -> Fit | None:
        known = {}
        if owner:
            names = (argument.path for argument in function.owner.arguments)
            known = {"Self": owner, **dict(zip(names, owner.arguments, strict=False))}
        self._type_parameters, self._chosen, self.unfit_type = set(function.generics), {}, ""
        written = [self.resolve(each.given(known)) for each in function.parameters]
        named = list(map(self._with_impls_named, written))
        result, error = self._split_result(self.resolve(function.returns.given(known)))
        if not self._all_fit(named, types, False) or not self._result_fits(result, returns):
            return None
        if function.trait:
            function = replace(function, trait=self.resolve(function.trait.given(known)))
        parameters = tuple(each.given(self._chosen) for each in named)
        forms = zip(written, named, parameters, strict=True)
        return Fit(
            function,
            parameters,
            result.given(self._chosen),
            error,
            tuple(self.spell(self._chosen.get(name, _INFERRED)) for name in function.generics),
            tuple("_" if before == after else self.spell(each) for before, after, each in forms),
        )

    def _with_impls_named(self, parameter: WrittenType) -> WrittenType:
        """Each `impl Trait` in a parameter is a type parameter that has no name yet."""
        if parameter.name != "impl":
            arguments = tuple(map(self._with_impls_named, parameter.arguments))
            return replace(parameter, arguments=arguments)
        name = f"impl {len(self._type_parameters)}"
        self._type_parameters.add(name)
        return WrittenType.named(name)

    def _split_result(self, result: WrittenType) -> tuple[WrittenType, WrittenType | None]:
        """What a function gives when all goes well, and its error if it returns a `Result`."""
        error = None
        if result.name == "Result" and not self.own(result):
            # `io::Result<T>` and `fmt::Result` leave their arguments out.
            error = result.arguments[1] if len(result.arguments) > 1 else UNIT
            result = result.arguments[0] if result.arguments else UNIT
        if result.name == "Box" and result.arguments and result.arguments[0].name == "impl":
            result = result.arguments[0]
        return result, error

    def _result_fits(self, result: WrittenType, returns: Type) -> bool:
        if result.name == "impl":
            result = WrittenType("Vec", result.arguments)
        return returns == NOTHING or self.fits(result, returns, answer=True)

    def fits(self, written: WrittenType, declared: Type, *, answer: bool = False) -> bool:
        """An `answer` may be any kind of number: whether 66.0 will do for 66 is the judge's."""
        if written.path in self._type_parameters:
            self._chosen.setdefault(written.path, self.usual(declared))
            return True
        if own := self.own(written):
            return self._own_fits(written, own, declared, answer)
        if written.name in POINTERS and written.arguments:
            return self.fits(written.arguments[0], declared, answer=answer)
        options = choices(declared, self.interface)
        if written.name == "Option" and written.arguments and declared.name != "Any":
            others = tuple(option for option in options if option != NOTHING)
            inner = others[0] if len(others) == 1 else Type("union", others)
            return NOTHING in options and self.fits(written.arguments[0], inner, answer=answer)
        if any(option.name == "float" for option in options):
            options = [option for option in options if option.name not in INTEGERS]
        return all(self._standard_fits(written, option, answer) for option in options)

    def _standard_fits(self, written: WrittenType, option: Type, answer: bool) -> bool:
        parts, name = written.arguments, written.name
        if option.name == "Any" or name in ("?", "_"):
            return True  # The compiler has the last word.
        if name == written.path == self.usual(option).path:
            return True
        if answer and option.name in (*INTEGERS, "float"):
            return name in (*INTEGER_TYPES, "f32", "f64")
        if option.name == "tuple" and name == "[]" and written.path:
            name, parts = "()", parts * len(option.arguments)
        return name in _RUST_TYPES.get(option.name, ()) and self._all_fit(
            parts, option.arguments, answer
        )

    def _all_fit(self, written: Sequence[WrittenType], types: Sequence[Type], answer: bool) -> bool:
        pairs = zip(written, types, strict=False)
        return len(written) == len(types) and all(self.fits(*pair, answer=answer) for pair in pairs)

    def _own_fits(
        self, written: WrittenType, own: DeclaredType, declared: Type, answer: bool
    ) -> bool:
        # A type that holds itself is assumed to fit while its parts are being tried.
        if (written, declared, answer) in self._assumed:
            return True
        options = choices(declared, self.interface)
        if len(options) == 1 and options[0].name in self.interface.classes:
            return written.name == self.resolve_name(options[0].name).name
        before = dict(self.layouts), set(self._assumed)
        self._assumed.add((written, declared, answer))
        arms = self._arms(written, self._variants(written, own), options, answer)
        if arms is None:
            self.layouts, self._assumed = before
            self.unfit_type = self.unfit_type or written.name
            return False
        written = written.given(self._chosen)
        self.layouts[written] = arms | self.layouts.get(written, {})
        return True

    def _variants(self, written: WrittenType, own: DeclaredType) -> list[Variant]:
        known = {"Self": written, **dict(zip(own.generics, written.arguments, strict=False))}
        variants = []
        for variant in own.variants:
            fields = {
                name: self.resolve(each.given(known)) for name, each in variant.fields.items()
            }
            variants.append(Variant(variant.name, fields))
        return variants

    def _arms(
        self, written: WrittenType, unused: list[Variant], options: list[Type], answer: bool
    ) -> dict[str, Arm] | None:
        """A variant for each alternative of the declared type."""
        arms = {}
        # Those that go by name choose first, and None takes what is left.
        for option in sorted(options, key=lambda each: (each == NOTHING, not self._is_named(each))):
            namesake_first = sorted(unused, key=lambda each: name_key(each.name) != _key(option))
            fitting = (self._arm(written, variant, option, answer) for variant in namesake_first)
            arm = next(filter(None, fitting), None)
            if not arm:
                return None
            arms[arm.kind] = arm
            # One variant that wraps a string serves every text of a `Literal`.
            if not (arm.wraps and option.values):
                unused = [each for each in unused if each.name != arm.variant]
        return arms

    def _is_named(self, option: Type) -> bool:
        return bool(option.values) or option.name in self.interface.records

    def _arm(
        self, written: WrittenType, variant: Variant, option: Type, answer: bool
    ) -> Arm | None:
        kind = f"={option.values[0]}" if option.values else _KINDS.get(option.name, option.name)
        is_namesake = name_key(variant.name or written.name) == _key(option)
        is_unit = variant.name and not variant.fields
        if is_unit and (option == NOTHING or (option.values and is_namesake)):
            return Arm(variant.name, kind)
        record = self.interface.records.get(option.name)
        if record and is_namesake and (arm := self._record_arm(variant, kind, record, answer)):
            return arm
        if not variant.name:
            return None
        field_types = list(variant.fields.values())
        if option.name == "tuple" and self._all_fit(field_types, option.arguments, answer):
            return Arm(variant.name, kind, variant.fields)
        if len(field_types) == 1:
            unfit_before = self.unfit_type
            if self.fits(field_types[0], option):
                return Arm(variant.name, kind, variant.fields, wraps=True)
            self.unfit_type = unfit_before
        return None

    def _record_arm(
        self, variant: Variant, kind: str, record: Signature, answer: bool
    ) -> Arm | None:
        names = _pair_fields(list(variant.fields), record)
        has_more_fields = len(names) < len(variant.fields)
        if has_more_fields and not answer:
            return None  # We could only guess what to put in the others.
        fields = {name: variant.fields[name] for name in names}
        types = [field.type for field in record.parameters]
        if not self._all_fit(list(fields.values()), types, answer):
            return None
        return Arm(variant.name, kind, fields, has_more_fields=has_more_fields)


def _key(option: Type) -> str:
    return name_key(str(option.values[0]) if option.values else option.name)


def _pair_fields(names: Sequence[str], record: Signature) -> list[str]:
    """The program's field for each of the record's: its namesake, or else the next unclaimed."""
    by_key = {name_key(name.removeprefix("r#")): name for name in names}
    keys = [name_key(field.name) for field in record.parameters]
    if len(by_key) < len(names):
        return list(names)  # Two of them differ only in spelling.
    if len(names) != len(keys) and not all(key in by_key for key in keys):
        return list(names)
    unclaimed = iter([name for key, name in by_key.items() if key not in keys])
    return [by_key.get(key) or next(unclaimed) for key in keys]
