"""Tokens whose shapes renaming, comments and layout do not change."""

from msgspec import Struct

# The shapes of tokens whose text a student can change freely. No real token holds a space.
NAME = "a name"
STRING = "a string"
NUMBER = "a number"
TYPE = "a type"

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")
UPDATES = frozenset(["+=", "-=", "*=", "/=", "//=", "%=", "++", "--"])
DEFINING_WORDS = frozenset(["def", "define", "fn", "fun", "func", "function", "sub"])
_TYPE_DEFINING_WORDS = frozenset(["class", "struct", "enum", "impl", "trait", "interface"])


class Token(Struct, gc=False):
    shape: str
    """What is compared: the text, or one of the shapes above."""
    text: str
    line: int
    """From 0."""
    role: str
    indent: int = 0
    """Of its line."""


def symbol(text: str, line: int) -> Token:
    return Token(text, text, line, "symbol")


def is_prefix_notation(tokens: list[Token]) -> bool:
    """Whether operators come first in their brackets, as in the Lisps."""
    return bool(tokens) and tokens[0].text == "("


def texts_at(tokens: list[Token], start: int, count: int) -> list[str]:
    return [token.text for token in tokens[start : start + count]]


def bracket_partners(tokens: list[Token]) -> dict[int, int]:
    """For the index of each opening bracket that is closed, the index of the closing one."""
    partners = {}
    unclosed = []
    for index, token in enumerate(tokens):
        if token.text in OPENERS:
            unclosed.append(index)
        elif token.text in CLOSERS and unclosed:
            partners[unclosed.pop()] = index
    return partners


def depth_change(token: Token) -> int:
    if token.text in OPENERS:
        return 1
    return -1 if token.text in CLOSERS else 0


def definitions(tokens: list[Token]) -> list[list[Token]]:
    """The tokens, cut at each function, class or top-level form, so that order cannot matter.

    The code that stands outside all definitions is one part, wherever its lines are.
    """
    if is_prefix_notation(tokens):
        return _top_level_forms(tokens)
    outside: list[Token] = []
    parts = [outside]
    current = outside
    depth = 0
    for index, token in enumerate(tokens):
        if _begins_definition(tokens, index):
            current = []
            parts.append(current)
        elif depth <= 0 and _is_at_margin(tokens, index):
            current = outside
        current.append(token)
        depth += depth_change(token)
    return [part for part in parts if part]


def _top_level_forms(tokens: list[Token]) -> list[list[Token]]:
    forms: list[list[Token]] = []
    depth = 0
    for token in tokens:
        if depth <= 0 and token.text in OPENERS:
            forms.append([])
        forms[-1].append(token)
        depth += depth_change(token)
    return forms


def _begins_definition(tokens: list[Token], index: int) -> bool:
    token = tokens[index]
    if token.role == "definition" and texts_at(tokens, index + 1, 1) == ["("]:
        return index == 0 or not _is_defining_word(tokens[index - 1])
    return _is_defining_word(token)


def _is_defining_word(token: Token) -> bool:
    return token.text in DEFINING_WORDS or (
        token.role == "word" and token.text in _TYPE_DEFINING_WORDS
    )


def _is_at_margin(tokens: list[Token], index: int) -> bool:
    token = tokens[index]
    return token.indent == 0 and token.role != "symbol" and tokens[index - 1].line < token.line
