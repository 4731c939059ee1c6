"""The closest pairs as text for the terminal, and as a page that sets them side by side."""

from functools import cache
from pathlib import Path

from grader.model.errors import InputError
from grader.reports.terminal import safe
from grader.reports.text import count
from grader.tools.similarity.compare import CAUTIONS, Comparison, Pair
from grader.tools.similarity.passages import Listing, shared_passages

_TERMINAL_PAIRS = 20
_PAGE_PAIRS = 100
_ADVICE = "A score ranks evidence for you to read. It is not a finding, and it changes no mark."


def _summary(comparison: Comparison, shown: list[Pair]) -> str:
    compared = f"I compared {count(len(comparison.sources), 'submission')}"
    if not shown:
        return f"{compared}, and no two have code in common."
    if len(shown) == len(comparison.pairs):
        return f"{compared}. The closest come first."
    return f"{compared}. These are the closest, less any pair already linked by those above it."


def _one_line(text: str) -> str:
    return safe(text).replace("\n", "\\n")


def terminal_text(comparison: Comparison) -> str:
    shown = comparison.leading(_TERMINAL_PAIRS)
    rows = [(f"{p.score:.2f}", _one_line(p.a), _one_line(p.b), p.caution) for p in shown]
    width_a, width_b = (max((len(row[side]) for row in rows), default=0) for side in (1, 2))
    table = [f"{n}  {a:{width_a}}  {b:{width_b}}  {caution}".rstrip() for n, a, b, caution in rows]
    used = {pair.caution for pair in shown}
    key = [f"{word}: {meaning}" for word, meaning in CAUTIONS.items() if word in used]
    left_out = [f"Left out {_one_line(reason)}" for reason in comparison.left_out]
    blocks = [[_summary(comparison, shown)], table, key, left_out, [_ADVICE] if shown else []]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def write_page(comparison: Comparison, path: Path) -> None:
    text = _page(comparison)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    except OSError as error:
        help = "give --html a file that can be written"
        raise InputError(f"{path}: {error.strerror}\n  help: {help}") from None


def _page(comparison: Comparison) -> str:
    from grader.reports.templating import environment

    listing = cache(lambda id: Listing(comparison.sources[id]))
    starter = Listing(comparison.starter)
    shown = comparison.leading(_PAGE_PAIRS)
    sections = []
    for pair in shown:
        a, b = listing(pair.a), listing(pair.b)
        passages = list(enumerate(shared_passages(a, b, starter, comparison.index), 1))
        sides = [
            (pair.a, a.lines, {line: (n, p.is_common) for n, p in passages for line in p.a}),
            (pair.b, b.lines, {line: (n, p.is_common) for n, p in passages for line in p.b}),
        ]
        sections.append((pair, sides))
    template = environment().from_string(Path(__file__).with_name("pairs.html").read_text("utf-8"))
    return template.render(
        summary=_summary(comparison, shown),
        advice=_ADVICE,
        sections=sections,
        left_out=comparison.left_out,
        cautions=CAUTIONS,
    )
