"""Telling whether two functions are the same but for names, comments and layout.

The search for copies blurs far more: numbers, strings, types and indentation. Here one judgement
goes to all who match, so only the names that a function itself binds may differ, each throughout.
When in doubt a name is kept, which can only make a group smaller.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from grader.web.desk.highlighting import highlighted

_WORD_OR_SIGN = re.compile(r"\w+|\S")
_PREFIX_WORD = re.compile(r"[^\s()\[\]{}',`]+|\S")
_NAME = re.compile(r"[^\W\d]\S*")
_DEPTH_CHANGES = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_ROUND_BRACKETS = {"[": "(", "]": ")"}
_NAME_STYLES = ("", "builtin", "defined")


class _Word(Struct, frozen=True, gc=False):
    """`depth` counts the brackets around it. A bracket is outside its own pair."""

    text: str
    style: str
    line: int
    column: int
    depth: int


class FunctionText(Struct, frozen=True):
    """Functions that are the same have one `shape`. `lines` has the line of each part of it."""

    name: str
    shape: tuple[str | int, ...]
    lines: tuple[int, ...]

    def line_matching(self, line: int, other: "FunctionText") -> int:
        """Its line that stands for a line of another with the same shape."""
        index = next((at for at, own in enumerate(other.lines) if own >= line), 0)
        return self.lines[index]


@lru_cache(maxsize=50_000)
def functions_in(source: str, language: str) -> tuple[FunctionText, ...]:
    """The notation is told by the word that opens a definition: `def`, `fn` or `(define (`."""
    words = _words(source, language)
    found = []
    for start, word in enumerate(words):
        if word.style != "keyword":
            continue
        if word.text == "def":
            found.append(_indented(words[start:], _modifiers(words, start)))
        elif word.text == "fn":
            found.append(_braced(words[start:]))
        elif word.text == "define" and _texts(words[start + 1 : start + 2]) == ["("] and start:
            found.append(_bracketed(words[start - 1 :]))
    return tuple(function for function in found if function)


def _texts(words: Sequence[_Word]) -> list[str]:
    return [word.text for word in words]


def _words(source: str, language: str) -> list[_Word]:
    lines = highlighted(source, language)
    is_prefix = any(("keyword", "define") in line for line in lines)
    pattern = _PREFIX_WORD if is_prefix else _WORD_OR_SIGN
    words = []
    depth = 0
    for number, line in enumerate(lines, 1):
        column = 0
        for style, piece in line:
            piece = piece.expandtabs() if piece.isspace() else piece
            for offset, text in _split(piece, style, pattern, column):
                change = 0 if style == "string" else _DEPTH_CHANGES.get(text, 0)
                words.append(_Word(text, style, number, offset, min(depth, depth + change)))
                depth += change
            column += len(piece)
    return words


def _split(
    piece: str, style: str, pattern: re.Pattern[str], column: int
) -> Iterator[tuple[int, str]]:
    if style in ("string", "number"):
        yield column, piece
    elif style != "comment":
        for found in pattern.finditer(piece):
            yield column + len(piece[: found.start()].expandtabs()), found[0]


def _modifiers(words: Sequence[_Word], start: int) -> Sequence[_Word]:
    """The decorators and the `async` that come before the `def` at `start`."""
    head, first = words[start], start
    for index in reversed(range(start)):
        word = words[index]
        opens_line = index == 0 or words[index - 1].line < word.line
        if not opens_line or word.depth > head.depth or _is_closing(word):
            continue
        if word.text != "@" and word.line != head.line:
            break
        first = index
    return words[first:start]


def _is_closing(word: _Word) -> bool:
    return _DEPTH_CHANGES.get(word.text) == -1 and word.style != "string"


def _indented(words: Sequence[_Word], modifiers: Sequence[_Word]) -> FunctionText | None:
    """How deep each statement is indented is part of its meaning, though by how much is not."""
    head = words[0]
    margin = modifiers[0].column if modifiers else head.column
    own, indents = [head], [margin]
    for before, word in pairwise(words):
        is_in_string = before.style == word.style == "string"
        is_continued = _is_closing(word) or before.text == "\\" or is_in_string
        if word.line > before.line and word.depth == head.depth and not is_continued:
            if word.column <= margin:
                break
            indents = [column for column in indents if column < word.column] + [word.column]
            own.append(_Word("\n" + "\t" * len(indents), "layout", word.line, 0, word.depth))
        own.append(word)
    return _function([*modifiers, *own], len(modifiers) + 1, _bound_by_statements(own))


def _braced(words: Sequence[_Word]) -> FunctionText | None:
    for index, word in enumerate(words):
        if word.depth <= words[0].depth and word.text in ("}", ";"):
            own = words[: index + 1]
            return _function(own, 1, _bound_by_statements(own)) if word.text == "}" else None
    return None


def _bracketed(words: Sequence[_Word]) -> FunctionText | None:
    ends = (index for index, word in enumerate(words) if index and word.depth <= words[0].depth)
    own = [
        _Word(_ROUND_BRACKETS.get(word.text, word.text), word.style, word.line, 0, word.depth)
        for word in words[: next(ends, len(words)) + 1]
    ]
    bound = set()
    for index, word in enumerate(own):
        if word.text in ("define", "lambda", "λ"):
            bound |= _names_in_head(own[index + 1 :])
    return _function(own, 3, bound)


def _names_in_head(words: Sequence[_Word]) -> set[str]:
    """Of `name`, or of `(name parameter ...)`."""
    texts = _texts(words)
    if texts[:1] == ["("] and ")" in texts:
        return set(texts[1 : texts.index(")")])
    return set(texts[:1])


def _bound_by_statements(words: Sequence[_Word]) -> set[str]:
    """The function's own name and parameters, and what it assigns to or loops with."""
    texts = [*_texts(words), "", ""]
    bound = set(texts[1:2])
    is_in_head, is_in_loop_head = True, False
    for index, word in enumerate(words[2:], 2):
        before, after = texts[index - 1], texts[index + 1 : index + 3]
        is_parameter = is_in_head and word.depth == words[0].depth + 1 and before in "(,*"
        starts_statement = before.startswith("\n") or (
            before == "," and word.depth == words[0].depth
        )
        is_assigned = starts_statement and after[0] in ("=", ",") and _is_assigned(texts, index)
        # In `if let Ok(x)`, the word with a capital is a variant, and no variable.
        is_introduced = before == "lambda" or (before == "let" and not word.text[0].isupper())
        if is_parameter or is_assigned or is_in_loop_head or is_introduced:
            bound.add(word.text)
        if before == "mut" and texts[index - 2] in ("let", "(", ","):
            bound.add(word.text)
        if word.text == ")" and word.depth == words[0].depth:
            is_in_head = False
        if word.style == "keyword" and word.text in ("for", "in"):
            is_in_loop_head = word.text == "for"
    return bound


