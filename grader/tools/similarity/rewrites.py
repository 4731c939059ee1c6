"""One spelling for several: `b > a`, `not a >= b` and `a < b` come out alike.

The result is not a program. It only has to be the same for a copy and its original.
"""

from itertools import pairwise

from grader.tools.similarity.comprehensions import with_comprehensions_as_loops
from grader.tools.similarity.helpers import with_helpers_inlined
from grader.tools.similarity.loops import with_plain_loops
from grader.tools.similarity.prefix_forms import is_signature, is_test, with_forms_sorted
from grader.tools.similarity.statements import with_statement_ends, with_statements_sorted
from grader.tools.similarity.tokens import (
    CLOSERS,
    NAME,
    OPENERS,
    TYPE,
    UPDATES,
    Token,
    definitions,
    depth_change,
    is_prefix_notation,
    symbol,
)

# Each comparison is spelt like its negation, since swapping two branches negates their test.
_FORWARD = frozenset(["<", ">="])
_BACKWARD = frozenset([">", "<="])
_EQUALS = frozenset(["==", "!=", "===", "!=="])
_COMPARISONS = _FORWARD | _BACKWARD | _EQUALS
_PREFIX_COMPARISONS = _COMPARISONS | {"=", "equal?"}
_ENDS_OPERAND = UPDATES | {",", ";", ":", "{", "}", "=", "?", "&&", "||", "=>", "!", "<-"}
_SYNONYMS = {
    "while": "for",
    "elif": "if",
    "cond": "if",
    "car": "first",
    "cdr": "rest",
    "null?": "empty?",
    **dict.fromkeys(_EQUALS, "=="),
    **dict.fromkeys(_FORWARD | _BACKWARD, "<"),
}
_DROPPED = frozenset(["not", "!", "else", "let", "var", *"(){};:,.", TYPE])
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
        depth += step * depth_change(token)
    return 0


def _form_end(tokens: list[Token], start: int) -> int:
    """Where the atom or bracketed form that begins at `start` ends."""
    depth = 0
    for at in range(start, min(start + _LONGEST_OPERAND, len(tokens))):
        depth += depth_change(tokens[at])
        if depth <= 0 and tokens[at].text != "'":
            return at + 1 + depth
    return start


def _writes_and_reads(tokens: list[Token]) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """Where each variable is assigned to, and where it is read."""
    writes: dict[str, list[int]] = {}
    reads: dict[str, list[int]] = {}
    for at, (token, following) in enumerate(pairwise([*tokens, tokens[0]])):
        if token.shape != NAME or tokens[at - 1].text in (".", "->"):
            continue
        if following.text == "=":
            writes.setdefault(token.text, []).append(at)
            continue
        # To update a variable is not to read it, unless its first value came from elsewhere.
        written = writes.get(token.text, [])
        is_update = len(written) >= 2 and written[-1] == at - 2
        if not is_update:
            reads.setdefault(token.text, []).append(at)
    return writes, reads


def _without_bare_declarations(tokens: list[Token]) -> list[Token]:
    """`int x;` says nothing that `x = 1` will not."""
    declared = {
        at
        for at in range(1, len(tokens) - 1)
        if tokens[at + 1].text == ";" and tokens[at].shape == NAME and tokens[at - 1].shape == TYPE
    }
    return [token for at, token in enumerate(tokens) if at not in declared]


def _without_temporaries(tokens: list[Token]) -> list[Token]:
    """Drop variables that are never read, and put one that is read once where it is read."""
    # What stands in the place of each token, so that no edit moves another.
    slots = [[token] for token in tokens]
    writes, reads = _writes_and_reads(tokens)
    for name, assignments in writes.items():
        uses = reads.get(name, [])
        if uses and (len(uses) > 1 or len(assignments) > 1):
            continue
        for start in assignments:
            end = min(start + 2 + _operand_length(tokens, start + 1, 1), len(tokens))
            value = [token for slot in slots[start + 2 : end] for token in slot]
            if uses:
                is_removable = 0 < len(value) <= _LONGEST_OPERAND and uses[0] >= end
            else:
                # A call may be there for its effect.
                is_removable = all(token.text not in OPENERS for token in value)
            if is_removable:
                for use in uses:
                    slots[use] = value
                slots[start:end] = [[] for _ in range(start, end)]
    return [token for slot in slots for token in slot]


