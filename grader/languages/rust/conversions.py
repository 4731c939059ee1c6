"""The driver's code that turns values into a program's own types, and back.

The driver sees all of the program's names, so it uses only full paths and names of its own.
"""

import re
from collections.abc import Iterable

from grader.languages.rust.fitting import Arm, Fitter
from grader.languages.rust.syntax import WrittenType
from grader.model.interface import Interface

RUNTIME = "::archie_runtime"
VALUE = "archie_value_"
_NOT_PLAIN = re.compile(r'[^ -~]|["\\]')


def string_literal(words: str) -> str:
    escaped = _NOT_PLAIN.sub(lambda found: f"\\u{{{ord(found[0]):x}}}", words)
    return f'"{escaped}"'


def slice_of(items: Iterable[str]) -> str:
    return f"&[{', '.join(items)}]"


def item_at(position: int, values: str = VALUE) -> str:
    return f"{RUNTIME}::at({values}, {position})"


def take(value: str, wanted: str = "_") -> str:
    return f"<{wanted} as {RUNTIME}::Take>::take({value})"


def field_names(record: str, interface: Interface) -> str:
    fields = interface.records[record].parameters if record in interface.records else ()
    return slice_of(string_literal(field.name) for field in fields)


def for_class(name: str, fitter: Fitter) -> str:
    """An object stays where the program made it, and a value holds only its address."""
    written = fitter.instance(name)
    own = fitter.own(written)
    find = "place" if own and "Copy" in own.traits else "consume"
    address = f"({VALUE}, {string_literal(name)}) as *mut Self"
    lend = (
        f"fn lend({VALUE}: &{RUNTIME}::Value, _: ::std::primitive::bool) -> &'static mut Self"
        f" {{ unsafe {{ &mut *({RUNTIME}::place{address}) }} }}"
    )
    return _impls(
        fitter.spell(written),
        f"unsafe {{ ({RUNTIME}::{find}{address}).read() }}",
        f"{RUNTIME}::object({string_literal(name)}, self as *const Self as *const ())",
        lend,
    )


def for_layout(written: WrittenType, arms: dict[str, Arm], fitter: Fitter) -> str:
    """A struct or an enum is read field by field, so nothing that it derives or hides matters."""
    # An integer is also a float, and a literal also a string, so the narrower goes first.
    ordered = sorted(arms.values(), key=lambda arm: arm.kind in ("float", "str"))
    builders = [_builder(arm) for arm in ordered if not arm.has_more_fields]
    readers = [_reader(arm, fitter.interface) for arm in ordered]
    own, used = fitter.own(written), {arm.variant for arm in ordered}
    for variant in own.variants if own else ():
        if variant.name not in used:
            description = string_literal(f"{written.name}::{variant.name}")
            readers.append(f"Self::{variant.name} {{ .. }} => {RUNTIME}::opaque({description}),")
    return _impls(
        fitter.spell(written),
        f"{' '.join(builders)} {RUNTIME}::refuse({VALUE})",
        f"match self {{ {' '.join(readers)} }}",
    )


def _path(arm: Arm) -> str:
    return f"Self::{arm.variant}" if arm.variant else "Self"


def _builder(arm: Arm) -> str:
    fields = []
    for position, name in enumerate(arm.fields):
        part = VALUE if arm.wraps else item_at(position, f"{VALUE}.parts()")
        fields.append(f"{name}: {take(part)}")
    built = f"{_path(arm)} {{ {', '.join(fields)} }}"
    return f"if {VALUE}.is({string_literal(arm.kind)}) {{ return {built}; }}"


def _reader(arm: Arm, interface: Interface) -> str:
    variables = {name: f"{VALUE}{position}" for position, name in enumerate(arm.fields)}
    if arm.wraps:
        value = f"{RUNTIME}::give({VALUE}0)"
    elif arm.kind.startswith("="):
        value = f"{RUNTIME}::text({string_literal(arm.kind[1:])})"
    elif arm.kind == "None":
        value = f"{RUNTIME}::Value::None"
    else:
        name = string_literal("" if arm.kind == "list" else arm.kind)
        fields = field_names(arm.kind, interface)
        value = f"{RUNTIME}::record({name}, {fields}, {slice_of(variables.values())})"
    pattern = "".join(f"{name}: {variable}, " for name, variable in variables.items())
    return f"{_path(arm)} {{ {pattern}.. }} => {value},"


def _impls(spelled: str, take_body: str, give_body: str, lend: str = "") -> str:
    taking = f"fn take({VALUE}: &{RUNTIME}::Value) -> Self {{ {take_body} }} {lend}"
    giving = f"fn give(&self) -> {RUNTIME}::Value {{ {give_body} }}"
    return (
        f"impl {RUNTIME}::Take for {spelled} {{{taking}}} "
        f"impl {RUNTIME}::Give for {spelled} {{{giving}}}"
    )
