"""Making a `while` loop that runs very long end in an error, and not in a slow timeout."""

import ast
from typing import Any, cast

from grader.languages.python.instrumentation.tree import is_future_import, parse

_LIMITED_ROUNDS = """
def _archie_rounds(most=[100_000]):
    yield from range(most[0])
    most[0] = 1000  # The program is known to be wrong now, so it gets less patience.
    raise RecursionError("this loop does not end")
"""
_LIMITED_LOOP = """
for _archie_round in _archie_rounds():
    if not CONDITION:
        break
"""


class _LoopLimiter(ast.NodeTransformer):
    def visit_While(self, node: ast.While) -> ast.stmt:
        self.generic_visit(node)
        # The `break` that stands for its condition would skip an `else`.
        if node.orelse:
            return node
        loop: Any = ast.parse(_LIMITED_LOOP).body[0]
        loop.body[0].test.operand = node.test
        loop.body += node.body
        return cast(ast.stmt, ast.copy_location(loop, node))


def with_loop_limit(source: bytes) -> bytes:
    if b"while" not in source:
        return source
    module = parse(source)
    if not module.body:
        return source
    _LoopLimiter().visit(module)
    # Only a docstring may come before an import from `__future__`.
    start = sum(map(is_future_import, module.body))
    if ast.get_docstring(module) is not None:
        start += 1
    module.body[start:start] = ast.parse(_LIMITED_ROUNDS).body
    return ast.unparse(module).encode()
