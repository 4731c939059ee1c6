"""One value shared by objects, or by calls, that should each have their own."""

import ast
import re

from grader.languages.hints import Hint
from grader.languages.python.hints.failing_function import FailingFunction
from grader.languages.python.hints.syntax import assigned, changes, functions

_MUTABLE = (ast.List, ast.Dict, ast.Set)
_CLASS_NAME = re.compile(r"\bclass\s+(\w+)")
_ASSIGNS_A_MUTABLE = re.compile(r"(?m)(?:^|[:;])(?:[ \t]*\w+[ \t]*=)+[\s(]*[\[{]")


def class_attribute(function: FailingFunction) -> Hint | None:
    failure = function.failure
    if not _may_share(failure.source):
        return None
    if not (failure.after_others or (failure.is_wrong_value and function.is_method)):
        return None
    stored = {ast.unparse(target) for target in assigned(ast.walk(function.tree))}
    only_changed = _changed_in_place(function.tree) - stored
    for owner in function.classes:
        if found := _made_once(owner, only_changed) or _stored_in_the_class(owner, stored):
            return found
    return None


def _may_share(source: str) -> bool:
    """Most classes plainly do not, and to parse and walk the whole file is dear."""
    names = _CLASS_NAME.findall(source)
    if any(f"{name}." in source for name in names):
        return True
    has_brackets = "[" in source or "{" in source
    return bool(names and has_brackets and _ASSIGNS_A_MUTABLE.search(source))


def _made_once(owner: ast.ClassDef, only_changed: set[str]) -> Hint | None:
    for node in owner.body:
        if isinstance(node, ast.Assign) and isinstance(node.value, _MUTABLE):
            name = ast.unparse(node.targets[0])
            if f"self.{name}" in only_changed:
                return Hint(
                    "shared_class_attribute",
                    f"{name} is made once, on line {node.lineno}, so every {owner.name} "
                    "shares it. Give each its own in __init__.",
                )
    return None


def _stored_in_the_class(owner: ast.ClassDef, stored: set[str]) -> Hint | None:
    names = [name for name in stored if name.startswith(f"{owner.name}.")]
    if not names:
        return None
    return Hint(
        "stored_in_the_class",
        f"{min(names)} belongs to the class, so every {owner.name} shares it. Each has its own "
        "only through self.",
    )


def mutable_default(function: FailingFunction) -> Hint | None:
    if not function.failure.after_others:
        return None
    changed = _changed_in_place(function.tree)
    for definition in functions(ast.walk(function.tree)):
        parameters, defaults = reversed(definition.args.args), reversed(definition.args.defaults)
        for parameter, default in zip(parameters, defaults, strict=False):
            is_changed = parameter.arg in changed or f"self.{parameter.arg}" in changed
            if is_changed and isinstance(default, _MUTABLE):
                return Hint(
                    "mutable_default",
                    f"The default for {parameter.arg} on line {default.lineno} is made once, so "
                    "every call shares it.",
                )
    return None


def _changed_in_place(tree: ast.Module) -> set[str]:
    by_method = {change.target for change in changes(ast.walk(tree))}
    items = [target for target in assigned(ast.walk(tree)) if isinstance(target, ast.Subscript)]
    return by_method | {ast.unparse(item.value) for item in items}
