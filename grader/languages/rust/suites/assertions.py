"""A suite's own assertions: which side of each is expected, and whose macro it calls."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from tree_sitter import Node

from grader.languages.rust import syntax
from grader.languages.rust.suites.outline import leaves

_CHECKING_MACROS = (
    "assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne",
    "matches", "panic", "unreachable", "vec", "format",
)  # fmt: skip
_EXPECTED_NAME = re.compile(r"expect|want|correct", re.IGNORECASE)
_CONVERSIONS = {"vec", "from", "new", "into", "to_string", "to_owned", "to_vec", "true", "false"}


@lru_cache(32)
def lines_with_expected_first(source: bytes) -> tuple[int, ...]:
    """`assert_eq!` knows only left and right. Most suites put the expected value on the right."""
    lines = []
    for name in _macro_names(source):
        arguments = name.next_sibling and name.next_sibling.next_sibling
        if syntax.text(name).endswith("assert_eq") and arguments:
            likeness = [_likeness_to_answer(side) for side in _split(arguments)[:2]]
            if likeness[0] > likeness[-1]:
                lines.append(name.start_point[0] + 1)
    return tuple(lines)


def with_standard_macros(source: bytes) -> bytes:
    """Each checking macro by its full path, so that no macro of a program can stand in for it."""
    own = re.findall(rb"(?:macro_rules!\s*|\buse\b[^;]*)\w+[^;{]*", source)
    for name in reversed(list(_macro_names(source))):
        word = syntax.text(name)
        is_own = any(re.search(rb"\b%b\b" % word.encode(), each) for each in own)
        is_qualified = source[: name.start_byte].rstrip().endswith((b"::", b"$"))
        if word in _CHECKING_MACROS and not is_own and not is_qualified:
            source = source[: name.start_byte] + b"::std::" + source[name.start_byte :]
    return source


def _macro_names(source: bytes) -> Iterator[Node]:
    tokens = list(leaves(syntax.parse(source)))
    for name, after in pairwise(tokens):
        if name.type == "identifier" and after.type == "!":
            yield name


def _split(arguments: Node) -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for token in arguments.children[1:-1]:
        if token.type == ",":
            parts.append([])
        else:
            parts[-1] += leaves(token)
    return parts


def _likeness_to_answer(tokens: list[Node]) -> int:
    """2 for a variable that is named as one, 1 for a constant, and 0 for anything else."""
    names = [syntax.text(token) for token in tokens if token.type == "identifier"]
    if names and _EXPECTED_NAME.search(names[0]):
        return 2
    is_constant = all(name[0].isupper() or name in _CONVERSIONS for name in names)
    return 1 if is_constant else 0
