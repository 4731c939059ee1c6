"""Tokens whose shapes renaming, comments and layout do not change."""

from itertools import pairwise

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


class Token(Struct, gc=False):
    shape: str
    """What is compared: the text, or one of the shapes above."""
    text: str
    line: int
    """From 0."""
    role: str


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
    """The tokens, cut where a function or a top-level form begins, so that order cannot matter."""
    starts = [0]
    depth = 0
    is_prefix = is_prefix_notation(tokens)
    for index, (token, following) in enumerate(pairwise(tokens)):
        if is_prefix:
            begins = depth <= 0 and token.text in OPENERS
            depth += depth_change(token)
        else:
            is_head = token.role == "definition" and following.text == "("
            begins = is_head or token.text in DEFINING_WORDS
        if begins and index > starts[-1] + 1:
            starts.append(index)
    return [tokens[start:end] for start, end in pairwise([*starts, len(tokens)])]
