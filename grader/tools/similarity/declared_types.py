"""Taking out declared types, which a copier can add, drop or swap with no thought."""

import re

from grader.tools.similarity.tokens import DEFINING_WORDS, NAME, NUMBER, TYPE, Token, depth_change

_MODIFIERS = frozenset(["public", "private", "protected", "static", "final", "const", "mut", "pub"])
_LONGEST_TYPE = 30
_NUMBER_SUFFIX = re.compile(r"_?[iuf](\d+|size)")
_WITHIN_TYPE_ARGUMENTS = frozenset(["<", ">", ">>", ",", "?", "[", "]", ".", "::"])
_AFTER_DECLARED_NAME = frozenset(["=", ";", ",", ")", ":", "("])


def without_types(tokens: list[Token]) -> list[Token]:
    """A type that comes before its name becomes one token. One that comes after it is dropped."""
    tokens = [token for token in tokens if token.role != "word" or token.text not in _MODIFIERS]
    kept: list[Token] = []
    is_in_head = False
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if token.text in DEFINING_WORDS:
            is_in_head = True
        if end := _annotation_end(tokens, index, is_in_head) or _cast_end(tokens, index):
            index = end
        elif end := _leading_type_end(tokens, index):
            kept.append(Token(TYPE, token.text, token.line, TYPE))
            index = end
        else:
            if token.text in (":", "{", ";"):
                is_in_head = False
            kept.append(token)
            index += 1
    return kept


def _annotation_end(tokens: list[Token], start: int, is_in_head: bool) -> int | None:
    """Where `: T` or `-> T` ends, if one begins at `start`."""
    sign = tokens[start]
    if sign.text == "->" and is_in_head:
        return _type_end(tokens, start + 1, (":", "{", ";"))
    if sign.text != ":" or start < 2 or tokens[start - 1].role not in (NAME, "built-in"):
        return None
    if is_in_head:
        return _type_end(tokens, start + 1, (",", ")", "="))
    before_name = tokens[start - 2]
    if before_name.text == "let" or before_name.line < sign.line:
        return _type_end(tokens, start + 1, ("=",))
    return None


def _cast_end(tokens: list[Token], start: int) -> int | None:
    """Where `as u64` ends, or the `u64` of `1u64`, if one begins at `start`."""
    token = tokens[start]
    if token.text == "as" and start + 1 < len(tokens) and tokens[start + 1].role == TYPE:
        return start + 2
    is_suffix = _NUMBER_SUFFIX.fullmatch(token.text) and tokens[start - 1].role == NUMBER
    return start + 1 if is_suffix else None


def _type_end(tokens: list[Token], start: int, enders: tuple[str, ...]) -> int | None:
    """The index of the first of `enders` that is outside brackets, and on the same line."""
    depth = 0
    for index in range(start, min(start + _LONGEST_TYPE, len(tokens))):
        token = tokens[index]
        if depth == 0 and token.text in enders:
            return index
        if depth < 0 or token.line != tokens[start - 1].line:
            return None
        depth += depth_change(token) + _angle_depth_change(token)
    return None


def _angle_depth_change(token: Token) -> int:
    return {"<": 1, ">": -1, ">>": -2}.get(token.text, 0)


def _leading_type_end(tokens: list[Token], start: int) -> int | None:
    """Where the type ends in `String s`, `List<Integer> xs` or `int[] xs`."""
    first = tokens[start]
    if first.role != TYPE and not (first.role == NAME and first.text[0].isupper()):
        return None
    depth = 0
    for index in range(start + 1, min(start + _LONGEST_TYPE, len(tokens) - 1)):
        token = tokens[index]
        is_name = token.role in (NAME, TYPE, "definition")
        if token.line != first.line:
            return None
        if is_name and depth == 0:
            is_declared = tokens[index + 1].text in _AFTER_DECLARED_NAME
            return index if is_declared and tokens[index - 1].text != "[" else None
        allowed = _WITHIN_TYPE_ARGUMENTS if depth > 0 else ("<", "[", "]")
        if not is_name and token.text not in allowed:
            return None
        depth += _angle_depth_change(token)
    return None
