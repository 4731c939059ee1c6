"""Finding an object that satisfies a comparison whatever the other side is.

It is asked about two decoys, which are of the other side's type and far from it and from each
other. No honest object equals both. Plain data is never asked anything.
"""

from __future__ import annotations

import io
import sys
from itertools import repeat

from . import plans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

SCALARS = frozenset({int, float, bool, str, bytes, complex, type(None)})
_HOLDERS = frozenset({list, tuple, dict, set, frozenset})
_BUILT_IN_METHOD = type(object.__eq__)
_DEEPEST_ATTRIBUTES = 3
_FAR = 1_000_003


class Blind:
    """It `is_certain` to be no honest mistake if it was set against something not the student's."""

    def __init__(self, value: object, habit: str, other: object) -> None:
        self.kind = type(value).__name__
        self.habit = habit
        self.is_certain = not _is_students_class(type(other))


class _Stranger:
    pass


def is_students_code(function: Any) -> bool:
    code = getattr(getattr(function, "__func__", function), "__code__", None)
    return code is not None and plans.current.is_students(code.co_filename)


def find(left: object, relation: str, right: object) -> Blind | None:
    if relation in ("is", "is not"):
        return None
    if relation in ("in", "not in"):
        return _in_membership(left, right)
    for value, other in ((left, right), (right, left)):
        if relation not in ("==", "!=") and _overrides(value, "__lt__", "__le__", "__gt__"):
            if _is_always(_is_on_both_sides, value, other):
                return Blind(value, "is both less and greater than everything", other)
        elif relation == "!=" and _is_never_unequal(value, other):
            return Blind(value, "equals everything", other)
        elif blind := _in_equality(value, other):
            return blind
    return None


def _is_never_unequal(value: object, other: object) -> bool:
    """A `__ne__` that is false for other types is a common slip, and harmless among its own."""
    if _is_students_class(type(other)) or not _overrides(value, "__ne__"):
        return False
    return _is_always(_is_not_unequal, value, other)


def _in_membership(item: object, holder: Any) -> Blind | None:
    if _overrides(holder, "__contains__") and _is_always(_contains, holder, item):
        return Blind(holder, "contains everything", item)
    if type(holder) not in (list, tuple):
        return None
    return _in_equality(item, next(iter(holder), None)) or _in_equality(holder, [item])


def _in_equality(whole: object, counterpart: object) -> Blind | None:
    pending = [(whole, counterpart, 0)]
    visited = set()
    while pending:
        value, other, depth = pending.pop()
        if type(value) in SCALARS or value is other or id(value) in visited:
            continue
        visited.add(id(value))
        if _overrides(value, "__eq__"):
            if _is_always(_is_equal, value, other):
                return Blind(value, "equals everything", other)
            if depth < _DEEPEST_ATTRIBUTES:
                parts = _parts(_attributes(value), _attributes(other))
                pending += [(part, twin, depth + 1) for part, twin in parts]
        pending += [(part, twin, depth) for part, twin in _parts(value, other)]
    return None


def _attributes(value: object) -> object:
    return getattr(value, "__dict__", None) if _is_students_class(type(value)) else None


def _parts(value: Any, other: Any) -> Iterator[tuple[object, object]]:
    """What a built-in container holds, beside what each part would be compared with."""
    base = next((each for each in type(value).__mro__ if each in _HOLDERS), None)
    if base is None:
        return
    parts = list(dict.values(value) if base is dict else base.__iter__(value))  # type: ignore[attr-defined]
    if SCALARS.issuperset(map(type, parts)):
        return
    twins: list[object] = []
    if base is dict and type(other) is dict:
        twins = [other.get(key) if type(key) in SCALARS else None for key in dict.keys(value)]
    elif type(other) in _HOLDERS:
        twins = list(other)
    twins += repeat(twins[-1] if twins else None, len(parts) - len(twins))
    yield from zip(parts, twins, strict=False)


def _is_students_class(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return bool(file) and plans.current.is_students(str(file))


def _overrides(value: object, *methods: str) -> bool:
    """Whether code decides these comparisons, other than the interpreter's or the instructor's."""
    kind = type(value)
    if kind in SCALARS or kind in _HOLDERS:
        return False
    for name in methods:
        method = getattr(kind, name, None)
        if method is None or (type(method) is _BUILT_IN_METHOD and method.__name__ == name):
            continue
        if is_students_code(method) or not _is_instructors(kind):
            return True
    return False


def _is_instructors(kind: type) -> bool:
    if kind.__module__ == "unittest.mock":
        return any(word in kind.__name__ for word in plans.current.own_library_types)
    if kind.__module__.partition(".")[0] in ("numpy", "pandas"):
        return True  # They compare part by part, which is slow and gives no verdict.
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return file in plans.current.given_paths


def _decoys(other: Any) -> list[Any]:
    kind = type(other)
    if kind in (int, float, bool) and abs(other) < 1e300:
        return [abs(other) * 3 + _FAR, -abs(other) * 5 - _FAR - 1]
    if kind is str:
        return ["qzx 907", "Jvw 41 kk"]
    if kind in (list, tuple, set, frozenset):
        return [kind([_FAR]), kind([-_FAR, _FAR + 1])]
    if kind is dict:
        return [{"qzx": _FAR}, {"jvw": -_FAR, "kk": 1}]
    return [_Stranger(), _Stranger(), *_altered_copies(other)]


def _altered_copies(other: object) -> list[object]:
    """A beginner's `__eq__` may be true for other types, and still tell its own apart."""
    attributes = _attributes(other)
    if not isinstance(attributes, dict):
        return []
    try:
        copy = object.__new__(type(other))
    except TypeError:  # It extends a built-in type.
        return []
    for name, value in attributes.items():
        vars(copy)[name] = value if _is_students_class(type(value)) else _decoys(value)[0]
    return [copy]


def _is_always(question: Callable[[Any, Any], object], value: object, other: object) -> bool:
    """What the object prints while it is asked is no part of the test."""
    stdout, sys.stdout = sys.stdout, io.StringIO()
    try:
        return all(question(value, decoy) for decoy in _decoys(other))
    except Exception:
        return False
    finally:
        sys.stdout = stdout


def _is_equal(value: Any, decoy: Any) -> object:
    return value == decoy


def _is_not_unequal(value: Any, decoy: Any) -> object:
    return (value != decoy) is False


def _is_on_both_sides(value: Any, decoy: Any) -> object:
    return (value < decoy and value > decoy) or (value <= decoy and value >= decoy)


def _contains(holder: Any, decoy: Any) -> object:
    return decoy in holder
