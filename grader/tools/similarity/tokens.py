"""Source text as tokens that renaming, comments and layout do not change."""

from functools import cache
from itertools import pairwise
from math import inf
from time import monotonic

from msgspec import Struct
from pygments import token as kinds
from pygments.lexer import Lexer

# The shapes of tokens whose text a student can change freely. No real token holds a space.
NAME, STRING, NUMBER, TYPE = "a name", "a string", "a number", "a type"
OPENERS, CLOSERS = frozenset("([{"), frozenset(")]}")
UPDATES = frozenset(["+=", "-=", "*=", "/=", "//=", "%=", "++", "--"])

# Lexers differ in whether these are one token or several.
_COMPOUND = UPDATES | frozenset(
    ["<=", ">=", "==", "!=", "===", "!==", "&&", "||", "->", "::", "//", "=>"]
)
_ACCESS = frozenset([".", "->", "::"])
_DECLARES = frozenset(["def", "define", "fn", "fun", "func", "function", "sub"])
_ROUND = {"[": "(", "]": ")"}
_SKIP_FORM = "#;"
_NAMES = (NAME, "built-in", "definition")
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


class Token(Struct, gc=False):
    shape: str
    text: str
    start: int
    role: str


@cache
def _role(kind: kinds._TokenType, is_assembly: bool) -> str:
    if is_assembly and kind is kinds.Name.Function:  # That is how Pygments marks an instruction.
        return "word"
    return next((role for parent, role in _ROLES if kind[: len(parent)] == parent), "symbol")


def read_tokens(source: str, lexer: Lexer, deadline: float = inf) -> tuple[list[Token], list[str]]:
    """The tokens of the code, and the comments."""
    tokens: list[Token] = []
    comments = []
    last = Token("", "", 0, "")
    is_assembly = type(lexer).__module__ == "pygments.lexers.asm"
    for start, kind, text in lexer.get_tokens_unprocessed(source):
        if monotonic() > deadline:
            raise TimeoutError
        role = _role(kind, is_assembly)
        touches = start == last.start + len(last.text)
        if role == "comment" and text != _SKIP_FORM:
            comments.append(text)
        elif touches and role == last.role == STRING:
            last.text += text
        elif touches and last.text + text in _COMPOUND:
            last.shape = last.text = last.text + text
        else:
            if role == NUMBER and text.startswith("-"):  # Or `n-1` would differ from `n - 1`.
                tokens.append(Token("-", "-", start, "symbol"))
                text = text[1:]
            for word in [text] if role == STRING else text.split():
                is_hidden = role in (STRING, NUMBER, TYPE) and word not in ("0", "1")
                last = Token(role if is_hidden else word, word, start, role)
                tokens.append(last)
    for at in reversed([at for at, token in enumerate(tokens) if token.shape == _SKIP_FORM]):
        del tokens[at : form_end(tokens, at + 1)]
    if is_prefix_notation(tokens):
        for token in tokens:
            token.shape = _ROUND.get(token.shape, token.shape)
    _hide_chosen_names(tokens)
    return tokens, comments


def is_prefix_notation(tokens: list[Token]) -> bool:
    """Whether operators come first in their brackets, as in the Lisps."""
    return any(token.text == "(" for token in tokens[:1])


def form_end(tokens: list[Token], start: int, most: int = 1000) -> int:
    """Where the atom or bracketed form that begins at `start` ends."""
    depth = 0
    for at in range(start, min(start + most, len(tokens))):
        depth += (tokens[at].text in OPENERS) - (tokens[at].text in CLOSERS)
        if depth <= 0 and tokens[at].text != "'":
            return at + 1 + depth
    return start


def definitions(tokens: list[Token]) -> list[list[Token]]:
    """The tokens, cut where a function or a top-level form begins, so that order cannot matter."""
    starts, depth = [0], 0
    is_prefix = is_prefix_notation(tokens)
    for at, token in enumerate(tokens[:-1]):
        if is_prefix:
            begins = depth <= 0 and token.text in OPENERS
            depth += (token.text in OPENERS) - (token.text in CLOSERS)
        else:
            is_head = token.role == "definition" and tokens[at + 1].text == "("
            begins = is_head or token.text in _DECLARES
        if begins and at > starts[-1] + 1:
            starts.append(at)
    return [tokens[start:end] for start, end in pairwise([*starts, len(tokens)])]


def _hide_chosen_names(tokens: list[Token]) -> None:
    """Hide the names that the student chose, and keep those of the language and its libraries.

    Without a parser, a library's name is one that is only ever called or reached through a dot.
    A built-in's name is the student's if it is never called, or is assigned to (`sum = 0`).
    """
    chosen, called = set(), set()
    is_prefix = is_prefix_notation(tokens)
    texts = ["", "", *(token.text for token in tokens), ""]
    names = [(at, token) for at, token in enumerate(tokens) if token.role in _NAMES]
    for at, token in names:
        earlier, before, _, after = texts[at : at + 4]
        if is_prefix:
            is_called = before == "("
            is_defined = token.role == NAME or (is_called and earlier in _DECLARES)
        else:
            is_called = after == "(" or before in _ACCESS
            is_defined = after == "=" or (token.role == NAME and not is_called)
        if is_defined or before in _DECLARES or token.role == "definition":
            chosen.add(token.text)
        elif is_called:
            called.add(token.text)
    kept = called - chosen
    for _, token in names:
        if token.text not in kept:
            token.shape = NAME
