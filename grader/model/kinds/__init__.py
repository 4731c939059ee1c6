"""Kinds of value that belong to a library or to one language, such as dates, tables and images.

A worker sends one as `["special", kind, [items]]`. To add a kind, write a module here with a
`KIND` in it (see `base.py`), and name it below. A module is imported when its first value is met.
"""

from functools import cache
from importlib import import_module

from grader.model.kinds.base import Kind
from grader.model.values import Special

_MODULES: dict[str, str] = {
    "vector": "vector",
    "hash": "hash_table",
    "image": "image",
}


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
