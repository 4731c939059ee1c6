"""From source text to tokens and comments, by way of Pygments."""

import re
from collections.abc import Iterator
from functools import cache
from math import inf
from time import monotonic

from msgspec import Struct
from pygments import token as kinds
from pygments.lexer import Lexer

from grader.tools.similarity.declared_types import without_types
from grader.tools.similarity.names import hide_chosen_names
from grader.tools.similarity.tokens import (
    NAME,
    NUMBER,
    STRING,
    TYPE,
    UPDATES,
    Token,
    bracket_partners,
    is_prefix_notation,
    symbol,
)

# Lexers differ in whether these are one token or several.
_COMPOUND = UPDATES | {"<=", ">=", "==", "!=", "===", "!==", "&&", "||", "->", "::", "//", "=>"}
_ROUND_BRACKETS = {"[": "(", "]": ")"}
_SKIP_NEXT_FORM = "#;"
_LONG_SPACE = re.compile(r"\s{80,}")
_ROLES = (
    (kinds.Comment, "comment"),
    (kinds.String.Doc, "comment"),
    (kinds.String.Symbol, "word"),
    (kinds.String, STRING),
    (kinds.Number, NUMBER),
    (kinds.Keyword.Type, TYPE),
    (kinds.Keyword, "word"),
    (kinds.Operator.Word, "word"),
    (kinds.Name.Builtin, "built-in"),
    (kinds.Name.Function.Magic, "built-in"),
    (kinds.Name.Function, "definition"),
    (kinds.Name.Class, "definition"),
    (kinds.Name, NAME),
)


class CommentLine(Struct, gc=False):
    text: str
    line: int


class _Lexeme(Struct, gc=False):
    role: str
    pieces: list[str]
    line: int


def read_tokens(
    source: str, lexer: Lexer, deadline: float = inf
) -> tuple[list[Token], list[CommentLine]]:
    """The tokens of the code, and the comments. Raises TimeoutError past the deadline."""
    # Lexers take quadratic time on long stretches of white space, so they are shown none.
    lines = source.split("\n")
    line_indexes = [index for index, line in enumerate(lines) if line.strip()]
    text = "".join(_LONG_SPACE.sub(" ", lines[index]) + "\n" for index in line_indexes)
    tokens: list[Token] = []
    comments = []
    for lexeme in _lexemes(text, lexer, deadline):
        spelling = "".join(lexeme.pieces)
        if lexeme.role == "comment" and spelling != _SKIP_NEXT_FORM:
            for offset, part in enumerate(spelling.split("\n")):
                if part.strip():
                    comments.append(CommentLine(part, line_indexes[lexeme.line + offset]))
        elif not spelling.isspace() and spelling:
            line = line_indexes[lexeme.line + spelling.count("\n", 0, _indent_of(spelling))]
            tokens += _tokens_of(spelling, lexeme.role, line)
    indents = [_indent_of(line.expandtabs()) for line in lines]
    for token in tokens:
        token.indent = indents[token.line]
    tokens = _without_skipped_forms(tokens)
    if is_prefix_notation(tokens):
        for token in tokens:
            token.shape = _ROUND_BRACKETS.get(token.shape, token.shape)
    else:
        tokens = without_types(tokens)
    hide_chosen_names(tokens)
    return tokens, comments


def _indent_of(spelling: str) -> int:
    return len(spelling) - len(spelling.lstrip())


def _lexemes(text: str, lexer: Lexer, deadline: float) -> Iterator[_Lexeme]:
    """What the lexer gives, with the pieces of each string and each operator joined."""
    is_assembly = type(lexer).__module__ == "pygments.lexers.asm"
    current = _Lexeme("symbol", [""], 0)
    line = 0
    counted_up_to = 0
    for start, kind, piece in lexer.get_tokens_unprocessed(text):
        if monotonic() > deadline:
            raise TimeoutError
        role = _role(kind, is_assembly)
        if role == current.role == STRING:
            current.pieces.append(piece)
        elif role != "comment" and piece and current.pieces[-1] + piece in _COMPOUND:
            current.pieces[-1] += piece
        else:
            yield current
            if start > counted_up_to:
                line += text.count("\n", counted_up_to, start)
                counted_up_to = start
            current = _Lexeme(role, [piece], line)
    yield current


@cache
def _role(kind: kinds._TokenType, is_assembly: bool) -> str:
    if is_assembly and kind is kinds.Name.Function:  # That is how Pygments marks an instruction.
        return "word"
    return next((role for parent, role in _ROLES if kind[: len(parent)] == parent), "symbol")


def _tokens_of(spelling: str, role: str, line: int) -> list[Token]:
    if role == STRING:
        return [Token(STRING, spelling, line, role)]
    tokens = []
    if role == NUMBER and spelling.startswith("-"):  # Or `n-1` would differ from `n - 1`.
        tokens.append(symbol("-", line))
        spelling = spelling[1:]
    for word in spelling.split():
        is_hidden = role in (NUMBER, TYPE) and word not in ("0", "1")
        tokens.append(Token(role if is_hidden else word, word, line, role))
    return tokens


def _without_skipped_forms(tokens: list[Token]) -> list[Token]:
    """In Racket, each `#;` makes a comment of one form."""
    if all(token.shape != _SKIP_NEXT_FORM for token in tokens):
        return tokens
    partners = bracket_partners(tokens)
    kept = []
    forms_to_skip = 0
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if token.shape == _SKIP_NEXT_FORM:
            forms_to_skip += 1
        elif not forms_to_skip:
            kept.append(token)
        elif token.text != "'":
            forms_to_skip -= 1
            index = partners.get(index, index)
        index += 1
    return kept
