"""The names that a rule can give to Python's built-ins, methods, modules and forms."""

import ast
import builtins
import importlib
import sys
from collections import deque
from collections.abc import Collection

BUILTINS = {name for name in vars(builtins) if name == "__import__" or name[0] != "_"}
BUILTINS |= {"exit", "quit", "help"}
TYPES = (list, str, dict, set, frozenset, tuple, int, float, deque)


def _public_names(thing: object) -> list[str]:
    return [name for name in dir(thing) if not name.startswith("_")]


def _types_by_method() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for each in TYPES:
        for method in _public_names(each):
            found[method] = (*found.get(method, ()), each.__name__)
    return found


OWNERS = _types_by_method()
"""The built-in types that have each method."""

FORMS: dict[type[ast.AST], tuple[str, ...]] = {
    **dict.fromkeys((ast.For, ast.AsyncFor), ("for", "loop")),
    ast.While: ("while", "loop"),
    **dict.fromkeys(
        (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), ("comprehension", "loop")
    ),
    ast.Lambda: ("lambda",),
    ast.Try: ("try",),
    ast.With: ("with",),
    ast.Match: ("match",),
    ast.Global: ("global",),
    ast.Nonlocal: ("nonlocal",),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), ("yield",)),
}
FREE_FORMS: dict[type[ast.AST], tuple[str, ...]] = {
    **dict.fromkeys((ast.If, ast.IfExp), ("if",)),
    ast.Slice: ("slice",),
    ast.Break: ("break",),
    ast.Continue: ("continue",),
    ast.Delete: ("del",),
    ast.Raise: ("raise",),
    ast.ClassDef: ("class",),
}
FREE_MODULES = {"__future__", "dataclasses", "typing"}
"""What a starter file imports."""
TEST_MODULES = {"doctest", "pytest", "unittest"}
DYNAMIC = {
    "eval", "exec", "__import__", "globals", "importlib.import_module", "runpy.run_path",
    "runpy.run_module", "importlib.util.spec_from_file_location", "operator.methodcaller",
}  # fmt: skip

# Some of the library's modules act when they are imported, so only these are looked into.
_COMMON = (
    "bisect", "collections", "copy", "functools", "heapq", "itertools", "math", "operator",
    "random", "re", "string",
)  # fmt: skip


def vocabulary(name: str) -> Collection[str]:
    known = {*BUILTINS, *sys.stdlib_module_names, "recursion", "import", "in"}
    known.update(*FORMS.values(), *FREE_FORMS.values())
    for method, owners in OWNERS.items():
        known.update((method, f".{method}"), (f"{owner}.{method}" for owner in owners))
    module, dot, _ = name.partition(".")
    if dot and module in sys.stdlib_module_names and module not in _COMMON:
        return {name}
    if name in known:
        return known
    for module in _COMMON:
        members = _public_names(importlib.import_module(module))
        known.update(members, (f"{module}.{member}" for member in members))
    return known
