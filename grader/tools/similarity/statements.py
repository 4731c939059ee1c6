"""One order for statements that stand side by side, since swapping two is easy.

Whether a swap keeps the meaning does not matter. A copy has the same statements, so it sorts alike.
"""

from collections.abc import Callable, Iterator

from grader.tools.similarity.tokens import (
    OPENERS,
    TYPE,
    Token,
    bracket_partners,
    depth_change,
    symbol,
)

_EDGES_OF_BLOCK = (":", "{", "}")
_DECLARING_SHAPES = ("let", "var", TYPE)


def with_statement_ends(tokens: list[Token]) -> list[Token]:
    """Where lines end statements, each gets a `;`. Where the indent changes, a `:` follows it."""
    result: list[Token] = []
    depth = 0
    indent = 0
    for token in tokens:
        last = result[-1] if result else None
        if last and depth <= 0 and last.line < token.line and token.text != "{":
            if last.text not in (";", *_EDGES_OF_BLOCK):
                result.append(symbol(";", last.line))
            if token.indent != indent and last.text != ":":
                result.append(symbol(":", last.line))
            indent = token.indent
        result.append(token)
        depth += depth_change(token)
    if result and result[-1].text not in (";", "}"):
        result.append(symbol(";", result[-1].line))
    return result


def with_statements_sorted(
    tokens: list[Token], key: Callable[[list[Token]], list[str]]
) -> list[Token]:
    result: list[Token] = []
    run: list[list[Token]] = []
    for statement in [*_statements(tokens), []]:
        if _is_simple(statement):
            run.append(statement)
        else:
            result += (token for each in sorted(run, key=key) for token in each)
            result += statement
            run = []
    return result


def _statements(tokens: list[Token]) -> Iterator[list[Token]]:
    """Each with its `;`, or with the edge of a block that ends it."""
    partners = bracket_partners(tokens)
    start = index = 0
    while index < len(tokens):
        text = tokens[index].text
        opens_block = text == "{" and tokens[index - 1].text != "="
        if text in OPENERS and not opens_block:
            index = partners.get(index, index)
        elif text == ";" or text in _EDGES_OF_BLOCK:
            yield tokens[start : index + 1]
            start = index + 1
        index += 1
    yield tokens[start:]


def _is_simple(statement: list[Token]) -> bool:
    """An assignment or a call, and no `return`, `if` or the like."""
    if not statement or statement[-1].text != ";":
        return False
    first = statement[0]
    return first.role != "word" or first.shape in _DECLARING_SHAPES
