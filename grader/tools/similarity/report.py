"""The closest pairs as text for the terminal."""

from grader.reports.text import count, safe
from grader.tools.similarity.compare import CAUTIONS, Comparison, Pair, Ring

ADVICE = "A score ranks evidence for you to read. It is not a finding, and it changes no mark."
_MOST_PAIRS = 20
_MOST_RINGS = 5
_MOST_RING_MEMBERS = 12


def summary(comparison: Comparison, shown: list[Pair]) -> str:
    compared = f"I compared {count(len(comparison.sources), 'submission')}"
    if not shown:
        return f"{compared}, and no two have code in common."
    if len(shown) == len(comparison.pairs):
        return f"{compared}. The closest come first."
    if shown == comparison.pairs[: len(shown)]:
        return f"{compared}. These are the closest."
    return f"{compared}. These are the closest, less some pairs that closer ones already link."


def ring_heading(ring: Ring) -> str:
    heading = f"A ring of {len(ring.members):,}, linked at {ring.weakest_score:.2f} or more"
    return f"{heading} (may mean little)" if ring.may_mean_little else heading


def terminal_text(comparison: Comparison) -> str:
    shown = comparison.leading(_MOST_PAIRS)
    used = {pair.caution for pair in shown}
    blocks = [
        [summary(comparison, shown)],
        _table(shown),
        _ring_lines(comparison.rings()),
        [f"{word}: {meaning}" for word, meaning in CAUTIONS.items() if word in used],
        [f"Left out {_one_line(reason)}" for reason in comparison.left_out],
        [ADVICE] if shown else [],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _table(pairs: list[Pair]) -> list[str]:
    width_a = max((len(_one_line(pair.a)) for pair in pairs), default=0)
    width_b = max((len(_one_line(pair.b)) for pair in pairs), default=0)
    rows = []
    for pair in pairs:
        names = f"{_one_line(pair.a):{width_a}}  {_one_line(pair.b):{width_b}}"
        rows.append(f"{pair.score:.2f}  {names}  {pair.caution}".rstrip())
    return rows


def _ring_lines(rings: list[Ring]) -> list[str]:
    lines = []
    for ring in rings[:_MOST_RINGS]:
        names = [_one_line(member) for member in ring.members[:_MOST_RING_MEMBERS]]
        if len(ring.members) > len(names):
            names.append(f"and {len(ring.members) - len(names):,} more")
        lines.append(f"{ring_heading(ring)}: {', '.join(names)}")
    if len(rings) > _MOST_RINGS:
        lines.append(f"--html shows all {len(rings):,} rings.")
    return lines


def _one_line(text: str) -> str:
    return safe(text).replace("\n", "\\n")
