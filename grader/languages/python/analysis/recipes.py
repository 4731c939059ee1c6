"""The design recipe in Python: a docstring, annotations and doctests."""

import ast
import re
from collections.abc import Sequence

from grader.languages.analysis import Definition, Recipe, RecipeStep, Term
from grader.languages.python import starter
from grader.model.interface import Interface, Signature

_KINDS = {"int", "float", "str", "bool", "list", "dict", "set", "tuple"}


def read_recipe(
    function: Definition,
    node: ast.FunctionDef | ast.AsyncFunctionDef,
    around: Sequence[ast.Module | ast.ClassDef],
    signature: Signature | None,
    interface: Interface,
) -> Recipe:
    """The docstrings of the file and class `around` a function may hold its examples too."""
    by_name = {arg.arg: arg.annotation for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
    annotations = [*(by_name[name] for name in function.parameters), node.returns]
    terms = tuple(_term(annotation, interface) for annotation in annotations if annotation)
    is_annotated = len(terms) == len(annotations)
    docstring = ast.get_docstring(node) or ""
    docstrings = [docstring, *(ast.get_docstring(holder) or "" for holder in around)]
    doctest = re.compile(rf"^[ \t]*(>>>|\.\.\.) .*\b{re.escape(node.name)}\b", re.MULTILINE)
    return Recipe(
        purpose=docstring.partition(">>>")[0],
        contract=terms if is_annotated else None,
        samples=_samples(function, signature),
        has_partial_contract=not is_annotated,
        examples=sum(len(doctest.findall(text)) for text in docstrings),
    )


def _term(annotation: ast.expr, interface: Interface) -> Term:
    text = ast.unparse(annotation).strip("'")
    name = "" if "|" in text else text.partition("[")[0]
    if name.lower() in _KINDS:
        return Term(text, (name.lower(),))
    if name == "None" or name in interface.records:
        return Term(text, (name,))
    return Term(text)


def _samples(function: Definition, signature: Signature | None) -> dict[RecipeStep, str]:
    owner, _, name = function.name.rpartition(".")
    parameters = function.parameters
    types, result = ["..."] * len(parameters), "..."
    if signature and len(signature.parameters) == len(parameters):
        types = [starter.annotation(parameter.type) for parameter in signature.parameters]
        result = starter.annotation(signature.returns)
    header = [f"{each}: {kind}" for each, kind in zip(parameters, types, strict=True)]
    call = f"{name}(...)" if parameters else f"{name}()"
    if owner:
        header.insert(0, "self")
        call = f"thing.{call}"
    given = f", given {' and '.join(parameters)}" if parameters else ""
    return {
        "purpose": f'"""What it returns or does{given}."""',
        "contract": f"def {name}({', '.join(header)}) -> {result}:",
        "example": f"assert {call} == ...",
    }
