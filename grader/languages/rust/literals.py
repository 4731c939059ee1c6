"""Values as Rust source, in the types that a program chose."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

from grader.languages.rust.fitting import POINTERS, Arm
from grader.languages.rust.starter import tuple_of
from grader.languages.rust.syntax import UNKNOWN, WrittenType
from grader.model import values
from grader.model.values import Value, as_number, children

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0"}
_FLOAT_CONSTANTS = {"nan": "NAN", "inf": "INFINITY", "-inf": "NEG_INFINITY"}
_USUAL_HOLDERS = {"set": "HashSet", "dict": "HashMap"}
_STANDARD_MODULES = {
    **dict.fromkeys(("HashMap", "HashSet", "BTreeMap", "BTreeSet"), "collections"),
    **dict.fromkeys(("VecDeque", "LinkedList"), "collections"),
    "Rc": "rc",
    "Arc": "sync",
    "RefCell": "cell",
    "Cow": "borrow",
}


class LiteralWriter:
    """Unless it is `typed`, a value is as `{:?}` prints it, with no `vec!` or `String::from`.

    A type of the standard library goes by its full path, unless the file has `imported` it.
    """

    def __init__(
        self,
        layouts: Mapping[WrittenType, Mapping[str, Arm]],
        imported: frozenset[str],
        *,
        typed: bool,
    ) -> None:
        self._layouts = layouts
        self._imported = imported
        self._typed = typed

    def write(self, value: Value, written: WrittenType) -> str:
        if isinstance(value, values.Opaque):
            return value.description
        if isinstance(value, values.Record) and written == UNKNOWN:
            written = self.type_of_record(value.name)
        if arm := self._arm(value, written):
            parts = [value] if arm.wraps else children(value)
            return built(written, arm, self._each(parts, list(arm.fields.values())))
        if written.name == "Option" and value is not None:
            return f"Some({self._each([value], written.arguments)[0]})"
        if written.name in POINTERS and written.arguments:
            return self.pointer(written, self.write(value, written.arguments[0]))
        return self._plain(value, written)

    def _each(self, items: Iterable[Value], types: Sequence[WrittenType]) -> list[str]:
        return list(map(self.write, items, cycle(types or [UNKNOWN])))

    def _plain(self, value: Value, written: WrittenType) -> str:
        match value:
            case None:
                return "()" if written.name == "()" else "None"
            case bool():
                return str(value).lower()
            case str(words) | values.Symbol(words) | values.Char(words):
                return self._text(words, written)
            case values.List() | values.Tuple() | values.Set() | values.Dict():
                items = self._each(children(value), written.arguments)
                return self.collection(type(value).__name__.lower(), items, written)
            case values.Record(name, fields):
                return f"{name}({', '.join(self._each(fields, ()))})"
        return self._number(value, written)

    def _text(self, words: str, written: WrittenType) -> str:
        if written.name == "char" and len(words) == 1:
            return _quoted(words, "'")
        if self._typed and written.name == "String":
            return f"String::from({_quoted(words)})"
        return _quoted(words)

    def _number(self, value: Value, written: WrittenType) -> str:
        number = as_number(value)
        if number is None:
            return "<unreadable>"
        if isinstance(value, values.Huge):
            return "<a huge number>"
        if isinstance(number, int):
            return f"{number}.0" if self._typed and written.name in ("f32", "f64") else str(number)
        if isinstance(value, values.Ratio):
            return f"{value.numerator}.0 / {value.denominator}.0"
        if constant := _FLOAT_CONSTANTS.get(repr(number)):
            return f"{'f32' if written.name == 'f32' else 'f64'}::{constant}"
        return repr(number)

    def _arm(self, value: Value, written: WrittenType) -> Arm | None:
        arms = self._layouts.get(written, {})
        arm = next((arms[kind] for kind in _kinds(value) if kind in arms), None)
        return arm if arm and (arm.wraps or len(arm.fields) == len(children(value))) else None

    def type_of_record(self, name: str) -> WrittenType:
        for written, arms in reversed(list(self._layouts.items())):
            if name in arms and not arms[name].wraps:
                return written
        return UNKNOWN

    def pointer(self, written: WrittenType, inner: str) -> str:
        target = written.arguments[0]
        if not self._typed or (written.name == "&" and target.name == "str"):
            return inner
        if written.name == "&":
            return f"&{inner}"
        if written.name == "&mut":
            return f"&mut String::from({inner})" if target.name == "str" else f"&mut {inner}"
        is_unsized = target.name == "str" or is_slice(target)
        return f"{self._path(written)}::{'from' if is_unsized else 'new'}({inner})"

    def collection(self, kind: str, items: list[str], written: WrittenType) -> str:
        """A dict's `items` are its keys and values in turn."""
        if kind == "dict":
            pairs = zip(items[::2], items[1::2], strict=True)
            items = [f"({key}, {item})" if self._typed else f"{key}: {item}" for key, item in pairs]
        if written.name == "()" or (kind == "tuple" and not written.arguments):
            return tuple_of(items)
        inside = ", ".join(items)
        if not self._typed or written.name == "[]":
            return f"{{{inside}}}" if kind in ("set", "dict") else f"[{inside}]"
        if not (written.arguments and written.path):
            written = WrittenType.named(_USUAL_HOLDERS.get(kind, "Vec"))
        if written.name == "Vec":
            return f"vec![{inside}]"
        return f"{self._path(written)}::from([{inside}])"

    def _path(self, written: WrittenType) -> str:
        module = _STANDARD_MODULES.get(written.name)
        if module and written.name not in self._imported:
            return f"std::{module}::{written.name}"
        return written.path


def is_slice(written: WrittenType) -> bool:
    return written.name == "[]" and not written.path


def built(written: WrittenType, arm: Arm, given: list[str]) -> str:
    """A struct or a variant, with the source of each of its fields."""
    path = f"{written.path}::{arm.variant}" if arm.variant else written.path
    if not given:
        return path
    if "0" in arm.fields:
        return f"{path}({', '.join(given)})"
    fields = [f"{name}: {source}" for name, source in zip(arm.fields, given, strict=False)]
    if arm.has_more_fields:
        fields.append("..")
    return f"{path} {{ {', '.join(fields)} }}"


def _kinds(value: Value) -> list[str]:
    """The kinds of arm that could hold a value, the narrowest first."""
    match value:
        case None:
            return ["None"]
        case values.Record(name):
            return [name]
        case str(words) | values.Symbol(words) | values.Char(words):
            return [f"={words}", "str"]
        case values.Tuple():
            return ["list"]
    kind = type(value).__name__.lower()
    return [kind] if as_number(value) is None else [kind, "float"]


def _quoted(words: str, quote: str = '"') -> str:
    escapes = _ESCAPES | {quote: f"\\{quote}"}
    letters = (escapes.get(letter) or _printable(letter) for letter in words)
    return f"{quote}{''.join(letters)}{quote}"


def _printable(letter: str) -> str:
    return letter if letter.isprintable() else f"\\u{{{ord(letter):x}}}"
