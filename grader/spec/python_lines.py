"""Splitting Python notation into lines, steps and blocks, before any of it is parsed."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from grader.storage.text import python_tree

_TOKEN = re.compile(
    r"""
    (?P<string> '''(?:\\.|[^\\])*?''' | \"\"\"(?:\\.|[^\\])*?\"\"\"
              | '(?:\\.|[^\\'\n])*' | "(?:\\.|[^\\"\n])*" )
    | (?P<comment> \#[^\n]* ) | \\\n | [][(){};\n] | \Z
    """,
    re.VERBOSE | re.DOTALL,
)
_DEEPEST_INDENT = 200
_OPENS_A_BLOCK = re.compile(r"@|(?:for|while|if|try|with|def|class|async)\b|match\b.*:\s*$")
_CONTINUES_A_BLOCK = re.compile(r"(?:else|elif|except|finally)\b")


class Line(Struct):
    """A logical line, as the (start, end) of each step on it."""

    indent: int
    spans: list[tuple[int, int]]
    end: int


def line_at(source: str, start: int) -> Line:
    opening = source[start : start + _DEEPEST_INDENT]
    line = Line(indent=len(opening) - len(opening.lstrip(" ")), spans=[], end=0)
    depth = 0
    for token in _TOKEN.finditer(source, start):
        mark = token[0]
        if mark in ("(", "[", "{"):
            depth += 1
        elif mark in (")", "]", "}"):
            depth -= 1
        if not mark or (depth <= 0 and (mark in (";", "\n") or token["comment"])):
            piece = source[start : token.start()]
            if piece.strip():
                line.spans.append((token.start() - len(piece.lstrip()), token.start()))
            start = line.end = token.end()
            if mark in ("", "\n"):
                break
    return line


def lines_of(source: str, start: int = 0) -> Iterator[Line]:
    while start < len(source):
        line = line_at(source, start)
        start = line.end
        if line.spans:
            yield line


def without_comments(source: str) -> str:
    kept, start = "", 0
    for token in _TOKEN.finditer(source):
        if token["comment"]:
            kept, start = kept + source[start : token.start()].rstrip(" \t"), token.end()
    return (kept + source[start:]).strip()


def opens_block(source: str, line: Line) -> bool:
    """Whether the line's last step is a compound statement, or a decorator."""
    last = source[slice(*line.spans[-1])]
    return bool(_OPENS_A_BLOCK.match(last)) or last.rstrip().endswith(":")


def rest_of_block(source: str, opener: Line, later: Iterable[Line], indent: int) -> list[Line]:
    """The lines that belong to the statement which ends `opener`, such as its body and `else`."""
    block: list[Line] = []
    previous = opener
    for line in later:
        heading = source[slice(*previous.spans[-1])].rstrip()
        has_body = heading.endswith(":") or (previous is not opener and previous.indent > indent)
        goes_on = heading.startswith("@") or _CONTINUES_A_BLOCK.match(source, line.spans[0][0])
        if not goes_on and not (has_body and line.indent > indent):
            break
        block.append(line)
        previous = line
    return block


def is_python(source: str, start: int) -> bool:
    """Of what opens with `(`, as both `(a + b).x == 1` and `(check-expect (f 1) 2)` do."""
    if source.startswith(("(check-", "(define "), start):
        return False
    step = source[slice(*line_at(source, start).spans[0])]
    return bool(_outside_brackets(step).strip()) and python_tree(step) is not None


def _outside_brackets(step: str) -> str:
    kept, start, depth = "", 0, 0
    for token in _TOKEN.finditer(step):
        if depth <= 0:
            kept += step[start : token.start()]
        start = token.end()
        if token[0] in ("(", "[", "{"):
            depth += 1
        elif token[0] in (")", "]", "}"):
            depth -= 1
    return kept
