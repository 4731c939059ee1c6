"""The shapes of statements: assertions, the main guard and templates."""

import ast


def is_main_guard(node: ast.stmt) -> bool:
    match node:
        case ast.If(test=ast.Compare(left, _, [right]), orelse=[]):
            return any(isinstance(s, ast.Name) and s.id == "__name__" for s in (left, right))
    return False


def is_assertion(node: ast.stmt) -> bool:
    """Whether a statement is an assertion, or only leads up to one."""
    match node:
        case ast.Assert():
            return True
        case ast.Expr(ast.Call(ast.Attribute(attr=name))):
            return name.startswith("assert")
        case ast.With([ast.withitem(ast.Call(ast.Attribute(attr=name) | ast.Name(id=name))), *_]):
            return "raises" in name.lower() or is_assertion(node.body[-1])
        case ast.Try():
            parts = [node.body, node.orelse, *(handler.body for handler in node.handlers)]
            return any(is_assertion(part[-1]) for part in parts if part)
        case ast.For() | ast.If() | ast.With() | ast.FunctionDef():
            return is_assertion(node.body[-1])
    return False


def top_level(tree: ast.Module) -> list[ast.stmt]:
    """The statements of a file, with those under `if __name__ == "__main__"` among them."""
    statements: list[ast.stmt] = []
    for node in tree.body:
        statements += node.body if isinstance(node, ast.If) and is_main_guard(node) else [node]
    return statements


def has_blanks(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Whether its last statement has a template's `...`, as in `return ...(p.x)`."""
    match function.body[-1]:
        case ast.Return(ast.Call(ast.Constant(value))) | ast.Return(ast.Constant(value)):
            return value is Ellipsis
    return False
