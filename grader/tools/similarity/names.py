"""Telling the names that a student chose from those of the language."""

from grader.tools.similarity.tokens import DEFINING_WORDS, NAME, Token, is_prefix_notation

_MEMBER_ACCESS = frozenset([".", "->", "::"])
_NAME_ROLES = (NAME, "built-in", "definition")


def hide_chosen_names(tokens: list[Token]) -> None:
    """Hide the names that the student chose, and keep those of the language and its libraries.

    Without a parser, a library's name is one that is only ever called or reached through a dot.
    A built-in's name is the student's if it is never called, or is assigned to (`sum = 0`).
    """
    chosen = set()
    called = set()
    is_prefix = is_prefix_notation(tokens)
    texts = ["", "", *(token.text for token in tokens), ""]
    names = [(index, token) for index, token in enumerate(tokens) if token.role in _NAME_ROLES]
    for index, token in names:
        earlier, before, _, after = texts[index : index + 4]
        if is_prefix:
            is_called = before == "("
            is_defined = token.role == NAME or (is_called and earlier in DEFINING_WORDS)
        else:
            is_called = after == "(" or before in _MEMBER_ACCESS
            is_defined = after == "=" or (token.role == NAME and not is_called)
        if is_defined or before in DEFINING_WORDS or token.role == "definition":
            chosen.add(token.text)
        elif is_called:
            called.add(token.text)
    kept = called - chosen
    for _, token in names:
        if token.text not in kept:
            token.shape = NAME
