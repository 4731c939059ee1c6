"""Mistakes with `self` and `__init__`."""

import ast
import re

from grader.languages.hints import Hint
from grader.languages.python.hints.failing_function import FailingFunction
from grader.languages.python.hints.syntax import assigned, functions, own_nodes
from grader.model.errors import nearest

_NO_ATTRIBUTE = re.compile(r"'(?P<owner>\w+)' object has no attribute '(?P<attribute>\w+)'")
_NO_ARGUMENTS = re.compile(r"(?P<owner>\w+)\(\) takes no arguments")


def no_self_parameter(function: FailingFunction) -> Hint | None:
    error = function.failure.error
    if not (error and error.cause == "arity" and function.definition and function.is_method):
        return None
    arguments = getattr(function.failure.step.expression, "arguments", ())
    if len(function.parameters) != len(arguments) or "self" in function.parameters:
        return None
    return Hint(
        "no_self_parameter",
        f"A method gets its object as an extra first argument. Give {function.definition.name} "
        "a first parameter, self.",
    )


def attribute_without_self(function: FailingFunction) -> Hint | None:
    name = function.undefined_name()
    if not (name and function.definition and function.is_method):
        return None
    if not re.search(rf"\bself\.{name}\b|\n[ \t]+def {name}\(self", function.failure.source):
        return None
    return Hint(
        "attribute_without_self",
        f"Inside a method, what belongs to the object is written self.{name}, not {name}.",
    )


def attribute_hides_method(function: FailingFunction) -> Hint | None:
    error, name = function.failure.error, function.failure.callee
    if not (error and function.definition) or error.trace or "not callable" not in error.message:
        return None
    for target in assigned(ast.walk(function.tree)):
        if ast.unparse(target) == f"self.{name}":
            return Hint(
                "attribute_hides_method",
                f"Line {target.lineno} sets self.{name}, which hides the method {name}.",
            )
    return None


def misspelt_init(function: FailingFunction) -> Hint | None:
    message = function.error_message
    symptom = _NO_ATTRIBUTE.fullmatch(message) or _NO_ARGUMENTS.fullmatch(message)
    if not symptom:
        return None
    methods = _methods_of(symptom["owner"], function)
    if "__init__" in methods:
        return None
    if typo := nearest("__init__", methods):
        return Hint(
            "misspelt_init",
            f"Python sets up a new object with __init__, and yours is called {typo}.",
        )
    return None


def attribute_not_stored(function: FailingFunction) -> Hint | None:
    symptom = _NO_ATTRIBUTE.fullmatch(function.error_message)
    if not symptom:
        return None
    constructor = _methods_of(symptom["owner"], function).get("__init__")
    if not constructor:
        return None
    for target in assigned(own_nodes(constructor.body)):
        if isinstance(target, ast.Name) and target.id == symptom["attribute"]:
            return Hint(
                "attribute_not_stored",
                f"Line {target.lineno} sets {target.id}, which is gone when __init__ ends. To "
                f"keep it, set self.{target.id}.",
            )
    return None


def _methods_of(class_name: str, function: FailingFunction) -> dict[str, ast.FunctionDef]:
    owners = function.classes_named(class_name)
    return {method.name: method for owner in owners for method in functions(owner.body)}
