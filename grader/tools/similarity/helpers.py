"""Putting a helper's body back where it is called, since splitting a function is easy."""

from collections import Counter

from grader.tools.similarity.tokens import (
    DEFINING_WORDS,
    NAME,
    Token,
    bracket_partners,
    is_prefix_notation,
    texts_at,
)

_MOST_NESTED_HELPERS = 8


def with_helpers_inlined(definitions: list[list[Token]]) -> list[list[Token]]:
    """A helper is a function that is named just once more, by a call from another definition."""
    mentions = Counter(token.text for definition in definitions for token in definition)
    bodies = {}
    names = []
    for definition in definitions:
        name, body = _name_and_body(definition)
        names.append(name)
        is_recursive = any(token.text == name for token in body)
        if body and mentions[name] == 2 and not is_recursive:
            bodies[name] = body
    if not bodies:
        return definitions
    unused = dict(bodies)
    expanded = [
        _inlined(definition, unused, _MOST_NESTED_HELPERS)
        for name, definition in zip(names, definitions, strict=True)
        if name not in bodies
    ]
    return expanded + [
        each for name, each in zip(names, definitions, strict=True) if name in unused
    ]


def _name_and_body(definition: list[Token]) -> tuple[str, list[Token]]:
    """Both are empty, if it is no function."""
    texts = texts_at(definition, 0, 4)
    if len(texts) < 4:
        return "", []
    if is_prefix_notation(definition) and texts[1] in DEFINING_WORDS and texts[2] == "(":
        name, parameters_start = texts[3], 2
    elif texts[0] in DEFINING_WORDS and texts[2] == "(":
        name, parameters_start = texts[1], 2
    elif definition[0].role == "definition" and texts[1] == "(":
        name, parameters_start = texts[0], 1
    else:
        return "", []
    parameters_end = bracket_partners(definition).get(parameters_start, len(definition))
    return name, definition[parameters_end + 1 :]


def _inlined(tokens: list[Token], unused: dict[str, list[Token]], depth: int) -> list[Token]:
    """Each body that is put in is taken out of `unused`."""
    if not depth or all(token.text not in unused for token in tokens):
        return tokens
    partners = bracket_partners(tokens)
    opening_offset = -1 if is_prefix_notation(tokens) else 1
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        call_end = partners.get(index + opening_offset)
        if token.text in unused and call_end:
            # The body has a `return` of its own.
            if result and result[-1].text == "return":
                result.pop()
            body = _inlined(unused.pop(token.text), unused, depth - 1)
            # Arguments that are more than names do some of the work, so they stay.
            arguments = tokens[index + 1 : call_end + 1]
            if any(each.shape != NAME and each.text not in "()," for each in arguments):
                result += arguments
            result += body
            index = call_end
        else:
            result.append(token)
        index += 1
    return result