def _with_updates_spelt_out(tokens: list[Token]) -> list[Token]:
    """`x += 2` becomes `x = x + 2`, and `x++` becomes `x = x + 1`."""
    result = []
    for at, token in enumerate(tokens):
        if token.text not in UPDATES:
            result.append(token)
            continue
        result.append(symbol("=", token.line))
        result += tokens[at - _operand_length(tokens, at, -1) : at]
        result.append(symbol(token.text[:-1], token.line))
        if not token.text.endswith("="):
            result.append(symbol("1", token.line))
    return result


def _order_operands(tokens: list[Token], at: int, is_prefix: bool) -> None:
    """In place, of the comparison at `at`."""
    if is_prefix:
        left = slice(at + 1, _form_end(tokens, at + 1))
        right = slice(left.stop, _form_end(tokens, left.stop))
    else:
        left = slice(at - _operand_length(tokens, at, -1), at)
        right = slice(at + 1, at + 1 + _operand_length(tokens, at, 1))
    first = tokens[left]
    second = tokens[right]
    if tokens[at].text in _FORWARD | _BACKWARD:
        swaps = tokens[at].text in _BACKWARD
    else:
        swaps = [token.shape for token in first] < [token.shape for token in second]
    if swaps:
        tokens[left.start : right.stop] = [*second, *tokens[left.stop : right.start], *first]


def _with_operands_ordered(definition: list[Token], *, is_prefix: bool) -> list[Token]:
    tokens = list(definition)
    signs = _PREFIX_COMPARISONS if is_prefix else _COMPARISONS
    for at in reversed([at for at, token in enumerate(tokens) if token.text in signs]):
        _order_operands(tokens, at, is_prefix)
    return tokens


def _normal_form(tokens: list[Token]) -> list[Token]:
    tokens = _with_operands_ordered(tokens, is_prefix=True)
    return _essence(with_forms_sorted(list(map(_with_usual_shape, tokens))))


def _normal_statements(tokens: list[Token]) -> list[Token]:
    tokens = with_plain_loops(with_comprehensions_as_loops(tokens))
    tokens = _with_updates_spelt_out(tokens)
    tokens = _without_temporaries(_without_bare_declarations(tokens))
    tokens = _with_operands_ordered(tokens, is_prefix=False)
    tokens = with_statements_sorted(tokens, lambda each: [t.shape for t in _essence(each)])
    # Such a function gives its last value with or without the word.
    if tokens and tokens[0].text == "fn":
        tokens = [token for token in tokens if token.text != "return"]
    return _essence(tokens)


def _essence(tokens: list[Token]) -> list[Token]:
    return [_with_usual_shape(token) for token in tokens if token.shape not in _DROPPED]


def _with_usual_shape(token: Token) -> Token:
    if token.shape not in _SYNONYMS:
        return token
    return Token(_SYNONYMS[token.shape], token.text, token.line, token.role)


def normal_definitions(tokens: list[Token]) -> list[list[Token]]:
    """The definitions of a file, each in its one spelling."""
    if not is_prefix_notation(tokens):
        parts = with_helpers_inlined(definitions(with_statement_ends(tokens)))
        return list(map(_normal_statements, parts))
    forms = [form for form in definitions(tokens) if not is_signature(form)]
    # A function is no helper of its own test, nor less of a helper for having one.
    code = with_helpers_inlined([form for form in forms if not is_test(form)])
    return list(map(_normal_form, [*code, *filter(is_test, forms)]))
