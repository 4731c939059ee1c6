"""From a spec to its bank, which is kept in the user's cache folder under the spec's content."""

import hashlib
from contextlib import suppress

import msgspec

from grader.bank.oracle import Oracles
from grader.bank.written import written_sections
from grader.model.bank import BANK_FORMAT, Bank, Section
from grader.model.errors import InputError, Problem, SpecError
from grader.model.spec import Spec
from grader.model.storage import cache_folder, write_atomically
from grader.model.stored import read_stored
from grader.run.workshop import Workshop
from grader.spec.fields import Problems
from grader.spec.identity import identity


def build_bank(spec: Spec, workshop: Workshop) -> Bank:
    problems = Problems()
    doubts: list[Problem] = []
    oracles = Oracles(spec, workshop)
    try:
        sections = written_sections(spec, oracles, problems, doubts)
        if any(objective.explore for objective in spec.objectives):
            from grader.bank.explore.items import Explorer

            explorer = Explorer(spec, oracles)
            for objective in (each for each in spec.objectives if each.explore):
                with problems.caught():
                    section = sections[objective.id]
                    items = (*section.items, *explorer.items(objective))
                    sections[objective.id] = Section(items, section.fresh)
    finally:
        oracles.close()
    if problems:
        raise SpecError(problems)
    digest = hashlib.sha256(msgspec.json.encode(sections)).hexdigest()
    return Bank(BANK_FORMAT, digest, sections, tuple(doubts))


def cached_bank(spec: Spec, workshop: Workshop) -> Bank:
    path = cache_folder() / "banks" / f"{identity(spec)}.json"
    with suppress(InputError):
        return read_stored(path, Bank, BANK_FORMAT, "")
    bank = build_bank(spec, workshop)
    if bank.doubts:
        return bank  # They name lines, which the cache's key leaves out.
    with suppress(OSError):
        # A bank holds hidden answers, so it is for its owner's eyes alone.
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_atomically(path, msgspec.json.encode(bank))
    return bank
