"""One spelling for several: `b > a`, `not a >= b` and `a < b` come out alike.

The result is not a program. It only has to be the same for a copy and its original.
"""

from itertools import pairwise

from grader.tools.similarity.tokens import (
    CLOSERS,
    NAME,
    OPENERS,
    TYPE,
    UPDATES,
    Token,
    form_end,
    is_prefix_notation,
)

# Each comparison is spelt like its negation, since swapping two branches negates their test.
_FORWARD, _BACKWARD = frozenset(["<", ">="]), frozenset([">", "<="])
_EQUALS = frozenset(["==", "!=", "===", "!=="])
_ENDS_OPERAND = (
    frozenset([",", ";", ":", "{", "}", "=", "?", "&&", "||", "=>", "!", "<-"]) | UPDATES
)
_COMPARISONS = _FORWARD | _BACKWARD | _EQUALS
_SYNONYMS = {"while": "for", "elif": "if", "cond": "if"} | dict.fromkeys(_EQUALS, "==")
_SYNONYMS |= dict.fromkeys(_FORWARD | _BACKWARD, "<")
_DROPPED = frozenset(["not", "!", "else", "let", "var", "(", ")", "{", "}", ";", ":", ",", "."]) | {
    TYPE
}
# The bound keeps a file of unbalanced brackets from taking quadratic time.
_LONGEST_OPERAND = 40


def _operand_length(tokens: list[Token], at: int, step: int) -> int:
    """How many tokens the operand has that lies beside `at`, on the side that `step` gives."""
    inward, outward = (OPENERS, CLOSERS) if step > 0 else (CLOSERS, OPENERS)
    depth, after_value = 0, False
    for length in range(_LONGEST_OPERAND):
        at += step
        if not 0 <= at < len(tokens):
            return length
        token = tokens[at]
        if depth == 0:
            # Two values in a row belong to two statements. Brackets are the end of a value.
            is_value = token.role != "symbol" or (step < 0 and token.text in inward)
            ends = token.text in _ENDS_OPERAND or token.text in _COMPARISONS
            if ends or token.text in outward or token.role == "word" or (is_value and after_value):
                return length
            after_value = step > 0 if token.text in inward else is_value
        depth += (token.text in inward) - (token.text in outward)
    return 0


def _without_temporaries(tokens: list[Token]) -> list[Token]:
    """Drop variables that are never read, and put one that is read once where it is read."""
    slots = [[token] for token in tokens]
    writes: dict[str, list[int]] = {}
    reads: dict[str, list[int]] = {}
    for at, (token, after) in enumerate(pairwise([*tokens, tokens[0]])):
        before = tokens[at - 1]
        if token.shape != NAME or before.text in (".", "->"):
            continue
        if after.text == ";" and before.shape == TYPE:
            slots[at] = []
        elif after.text == "=":
            writes.setdefault(token.text, []).append(at)
        # To update a variable is not to read it, unless its first value came from elsewhere.
        elif len(places := writes.get(token.text, [])) < 2 or places[-1] != at - 2:
            reads.setdefault(token.text, []).append(at)
    for name, places in writes.items():
        uses = reads.get(name, [])
        for at in places if not uses or len(uses) == len(places) == 1 else ():
            end = min(at + 2 + _operand_length(tokens, at + 1, 1), len(tokens))
            value = [token for slot in slots[at + 2 : end] for token in slot]
            if uses and 0 < len(value) <= _LONGEST_OPERAND and uses[0] >= end:
                slots[uses[0]] = value
            elif uses or any(token.text in OPENERS for token in value):
                continue
            slots[at:end] = [[]] * (end - at)
    return [token for slot in slots for token in slot]


def _spell_out_update(tokens: list[Token], at: int) -> None:
    """`x += 2` becomes `x = x + 2`, and `x++` becomes `x = x + 1`."""
    update = tokens[at]
    target = tokens[at - _operand_length(tokens, at, -1) : at]
    texts = ["=", update.text[:-1]] + ([] if update.text.endswith("=") else ["1"])
    equals, *rest = (Token(text, text, update.start, "symbol") for text in texts)
    tokens[at : at + 1] = [equals, *target, *rest]


def _order_operands(tokens: list[Token], at: int, is_prefix: bool) -> None:
    if is_prefix:
        left = slice(at + 1, form_end(tokens, at + 1, _LONGEST_OPERAND))
        right = slice(left.stop, form_end(tokens, left.stop, _LONGEST_OPERAND))
    else:
        left = slice(at - _operand_length(tokens, at, -1), at)
        right = slice(at + 1, at + 1 + _operand_length(tokens, at, 1))
    sign, first, second = tokens[at].text, tokens[left], tokens[right]
    if sign in _BACKWARD or (
        sign not in _FORWARD and [t.shape for t in first] < [t.shape for t in second]
    ):
        tokens[left.start : right.stop] = [*second, *tokens[left.stop : right.start], *first]


def loosened(tokens: list[Token]) -> list[Token]:
    tokens = list(tokens)
    is_prefix = is_prefix_notation(tokens)
    if tokens and not is_prefix:
        for at in reversed([at for at, token in enumerate(tokens) if token.text in UPDATES]):
            _spell_out_update(tokens, at)
        tokens = _without_temporaries(tokens)
    signs = _COMPARISONS | {"=", "equal?"} if is_prefix else _COMPARISONS
    for at in reversed([at for at, token in enumerate(tokens) if token.text in signs]):
        _order_operands(tokens, at, is_prefix)
    return [
        Token(_SYNONYMS[t.shape], t.text, t.start, t.role) if t.shape in _SYNONYMS else t
        for t in tokens
        if t.shape not in _DROPPED
    ]
