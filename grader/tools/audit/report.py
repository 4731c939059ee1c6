"""An audit as text, with what needs doing first."""

from collections.abc import Iterable, Iterator

from grader.model.audit import Audit, Suspect
from grader.reports.text import count

_GAPS_HEADING = "Where I could not search deeper"


def audit_report(audit: Audit) -> str:
    parts = {
        **_samples(audit),
        "Wrong programs that keep full marks": _wrong_programs(audit),
        "These keep full marks, and nothing that I tried tells them from the reference": (
            _not_told_apart(audit)
        ),
        _GAPS_HEADING: audit.unsearched,
        "Named faults, and the objectives that catch them": _named_faults(audit),
        "Branches that no case reaches": audit.unreached,
        "Objectives that never fail alone": _never_alone(audit),
    }
    lines = []
    for heading, body in parts.items():
        if indented := [f"  {line}" for line in body]:
            lines += [f"{heading}:", *indented, ""]
    return "\n".join([*lines, *_summary(audit)])


def _samples(audit: Audit) -> dict[str, Iterable[str]]:
    return {
        f"{len(examples):,} of the {count(audit.explored[id], 'explored case')} of {id}": examples
        for id, examples in audit.sample.items()
    }


def _title(suspect: Suspect, audit: Audit) -> str:
    if any(other.language != suspect.language for other in audit.suspects):
        return f"{suspect.name} ({suspect.language})"
    return suspect.name


def _described(suspect: Suspect, audit: Audit) -> list[str]:
    if suspect.is_named:
        return [f"{_title(suspect, audit)}: {suspect.description or 'a named fault'}"]
    return [suspect.name, f"  - {suspect.before}", f"  + {suspect.after}"]


def _wrong_programs(audit: Audit) -> Iterator[str]:
    for suspect in audit.suspects:
        if suspect.example:
            yield from _described(suspect, audit)
            yield f"  To catch it, add this to the examples of {suspect.objective}:"
            yield f"    {suspect.example}"


def _not_told_apart(audit: Audit) -> Iterator[str]:
    for suspect in audit.suspects:
        if suspect.survives and not suspect.example:
            yield from _described(suspect, audit)


def _named_faults(audit: Audit) -> Iterator[str]:
    for suspect in audit.suspects:
        if suspect.is_named and suspect.caught_by:
            yield f"{_title(suspect, audit)}: {', '.join(suspect.caught_by)}"


def _never_alone(audit: Audit) -> Iterator[str]:
    for id in audit.never_alone:
        ever_fails = any(id in suspect.caught_by for suspect in audit.suspects)
        yield id if ever_fails else f"{id} (it never fails)"


def _summary(audit: Audit) -> Iterator[str]:
    total = len(audit.suspects)
    named = sum(suspect.is_named for suspect in audit.suspects)
    survivors = sum(suspect.survives for suspect in audit.suspects)
    wrong = sum(bool(suspect.example) for suspect in audit.suspects)
    yield (
        f"Of {count(named, 'named fault')} and {count(total - named, 'mutant')}: "
        f"{total - survivors:,} caught, {wrong:,} wrong with full marks, "
        f"{survivors - wrong:,} not told apart."
    )
    if audit.unsearched:
        yield f'My search was incomplete, so more may be wrong: see "{_GAPS_HEADING}".'
    if wrong:
        yield "If an example's input is not allowed, rule it out with a `requires(...)`."
    elif not audit.suspects:
        yield "I had nothing to try. Put wrong versions in the reference's faults/ folder."
