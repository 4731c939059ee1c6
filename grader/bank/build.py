"""From a spec to its bank, which is kept in the user's cache folder under the spec's content."""

import hashlib

import msgspec
from msgspec import UNSET, UnsetType

from grader.bank.oracle import Oracles
from grader.model.bank import BANK_FORMAT, Bank, BankTests, Section
from grader.model.errors import Problem, SpecError
from grader.model.spec import Spec
from grader.run.runner import Runner
from grader.spec.fields import Problems
from grader.spec.identity import identity
from grader.storage.cache import read_cached, write_cached
from grader.storage.log import Log

_log = Log(__name__)


def build_bank(spec: Spec, runner: Runner) -> Bank:
    from grader.bank.written import written_sections

    problems = Problems()
    doubts: list[Problem] = []
    oracles = Oracles(spec, runner)
    try:
        sections = written_sections(spec, oracles, problems, doubts)
        _add_explored(sections, spec, oracles, problems)
        tests = _tests(spec, runner, problems)
    finally:
        runner.stop_workers()
    if problems:
        raise SpecError(problems)
    return bank_of(sections, tests, tuple(doubts))


def bank_of(
    sections: dict[str, Section], tests: BankTests | UnsetType, doubts: tuple[Problem, ...] = ()
) -> Bank:
    return Bank(BANK_FORMAT, content_hash(sections, tests), sections, doubts, tests)


def content_hash(sections: dict[str, Section], tests: BankTests | UnsetType) -> str:
    content = (sections, tests.suites, tests.fixed) if tests else sections
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()


def _tests(spec: Spec, runner: Runner, problems: Problems) -> BankTests | UnsetType:
    if not spec.has_suites:
        return UNSET
    from grader.bank.suites import SuiteFixer, check_installed

    check_installed(spec, runner)
    fixer = SuiteFixer(spec, runner, problems)
    fixed = fixer.fix()
    return BankTests(tuple(fixer.suites), fixed, tuple(dict.fromkeys(fixer.left_out)))


def _add_explored(
    sections: dict[str, Section], spec: Spec, oracles: Oracles, problems: Problems
) -> None:
    explored = [objective for objective in spec.objectives if objective.explore]
    if not explored:
        return
    from grader.bank.explore.items import Explorer

    explorer = Explorer(spec, oracles)
    for objective in explored:
        with problems.caught():
            section = sections[objective.id]
            items = (*section.items, *explorer.items(objective))
            sections[objective.id] = Section(items, section.fresh)


def cached_bank(spec: Spec, runner: Runner) -> Bank:
    name = f"banks/{identity(spec)}.json"
    if cached := read_cached(name):
        if spec.has_suites:
            from grader.bank.suites import check_installed

            check_installed(spec, runner)
        return msgspec.json.decode(cached, type=Bank)
    _log.info("building the bank of %s", spec.path)
    bank = build_bank(spec, runner)
    # Doubts name lines of the spec, which the cache's key leaves out.
    if not bank.doubts:
        write_cached(name, msgspec.json.encode(bank))
    return bank
