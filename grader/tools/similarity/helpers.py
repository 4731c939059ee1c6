"""Putting a helper's body back where it is called, since splitting a function is easy."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from grader.tools.similarity.tokens import (
    DEFINING_WORDS,
    NAME,
    OPENERS,
    TYPE,
    Token,
    bracket_partners,
    is_prefix_notation,
    texts_at,
)

_MOST_NESTED_HELPERS = 8
_RECEIVER = "self"
_AROUND_STATEMENTS = (":", ";", "{", "}")


class _Function(Struct, frozen=True):
    name: str = ""
    parameters: tuple[str, ...] = ()
    body: list[Token] = []


def with_helpers_inlined(definitions: list[list[Token]]) -> list[list[Token]]:
    """A helper is a function that is named just once more, by a call from another definition."""
    mentions = Counter(token.text for definition in definitions for token in definition)
    functions = list(map(_function_of, definitions))
    helpers = {
        each.name: each
        for each in functions
        if each.body and mentions[each.name] == 2 and not _is_recursive(each)
    }
    unused = dict(helpers)
    named = list(zip((each.name for each in functions), definitions, strict=True))
    expanded = [
        _inlined(definition, unused, _MOST_NESTED_HELPERS)
        for name, definition in named
        if name not in helpers
    ]
    return expanded + [definition for name, definition in named if name in unused]


def _is_recursive(function: _Function) -> bool:
    return any(token.text == function.name for token in function.body)


def _function_of(definition: list[Token]) -> _Function:
    """An empty one, if it is no function."""
    texts = texts_at(definition, 0, 4)
    if len(texts) < 4:
        return _Function()
    if is_prefix_notation(definition) and texts[1] in DEFINING_WORDS and texts[2] == "(":
        name, opening = texts[3], 2
    elif texts[0] in DEFINING_WORDS and texts[2] == "(":
        name, opening = texts[1], 2
    elif definition[0].role == "definition" and texts[1] == "(":
        name, opening = texts[0], 1
    else:
        return _Function()
    closing = bracket_partners(definition).get(opening, len(definition))
    names = (token.text for token in definition[opening:closing] if token.shape == NAME)
    parameters = tuple(each for each in names if each not in (name, _RECEIVER))
    body = definition[closing + 1 :]
    # The bracket that closes a `define` belongs to no body.
    return _Function(name, parameters, body[:-1] if is_prefix_notation(definition) else body)


def _inlined(tokens: list[Token], unused: dict[str, _Function], depth: int) -> list[Token]:
    """Each helper that is put in is taken out of `unused`."""
    if not depth or all(token.text not in unused for token in tokens):
        return tokens
    partners = bracket_partners(tokens)
    is_prefix = is_prefix_notation(tokens)
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        call_end = partners.get(index - 1 if is_prefix else index + 1)
        if token.text in unused and call_end and call_end > index:
            helper = unused.pop(token.text)
            body = _inlined(helper.body, unused, depth - 1)
            _remove_start_of_call(result, body)
            arguments = tokens[index + 1 if is_prefix else index + 2 : call_end]
            result += _applied(body, helper.parameters, arguments)
            index = call_end
        else:
            result.append(token)
        index += 1
    return result


def _remove_start_of_call(before: list[Token], body: list[Token]) -> None:
    if texts_at(before[-2:], 0, 2) == [_RECEIVER, "."]:
        del before[-2:]
    elif is_prefix_notation(before) and before[-1].text in OPENERS:
        before.pop()
    # Such a body has a `return` of its own.
    if before and before[-1].text == "return" and _expression_of(body) is None:
        before.pop()


def _expression_of(body: list[Token]) -> list[Token] | None:
    """What the body returns, if that is all that it does."""
    inner = [
        token for token in body if token.text not in _AROUND_STATEMENTS and token.shape != TYPE
    ]
    words = [token.text for token in inner if token.role == "word"]
    return inner[1:] if texts_at(inner, 0, 1) == ["return"] and words.count("return") == 1 else None


def _applied(body: list[Token], parameters: tuple[str, ...], arguments: list[Token]) -> list[Token]:
    """Arguments that are more than names do some of the work, so they stay before the body."""
    body = _expression_of(body) or body
    given = [token for token in arguments if token.text != ","]
    if any(token.shape != NAME for token in given):
        return [*arguments, *body]
    names = dict(zip(parameters, (token.text for token in given), strict=False))
    return [replace(token, text=names.get(token.text, token.text)) for token in body]
