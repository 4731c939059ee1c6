"""The steps of the design recipe in one function's comments.

Comments have no grammar, so each reading is the kindest one that the text can bear.
"""

import re
from collections.abc import Collection, Sequence

from msgspec import Struct

from grader.languages.racket.analysis.contracts import (
    ARROW,
    Contract,
    ContractFinder,
    opens_with,
    split_terms,
    without_label,
)

_HEADING = re.compile(
    r"\W*((sample )?(example|test)s?( cases?)?|\w|(part|q|question) ?\w{1,2}|stub|template)\W*",
    re.IGNORECASE,
)
_REQUIREMENT_WORDS = r"requir|assum|pre-?cond|constraint|restrict|req\b|where\b"
_OPENS_REQUIREMENTS = re.compile(rf"\W*({_REQUIREMENT_WORDS})", re.IGNORECASE)
_STATES_REQUIREMENT = re.compile(
    rf"\b({_REQUIREMENT_WORDS}|must\b|ne-?list|non-?empty)", re.IGNORECASE
)
_CODE = re.compile(r"\s*\((check-(expect|within|error)|define|cond|@[a-z-]+)\s")
_DATA_DEFINITION = re.compile(r"\s*An? [A-Z][\w -]*(\(\w+\) )?is (an? \(|one of)")
_BANNER = re.compile(r"\(\d{7,}\)\s*$|^\s*Assignment \d|\b(Fall|Winter|Spring) 20\d\d\s*$")
_LABEL_CHARACTERS = 20
_WORDS_OF_A_PURPOSE = 4


class CommentedRecipe(Struct, frozen=True):
    """`doubt` is a line that may be meant as its contract."""

    purpose: str
    contract: tuple[str, ...] | None
    has_requirements: bool
    doubt: str


def read_recipe(lines: Sequence[str], finder: ContractFinder) -> CommentedRecipe:
    candidates = list(finder.candidates(lines))
    contract = finder.best(candidates)
    return CommentedRecipe(
        purpose=_purpose(lines, finder.name, _lines_taken_by(contract, lines)),
        contract=contract.terms if contract else None,
        has_requirements=any(map(_STATES_REQUIREMENT.search, lines)),
        doubt=_doubt(lines, finder, contract, candidates).strip(),
    )


def _lines_taken_by(contract: Contract | None, lines: Sequence[str]) -> set[int]:
    """A purpose may follow its contract on the same line."""
    taken = set()
    for number in contract.lines if contract else ():
        *before, after = ARROW.split(lines[number])
        if not before or len(split_terms(after)) < _WORDS_OF_A_PURPOSE:
            taken.add(number)
    return taken


def _purpose(lines: Sequence[str], name: str, taken: Collection[int]) -> str:
    """All that is nothing else."""
    prose = []
    block_indent = None
    for number, line in enumerate(lines):
        indent = len(line) - len(line.lstrip())
        is_own = opens_with(name, line)
        if _opens_block(line):
            block_indent = indent
        elif block_indent is None or indent <= block_indent or is_own:
            block_indent = None
            is_prose = not _HEADING.fullmatch(line) and (is_own or not _is_aside(line))
            if is_prose and number not in taken:
                prose.append(without_label(line))
    purpose = " ".join(prose)
    without_header = re.sub(rf"\({re.escape(name)}[^()]*\)", "", purpose)
    return purpose if re.search(r"[^\W\d]", without_header) else ""


def _opens_block(line: str) -> bool:
    """Whether what is indented under this line goes on with requirements, or with code."""
    if _OPENS_REQUIREMENTS.match(line) and ":" in line[:_LABEL_CHARACTERS]:
        return True
    return bool(_CODE.match(line)) and line.count("(") > line.count(")")


def _is_aside(line: str) -> bool:
    return bool(_CODE.match(line) or _DATA_DEFINITION.match(line) or _BANNER.search(line))


def _doubt(
    lines: Sequence[str],
    finder: ContractFinder,
    contract: Contract | None,
    candidates: Sequence[Contract],
) -> str:
    if contract:
        line = lines[contract.lines[0]]
        has_other_name = not contract.is_named and line.split(":")[0].strip() in finder.names
        return line if has_other_name else ""
    if candidates:
        return lines[candidates[0].lines[0]]
    return next(filter(finder.lacks_only_arrow, lines), "")
