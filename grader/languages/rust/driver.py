"""The module that is added to a program, through which the runtime calls it.

Each entry and each conversion is one line, so that a compile error points at one of them. The
module sees all of the program's names, so it uses only full paths and names of its own.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

import msgspec

from grader.languages.rust import starter
from grader.languages.rust.fitting import Arm, Fit, Fitter
from grader.languages.rust.syntax import Declarations, Form, Function, parse
from grader.model.interface import NOTHING, Interface, Signature, Type
from grader.model.observations import Missing

MODULE = "archie_driver_"
_RT = "::archie_runtime"
_VALUE = "archie_value_"
_SOME, _NONE = "::std::option::Option::Some", "::std::option::Option::None"
_OK, _ERR = "::std::result::Result::Ok", "::std::result::Result::Err"
# What a case made is never dropped if a static could still borrow it, or a destructor could print.
_KEEPS = re.compile(rb"\bDrop\b|\A(?=.*'static)(?=.*[^']static\b)", re.DOTALL)


@lru_cache(8)
def _declarations(source: str) -> Declarations:
    return Declarations(parse(source.encode()), {})


def wanted_of(interface: Interface) -> Declarations:
    return _declarations(starter.write(interface))


def signatures(interface: Interface) -> Iterator[tuple[str, Signature]]:
    """All that a step can call, by the name of its entry."""
    yield from interface.functions.items()
    for name, declared in interface.classes.items():
        yield name, declared.constructor
        getters = {key: Signature(key, (), kind) for key, kind in declared.attributes.items()}
        for key, method in (getters | declared.methods).items():
            yield f"{name}.{key}", method


def rust_key(entry: str, fitter: Fitter) -> str:
    """The name under which `Declarations` would list an entry's function."""
    owner, dot, name = entry.partition(".")
    if owner not in fitter.interface.classes:
        return entry
    name = "len" if name == "__len__" else name if dot else "new"
    return f"{fitter.resolve(Form(owner, (), owner)).name}.{name}"


def fit_of(fitter: Fitter, entry: str, signature: Signature, function: Function) -> Fit | None:
    owner, dot, _ = entry.partition(".")
    instance = fitter.instance(owner) if owner in fitter.interface.classes else None
    types = [Type(owner)] * bool(dot) + [parameter.type for parameter in signature.parameters]
    if function.has_self != bool(dot):
        return None
    return fitter.function(function, types, signature.returns, instance)


def _literal(words: str) -> str:
    plain = (c if " " <= c <= "~" and c not in '"\\' else f"\\u{{{ord(c):x}}}" for c in words)
    return f'"{"".join(plain)}"'


def _reply(missing: Missing) -> str:
    return _literal(msgspec.json.encode(missing).decode())


def _at(position: int, view: str = "") -> str:
    return f"{_RT}::at({_VALUE}{view}, {position})"


def _take(value: str, spelled: str = "_") -> str:
    return f"<{spelled} as {_RT}::Take>::take({value})"


def _list(items: Sequence[str]) -> str:
    return f"&[{', '.join(items)}]"


