"""The part of a bank that students may have."""

from itertools import zip_longest

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from grader.bank.build import bank_of
from grader.model.bank import Bank, BankTests, Section
from grader.model.errors import InputError
from grader.model.spec import Files, Objective, Spec
from grader.model.suites import FixedTests, Suite


def as_in_kit(spec: Spec, bank: Bank) -> Spec:
    """With each objective marked as `withheld` or `has_hidden`, where it is."""
    return replace(spec, objectives=tuple(_marked(each, bank) for each in spec.objectives))


def _marked(objective: Objective, bank: Bank) -> Objective:
    fixed = bank.tests.fixed.get(objective.id, ()) if bank.tests else ()
    has_hidden = objective.has_hidden or any(each.hidden for each in fixed)
    has_visible = objective.examples or objective.explore or not all(f.hidden for f in fixed)
    needs_faults = objective.review and objective.review.student_tests
    needs_staff = objective.manual or objective.check or objective.is_timed
    withheld = (has_hidden and not has_visible) or needs_faults or needs_staff
    return replace(objective, has_hidden=has_hidden, withheld=bool(withheld))


def practice_bank(spec: Spec, bank: Bank) -> Bank:
    """Built up from nothing, so that what else a bank holds stays behind."""
    checked = [objective.id for objective in spec.objectives if not objective.withheld]
    sections = {}
    for id in checked:
        if section := bank.sections.get(id):
            items = tuple(item for item in section.items if item.kind in ("example", "explore"))
            sections[id] = Section(items, section.fresh)
    return bank_of(sections, _visible_tests(checked, bank))


def _visible_tests(ids: list[str], bank: Bank) -> BankTests | UnsetType:
    if not bank.tests:
        return UNSET
    suites: list[Suite] = []
    fixed: dict[str, tuple[FixedTests, ...]] = {}
    for id in ids:
        for each in bank.tests.fixed.get(id, ()):
            if each.hidden:
                continue
            if (suite := bank.tests.suites[each.suite]) not in suites:
                suites.append(suite)
            fixed[id] = (*fixed.get(id, ()), replace(each, suite=suites.index(suite)))
    return BankTests(tuple(suites), fixed)


def suite_files(spec: Spec, practice: Bank) -> Files:
    """For students to read, and to run with the framework itself. Grading never uses these."""
    files: Files = {}
    for suite in practice.tests.suites if practice.tests else ():
        for name, data in suite.files.items():
            merged = _merged(files.get(name, data), data)
            if merged is None:
                message = f"{spec.path}: a kit would hold two files called {name}"
                raise InputError(f"{message}\n  help: rename one of them")
            files[name] = merged
    return files


def _merged(one: bytes, other: bytes) -> bytes | None:
    """Two suites may each have had other lines of one helper blanked."""
    lines = []
    for pair in zip_longest(one.splitlines(True), other.splitlines(True), fillvalue=b""):
        written = {line for line in pair if line.strip()}
        if len(written) > 1:
            return None
        lines.append(written.pop() if written else max(pair))
    return b"".join(lines)
