"""An audit as text, with what needs doing first."""

from collections.abc import Iterator, Sequence

from grader.model.audit import Audit, Suspect
from grader.reports.text import count


def _described(suspect: Suspect, *, several_languages: bool) -> Iterator[str]:
    if suspect.is_named:
        language = f" ({suspect.language})" * several_languages
        yield f"  {suspect.name}{language}: {suspect.description or 'a named fault'}"
    else:
        yield from (f"  {suspect.name}", f"    - {suspect.before}", f"    + {suspect.after}")


def _part(heading: str, lines: Sequence[str]) -> list[str]:
    return [heading, *lines, ""] if lines else []


def audit_report(audit: Audit) -> str:
    named = [suspect for suspect in audit.suspects if suspect.is_named]
    several = len({suspect.language for suspect in audit.suspects}) > 1
    wrong = [suspect for suspect in audit.suspects if suspect.example]
    alike = [suspect for suspect in audit.suspects if suspect.survives and not suspect.example]
    lines = []
    for id, examples in audit.sample.items():
        heading = f"{len(examples):,} of the {count(audit.explored[id], 'explored case')} of {id}:"
        lines += _part(heading, [f"  {example}" for example in examples])
    lines += _part(
        "Wrong programs that keep full marks:",
        [
            line
            for suspect in wrong
            for line in (
                *_described(suspect, several_languages=several),
                f"    To catch it, add this to the examples of {suspect.objective}:",
                f"      {suspect.example}",
            )
        ],
    )
    lines += _part(
        "These keep full marks, and nothing that I tried tells them from the reference:",
        [line for suspect in alike for line in _described(suspect, several_languages=several)],
    )
    lines += _part("Where I could not search deeper:", [f"  {why}" for why in audit.unsearched])
    lines += _part(
        "Named faults, and the objectives that catch them:",
        [
            f"  {each.name}{f' ({each.language})' * several}: {', '.join(each.caught_by)}"
            for each in named
            if each.caught_by
        ],
    )
    lines += _part("Branches that no case reaches:", [f"  {line}" for line in audit.unreached])
    lines += _part(
        "Objectives that never fail alone:",
        [
            f"  {id}" + " (it never fails)" * all(id not in s.caught_by for s in audit.suspects)
            for id in audit.never_alone
        ],
    )
    mutants = len(audit.suspects) - len(named)
    caught = len(audit.suspects) - len(wrong) - len(alike)
    lines.append(
        f"Of {count(len(named), 'named fault')} and {count(mutants, 'mutant')}: {caught:,} caught, "
        f"{len(wrong):,} wrong with full marks, {len(alike):,} not told apart."
    )
    if wrong:
        lines.append("If an example's input is not allowed, rule it out with a `requires(...)`.")
    elif not audit.suspects:
        lines.append("I had nothing to try. Put wrong versions in the reference's faults/ folder.")
    return "\n".join(lines)