class Driver:
    """`bodies` has the code of each entry that seems to fit, and `excuses` a reply for each."""

    def __init__(self, declared: Declarations, interface: Interface, source: bytes) -> None:
        self.declared, self.interface, self.source = declared, interface, source
        self.wanted = wanted_of(interface)
        self.fitter = Fitter(declared, interface)
        self.bodies: dict[str, str] = {}
        self.excuses: dict[str, Missing] = {}
        for entry, signature in signatures(interface):
            self._function(entry, signature)
        for name in interface.records:
            self._record(name)
        self.conversions = [self._layout(*each) for each in self.fitter.layouts.items()]
        self.conversions += [self._class(n) for n in interface.classes if n in declared.types]

    def _absent_type(self, name: str) -> Missing:
        """The reply for a type that is missing, or does not fit."""
        both = self.wanted.types.get(name), self.declared.types.get(name)
        wanted, found = (each.source if each else "" for each in both)
        return Missing(name, tuple(self.declared.types), wanted, found)

    def _record(self, name: str) -> None:
        form = self.fitter.resolve(Form(name, (), name))
        self.excuses[name] = self._absent_type(name)
        fields = self._field_names(name)
        value = f"{_RT}::named({_literal(name)}, {fields}, {_VALUE}.to_vec())"
        if self.fitter.own(form) and self.fitter.fits(form, Type(name)):
            self.bodies[name] = f"{_RT}::result({_take(f'&{value}', self.fitter.spell(form))})"
        elif any(name in arms for arms in self.fitter.layouts.values()):
            self.bodies[name] = value  # It is a variant of an enum.

    def _function(self, entry: str, signature: Signature) -> None:
        key, (owner, _, member) = rust_key(entry, self.fitter), entry.partition(".")
        prefix, _, name = key.rpartition(".")
        if prefix and owner not in self.declared.types:
            self.excuses[entry] = self.excuses[f"{entry}="] = Missing(
                owner, tuple(self.declared.types)
            )
            return
        if prefix and member and self._member(entry, owner, member):
            return
        function = self.declared.functions.get(key)
        usual = self.wanted.functions.get(f"{owner}.{name}" if prefix else name)
        siblings = (other.rpartition(".") for other in self.declared.functions)
        defined = tuple(other for holder, _, other in siblings if holder == prefix)
        wanted, found = (each.heading if each else "" for each in (usual, function))
        self.excuses[entry] = Missing(name, defined, wanted, found)
        if not function and self.declared.is_partial and name.encode() in self.source:
            function = usual
        if not function:
            return
        if fit := fit_of(self.fitter, entry, signature, function):
            holder = (
                f"<{self.fitter.spell(self.fitter.instance(owner))}>::" if prefix else "super::"
            )
            self.bodies[entry] = self._call(holder, fit, signature.returns)
        elif self.fitter.culprit in self.wanted.types:
            self.excuses[entry] = self._absent_type(self.fitter.culprit)

    def _member(self, entry: str, owner: str, member: str) -> bool:
        """Make the entries for a field or for `str`. False where a method is to be looked for."""
        form = self.fitter.instance(owner)
        own, kind = self.fitter.own(form), self.interface.classes[owner].attributes.get(member)
        target = _take(_at(0), f"&mut {self.fitter.spell(form)}")
        if member == "__str__":
            self.excuses[entry] = Missing("Display", wanted=f"impl Display for {owner}")
            self.bodies[entry] = f"{_RT}::result(::std::string::ToString::to_string({target}))"
            return True
        if not kind or not own:
            return False
        field, fields = starter.identifier(member), own.variants[0].fields if own.variants else {}
        wanted = f"{field}: {starter.Writer(self.interface).type(kind)}"
        found = own.source * (field in fields)
        self.excuses[entry] = self.excuses[f"{entry}="] = Missing(member, (*fields,), wanted, found)
        known = dict(zip(own.generics, form.arguments, strict=False))
        if found and self.fitter.fits(
            self.fitter.resolve(fields[field].given(known)), kind, answer=True
        ):
            self.bodies[entry] = f"{_RT}::give(&{target}.{field})"
            self.bodies[f"{entry}="] = f"{target}.{field} = {_take(_at(1))}; {_RT}::Value::None"
        return bool(found) or f"{form.name}.{member}" not in self.declared.functions

    def _call(self, holder: str, fit: Fit, returns: Type) -> str:
        arguments = (
            _take(_at(position), form.path if form.name == "impl" else "_")
            for position, form in enumerate(fit.parameters)
        )
        generics = f"::<{', '.join(fit.generics)}>" * bool(fit.generics)
        call = f"{holder}{fit.function.path}{generics}({', '.join(arguments)})"
        if fit.fallible:
            fail = f"{_RT}::fail((&&&{_RT}::Error({_VALUE})).archie_message())"
            call = f"match {call} {{ {_OK}({_VALUE}) => {_VALUE}, {_ERR}({_VALUE}) => {fail} }}"
        if returns == NOTHING:
            return f"let _ = {call}; {_RT}::Value::None"
        if fit.result.name == "impl":
            call = f"<::std::vec::Vec<_> as ::std::iter::FromIterator<_>>::from_iter({call})"
        return f"{_RT}::result({call})"

    def _field_names(self, kind: str) -> str:
        record = self.interface.records.get(kind)
        return _list([_literal(field.name) for field in record.parameters] if record else [])

    def _impls(self, form: Form, take: str, give: str, more: str = "") -> str:
        spelled = self.fitter.spell(form)
        take = f"fn take({_VALUE}: &{_RT}::Value) -> Self {{ {take} }} {more}"
        give = f"fn give(&self) -> {_RT}::Value {{ {give} }}"
        return (
            f"impl {_RT}::Take for {spelled} {{{take}}} impl {_RT}::Give for {spelled} {{{give}}}"
        )

    def _class(self, name: str) -> str:
        form, given = self.fitter.instance(name), f"({_VALUE}, {_literal(name)}) as *mut Self"
        own = self.fitter.own(form)
        find = "place" if own and own.is_copy else "consume"
        return self._impls(
            form,
            f"unsafe {{ ({_RT}::{find}{given}).read() }}",
            f"{_RT}::object({_literal(name)}, self as *const Self as *const ())",
            f"fn lend({_VALUE}: &{_RT}::Value, _: ::std::primitive::bool) -> &'static mut Self"
            f" {{ unsafe {{ &mut *({_RT}::place{given}) }} }}",
        )

    def _layout(self, form: Form, arms: dict[str, Arm]) -> str:
        take, give = [], []
        # An integer is also a float, and a literal also a string, so the narrower goes first.
        for arm in sorted(arms.values(), key=lambda arm: arm.kind in ("float", "str")):
            path, kind = "Self" + f"::{arm.variant}" * bool(arm.variant), _literal(arm.kind)
            numbered = list(enumerate(arm.fields))
            built = ", ".join(
                f"{name}: {_take(_VALUE if arm.wraps else _at(n, '.parts()'))}"
                for n, name in numbered
            )
            take.append(f"if {_VALUE}.is({kind}) {{ return {path} {{ {built} }}; }}")
            if arm.wraps:
                value = f"{_RT}::give({_VALUE}0)"
            elif arm.kind.startswith("="):
                value = f"{_RT}::text({_literal(arm.kind[1:])})"
            elif arm.kind == "None":
                value = f"{_RT}::Value::None"
            else:
                parts = _list([f"{_VALUE}{n}" for n, _ in numbered])
                name = '""' if arm.kind == "list" else kind
                value = f"{_RT}::record({name}, {self._field_names(arm.kind)}, {parts})"
            pattern = ", ".join(f"{name}: {_VALUE}{n}" for n, name in numbered)
            give.append(f"{path} {{ {pattern} }} => {value},")
        own, used = self.fitter.own(form), {arm.variant for arm in arms.values()}
        for extra in (each.name for each in (own.variants if own else ()) if each.name not in used):
            give.append(
                f"Self::{extra} {{ .. }} => {_RT}::opaque({_literal(f'{form.name}::{extra}')}),"
            )
        refuse = f"{_RT}::refuse({_VALUE})"
        return self._impls(form, f"{' '.join(take)} {refuse}", f"match self {{ {' '.join(give)} }}")

    def parts(self) -> list[str]:
        """The lines that can be left out, should they not compile."""
        return [*self.conversions, *(self._row(entry) for entry in self.bodies)]

    def _row(self, entry: str) -> str:
        number = list(self.bodies).index(entry)
        heading = f"fn archie_entry_{number}({_VALUE}: &[{_RT}::Value]) -> {_RT}::Value"
        return f"{heading} {{ {self.bodies[entry]} }}"

    def write(self, kept: Collection[str], *, has_main: bool) -> str:
        """The module, whose lines after the first are the `kept` parts."""
        numbers = {entry: n for n, entry in enumerate(self.bodies) if self._row(entry) in kept}
        rows = [
            f"({_literal(entry)}, "
            + (f"{_SOME}(archie_entry_{numbers[entry]})" if entry in numbers else _NONE)
            + f", {_reply(excuse)})"
            for entry, excuse in self.excuses.items()
        ]
        tidy = str(not _KEEPS.search(self.source)).lower()
        no_main = '""' if has_main else _reply(Missing("main", wanted="fn main()"))
        return "\n".join(
            [
                f"#[allow(unsafe_code)] mod {MODULE} {{ use super::*; "
                f"use {_RT}::{{Debugged as _, Displayed as _, Silent as _}};",
                *kept,
                f"pub fn enter() {{ {_RT}::enter({_list(rows)}, {tidy}, {no_main}) }} }}",
            ]
        )
