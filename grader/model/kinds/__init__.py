"""Kinds of value that belong to a library or to one language, such as dates, tables and images.

A worker sends one as `["special", kind, [items]]`. To add a kind, write a module here with a
`KIND` in it (see `base.py`), and name it below. A module is imported when its first value is met.
"""

from functools import cache
from importlib import import_module

from grader.model.kinds.base import Kind
from grader.model.values import Record, Special, Value

_MODULES: dict[str, str] = {
    "vector": "vector",
    "hash": "hash_table",
    "image": "image",
    "array": "arrays",
    "complex": "complex_numbers",
    "date": "dates",
    "datetime": "dates",
    "decimal": "decimals",
    "deque": "deques",
    "enum": "enums",
    "frame": "tables",
    "linked": "linked",
    "series": "tables",
    "time": "dates",
    "timedelta": "durations",
    "view": "views",
}


def as_special(value: Value) -> Special | None:
    """Arrays and deques travel as records, which is how stored banks hold them."""
    match value:
        case Record("array" | "deque" as name, items, ("items",)):
            return Special(name, items)
    return value if isinstance(value, Special) else None


def kind_of(value: Special) -> Kind | None:
    """None for what no honest worker sends, which equals nothing."""
    if value.kind not in _MODULES:
        return None
    kind = _load(_MODULES[value.kind])
    return kind if kind.is_well_formed(value) else None


@cache
def _load(module: str) -> Kind:
    kind: Kind = import_module(f"{__name__}.{module}").KIND
    return kind
