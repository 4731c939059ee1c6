"""The code within steps, as a student can paste it."""

import ast
from collections.abc import Callable, Iterator

from grader.model.cases import FOR_HELPERS, Code, Constant, Expression, parts


def codes_in(expression: Expression) -> Iterator[Code]:
    """Those that a worker evaluates."""
    inner = parts(expression)
    if isinstance(expression, Code):
        yield expression
        inner = tuple(value for _, value in expression.inputs)
    for part in inner:
        yield from codes_in(part)


def helper_lines(codes: list[Code], write: Callable[[Expression], str]) -> list[str]:
    constants = [
        f"{name.removeprefix(FOR_HELPERS)} = {write(value)}"
        for code in codes
        for name, value in code.inputs
        if name.startswith(FOR_HELPERS) and FOR_HELPERS + write(value) != name
    ]
    helpers = [ended(source) for code in codes for source in code.helpers]
    return list(dict.fromkeys(constants + helpers))


def ended(statement: str) -> str:
    """An interactive interpreter ends a block at a blank line, and at nothing else."""
    lines = [line for line in statement.split("\n") if line]
    return "\n".join(lines) + "\n" if len(lines) > 1 else statement


def lines_before(code: Code, write: Callable[[Expression], str]) -> list[str]:
    """To give each input that cannot stand in the source itself."""
    inline = _inline_inputs(code)
    given = ((name, write(value)) for name, value in code.inputs if name not in inline)
    return [f"{n} = {value}" for n, value in given if n != value and not n.startswith(FOR_HELPERS)]


def source_of(code: Code, write: Callable[[Expression], str]) -> str:
    inline = _inline_inputs(code)
    if not inline:
        return code.source

    class Inliner(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            if node.id not in inline:
                return node
            return ast.parse(write(inline[node.id]), mode="eval").body

    return ast.unparse(Inliner().visit(ast.parse(code.source)))


def needs_brackets(code: Code) -> bool:
    """Before a `.`, a `(` or a `[`."""
    tight = (ast.Name, ast.Call, ast.Attribute, ast.Subscript, ast.ListComp, ast.GeneratorExp)
    return not isinstance(ast.parse(code.source, mode="eval").body, tight)


def _inline_inputs(code: Code) -> dict[str, Expression]:
    """Plain constants, under names that the source does not also bind."""
    plain: dict[str, Expression] = {
        name: value
        for name, value in code.inputs
        if isinstance(value, Constant) and isinstance(value.value, int | float | str | None)
    }
    for node in ast.walk(ast.parse(code.source)) if plain else ():
        if isinstance(node, ast.arg):
            plain.pop(node.arg, None)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            plain.pop(node.id, None)
    return plain