def _is_assigned(texts: Sequence[str], index: int) -> bool:
    """Whether only names and commas lie between a word and an `=`. The texts end in empty ones."""
    while texts[index + 1] == "," and texts[index + 2]:
        index += 2
    return texts[index + 1] == "=" and texts[index + 2] != "="


def _function(words: Sequence[_Word], name_index: int, bound: set[str]) -> FunctionText | None:
    if len(words) <= name_index:
        return None
    numbers: dict[str, int] = {}
    shape: list[str | int] = []
    for index, word in enumerate(words):
        is_name = word.style in _NAME_STYLES and _NAME.fullmatch(word.text)
        is_anothers = _is_member(words, index) or (
            word.text in numbers and _is_keyword_argument(words, index)
        )
        if is_name and word.text in bound and not is_anothers:
            shape.append(numbers.setdefault(word.text, len(numbers)))
        else:
            shape.append(word.text)
    lines = tuple(word.line for word in words)
    return FunctionText(words[name_index].text, tuple(shape), lines)


def _is_keyword_argument(words: Sequence[_Word], index: int) -> bool:
    """In `sorted(xs, key=key)`, the first `key` is the name of another function's parameter."""
    after = _texts(words[index + 1 : index + 3])
    is_argument = words[index].depth > words[0].depth and words[index - 1].text in ("(", ",")
    return is_argument and after[:1] == ["="] and after != ["=", "="]


def _is_member(words: Sequence[_Word], index: int) -> bool:
    """A field or method may be spelt like a variable. Two dots make a range."""
    before = _texts(words[max(index - 2, 0) : index])
    return before[-1:] == ["."] and before != [".", "."]
